import assert from "node:assert/strict";
import { join } from "node:path";
import { planFile } from "../../../fleet/plan";
import { assertRefused, manifest, manifests, planOf, problemsOf, ROOT } from "../../support/offline";
import { fleet, mapOf, numbered } from "./stacks";

const recordingOf = async (...args) => (await planOf(fleet(...args))).recording;
const namesOf = (objects) =>
  objects.map(({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join("/"));
const batch = (keys, rest = {}) => fleet({ queues: { batch: keys }, ...rest });
const tenant = (keys, rest = {}) => fleet({ tenants: { "team-a": keys }, ...rest });
const check = (keys, rest = {}) => batch({ admissionChecks: ["c"] }, { admissionChecks: { c: keys }, ...rest });
const west = (keys, kueue = {}) => fleet(kueue, { west: { kueue: keys } });
const hub = (keys, kueue = {}) => fleet(kueue, { hub: { kueue: keys } });
const levels = (...labels) => ({ levels: labels.map((nodeLabel) => ({ nodeLabel })) });
const concurrent = (migration = {}) => ({
  concurrentAdmissionPolicy: { migration: { mode: "TryPreferredFlavors", ...migration } },
});
const PROVISIONED = { provisioningRequestConfig: { provisioningClassName: "x" } };
const GROUP = [{ kind: "Group", name: "a" }];
const SOME = { cpu: 1, memory: "1Gi" };
const [BATCH, TEAM, WEST] = ["kueue.queues.batch", "kueue.tenants.team-a", "clusters.west.kueue"];

// biome-ignore format: a table
const REFUSED = {
  "a LocalQueue for an unknown queue": [tenant({ localQueues: { x: { clusterQueue: "bacth" } } }), `${TEAM}.localQueues.x.clusterQueue`, /Did you mean "batch"/],
  "a LocalQueue that names no queue": [tenant({ localQueues: { default: {} } }), `${TEAM}.localQueues.default`, /in clusterQueue/],
  "a LocalQueue that two queues claim": [tenant({ localQueues: { batch: { clusterQueue: "training" } } }), `${TEAM}.localQueues.batch.clusterQueue`, /lists this namespace/],
  "a LocalQueue that no label can name": [tenant({ localQueues: { ["q".repeat(64)]: { clusterQueue: "batch" } } }), `${TEAM}.localQueues.${"q".repeat(64)}`, /63/],
  "a tenant that Kueue ignores": [fleet({ tenants: { "kube-system": {} } }), "kueue.tenants.kube-system", /skip the queue/],
  "a group with a namespace": [tenant({ viewers: [{ ...GROUP[0], namespace: "x" }] }), `${TEAM}.viewers[0].namespace`, /no namespace/],
  "an account by its user name": [tenant({ viewers: [{ kind: "ServiceAccount", name: "system:serviceaccount:a:b" }] }), `${TEAM}.viewers[0].name`, /name alone/],
  "a level set as a label": [tenant({ labels: { "pod-security.kubernetes.io/enforce": "baseline" } }), `${TEAM}.labels["pod-security.kubernetes.io/enforce"]`, /podSecurity/],
  "cohorts in a circle": [batch({ cohort: "b" }, { cohorts: { a: { parentName: "b" }, b: { parentName: "a" } } }), "kueue.cohorts.a.parentName", /a > b > a/],
  "a cohort that is its own parent": [fleet({ cohorts: { a: { parentName: "a" } } }), "kueue.cohorts.a.parentName", /a > a/],
  "quota of an unknown cohort": [west({ cohortQuotas: { al: { cpu: SOME } } }, { cohorts: { all: {} } }), `${WEST}.cohortQuotas.al`, /Did you mean "all"/],
  "a limit on a cohort without a parent": [west({ cohortQuotas: { all: { cpu: { cpu: { nominalQuota: 1, borrowingLimit: 1 } } } } }, { cohorts: { all: {} } }), `${WEST}.cohortQuotas.all.cpu.cpu.borrowingLimit`, /parent/],
  "a level given twice": [fleet({ topologies: { t: levels("a", "a") } }), "kueue.topologies.t.levels[1]", /twice/],
  "a level below the host": [fleet({ topologies: { t: levels("kubernetes.io/hostname", "a") } }), "kueue.topologies.t.levels[0]", /to the end/],
  "a check that nobody runs": [check({}), "kueue.admissionChecks.c", /controllerName/],
  "a check of both kinds": [check({ ...PROVISIONED, controllerName: "a/b" }), "kueue.admissionChecks.c.controllerName", /already decides/],
  "a check that dispatches": [check({ controllerName: "kueue.x-k8s.io/multikueue" }), "kueue.admissionChecks.c.controllerName", /mode: direct/],
  "two configs of one name": [fleet({ admissionChecks: { a: PROVISIONED, b: { provisioningRequestConfig: { name: "a", provisioningClassName: "y" } } } }), "kueue.admissionChecks.b.provisioningRequestConfig", /its own name/],
  "a check with the hub's own name": [fleet({ admissionChecks: { "multikueue-batch": PROVISIONED } }), "kueue.admissionChecks.multikueue-batch", /Rename/],
  "a check on another queue's flavor": [batch({ admissionChecks: [{ name: "c", onFlavors: ["a100"] }] }), `${BATCH}.admissionChecks[0].onFlavors[0]`, /does not list/],
  "a cluster's check that the queue has too": [west({ admissionChecks: { batch: ["c"] } }, { queues: { batch: { admissionChecks: ["c"] } } }), `${WEST}.admissionChecks.batch[0]`, /twice/],
  "provisioning on a hub that dispatches": [hub({ admissionChecks: { batch: ["c"] } }, { admissionChecks: { c: PROVISIONED } }), "clusters.hub.kueue.admissionChecks.batch[0]", /to a spoke/],
  "a cluster's own version of an unknown flavor": [west({ flavors: { cpi: {} } }), `${WEST}.flavors.cpi`, /Did you mean "cpu"/],
  "a cluster's flavor with too many labels": [west({ flavors: { cpu: { nodeLabels: mapOf(numbered("l", 9), () => "x") } } }), `${WEST}.flavors.cpu.nodeLabels`, /allows 8/],
  "the hub's flavor in its own queue": [hub({ quotas: { own: { multikueue: SOME } } }, { flavors: { multikueue: {} }, queues: { own: { namespaces: ["a"], flavors: ["multikueue"] } } }), "clusters.hub.kueue.quotas.own.multikueue", /Rename/],
  "a dispatched queue with a dot": [west({ quotas: { "a.b": { cpu: SOME } } }, { queues: { "a.b": { namespaces: ["a"], flavors: ["cpu"] } } }), 'kueue.queues["a.b"]', /no dot/],
  "concurrent admission in order": [batch({ ...concurrent(), queueingStrategy: "StrictFIFO" }), `${BATCH}.concurrentAdmissionPolicy`, /StrictFIFO/],
  "a last flavor that is not listed": [batch(concurrent({ constraints: { lastAcceptableFlavorName: "x" } })), `${BATCH}.concurrentAdmissionPolicy.migration.constraints.lastAcceptableFlavorName`, /does not list/],
  "concurrent admission of two groups": [west({ quotas: { batch: { a100: { "a.b/c": 1 } } } }, { queues: { batch: { ...concurrent(), flavors: ["cpu", "a100"] } } }), `${WEST}.quotas.batch`, /alternatives/],
  "headroom below 1": [fleet({ headroom: 0.5 }), "kueue.headroom", /at least 1/],
  "headroom in mode local": [batch({ headroom: 3 }, { mode: "local" }), `${BATCH}.headroom`, /dispatches/],
  "text that OCM would expand": [{ ...fleet({ mode: "ocm", priorityClasses: { a: { value: 1, description: "{{x}}" } } }, { east: null }) }, `${WEST}.quotas`, /two braces/],
};

// biome-ignore format: a table
const WARNED = {
  "kueue-no-pod-security": [tenant({ submitters: GROUP }), `${TEAM}.submitters`],
  "kueue-weight-without-effect": [tenant({ localQueues: { batch: { fairSharing: { weight: 2 } } } }), `${TEAM}.localQueues.batch.fairSharing`],
  "kueue-namespace-not-selected": [batch({ namespaceSelector: { matchLabels: { crew: "red" } } }), `${BATCH}.namespaces`],
  "kueue-queue-without-tenant": [batch({ namespaces: [] }), BATCH],
  "kueue-unused-entry": [fleet({ topologies: { racks: levels("rack") } }), "kueue.topologies.racks"],
  "kueue-topology-not-on-hub": [fleet({ flavors: { a100: { topologyName: "racks" } } }), "kueue.flavors.a100.topologyName"],
  "kueue-pods-limit-all": [west({ quotas: { batch: { a100: { "a.b/c": 1, pods: 5 } } } }, { queues: { batch: { flavors: ["cpu", "a100"] } } }), `${WEST}.quotas.batch.a100.pods`],
  "kueue-other-lender": [fleet({ queues: { batch: { cohort: "all" } } }, { west: { objects: { more: { apiVersion: "kueue.x-k8s.io/v1beta2", kind: "ClusterQueue", metadata: { name: "more" }, spec: { cohortName: "all" } } } } }), `${BATCH}.cohort`],
};

describe("the checks of Kueue's teams", () => {
  for (const [what, [config, path, pattern]] of Object.entries(REFUSED))
    it(`refuse ${what}`, () => assertRefused(config, path, pattern));

  const findings = async (config) => (await problemsOf(config)).map(({ code, path }) => `${code} ${path}`);

  for (const [code, [config, path]] of Object.entries(WARNED))
    it(`warn with ${code}`, async () => assert.deepEqual(await findings(config), [`${code} ${path}`]));

  it("take a name for a typo only if its neighbour is unused", async () => {
    const cohorts = { research: { parentName: "root" } };
    assert.ok(
      (await findings(batch({ cohort: "reserch" }, { cohorts }))).includes(
        `kueue-name-nearly-declared ${BATCH}.cohort`,
      ),
    );
    assert.deepEqual(
      await findings(fleet({ cohorts, queues: { batch: { cohort: "research2" }, training: { cohort: "research" } } })),
      [],
    );
  });

  it("accept a selector that a tenant's labels meet", async () => {
    const queues = { batch: { namespaceSelector: { matchLabels: { crew: "red" } } } };
    assert.deepEqual(await findings(tenant({ labels: { crew: "red" } }, { queues })), []);
  });

  it("find nothing in the university's stack", async () => {
    assert.deepEqual((await planFile(join(ROOT, "examples", "university.yaml"))).warnings, []);
  });
});

describe("what each cluster gets of the queues", () => {
  it("is the same LocalQueues and priorities on the hub and on the queue's spokes", async () => {
    const localQueues = { default: { clusterQueue: "training", stopPolicy: "Hold" } };
    const recording = await recordingOf({
      tenants: { "team-c": { localQueues } },
      priorityClasses: { high: { value: 9 } },
    });
    for (const cluster of ["hub", "east"])
      assert.deepEqual(manifest(recording, "LocalQueue", "default", cluster).spec, localQueues.default);
    assert.deepEqual(namesOf(manifests(recording, "Namespace", "west")), ["team-a"]);
    assert.deepEqual(
      manifests(recording, "WorkloadPriorityClass").map(({ value }) => value),
      [9, 9, 9],
    );
  });

  for (const mode of ["direct", "ocm"]) {
    it(`is a flavor and a check as that cluster has them, in mode ${mode}`, async () => {
      const own = { flavors: { cpu: { nodeLabels: { pool: "w" } } }, admissionChecks: { batch: ["nodes"] } };
      const { recording } = await planOf(west(own, { mode, admissionChecks: { nodes: PROVISIONED } }));
      const on = (cluster) =>
        mode === "ocm" && cluster !== "hub"
          ? manifest(recording, "AddOnTemplate", `kueue-addon-0.1.4-${cluster}`).spec.agentSpec.workload.manifests
          : recording.resources.filter(({ name }) => name.startsWith(`${cluster}/`)).map(({ inputs }) => inputs);
      const specOf = (cluster, kind, name) =>
        on(cluster).find((each) => each.kind === kind && each.metadata.name === name)?.spec;
      assert.deepEqual(
        ["east", "west"].map((cluster) => specOf(cluster, "ResourceFlavor", "cpu")),
        [{}, { nodeLabels: { pool: "w" } }],
      );
      assert.deepEqual(
        ["hub", "east", "west"].map((cluster) => [
          specOf(cluster, "ClusterQueue", "batch").admissionChecksStrategy?.admissionChecks,
          Boolean(specOf(cluster, "ProvisioningRequestConfig", "nodes")),
        ]),
        [
          [[{ name: "multikueue-batch" }], false],
          [undefined, false],
          [[{ name: "nodes" }], true],
        ],
      );
    });
  }

  it("is a check for some flavors only where the queue has one of them", async () => {
    const queues = { batch: { flavors: ["cpu", "a100"], admissionChecks: [{ name: "nodes", onFlavors: ["a100"] }] } };
    const { recording } = await planOf(
      west({ quotas: { batch: { a100: SOME } } }, { queues, admissionChecks: { nodes: PROVISIONED } }),
    );
    assert.deepEqual(
      ["east", "west"].map((cluster) => manifests(recording, "AdmissionCheck", cluster).length),
      [0, 1],
    );
  });

  it("needs an autoscaler's API for provisioning, and somebody else's check as it is", async () => {
    const plan = await planOf(
      west({ admissionChecks: { batch: ["nodes", "budget"] } }, { admissionChecks: { nodes: PROVISIONED } }),
    );
    const required = (cluster) =>
      plan.requirementsOf(cluster).filter(({ kind, name }) => kind === "ProvisioningRequest" || name === "budget");
    assert.deepEqual(
      plan.stack.clusters
        .filter((cluster) => required(cluster).length > 0)
        .map((cluster) => [cluster.name, required(cluster).length]),
      [["west", 2]],
    );
  });
});

describe("a tenant's members", () => {
  const members = { submitters: GROUP, viewers: [{ kind: "ServiceAccount", name: "board" }], podSecurity: "baseline" };

  /** Each as `subject verbs resources`. */
  function rightsOn(recording, cluster) {
    const bindings = ["RoleBinding", "ClusterRoleBinding"].flatMap((kind) => manifests(recording, kind, cluster));
    return bindings
      .filter(({ metadata }) => metadata.name !== "flotilla-multikueue")
      .flatMap(({ roleRef, subjects }) =>
        manifest(recording, roleRef.kind, roleRef.name, cluster).rules.map(({ verbs, resources, resourceNames = [] }) =>
          [subjects.map(({ name }) => name), verbs, resources, ...resourceNames].join(" "),
        ),
      );
  }

  it("submit on the hub, read pods on the spokes, and see only their own queues", async () => {
    const recording = await recordingOf({ tenants: { "team-b": members } });
    const seeing = ["a,board get,list,watch jobs", "a,board get,list,watch localqueues,workloads"];
    assert.deepEqual(
      rightsOn(recording, "hub").sort(),
      [...seeing, "a create,delete jobs", "a,board get clusterqueues training"].sort(),
    );
    assert.deepEqual(
      rightsOn(recording, "east").sort(),
      [...seeing, "a,board get,list,watch pods", "a,board get pods/log", "a,board get clusterqueues training"].sort(),
    );
    assert.deepEqual(rightsOn(recording, "west"), []);
  });

  it("submit each enabled kind of job, on the cluster itself in mode local", async () => {
    const recording = await recordingOf({
      mode: "local",
      frameworks: ["batch/job", "ray.io/rayjob"],
      tenants: { "team-b": members },
    });
    assert.deepEqual(
      rightsOn(recording, "east").filter((each) => each.includes("create")),
      ["a create,delete jobs", "a create,delete rayjobs"],
    );
  });

  it("get no right before the namespace has its level, even in somebody else's namespace", async () => {
    const { resources } = await recordingOf({ existingNamespaces: ["team-b"], tenants: { "team-b": members } });
    const named = (name) => resources.find((each) => each.name === `east/kueue/${name}`);
    const labelled = named("namespace-labels/team-b");
    assert.deepEqual(
      [labelled.inputs.metadata.labels, labelled.options.retainOnDelete],
      [{ "pod-security.kubernetes.io/enforce": "baseline" }, true],
    );
    assert.deepEqual(named("tenant/team-b/viewer-role").options.dependsOn, [labelled.name]);
  });
});

describe("the hub's policies", () => {
  const policiesOf = async (...args) =>
    namesOf(manifests(await recordingOf(...args), "ValidatingAdmissionPolicy")).sort();
  const [BATCH_FIT, TRAINING_FIT, HINTS] = ["flotilla-fit-batch", "flotilla-fit-training", "flotilla-job-hints"];

  it("refuse oversize Jobs, unless that is turned off for the queue or the fleet", async () => {
    assert.deepEqual(await policiesOf(), [BATCH_FIT, TRAINING_FIT, HINTS]);
    assert.deepEqual(await policiesOf({ refuseOversizeJobs: false, queues: { batch: { refuseOversizeJobs: true } } }), [
      BATCH_FIT,
      HINTS,
    ]);
    assert.deepEqual(await policiesOf({ mode: "local" }), []);
  });

  for (const mode of ["direct", "ocm"]) {
    it(`refuse nothing in a queue whose quota a patch has changed, in mode ${mode}`, async () => {
      const json = [{ op: "replace", path: "/spec/resourceGroups/0/flavors/0/resources/0/nominalQuota", value: "99" }];
      const patches = { more: { target: { kind: "ClusterQueue", name: "batch" }, json } };
      assert.deepEqual(await policiesOf({ mode }, { west: { patches } }), [TRAINING_FIT, HINTS]);
    });
  }

  it("do not judge a resource that the installed Kueue leaves out", async () => {
    const install = { config: { resources: { excludeResourcePrefixes: ["nvidia.com/"] } } };
    const { variables } = manifest(await recordingOf({ install }), "ValidatingAdmissionPolicy", TRAINING_FIT).spec;
    assert.equal(variables.find(({ name }) => name === "resources").expression, '["cpu","memory"]');
  });
});
