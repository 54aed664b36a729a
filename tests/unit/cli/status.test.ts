import assert from "node:assert/strict";
import { faultOf, reasonOf } from "../../../cli/status/health";
import { surveyObjects } from "../../../cli/status/survey";
import { planOf } from "../../support/offline";
import { fleet } from "../kueue/stacks";

const object = (status, rest = {}) => ({
  metadata: { generation: 2 },
  status: { observedGeneration: 2, ...status },
  ...rest,
});
const condition = (type, status, message?) => object({ conditions: [{ type, status, message }] });
const daemons = (numberAvailable, updatedNumberScheduled) =>
  object({ desiredNumberScheduled: 3, numberAvailable, updatedNumberScheduled });

describe("an object's health", () => {
  for (const [kind, live, fault, excused] of [
    ["DaemonSet", daemons(3, 3), undefined],
    ["DaemonSet", daemons(2, 3), "has 2 of 3 pods available"],
    ["DaemonSet", daemons(3, 1), "has 1 of 3 pods updated"],
    ["DaemonSet", daemons(2, 2), undefined, 1],
    ["DaemonSet", daemons(0, 3), "has 0 of 3 pods available", 3],
    [
      "Deployment",
      object({ replicas: 2, updatedReplicas: 1, availableReplicas: 1 }, { spec: { replicas: 1 } }),
      "still has 1 old pod",
    ],
    ["PersistentVolumeClaim", object({ phase: "Lost" }), "is Lost"],
    ["PersistentVolumeClaim", object({ phase: "Bound" }), undefined],
    [
      "AdmissionCheck",
      object({
        conditions: [{ type: "Active", status: "True", reason: "SomeActiveClusters", message: "Inactive: [a]" }],
      }),
      "reaches only some of its spokes: Inactive: [a]",
    ],
    ["Deployment", object({}, { spec: { replicas: 1 } }), "has 0 of 1 pods available"],
    ["Deployment", object({ observedGeneration: 1 }), "has a change that its controller has not seen"],
    ["ClusterQueue", condition("Active", "False", "flavor a is missing"), "is not Active: flavor a is missing"],
    ["MultiKueueCluster", condition("Active", "True"), undefined],
    ["Job", condition("Failed", "True", "backoff limit"), "is not Complete: backoff limit"],
    ["ConfigMap", { metadata: { deletionTimestamp: "now" } }, "is being deleted"],
  ]) {
    it(`${kind} ${fault ?? "works"}`, () => assert.equal(faultOf(kind, live, excused), fault));
  }

  it("gives the scheduler's or the kubelet's reason for a pod", () => {
    assert.equal(reasonOf(condition("PodScheduled", "False", "0/3 nodes are available")), "0/3 nodes are available");
    const containerStatuses = [
      { name: "a", ready: true },
      { name: "b", ready: false, state: { waiting: { reason: "ImagePullBackOff" } } },
    ];
    assert.equal(reasonOf(object({ containerStatuses })), "container b: ImagePullBackOff");
  });
});

const READY = { conditions: [{ type: "Ready", status: "True" }] };
const DEAD = { conditions: [{ type: "Ready", status: "Unknown" }] };
const GPU = { accelerator: "a100" };
const PLUGIN = "nvidia-device-plugin";

const node = (name, labels, { taints, status = READY, annotations } = {}) => ({
  kind: "Node",
  metadata: { name, labels: { "kubernetes.io/os": "linux", ...labels }, annotations },
  spec: { taints },
  status,
});

/**
 * What `status` finds wrong on the cluster `site`, which has each object of the stack. `pods` gives the nodes of each
 * DaemonSet by its name, and every workload is content with the pods that it has.
 */
async function faultsOn(
  site,
  { nodes, pods = {}, edit = () => {}, config = { clusters: { site: { context: "site", ...site } } } },
) {
  const plan = await planOf(config);
  const cluster = plan.stack.clusters.find(({ context }) => context === "site");
  const objects = plan.objectsOf(cluster).map(({ inputs }) => structuredClone(inputs));
  const live = [
    ...(nodes ?? objects.filter(({ kind }) => kind === "Node").map((each) => ({ ...each, status: READY }))),
  ];
  for (const each of objects.filter(({ kind }) => kind !== "Node")) {
    edit(each);
    const hosts = each.kind === "DaemonSet" ? (pods[each.metadata.name] ?? []) : [];
    const { replicas } = each.spec ?? {};
    const status = {
      ...{ replicas, updatedReplicas: replicas, availableReplicas: replicas, phase: "Bound" },
      ...{ desiredNumberScheduled: hosts.length, updatedNumberScheduled: hosts.length, numberAvailable: hosts.length },
      conditions: [{ type: "Established", status: "True" }],
    };
    const metadata = { labels: each.spec?.selector?.matchLabels };
    live.push(
      { ...each, status },
      ...hosts.map((nodeName) => ({ kind: "Pod", metadata, spec: { nodeName }, status: READY })),
    );
  }
  const client = {
    get: async ({ kind, name }) => live.find((each) => each.kind === kind && each.metadata.name === name),
    async list({ kind }, { labelSelector } = {}) {
      const labels = labelSelector?.split(",").map((label) => label.split("=")) ?? [];
      return live.filter(
        (each) => each.kind === kind && labels.every(([key, value]) => each.metadata.labels[key] === value),
      );
    },
  };
  return (await surveyObjects(client, plan, cluster))
    .filter(({ ready }) => !ready)
    .map(({ object, reasons }) => `${object.replace(/\S+\//, "")} ${reasons.join("; ")}`);
}

describe("a cluster's status", () => {
  const devicePlugin = { nodeSelector: GPU };
  const twoNodes = { nodes: { a: { labels: GPU }, b: { labels: GPU } }, devicePlugin };
  const pooled = { nodePools: { gpus: { labels: GPU } }, devicePlugin };
  const lenient = { ...twoNodes, readiness: { allowDeadNodes: true } };
  const tainted = { taints: [{ key: "repair", effect: "NoSchedule" }] };
  const mps = { version: "v1", sharing: { mps: { resources: [{ name: "nvidia.com/gpu", replicas: 2 }] } } };
  const withMps = { ...devicePlugin, gfd: {}, configs: { default: { version: "v1" }, mps } };
  const onA = { [PLUGIN]: ["a"], [`${PLUGIN}-gpu-feature-discovery`]: ["a"] };
  const kilo = {
    network: { podCidr: "10.10.0.0/16", serviceCidr: "10.11.0.0/16", wireguardCidr: "10.4.1.0/24" },
    nodes: { a: {} },
    kilo: {
      distribution: "k3s",
      cni: "flannel",
      wireguard: "mixed",
      gateway: { node: "a", endpoint: "198.51.100.1:51820" },
    },
  };
  kilo.nodes.a.kilo = { wireguard: "kernel" };

  for (const [what, site, cluster] of [
    ["a pod on each declared node", twoNodes, { pods: { [PLUGIN]: ["a", "b"] } }],
    ["a pool that is scaled to zero", pooled, { nodes: [node("cpu", {})] }],
    ["a pool's new node that has no pod yet", pooled, { nodes: [node("a", GPU), node("b", GPU, tainted)], pods: onA }],
    [
      "a node of a pool that the stack keeps it off",
      { ...pooled, nodePools: { ...pooled.nodePools, spare: { labels: { ...GPU, spare: "yes" }, ...tainted } } },
      { nodes: [node("a", { ...GPU, spare: "yes" }, tainted)] },
    ],
    ["pods on nodes that are not declared", { devicePlugin }, { nodes: [node("a", GPU)], pods: onA }],
    ["a mesh whose gateway is its only node", kilo, { pods: { "kilo-gateway": ["a"] } }],
    ["an MPS config that no node has chosen", { nodes: { a: { labels: GPU } }, devicePlugin: withMps }, { pods: onA }],
    [
      "MPS that somebody else's ConfigMap may give to no node",
      { nodes: { a: { labels: GPU } }, devicePlugin: { ...devicePlugin, gfd: {}, existingConfigMap: "mine", mps: {} } },
      { pods: onA },
    ],
    [
      "a dead node that the policy allows",
      lenient,
      { nodes: [node("a", GPU), node("b", GPU, { status: DEAD })], pods: onA },
    ],
  ]) {
    it(`is ready with ${what}`, async () => assert.deepEqual(await faultsOn(site, cluster), []));
  }

  for (const [what, site, cluster, faults] of [
    [
      "a label gone from the only GPU node",
      { nodes: { a: { labels: GPU } }, devicePlugin },
      { nodes: [node("a", {})] },
      [
        "Node a lacks the label accelerator=a100",
        `DaemonSet ${PLUGIN} has no pod on a, which lacks the label accelerator=a100`,
      ],
    ],
    [
      "a changed label and a lost annotation, even where dead nodes are allowed",
      { nodes: { a: { labels: GPU, annotations: { rack: "7" } } }, readiness: { allowDeadNodes: true } },
      { nodes: [node("a", { accelerator: "t4" })] },
      ['Node a has the label accelerator=t4, and the stack asks for "a100"; lacks the annotation rack=7'],
    ],
    [
      "a taint that keeps the pod off one node",
      twoNodes,
      { nodes: [node("a", GPU), node("b", GPU, tainted)], pods: onA },
      [`DaemonSet ${PLUGIN} has no pod on b, which has the taint repair:NoSchedule, which is not tolerated`],
    ],
    [
      "a selector that somebody has edited",
      { nodes: { a: { labels: GPU } }, devicePlugin },
      {
        edit: ({ kind, spec }) =>
          kind === "DaemonSet" && Object.assign(spec.template.spec.nodeSelector, { off: "yes" }),
      },
      [`DaemonSet ${PLUGIN} has no pod on a, which lacks the label off=yes`],
    ],
    [
      "a pool that has nodes and no pod",
      pooled,
      { nodes: [node("a", GPU, tainted)] },
      [`DaemonSet ${PLUGIN} has no pod on a, which has the taint repair:NoSchedule, which is not tolerated`],
    ],
    [
      "a DaemonSet that matches nothing",
      { devicePlugin },
      { nodes: [node("cpu", {})] },
      [`DaemonSet ${PLUGIN} runs on no node, and matches no declared node or pool`],
    ],
    [
      "no node left alive, whatever the policy",
      { ...lenient, nodes: { a: { labels: GPU } } },
      { nodes: [node("a", GPU, { status: DEAD })] },
      [`DaemonSet ${PLUGIN} has no pod on a, which is not Ready`],
    ],
  ]) {
    it(`is not ready with ${what}`, async () => assert.deepEqual(await faultsOn(site, cluster), faults));
  }

  it("misses a label that a component needs, and the MPS daemon of a node that has chosen it", async () => {
    const site = { nodes: { a: { labels: GPU, devicePlugin: { config: "mps" } } }, devicePlugin: withMps };
    const [label, daemon, ...rest] = await faultsOn(site, { nodes: [node("a", GPU)], pods: onA });
    assert.deepEqual([label, rest], ["Node a lacks the label nvidia.com/device-plugin.config=mps", []]);
    assert.match(daemon, /mps.* has no pod on a, which lacks the label nvidia.com\/mps.capable=true/);
  });

  it("sees a Deployment and a StatefulSet that somebody has scaled down, and takes no offence at more", async () => {
    const site = { role: "hub", nodes: { a: {} }, nodeAgent: {} };
    const scaledTo = async (replicas) => {
      const edit = ({ spec }) => spec?.replicas && Object.assign(spec, { replicas });
      return (await faultsOn(site, { edit })).filter((fault) => !fault.startsWith("DaemonSet"));
    };
    const faults = await scaledTo(0);
    assert.deepEqual(new Set(faults.map((fault) => fault.split(" ")[0])), new Set(["Deployment", "StatefulSet"]));
    for (const fault of faults) assert.match(fault, / is scaled to 0, and the stack asks for 1$/);
    assert.deepEqual(await scaledTo(2), []);
  });

  it("misses the queues that OCM has not brought to a spoke", async () => {
    const faults = await faultsOn({}, { config: fleet({ mode: "ocm" }, { west: { context: "site" } }) });
    assert.deepEqual(
      faults.map((fault) => fault.replace(/ \S+/, "")),
      ["ClusterRole", "ClusterRole", "ClusterRoleBinding", "ResourceFlavor", "ClusterQueue", "LocalQueue"].map(
        (kind) => `${kind} has not been delivered by OCM`,
      ),
    );
  });
});
