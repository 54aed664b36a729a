import assert from "node:assert/strict";
import { Progress } from "../../../sandbox/tools/progress";

describe("the time that tools still take", () => {
  const [first, second] = [200, 100].map((seconds, index) => ({ name: `go-${index}`, seconds, lane: "go" }));
  const beside = { name: "conda", seconds: 30 };
  let progress;
  beforeEach(() => {
    progress = new Progress([first, second, beside]);
    progress.begin(first, 0);
  });

  it("is that of the longest lane, and falls as time passes", () => {
    assert.deepEqual([progress.secondsLeft(0), progress.secondsLeft(50)], [300, 250]);
    assert.equal(progress.describe(60), "Installing go-0. 0 of 3 done, about 4 min left.");
  });

  it("follows the machine's own pace, but not that of one short step", () => {
    progress.begin(beside, 0);
    progress.end(beside, 3);
    assert.equal(progress.secondsLeft(0), 300);
    assert.equal(progress.end(first, 112), "go-0 is ready after 2 min. 2 of 3 done, about 50 s left.");
  });

  it("never counts an overdue tool as done", () => assert.equal(progress.secondsLeft(1000), 120));
});
