import assert from "node:assert/strict";
import fc from "fast-check";
import { stringify } from "yaml";
import { manifestYaml } from "../../cli/manifest-yaml";

describe("manifests as YAML", () => {
  it("are put together from parts into just what the library writes for the whole", () => {
    const pieces = fc.constantFrom(
      "\n",
      "\n",
      " ",
      "\t",
      "\r",
      "#",
      ": ",
      "- ",
      "'",
      '"',
      "{}",
      "on",
      "1.10",
      "é",
      "word",
    );
    const text = fc.array(pieces, { maxLength: 40, size: "max" }).map((parts) => parts.join(""));
    const key = fc.constantFrom("a", "B", "on", "9", "10", "example.com/key", "file.yaml");
    const { map } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, text, fc.integer(), fc.boolean(), tie("map"), tie("list")),
      list: fc.array(fc.oneof(tie("map"), tie("value")), { maxLength: 2 }),
      map: fc.dictionary(key, tie("value"), { maxKeys: 3, noNullPrototype: true }),
    }));
    const format = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false, sortMapEntries: true } as const;
    fc.assert(
      fc.property(map, (spec) => assert.equal(manifestYaml({ spec }), stringify({ spec }, format))),
      { seed: 1, numRuns: 1000 },
    );
  });
});
