import assert from "node:assert/strict";
import { lossesBetween } from "../../../cli/adopt/handover";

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
    assert.deepEqual(lossesBetween(before, after), [
      "changes containers.main.args",
      "drops containers.sidecar",
      "changes data.key",
    ]);
  });

  it("name a dropped variable although the others change places", () => {
    const env = (...names) => ({ env: names.map((name) => ({ name })) });
    assert.deepEqual(lossesBetween(env("A", "B", "C"), env("C", "A")), ["drops env.B"]);
  });
});
