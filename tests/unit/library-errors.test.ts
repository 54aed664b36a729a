import assert from "node:assert/strict";
import * as library from "../../components";

const { ProblemsError } = library;
const functions = Object.entries(library).filter(([, each]) => typeof each === "function" && each !== ProblemsError);

/** No schema accepts any of these, so no resource is registered. */
const WRONG = [null, "text", 7, [], { noSuchKey: 1 }, { clusterId: "Not a name" }, { images: { overrides: 1 } }];

describe("the library's functions and classes", () => {
  it("are found", () => {
    assert.ok(functions.length >= 12, `only ${functions.length}`);
  });

  for (const [name, exported] of functions) {
    const call = (args) => (/^[A-Z]/.test(name) ? new exported("example", args) : exported(args));

    it(`${name} throws a ProblemsError for wrong arguments`, () => {
      for (const args of WRONG) assert.throws(() => call(args), ProblemsError, JSON.stringify(args));
    });

    it(`${name} reports each wrong argument with its place`, () => {
      assert.throws(
        () => call({ clusterId: "Not a name", logWarnings: "no" }),
        ({ problems }) => ["clusterId", "logWarnings"].every((key) => problems.some(({ path }) => path.join() === key)),
      );
    });
  }
});
