import assert from "node:assert/strict";
import { mapValues } from "../../../components/common";
import { assertRefused, problemsOf } from "../../support/offline";
import { fleet } from "./stacks";

const BASICS = { cpu: 8, memory: "32Gi" };
const GPU = "nvidia.com/gpu";
const WITH_GPU = { ...BASICS, [GPU]: 4 };
const WORK = "clusters.site.kueue.quotas.work";

/** One queue with these flavors, each as `[flavor, quota]`, on one cluster. */
function site(flavors, { kueue = {}, ...cluster } = {}, { mode = "local", ...queue } = {}) {
  const quotas = { work: mapValues(flavors, ([, quota = BASICS]) => quota) };
  return {
    kueue: {
      mode,
      flavors: mapValues(flavors, ([flavor]) => flavor),
      queues: { work: { namespaces: ["lab"], flavors: Object.keys(flavors), ...queue } },
    },
    clusters: {
      hub: { role: "hub", context: "hub" },
      site: { context: "site", kueue: { quotas, ...kueue }, ...cluster },
    },
  };
}

/** Each case has a stack, and then the code and the path of each problem. */
function expect(cases) {
  for (const [title, [config, ...expected]] of Object.entries(cases)) {
    it(title, async () => {
      const problems = await problemsOf(config);
      assert.deepEqual(
        problems.map(({ code, path }) => `${code} ${path}`),
        expected,
      );
      assert.ok(problems.every(({ severity }) => severity === "warning"));
    });
  }
}

const SPOT = { key: "spot", value: "yes", effect: "NoSchedule" };
const TOLERATION = { key: "spot", operator: "Exists" };

describe("Kueue's flavors and a cluster's nodes", () => {
  const NO_NODE = `kueue-flavor-matches-no-node ${WORK}.f`;
  const TAINTED = `kueue-flavor-nodes-tainted ${WORK}.f`;
  const NO_GPU = `kueue-gpu-not-on-flavor ${WORK}.f["${GPU}"]`;
  const labelled = (nodeLabels, quota?) => ({ f: [{ nodeLabels }, quota] });
  const nodes = { a: { labels: { size: "big", gpu: "yes" } }, b: { labels: { size: "small" } } };
  const tainted = { nodes: { a: { taints: [SPOT] } } };
  const plugin = (rest = {}) => ({ nodes, devicePlugin: { nodeSelector: { gpu: "yes" }, ...rest } });
  const PRODUCT = { "nvidia.com/gpu.product": "NVIDIA-L4" };
  const renamed = { sharing: { timeSlicing: { renameByDefault: true, resources: [{ name: GPU, replicas: 2 }] } } };

  expect({
    "warns of a label that no node has": [site(labelled({ size: "bigger" }), { nodes }), NO_NODE],
    "warns where OCM delivers the queues": [site(labelled({ size: "bigger" }), { nodes }, { mode: "ocm" }), NO_NODE],
    "warns of labels that no one node has": [site(labelled({ size: "small", gpu: "yes" }), { nodes }), NO_NODE],
    "takes a pool": [site(labelled({ size: "xl" }), { nodes, nodePools: { p: { labels: { size: "xl" } } } })],
    "does not judge a cluster that declares no node": [site(labelled({ size: "bigger" }))],
    "does not judge a flavor with no quota": [site(labelled({ size: "bigger" }, { cpu: 0 }), { nodes })],
    "takes the kubelet's labels": [
      site(labelled({ "kubernetes.io/hostname": "b", "kubernetes.io/os": "linux", "kubernetes.io/arch": "arm64" }), {
        nodes,
      }),
    ],
    "believes a declared value of such a label": [
      site(labelled({ "topology.kubernetes.io/zone": "x" }), {
        nodePools: { p: { labels: { "topology.kubernetes.io/zone": "y" } } },
      }),
      NO_NODE,
    ],
    "takes a label that a component sets": [
      site(labelled({ "nvidia.com/device-plugin.config": "c" }), {
        nodes: { a: { labels: { gpu: "yes" }, devicePlugin: { config: "c" } } },
        devicePlugin: { nodeSelector: { gpu: "yes" }, configs: { c: {} } },
      }),
    ],
    "takes feature discovery's labels": [site(labelled(PRODUCT), plugin({ gfd: {} }))],
    "takes them where somebody else runs the plugin": [site(labelled(PRODUCT), { nodes })],
    "warns of them without feature discovery": [site(labelled(PRODUCT), plugin()), NO_NODE],

    "warns of nodes that are all tainted": [site({ f: [{}] }, tainted), TAINTED],
    "takes a taint that the flavor tolerates": [site({ f: [{ tolerations: [TOLERATION] }] }, tainted)],
    "takes a taint that it announces": [site({ f: [{ nodeTaints: [SPOT] }] }, tainted)],
    "warns if it announces another value": [
      site({ f: [{ nodeTaints: [{ ...SPOT, value: "no" }] }] }, tainted),
      TAINTED,
    ],

    "takes GPUs on the plugin's nodes": [site(labelled({ size: "big" }, WITH_GPU), plugin())],
    "warns of GPUs on other nodes": [site(labelled({ size: "small" }, WITH_GPU), plugin()), NO_GPU],
    "takes them from another plugin": [
      site(labelled({ size: "small" }, WITH_GPU), { ...plugin(), kueue: { externalResources: [GPU] } }),
    ],
    "warns of a name that only other nodes' config advertises": [
      site(labelled({ size: "big" }, WITH_GPU), plugin({ configs: { default: renamed, whole: {} } })),
      NO_GPU,
    ],
  });
});

describe("Kueue's taints", () => {
  const IDLE = "kueue-taint-without-effect kueue.flavors.f.nodeTaints[0]";
  const flavor = (nodeTaints, tolerations) => site({ f: [{ nodeTaints, tolerations }] });
  expect({
    "warns of PreferNoSchedule": [flavor([{ ...SPOT, effect: "PreferNoSchedule" }], []), IDLE],
    "warns of one that the flavor tolerates": [flavor([SPOT], [TOLERATION]), IDLE],
    "warns of a toleration of everything": [flavor([SPOT], [{ operator: "Exists" }]), IDLE],
    "takes a toleration of another effect": [flavor([SPOT], [{ ...TOLERATION, effect: "NoExecute" }])],
  });
});

describe("Kueue's quotas of cpu and memory", () => {
  const LACKS = `kueue-no-cpu-or-memory ${WORK}`;
  const gpusAlone = { f: [{}, { [GPU]: 4 }] };
  const pool = (name) => ({ nodeLabels: { pool: name } });
  expect({
    "warns of GPUs alone in mode local": [site(gpusAlone), LACKS],
    "warns of them in mode direct": [site(gpusAlone, {}, { mode: "direct" }), LACKS],
    "warns of them in mode ocm": [site(gpusAlone, {}, { mode: "ocm" }), LACKS],
    "warns of cpu without memory": [site({ f: [{}, { cpu: 8 }] }), LACKS],
    "warns of a quota of 0": [site({ f: [{}, { ...WITH_GPU, cpu: 0 }] }), LACKS],
    "takes a 0 that can borrow": [site({ f: [{}, { ...WITH_GPU, cpu: 0 }] }, {}, { cohort: "all" })],
    "warns of a flavor that lacks what its group covers": [
      site({ plain: [{}], f: [{}, { cpu: 8, [GPU]: 4 }] }),
      `${LACKS}.f`,
    ],
    "takes them from a flavor of another group": [site({ plain: [{}], f: [pool("gpu"), { [GPU]: 4 }] })],
    "warns if that flavor is for other nodes": [
      site({ plain: [pool("cpu")], f: [pool("gpu"), { [GPU]: 4 }] }),
      `kueue-flavors-exclude-each-other ${WORK}.f`,
    ],
  });
});

describe("The add-on's controller", () => {
  const TAG = "clusters.hub.images.overrides.kueueAddon.tag";
  const tagged = (tag, kueue = {}) => ({
    ...fleet({ mode: "ocm", ...kueue }),
    images: { overrides: { kueueAddon: { tag } } },
  });
  const defaults = (workloadDefaults, controller = {}) =>
    fleet({ mode: "ocm", ocm: { controller } }, { hub: { workloadDefaults } });

  for (const [what, kueue] of Object.entries({
    "another namespace": { namespace: "queues" },
    "a proxy": { ocm: { clusterProxy: { url: "https://proxy.example" } } },
    "Ray's jobs": { frameworks: ["batch/job", "ray.io/rayjob"] },
  })) {
    it(`needs v0.1.4 for ${what}`, async () => {
      await assertRefused(tagged("v0.1.2", kueue), TAG, /Use v0\.1\.4 or later/);
      assert.deepEqual(await problemsOf(tagged("v0.1.4", kueue)), []);
    });
  }

  it("lacks a kind of job in older releases too, and whatever the digest", async () => {
    for (const tag of ["v0.1.1", `v0.1.4@sha256:${"a".repeat(64)}`])
      await assertRefused(tagged(tag, { frameworks: ["statefulset"] }), "kueue.frameworks[0]", /no rights/);
  });

  it("is not started as root", async () => {
    const root = { runAsUser: 0 };
    const at = "clusters.hub.workloadDefaults.podSecurityContext.runAsUser";
    await assertRefused(defaults({ podSecurityContext: root }), at, /runAsUser: 10001/);
    await assertRefused(
      defaults({}, { securityContext: root }),
      "kueue.ocm.controller.securityContext.runAsUser",
      /root/,
    );
  });

  expect({
    "is a warning before v0.1.4 otherwise": [tagged("v0.1.2"), `kueue-old-controller ${TAG}`],
    "is not judged in a mode without it": [tagged("v0.1.1", { mode: "direct", namespace: "queues" })],
    "runs as root where that is allowed": [defaults({ securityContext: { runAsUser: 0, runAsNonRoot: false } })],
    "runs as its own user under a default of root": [
      defaults({ podSecurityContext: { runAsUser: 0 } }, { securityContext: { runAsUser: 10001 } }),
    ],
  });
});
