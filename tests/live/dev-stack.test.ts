import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { planFile } from "../../fleet/plan";
import { describeObject, isObject } from "../../fleet/recording/recording";
import { isRelease } from "../../fleet/recording/releases";
import { asRecorded, inputsIn } from "../support/engine-inputs";
import { type Live, startLive, temporaryFolder } from "../support/live";
import { ROOT } from "../support/offline";
import { assertHidden, passwordsOf } from "../support/secrets";

const DEV = join(ROOT, "Pulumi.dev.yaml");
const CLUSTERS = ["hub", "gpu-east", "edge-west"];
const OURS = "app.kubernetes.io/managed-by=flotilla";

describe("the dev stack", () => {
  let live: Live;
  let plan;
  const printed = {};

  const everywhere = async (apiVersion, kind, selector?) =>
    (
      await Promise.all(
        CLUSTERS.map(async (cluster) =>
          (
            await live.kube(cluster).list(apiVersion, kind, undefined, selector)
          ).map((object) => ({ cluster, ...object })),
        ),
      )
    ).flat();

  /** The passwords, and the keys and tokens that are made from or beside them. */
  async function generatedSecrets() {
    const keys = (await everywhere("v1", "Secret", OURS)).flatMap(({ cluster, metadata, data = {} }) =>
      Object.entries(data)
        .filter(([key]) => ["key", "token", "tls.key"].includes(key))
        .map(([key, value]) => [`${cluster} ${metadata.name} ${key}`, atob(value)]),
    );
    assert.ok(keys.length >= 5, "a WireGuard key on each cluster, and a token on each spoke");
    return { ...(await passwordsOf(live)), ...Object.fromEntries(keys) };
  }

  before(async () => {
    plan = await planFile(DEV);
    live = await startLive(DEV, { name: "dev" });
  });
  after(() => live?.stop());

  it("previews every object on empty clusters", async () => {
    const { steps, output } = await live.preview(["--diff"]);
    printed["the first preview"] = output;
    const created = steps
      .filter(({ op, type }) => op === "create" && type.startsWith("kubernetes:"))
      .map(({ name }) => name);
    assert.deepEqual(
      created.sort(),
      plan.recording.resources
        .filter((each) => isObject(each) || isRelease(each))
        .map(({ name }) => name)
        .sort(),
    );
  });

  it("deploys, waiting for every workload, and status finds all of it ready", async () => {
    assert.doesNotMatch(JSON.stringify(plan.recording), /skipAwait":"?true/);
    printed["the first up"] = (await live.up(["--diff"])).output;
    const { code, output } = await live.flotilla(["status"]);
    assert.equal(code, 0, output);
    assert.deepEqual(Object.keys((await live.outputs()).clusters).sort(), CLUSTERS.toSorted());
  });

  it("gave the engine the very inputs that the recording has, but for the secrets", async () => {
    const fromEngine = inputsIn((await live.pulumi(["stack", "export", "--show-secrets"])).stdout);
    // The sandbox's copy of the file has the sandbox's addresses.
    const deployed = await planFile(live.overlayFile, "dev");
    const recorded = [
      ...deployed.stack.clusters.flatMap((cluster) => deployed.objectsOf(cluster)),
      ...deployed.recording.resources.filter(({ type }) => type.startsWith("random:")),
    ];
    assert(recorded.length > 100);
    assert.deepEqual(
      Object.fromEntries(recorded.map(({ name, inputs }) => [name, asRecorded(fromEngine.get(name), inputs)])),
      Object.fromEntries(recorded.map(({ name, inputs }) => [name, inputs])),
    );
  });

  it("changes nothing the second time", async () => {
    assert.deepEqual((await live.up()).changes, []);
  });

  it("rolls the pods of a changed setting or credential, and keeps each workload", async () => {
    const workloads = async () =>
      (
        await Promise.all(["DaemonSet", "Deployment", "StatefulSet"].map((kind) => everywhere("apps/v1", kind, OURS)))
      ).flat();
    const podsOf = async (cluster, part) =>
      (await live.kube(cluster).list("v1", "Pod", undefined, `app.kubernetes.io/part-of=${part},!job-name`)).map(
        ({ metadata }) => metadata.uid,
      );
    const rolling = [
      ["hub", "nova-scheduler"],
      ["gpu-east", "nvidia-device-plugin"],
    ];
    const [before, oldPods, oldSecrets] = [
      await workloads(),
      await Promise.all(rolling.map((each) => podsOf(...each))),
      await generatedSecrets(),
    ];
    const resources = [{ name: "nvidia.com/gpu", replicas: 8 }];
    await live.setConfig({
      "flotilla:extends": [DEV],
      "flotilla:clusters": {
        hub: { novaScheduler: { conf: { scheduler: { max_attempts: 7 } } } },
        "gpu-east": { devicePlugin: { configs: { shared: { sharing: { timeSlicing: { resources } } } } } },
        "edge-west": { rotate: { redis: 2, wireguard: 2 } },
      },
    });
    printed["a preview of a change"] = (await live.preview(["--diff"])).output;
    const { changes, output } = await live.up(["--diff"]);
    printed["an up of a change"] = output;
    assertHidden(oldSecrets, printed);

    const onObjects = changes.filter(({ type }) => type.startsWith("kubernetes:"));
    assert.deepEqual([...new Set(onObjects.map(({ op }) => op))], ["update"]);
    assert.deepEqual(
      ["ConfigMap", "Secret"].filter((kind) => !onObjects.some(({ type }) => type.endsWith(`:${kind}`))),
      [],
    );
    assert.deepEqual(
      (await workloads()).map(({ metadata }) => metadata.uid),
      before.map(({ metadata }) => metadata.uid),
    );
    assert.match(JSON.stringify(await everywhere("v1", "ConfigMap", OURS)), /max_attempts = 7.*replicas: 8/);
    for (const [index, each] of rolling.entries()) {
      assert.ok(oldPods[index].length > 0);
      await live.eventually(async () => {
        const pods = await podsOf(...each);
        return pods.length === oldPods[index].length && !pods.some((uid) => oldPods[index].includes(uid));
      });
    }
  });

  it("shows no generated secret in any output, the state, a ConfigMap, a pod or a rendering", async () => {
    const out = temporaryFolder();
    assert.equal((await live.flotilla(["render", "--out", out])).code, 0);
    const files = readdirSync(out, { recursive: true }).filter((name) => name.endsWith(".yaml"));
    const secrets = await generatedSecrets();
    assertHidden(secrets, {
      ...printed,
      "the outputs": (await live.pulumi(["stack", "output", "--json"])).output,
      "the state": live.state(),
      "a ConfigMap": JSON.stringify(await everywhere("v1", "ConfigMap")),
      "a pod": JSON.stringify(await everywhere("v1", "Pod")),
      "the rendering": files.map((name) => readFileSync(join(out, name), "utf8")).join(""),
    });
    const whereTheyBelong = { Secrets: JSON.stringify(await everywhere("v1", "Secret")) };
    assert.throws(() => assertHidden(secrets, whereTheyBelong), /shown in Secrets/);
  });

  it("leaves only CRDs, namespaces, volumes and Kueue after destroy, and then deploys again", async () => {
    await live.destroy();
    const left = [];
    for (const cluster of plan.stack.clusters) {
      for (const { inputs } of plan.objectsOf(cluster)) {
        const object = await live
          .kube(cluster.name)
          .find(inputs.apiVersion, inputs.kind, inputs.metadata.name, inputs.metadata.namespace);
        if (object?.metadata.annotations?.["flotilla/stack"]) left.push(object);
      }
    }
    assert.deepEqual([...new Set(left.map(({ kind }) => kind))].sort(), [
      "CustomResourceDefinition",
      "Namespace",
      "PersistentVolumeClaim",
    ]);
    assert.deepEqual(left.filter(({ metadata }) => metadata.deletionTimestamp).map(describeObject), []);
    await live.eventually(async () =>
      (await everywhere("v1", "Pod")).every(({ metadata }) => metadata.namespace === "kueue-system"),
    );

    await live.up();
    const { code, output } = await live.flotilla(["status"]);
    assert.equal(code, 0, output);
  });
});
