// One cluster with a Kueue that somebody else has installed and filled.
import assert from "node:assert/strict";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { deepMerge } from "../../components/common";
import { CONFIG_KEY, KUEUE_API } from "../../components/kueue";
import { RUN_FOR } from "../../sandbox/cluster/stages";
import { jobManifest, workloadOf } from "../../sandbox/first-job";
import { eventually, type Live, startLive } from "../support/live";
import { byName, essenceOf, FOLDER, manifestsOf, roundTrip, SETUPS } from "../unit/kueue/setups";

/** The sandbox's Kueue is too old for it. */
const TOO_NEW = "kueue-concurrent-admission.yaml";

/** Only so that the sandbox starts a Kueue. It is never deployed. */
const PLACEHOLDER = {
  "flotilla:kueue": {
    mode: "local",
    flavors: { any: {} },
    queues: { any: { namespaces: ["default"], flavors: ["any"] } },
  },
  "flotilla:clusters": { main: { context: "main", kueue: { quotas: { any: { any: { cpu: 1 } } } } } },
};

describe("importing a Kueue", () => {
  let live: Live;
  let config;
  const kube = () => live.kube("main");

  /** What a preview says of the imported stack with this change. The sandbox provides nothing for it. */
  async function previewWith(kueue) {
    await live.setConfig(deepMerge(config, { "flotilla:kueue": kueue }), { provide: false });
    return live.pulumi(["preview"]);
  }

  before(async () => {
    live = await startLive(PLACEHOLDER);
    for (const name of ["red", "blue", "vision", "shop", "archive"])
      await kube().create({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
  });
  after(() => live?.stop());

  for (const setup of SETUPS.filter((name) => name !== TOO_NEW)) {
    it(`gives for ${setup} what Kueue itself makes of it`, async () => {
      const stored = async (objects) =>
        (await Promise.all(objects.map((each) => kube().apply(each, { dryRun: true })))).map(essenceOf).sort(byName);
      const originals = manifestsOf(setup);
      const ours = await stored((await roundTrip(originals)).objects);
      // Kueue converts the older version itself, once an object is stored.
      for (const each of originals) await kube().create(each);
      const theirs = await Promise.all(
        originals.map(({ kind, metadata }) => kube().get(KUEUE_API, kind, metadata.name, metadata.namespace)),
      );
      await live.kubectl("main", ["delete", "--filename", join(FOLDER, setup)]);
      assert.deepEqual(ours, theirs.map(essenceOf).sort(byName));
    });
  }

  it("brings a running Kueue under Flotilla with adopt, and disturbs no job", async () => {
    await live.kubectl("main", ["apply", "--filename", join(FOLDER, "opendatahub-workshop.yaml")]);
    await live.kubectl("main", ["annotate", "clusterqueue", "red", "example.org/owner=red team"]);
    const manifest = jobManifest({ name: "long", namespace: "red", queue: "red", requests: { cpu: "1" } });
    const pod = { metadata: { annotations: { [RUN_FOR]: "1h" } }, spec: { schedulerName: "nobody" } };
    const job = await kube().create(deepMerge(manifest, { spec: { template: pod } }));
    const state = async () => ({
      pods: (await kube().list("v1", "Pod", "red")).map(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]),
      workload: (await workloadOf(kube().client, job)).status,
      queues: (await kube().list(KUEUE_API, "ClusterQueue")).map(({ metadata, spec }) => [
        metadata.uid,
        spec,
        metadata.annotations["example.org/owner"],
      ]),
    });
    await eventually(async () => (await state()).pods.length === 1);
    const before = await state();

    const printed = await live.flotilla(["import", "--context", "main", "--kubeconfig", live.kubeconfig]);
    assert.equal(printed.code, 0, printed.output);
    config = parse(printed.stdout).config;
    await live.setConfig(config);
    assert.match((await live.pulumi(["preview"])).output, /these exist and are not this stack's/);
    const adopted = await live.flotilla(["adopt", "main", "--stack", "test", "--yes"]);
    assert.equal(adopted.code, 0, adopted.output);
    await live.up();
    assert.deepEqual(await state(), before);
    await live.preview(["--refresh", "--expect-no-changes"]);
  });

  it("points a LocalQueue at another queue in one run", async () => {
    for (const clusterQueue of ["red", "blue"]) {
      const tenants = { red: { localQueues: { spare: { clusterQueue } }, podSecurity: "baseline" } };
      await live.setConfig(deepMerge(config, { "flotilla:kueue": { tenants } }));
      await live.preview();
      await live.up();
      assert.equal((await kube().get(KUEUE_API, "LocalQueue", "spare", "red")).spec.clusterQueue, clusterQueue);
    }
    const { metadata } = await kube().get("v1", "Namespace", "red");
    assert.equal(metadata.labels["pod-security.kubernetes.io/enforce"], "baseline");
  });

  it("is refused a field that this Kueue is too old for, or has not turned on", async () => {
    const configMap = await kube().get("v1", "ConfigMap", "kueue-manager-config", "kueue-system");
    const text = stringify({ ...parse(configMap.data[CONFIG_KEY]), featureGates: { LocalQueueDefaulting: false } });
    await kube().patch({ ...configMap, data: { [CONFIG_KEY]: text } });
    const { code, output } = await previewWith({
      queues: {
        red: { fairSharing: { weight: 2 } },
        blue: { concurrentAdmissionPolicy: { migration: { mode: "RetainFirstAdmission" } } },
      },
      tenants: { red: { localQueues: { default: { clusterQueue: "red" } } } },
    });
    assert.notEqual(code, 0);
    for (const pattern of [
      /too old to have concurrentAdmissionPolicy/,
      /has no fairSharing, and the queue red has a weight/,
      /has the gate LocalQueueDefaulting off/,
    ])
      assert.match(output, pattern);
  });
});
