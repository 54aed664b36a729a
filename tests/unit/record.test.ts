import assert from "node:assert/strict";
import { join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { FLEET_NAME, Fleet, planFile } from "../../fleet";
import { offlineArgs } from "../../fleet/plan";
import { record } from "../../fleet/recording/record";
import { ROOT } from "../support/offline";

/** Has the real SDK register whatever `work` constructs, and returns what reached the engine's side. */
async function registeredBy(stack, work, stateOf = (_args) => ({})) {
  const seen = [];
  const newResource = (args) => {
    seen.push(args);
    return { id: args.name, state: stateOf(args) };
  };
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "flotilla", stack);
  await work();
  await pulumi.runtime.disconnect();
  return seen.filter(({ type }) => type !== "pulumi:pulumi:Stack");
}

const configMap = (name, opts = {}) => new k8s.core.v1.ConfigMap(name, { metadata: { name } }, opts);

describe("recording", () => {
  it("holds just what the SDK would register for dev", async () => {
    const { stack, recording } = await planFile(join(ROOT, "Pulumi.dev.yaml"));
    const registered = await registeredBy(
      "dev",
      () => new Fleet(FLEET_NAME, offlineArgs(stack, {})),
      () => ({
        result: "placeholder~any",
        data: { token: btoa("placeholder~any"), "ca.crt": btoa("placeholder~any") },
      }),
    );
    const summary = (resources) =>
      Object.fromEntries(
        resources.map(({ type, name, inputs }) => [`${type} ${name}`, [inputs.metadata, inputs.rules]]),
      );
    assert.equal(registered.length, recording.resources.length);
    assert.deepEqual(summary(recording.resources), summary(registered));
  });

  it("registers nothing inside a running program, which then registers as before", async () => {
    const registered = await registeredBy("running", async () => {
      const { resources } = await record("running", () => configMap("recorded"));
      assert.deepEqual(
        resources.map(({ name }) => name),
        ["recorded"],
      );
      await assert.rejects(
        record("running", () => assert.fail("half-way")),
        /half-way/,
      );
      configMap("real");
    });
    assert.deepEqual(
      registered.map(({ name }) => name),
      ["real"],
    );
  });
});
