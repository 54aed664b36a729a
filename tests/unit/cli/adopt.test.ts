import assert from "node:assert/strict";
import { differences } from "../../../cli/adopt/differences";

describe("the differences that adopt lists", () => {
  it("name a container and not its index, leave out additions, and hold no value", () => {
    const before = {
      data: { key: "secret" },
      containers: [{ name: "sidecar" }, { name: "main", args: ["a"], image: "x" }],
    };
    const after = {
      data: { key: "other" },
      containers: [{ name: "main", args: ["b"], image: "x", env: [] }],
      added: 1,
    };
    assert.deepEqual(differences(before, after), [
      { action: "changes", path: "data.key" },
      { action: "drops", path: "containers.sidecar" },
      { action: "changes", path: "containers.main.args" },
    ]);
  });
});
