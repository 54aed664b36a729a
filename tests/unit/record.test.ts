import assert from "node:assert/strict";
import { join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { writeFleet } from "../../bench/fleet";
import { FLEET_NAME, Fleet, planFile } from "../../fleet";
import { fleetInSteps } from "../../fleet/fleet";
import { loadStack, offlineArgs } from "../../fleet/plan";
import { record } from "../../fleet/recording/record";
import { imagesOf } from "../../fleet/recording/recording";
import { sourcesFromFile } from "../../fleet/stack/sources";
import { folderWith, ROOT, recordComponent } from "../support/offline";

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
      () => new Fleet(FLEET_NAME, offlineArgs(stack, { secrets: {} })),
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

  it("gives a large fleet, with its pauses, just what it gives one that is built in one piece", async () => {
    const file = writeFleet(folderWith(), "large", 45);
    const sources = sourcesFromFile(file);
    const args = offlineArgs(loadStack(sources).stack, sources);
    const paused = await record("large", fleetInSteps(args), "flotilla");
    assert.ok(paused.resources.length > 2000);
    assert.deepEqual(paused, await recordComponent(() => new Fleet(FLEET_NAME, args), "large"));
  });

  it("registers nothing inside a running program, which then registers as before", async () => {
    const registered = await registeredBy("running", async () => {
      const { resources } = await recordComponent(() => configMap("recorded"), "running");
      assert.deepEqual(
        resources.map(({ name }) => name),
        ["recorded"],
      );
      await assert.rejects(
        recordComponent(() => assert.fail("half-way"), "running"),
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

describe("what a recording cannot know", () => {
  const parent = (opts = {}) => new pulumi.ComponentResource("test:index:Parent", "parent", {}, opts);
  const withData = (value) => new k8s.core.v1.ConfigMap("reader", { data: { value } });
  const cases = {
    "an output that the server gives": [() => withData(configMap("a").metadata.uid), /record a: its output metadata/],
    "an output inside a text": [() => withData(pulumi.interpolate`id ${configMap("a").id}`), /record a: its output id/],
    "an unknown value": [() => withData(pulumi.output(pulumi.unknown)), /the input value: only a real run/],
    transforms: [() => configMap("a", { transforms: [() => undefined] }), /record a: it has transforms/],
    "a parent's transforms": [() => parent({ transforms: [() => undefined] }), /record parent: it has transforms/],
    "a child that is made in apply": [
      () => {
        const late = parent();
        withData(pulumi.output("a").apply((name) => configMap(name, { parent: late }) && name));
      },
      /record parent: it makes a child after its constructor/,
    ],
  };
  for (const [title, [build, pattern]] of Object.entries(cases)) {
    it(`is an error: ${title}`, () => assert.rejects(recordComponent(build), pattern));
  }

  it("is an error: an SDK with another class between a component and Resource", async () => {
    const base = Object.getPrototypeOf(pulumi.ComponentResource);
    Object.setPrototypeOf(pulumi.ComponentResource, class Between extends base {});
    try {
      await assert.rejects(recordComponent(parent), /lays out its resource classes in another way/);
    } finally {
      Object.setPrototypeOf(pulumi.ComponentResource, base);
    }
  });
});

describe("a recording's pods", () => {
  it("are found in every kind that has them", async () => {
    const pod = (image) => ({ containers: [{ name: "main", image }] });
    const spec = (image) => ({ template: { spec: pod(image) } });
    const { apps, batch, core } = k8s;
    const usual = [apps.v1.DaemonSet, apps.v1.Deployment, apps.v1.ReplicaSet, apps.v1.StatefulSet, batch.v1.Job];
    const recording = await recordComponent(() => {
      for (const Kind of [...usual, core.v1.ReplicationController]) new Kind(Kind.name, { spec: spec(Kind.name) });
      new batch.v1.CronJob("cron", { spec: { jobTemplate: { spec: spec("CronJob") } } });
      new core.v1.Pod("pod", { spec: pod("Pod") });
    });
    const kinds = "CronJob DaemonSet Deployment Job Pod ReplicaSet ReplicationController StatefulSet";
    assert.equal(imagesOf(recording).join(" "), kinds);
  });
});
