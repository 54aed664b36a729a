import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { addCommands } from "../../../cli/commands/review";
import { parseRecording } from "../../../cli/review/compare/recording-json";
import { flotilla, folderWith, stackFileText } from "../../support/offline";
import { recordingOf } from "./fleet";

const stack = (devicePlugin) => stackFileText({ clusters: { gpu: { context: "gpu", devicePlugin } } });
const selecting = { nodeSelector: { gpu: "yes" } };

describe("flotilla review", () => {
  const cwd = folderWith({
    "Pulumi.prod.yaml": stack(selecting),
    "Pulumi.staging.yaml": stack({ ...selecting, gfd: {} }),
    "Pulumi.broken.yaml": stack({ nodeSelektor: {} }),
  });
  const review = (...args) => flotilla(["review", ...args], { cwd, env: { PATH: "" } });

  it("compares two environments without their owner annotations, and passes gates that nothing hits", () => {
    const { status, stdout } = review("-s", "prod", "--base", "Pulumi.staging.yaml", "--fail-on", "replace,restart");
    assert.equal(status, 0);
    assert.match(stdout, /^## Stack `prod`: 4 deletions on 1 cluster\n/);
  });

  it("exits 1 on a gate, and still prints the report", () => {
    const { status, stdout, stderr } = review(
      "-s",
      "prod",
      "-b",
      "Pulumi.staging.yaml",
      "--json",
      "--fail-on",
      "delete,replace",
    );
    assert.equal(status, 1);
    assert.equal(stderr, "Failing because of --fail-on delete.\n");
    assert.equal(JSON.parse(stdout).changes.length, 4);
  });

  it("compares with what flotilla record printed", () => {
    writeFileSync(join(cwd, "saved.json"), `\ufeff${flotilla(["record", "-s", "prod"], { cwd }).stdout}`);
    assert.match(review("-s", "prod", "--base", "saved.json").stdout, /: no changes\n/);
  });

  it("reports an invalid stack or base, and exits 1", () => {
    const head = review("-s", "broken", "--base", "Pulumi.prod.yaml");
    assert.equal(head.status, 1);
    assert.match(head.stdout, /^## Stack `broken`: the review failed\n[\s\S]*Pulumi.broken.yaml:\d+/);
    assert.match(head.stderr, /nodeSelektor/);
    assert.match(
      review("-s", "prod", "--base", "Pulumi.broken.yaml").stdout,
      /The base, Pulumi.broken.yaml, cannot be/,
    );
  });

  it("reports a missing pulumi", () => {
    const { status, stdout } = review("--live");
    assert.equal(status, 1);
    assert.match(stdout, /the preview failed[\s\S]*pulumi cannot be started \(ENOENT\)/);
  });

  it("reports a pulumi that fails before its first event, for the stack that the shell has selected", () => {
    const bin = folderWith();
    writeFileSync(join(bin, "pulumi"), '#!/bin/sh\necho "error: no stack for $2" >&2\nexit 255\n', { mode: 0o755 });
    const { status, stdout } = flotilla(["review", "--live"], { cwd, env: { PATH: bin, PULUMI_STACK: "prod" } });
    assert.equal(status, 1);
    assert.match(stdout, /^## Stack `prod`: the preview failed[\s\S]*error: no stack for --stack=prod/);
  });

  for (const [args, message] of [
    [[], /give --base/],
    [["--live", "--base", "main"], /cannot be used with/],
    [["--base", "main", "--refresh"], /needs --live/],
    [["--live", "--fail-on", "drift"], /needs --live --refresh/],
    [["--base", "main", "--fail-on", "delete,replac"], /Did you mean "replace"/],
    [["--base", "main", "--max-bytes", "100"], /at least 8000/],
  ]) {
    it(`refuses as wrong usage: review ${args.join(" ")}`, async () => {
      const program = new Command().exitOverride().configureOutput({ writeErr() {} });
      addCommands(program);
      await assert.rejects(program.parseAsync(["review", ...args], { from: "user" }), {
        name: "CommanderError",
        message,
      });
    });
  }
});

describe("a recording as JSON", () => {
  // Commits that are long merged print this. It must stay readable.
  const VERSION_1 = {
    version: 1,
    stack: "prod",
    clusters: [{ id: "a", name: "a", role: "hub", context: "a" }],
    resources: [{ type: "t", name: "a/b", parent: "a", inputs: { x: 1 }, options: { dependsOn: [], protect: true } }],
  };

  it("is read in version 1, also with keys that a later writer adds", () => {
    assert.deepEqual(parseRecording(JSON.stringify({ ...VERSION_1, later: true }), "main"), VERSION_1);
  });

  it("is refused with its cause, and without quoting it", () => {
    assert.throws(() => parseRecording('{"version":2}', "main"), /version 2, and this Flotilla reads up to 1/);
    assert.throws(
      () => parseRecording(JSON.stringify({ ...recordingOf(), resources: [{}] }), "x"),
      /resources\[0\]\.type is/,
    );
    assert.throws(
      () => parseRecording("hunter2", "x"),
      ({ message }) => /not JSON/.test(message) && !message.includes("hunter2"),
    );
  });
});
