import assert from "node:assert/strict";
import { parse } from "yaml";
import { describeUnexpected } from "../../../fleet/unexpected";

function thrownBy(action) {
  try {
    action();
  } catch (cause) {
    return cause;
  }
  assert.fail("It threw nothing.");
}

describe("an unexpected error", () => {
  it("shows its class, its words and its trace", () => {
    assert.match(
      describeUnexpected(new RangeError("It doesn't add up")),
      /^Unexpected RangeError: It doesn't add up\n {4}at .*unexpected\.test\.ts/,
    );
  });

  const LEAKS = {
    JSON: () => JSON.parse('{"a":\n hunter2}'),
    YAML: () => parse("a: [hunter2\nb: hunter2"),
    "a Node argument": () => Buffer.alloc("hunter2"),
    "a property of text": () => "a" in ("opensesame" as never),
    "a URL": () => new URL("//a:hunter2@"),
    "a supplied secret": () => assert.fail("Could not use opensesame"),
    "a generated password": () => assert.fail("Could not use hunter2A1b2C3d4E5f6G7h8I9j0"),
    "a thrown text": () => {
      throw "opensesame";
    },
  };
  for (const [name, leak] of Object.entries(LEAKS)) {
    it(`hides what ${name} would quote`, () => {
      assert.doesNotMatch(describeUnexpected(thrownBy(leak), ["opensesame"]), /hunter|sesame/);
    });
  }
});
