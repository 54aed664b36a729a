import assert from "node:assert/strict";
import fc from "fast-check";
import { stringify } from "yaml";
import { FORMAT, manifestYaml } from "../../../cli/manifest-yaml";

const PIECES = [
  "a",
  " ",
  "\n",
  "\n\n",
  "\t",
  "on",
  "010",
  ": ",
  "- ",
  "#",
  "---",
  "'",
  '"',
  "é",
  "\u2028",
  "long ".repeat(250),
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(""));
const key = fc.oneof(fc.constantFrom("metadata", "spec", "data", "containers", "10", "9"), text);

const { map: manifest } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 5 }, text, fc.constantFrom(null, true, 1.5), tie("map"), tie("list")),
  map: fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
  list: fc.array(fc.oneof(tie("map"), tie("value")), { maxLength: 2 }),
}));

describe("a manifest that is written field by field", () => {
  it("has the bytes that the library gives the whole", () => {
    fc.assert(
      fc.property(manifest, (each) => assert.equal(manifestYaml(each), stringify(each, FORMAT))),
      { seed: 20261, numRuns: 3000 },
    );
  });
});
