import assert from "node:assert/strict";
import { assertRefused, manifests, planOf, problemsOf } from "../../support/offline";
import { AT_THE_LIMITS, fleet, mapOf, numbered, sized } from "./stacks";

const batch = (keys) => fleet({ queues: { batch: keys } });
const cpuFlavor = (keys) => fleet({ flavors: { cpu: keys } });
const west = (keys, kueue = {}) => fleet(kueue, { west: keys });
const westCpu = (quota, kueue) => west({ kueue: { quotas: { batch: { cpu: { cpu: quota } } } } }, kueue);
const IN_COHORT = { queues: { batch: { cohort: "all" } } };
const ADDRESS = { apiServer: "https://10.0.0.1:6443" };
const BATCH = "kueue.queues.batch";
const WEST_CPU = "clusters.west.kueue.quotas.batch.cpu.cpu";
const BIG = "clusters.solo.kueue.quotas.big";

const withSpokes = (amount, resources = () => ({ cpu: 1 })) =>
  fleet(
    {},
    mapOf(numbered("x", amount - 2), (context) => ({
      context,
      kueue: { quotas: { batch: { cpu: resources(context) } } },
    })),
  );

const timeSliced = (kueue = {}) => {
  const timeSlicing = { renameByDefault: true, resources: [{ name: "nvidia.com/gpu", replicas: 2 }] };
  const devicePlugin = { defaultConfig: "shared", configs: { shared: { version: "v1", sharing: { timeSlicing } } } };
  return fleet({}, { east: { devicePlugin, kueue } });
};

// biome-ignore format: a table
const REFUSED = {
  "an unknown flavor in a queue": [batch({ flavors: ["cpu", "a10"] }), `${BATCH}.flavors[1]`, /Did you mean "a100"/],
  "a flavor listed twice": [batch({ flavors: ["cpu", "cpu"] }), `${BATCH}.flavors[1]`, /twice/],
  "a namespace listed twice": [batch({ namespaces: ["a", "a"] }), `${BATCH}.namespaces[1]`, /twice/],
  "a tenant that Kueue ignores": [batch({ namespaces: ["kueue-system"] }), `${BATCH}.namespaces[0]`, /skip the queue/],
  "a cohort's bad name": [batch({ cohort: "All" }), `${BATCH}.cohort`, /valid name/],
  "a policy of v1beta1": [batch({ flavorFungibility: { whenCanBorrow: "Borrow" } }), `${BATCH}.flavorFungibility.whenCanBorrow`, /MayStopSearch/],
  "a preference that never applies": [batch({ flavorFungibility: { preference: "BorrowingOverPreemption" } }), `${BATCH}.flavorFungibility.preference`, /TryNextFlavor/],
  "preempting to borrow without reclaiming": [batch({ cohort: "a", preemption: { borrowWithinCohort: { policy: "LowerPriority" } } }), `${BATCH}.preemption.borrowWithinCohort.policy`, /reclaimWithinCohort/],
  "a threshold that does nothing": [batch({ preemption: { borrowWithinCohort: { policy: "Never", maxPriorityThreshold: 1 } } }), `${BATCH}.preemption.borrowWithinCohort.maxPriorityThreshold`, /does nothing/],
  "reclaiming without a cohort": [batch({ preemption: { reclaimWithinCohort: "Any" } }), `${BATCH}.preemption.reclaimWithinCohort`, /cohort/],
  "a weight that collapses": [batch({ cohort: "a", fairSharing: { weight: "1n" } }), `${BATCH}.fairSharing.weight`, /too small/],
  "nine node labels": [cpuFlavor({ nodeLabels: mapOf(numbered("l", 9), () => "x") }), "kueue.flavors.cpu.nodeLabels", /allows 8/],
  "nine tolerations": [cpuFlavor({ tolerations: numbered("t", 9).map((key) => ({ key })) }), "kueue.flavors.cpu.tolerations", /at most 8/],
  "a taint given twice": [cpuFlavor({ nodeTaints: ["x", "y"].map((value) => ({ key: "a", value, effect: "NoSchedule" })) }), "kueue.flavors.cpu.nodeTaints[1]", /twice/],
  "a toleration of nothing": [cpuFlavor({ tolerations: [{}] }), "kueue.flavors.cpu.tolerations[0]", /Exists/],
  "a topology without a label": [cpuFlavor({ topologyName: "racks" }), "kueue.flavors.cpu.topologyName", /node label/],
  "quota in an unknown queue": [west({ ...ADDRESS, kueue: { quotas: { batch: null, bacth: { cpu: { cpu: 1 } } } } }), "clusters.west.kueue.quotas.bacth", /Did you mean "batch"/],
  "quota in another queue's flavor": [west({ kueue: { quotas: { batch: { a100: { cpu: 1 } } } } }), "clusters.west.kueue.quotas.batch.a100", /does not list/],
  "a negative quota": [westCpu(-1), WEST_CPU, /not a quantity/],
  "a quota in GB": [westCpu("36GB"), WEST_CPU, /no B/],
  "an unquoted fraction": [westCpu(0.5), WEST_CPU, /quotes/],
  "a quota beyond 64 bits": [west({ kueue: { quotas: { batch: { cpu: { cpu: "8Ei" } } } } }, { mode: "local" }), WEST_CPU, /less than 8Ei/],
  "a sum beyond 64 bits": [withSpokes(4, () => ({ memory: "4Ei" })), BATCH, /add up/],
  "a quota that would be rounded": [westCpu("0.5n"), WEST_CPU, /round/],
  "borrowing without a cohort": [westCpu({ nominalQuota: 1, borrowingLimit: 1 }), `${WEST_CPU}.borrowingLimit`, /cohort/],
  "lending without a cohort": [westCpu({ nominalQuota: 1, lendingLimit: 1 }), `${WEST_CPU}.lendingLimit`, /cohort/],
  "lending more than there is": [westCpu({ nominalQuota: "1k", lendingLimit: "1Ki" }, IN_COHORT), `${WEST_CPU}.lendingLimit`, /cannot lend/],
  "65 flavors": [sized({ flavors: 65, resources: 1, shared: true }), BIG, /65 flavors/],
  "17 groups": [sized({ flavors: 17, resources: 1 }), BIG, /17 groups/],
  "65 resources in a group": [sized({ flavors: 1, resources: 65 }), BIG, /65 resources in one group/],
  "260 resources": [sized({ flavors: 5, resources: 52 }), BIG, /260 resources/],
  "513 pairs": [sized({ flavors: 9, resources: 57, shared: true }), BIG, /513 pairs/],
  "65 resources on the hub": [withSpokes(9, (spoke) => mapOf(numbered(`${spoke}.io/r`, 9), () => 1)), BATCH, /65 resources in the hub/],
  "a 21st spoke": [withSpokes(21), BATCH, /21 spokes.* batch-2 .* quotas of x9\./],
  "a GPU that the plugin renames": [timeSliced(), 'clusters.east.kueue.quotas.training.a100["nvidia.com/gpu"]', /nvidia.com\/gpu.shared.*externalResources/],
  "a mode that needs a hub, without one": [fleet({}, { hub: null }), "kueue.mode", /role: hub/],
  "quota on the hub in a queue that it dispatches": [fleet({}, { hub: { kueue: { quotas: { batch: { cpu: { cpu: 1 } } } } } }), "clusters.hub.kueue.quotas.batch", /queue of its own/],
  "quota without queues": [{ clusters: { west: fleet().clusters.west } }, "clusters.west.kueue", /no flotilla:kueue/],
  "a mistyped existing namespace": [fleet({ existingNamespaces: ["teama"] }), "kueue.existingNamespaces[0]", /Did you mean "team-a"/],
  "a mistyped mode, and nothing that follows from it": [west(ADDRESS, { mode: "dircet" }), "kueue.mode", /Did you mean "direct"/],
  "ocm settings in another mode": [fleet({ ocm: {} }), "kueue.ocm", /only in mode ocm/],
  "a ManagedCluster in another mode": [west({ kueue: { managedCluster: "w" } }), "clusters.west.kueue.managedCluster", /only in mode ocm/],
  "one ManagedCluster for two spokes": [west({ kueue: { managedCluster: "east" } }, { mode: "ocm" }), "clusters.west.kueue.managedCluster", /east is/],
  "impersonation without a proxy": [fleet({ mode: "ocm", ocm: { clusterProxy: { impersonation: true } } }), "kueue.ocm.clusterProxy.url", /required/],
  "a kind of job that the add-on does not grant": [fleet({ mode: "ocm", frameworks: ["statefulset"] }), "kueue.frameworks[0]", /no rights/],
  "more than OCM delivers": [fleet({ mode: "ocm", queues: { training: { namespaces: numbered("n", 2400) } } }), "clusters.east.kueue.quotas", /500 KiB/],
  "apiServer in mode ocm": [west(ADDRESS, { mode: "ocm" }), "clusters.west.apiServer", /mode ocm/],
  "tlsServerName in mode local": [west({ tlsServerName: "kubernetes" }, { mode: "local" }), "clusters.west.tlsServerName", /mode local/],
  "apiServer without Kueue": [{ clusters: { a: { context: "a", ...ADDRESS } } }, "clusters.a.apiServer", /no flotilla:kueue/],
  "apiServer on the hub": [fleet({}, { hub: ADDRESS }), "clusters.hub.apiServer", /is the hub/],
  "apiServer on a spoke without quota": [west({ ...ADDRESS, kueue: false }), "clusters.west.apiServer", /no quota/],
  "a host that Kueue refuses": [west({ apiServer: "https://my_api:6443" }), "clusters.west.apiServer", /underscore/],
  "IPv6 without a port": [west({ apiServer: "https://[fd00::1]" }), "clusters.west.apiServer", /host:port/],
  "a rotation where there is no token": [west({ rotate: { multikueue: 2 } }, { mode: "ocm" }), "clusters.west.rotate.multikueue", /no multikueue/],
};

const ACCEPTED = {
  "20 spokes": withSpokes(20),
  "21 clusters that run their own jobs": { ...withSpokes(21), kueue: fleet({ mode: "local" }).kueue },
  "a GPU that comes from elsewhere": timeSliced({ externalResources: ["nvidia.com/gpu"] }),
  "an upper-case host": west({ apiServer: "https://API.example/k8s" }),
  "IPv6 with a port": west({ apiServer: "https://[fd00::1]:6443" }),
  "another controller's kinds of job": {
    ...fleet({ mode: "ocm", frameworks: ["statefulset"] }),
    images: { overrides: { kueueAddon: { tag: "v9" } } },
  },
  ...Object.fromEntries(AT_THE_LIMITS.map((size) => [`${size.flavors} flavors of ${size.resources}`, sized(size)])),
};

describe("Kueue's checks", () => {
  for (const [what, [config, path, pattern]] of Object.entries(REFUSED)) {
    it(`refuse ${what}`, () => assertRefused(config, path, pattern));
  }

  for (const [what, config] of Object.entries(ACCEPTED)) {
    it(`accept ${what}`, async () => {
      // These quotas name only what their case is about.
      const problems = (await problemsOf(config)).filter(({ code }) => code !== "kueue-no-cpu-or-memory");
      assert.deepEqual(problems, []);
    });
  }

  it("list unrelated mistakes at once", async () => {
    const config = westCpu("1GB", {
      queues: { batch: { stopPolicy: "hold" }, training: { flavors: ["a100", "h100"] } },
    });
    assert.deepEqual((await problemsOf(config)).map(({ path }) => path).sort(), [
      WEST_CPU,
      `${BATCH}.stopPolicy`,
      "kueue.queues.training.flavors[1]",
    ]);
  });

  const warnings = async (config) => (await problemsOf(config)).map(({ severity, path }) => `${severity} ${path}`);

  it("warn of a resource that no node offers", async () => {
    const config = west({ kueue: { quotas: { batch: { cpu: { gpu: 1 } } } } });
    assert.deepEqual(await warnings(config), ["warning clusters.west.kueue.quotas.batch.cpu.gpu"]);
  });

  it("warn of a spoke without quota, and deploy nothing there", async () => {
    const config = west({ kueue: { quotas: { batch: { cpu: { cpu: null, memory: null } } } } });
    assert.deepEqual(await warnings(config), ["warning clusters.west.kueue"]);
    const { recording } = await planOf(config);
    assert.deepEqual(
      recording.resources.filter(({ name }) => /kueue.*west|west\/kueue/.test(name)),
      [],
    );
  });

  it("let a queue's last spoke retire, and take the queue off the hub", async () => {
    const config = fleet({}, { east: { retire: true, ...ADDRESS, rotate: { multikueue: 2 } } });
    assert.ok((await warnings(config)).includes("warning kueue.queues.training"));
    const queues = manifests((await planOf(config)).recording, "ClusterQueue", "hub");
    assert.deepEqual(
      queues.map(({ metadata }) => metadata.name),
      ["batch"],
    );
  });

  it("let the hub retire", async () => {
    const { recording } = await planOf(fleet({}, { hub: { retire: true } }));
    assert.deepEqual(manifests(recording, "ClusterQueue", "hub"), []);
  });
});
