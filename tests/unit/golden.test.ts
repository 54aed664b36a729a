import assert from "node:assert/strict";
import { join } from "node:path";
import { flotilla, folderWith, ROOT, yamlFilesIn } from "../support/offline";

describe("the golden files", () => {
  for (const stack of ["dev", "staging", "prod"]) {
    it(`are what render gives for ${stack}; after a change that is meant, run: npm run golden`, () => {
      const out = folderWith();
      const { status, stderr } = flotilla(["render", "--stack", stack, "--out", out]);
      assert.equal(status, 0, stderr);
      const [fresh, golden] = [out, join(ROOT, "tests", "golden", stack)].map(yamlFilesIn);
      assert.deepEqual(Object.keys(fresh), Object.keys(golden));
      for (const name of Object.keys(golden)) assert.equal(fresh[name], golden[name]);
    });
  }
});
