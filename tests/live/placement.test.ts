/** The table of `flotilla check` against the real DaemonSet controller and scheduler, on seeded random input. */
import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { fits } from "../../fleet/recording/placement";
import type { Recording } from "../../fleet/recording/recording";
import { eventually, startClusters, type TestClusters } from "../support/live";
import { flotilla, folderWith, manifests, planOf, stackFileText } from "../support/offline";

const SEED = 20_260;
const CASES = 30;
const NODES = ["n0", "n1", "n2", "n3", "n4", "n5", "n6"];
const HOSTNAME = "kubernetes.io/hostname";
const EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: SEED, numRuns, unbiased: true });
const some = (model) => fc.record(model, { requiredKeys: [], noNullPrototype: true }).map((map) => ({ ...map }));

// Few keys and values, so that matches and misses are both common.
const key = fc.constantFrom("zone", "size", "nvidia.com/gpu.present");
const value = fc.constantFrom("true", "true", "", "7", "010");
const labels = some({ zone: value, size: value, "nvidia.com/gpu.present": value });
const taintKey = fc.constantFrom("team", "nvidia.com/gpu");
const effect = fc.constantFrom(...EFFECTS);
const taints = fc.uniqueArray(fc.record({ key: taintKey, value, effect }), { maxLength: 2, selector: (it) => it.key });
const expression = fc.oneof(
  fc.record({ key, operator: fc.constantFrom("In", "NotIn"), values: fc.array(value, { minLength: 1, maxLength: 3 }) }),
  fc.record({ key: fc.oneof(key, fc.constant(HOSTNAME)), operator: fc.constantFrom("Exists", "DoesNotExist") }),
  fc.record({ key, operator: fc.constantFrom("Gt", "Lt"), values: fc.constantFrom(["7"], ["8"], ["10"]) }),
);
const field = fc.record({
  key: fc.constant("metadata.name"),
  operator: fc.constantFrom("In", "NotIn"),
  values: fc.tuple(fc.constantFrom(...NODES)),
});
const term = some({
  matchExpressions: fc.array(expression, { maxLength: 2 }),
  matchFields: fc.array(field, { maxLength: 1 }),
});
const toleration = fc.oneof(
  some({ key: taintKey, effect }).map((it) => ({ ...it, operator: "Exists" })),
  fc.record({ key: taintKey, value, effect }, { requiredKeys: ["key"] }),
);
const rarely = (arbitrary) => fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: 3 });
const options = fc.record({
  nodeSelector: rarely(fc.tuple(key, value).map((entry) => Object.fromEntries([entry]))),
  affinity: fc.option(
    fc.array(term, { minLength: 1, maxLength: 3 }).map((nodeSelectorTerms) => ({
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    })),
    { nil: undefined, freq: 2 },
  ),
  tolerations: fc.array(toleration, { maxLength: 2 }),
});

const plain = (data) => JSON.parse(JSON.stringify(data));
const hosts = plain(sample(fc.record({ labels, taints }), NODES.length + 2));
const nodes = Object.fromEntries(NODES.map((name, index) => [name, hosts[index]]));
const nodePools = { p0: hosts.at(-2), p1: hosts.at(-1) };
nodes.n0.taints = [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }];

/** Each case is a cluster of the stack, and a namespace of the one real cluster. */
const clusters = Object.fromEntries(
  plain(sample(fc.tuple(options, options, options), CASES)).map(([shared, plugin, gfd], index) => {
    const name = `case-${index}`;
    // Not the cluster's name: check prints clusters that differ only in their names once.
    const devicePlugin = { namespace: `gpus-${index}`, ...shared, plugin, gfd };
    return [name, { context: name, nodes, nodePools, devicePlugin }];
  }),
);

/** The table's rows, from `namespace/name` to the simulated nodes. */
function printedTable() {
  const file = join(folderWith({ "stack.yaml": stackFileText(plain({ clusters })) }), "stack.yaml");
  const { status, stdout, stderr } = flotilla(["check", "--file", file]);
  assert.equal(status, 0, stderr);
  return Object.fromEntries(
    Array.from(stdout.matchAll(/^ +DaemonSet (\S+) +(.+)$/gm), ([, name, where]) => [
      name,
      where === "no declared node" ? [] : where.split(", ").map((each) => each.replace(/^pool (.*)/, "$1-pool")),
    ]),
  );
}

describe(`placement on the real scheduler (seed ${SEED})`, () => {
  let live: TestClusters;
  let kube: ReturnType<TestClusters["kube"]>;
  let recording: Recording;
  before(async () => {
    live = await startClusters({ one: { nodes, nodePools } });
    kube = live.kube("one");
    for (const [name, { labels }] of Object.entries(nodes)) {
      await kube.patch({
        apiVersion: "v1",
        kind: "Node",
        metadata: { name, labels },
        spec: { unschedulable: name === "n0" },
      });
    }
    await eventually(async () => (await kube.get("v1", "Node", "n0")).spec.taints?.length === 1);
    ({ recording } = await planOf({ clusters }));
    for (const kind of ["Namespace", "ServiceAccount"]) {
      await Promise.all(manifests(recording, kind).map((object) => kube.create(object)));
    }
  });
  after(() => live?.stop());

  const nodesOf = (pods) => pods.flatMap(({ spec }) => spec.nodeName ?? []).sort();

  it("runs each DaemonSet on exactly the nodes that check prints", async () => {
    const table = printedTable();
    const sizes = Object.values(table).map(({ length }) => length);
    assert.equal(sizes.length, 2 * CASES);
    assert.ok(new Set(sizes).size >= 6, "the cases must differ in how many nodes they reach");

    await Promise.all(manifests(recording, "DaemonSet").map((object) => kube.create(object)));
    const landed = await eventually(
      async () => {
        const [sets, pods] = [await kube.list("apps/v1", "DaemonSet"), await kube.list("v1", "Pod")];
        const rows = sets.map(({ metadata, status }) => {
          const where = nodesOf(pods.filter((pod) => pod.metadata.ownerReferences?.[0].uid === metadata.uid));
          assert.deepEqual([status.observedGeneration, status.desiredNumberScheduled], [1, where.length]);
          return [`${metadata.namespace}/${metadata.name}`, where];
        });
        return Object.fromEntries(rows);
      },
      { seconds: 240 },
    );
    assert.deepEqual(landed, table);
  });

  it("lets other pods onto exactly the nodes that fit", async () => {
    const real = await kube.list("v1", "Node");
    const candidates = real.map(({ metadata, spec }) => ({ ...metadata, pool: false, taints: spec.taints ?? [] }));
    const specs = plain(sample(options, 12));
    await eventually(() => kube.get("v1", "ServiceAccount", "default", "default"));
    // As many pods as nodes, each with the same host port, fill every node that the scheduler allows.
    for (const [index, spec] of specs.entries()) {
      const containers = [{ name: "a", image: "a", ports: [{ containerPort: 80, hostPort: 8000 + index }] }];
      const metadata = { namespace: "default", generateName: "probe-", labels: { case: String(index) } };
      await Promise.all(
        real.map(() => kube.create({ apiVersion: "v1", kind: "Pod", metadata, spec: { ...spec, containers } })),
      );
    }
    const pods = await eventually(
      async () => {
        const all = await kube.list("v1", "Pod", "default");
        return all.every(({ status }) => status.conditions?.some(({ type }) => type === "PodScheduled")) && all;
      },
      { seconds: 240 },
    );
    assert.deepEqual(
      specs.map((_, index) => nodesOf(pods.filter(({ metadata }) => metadata.labels.case === String(index)))),
      specs.map((spec) => candidates.filter((host) => fits(spec, "Deployment", host)).map(({ name }) => name)),
    );
  });
});
