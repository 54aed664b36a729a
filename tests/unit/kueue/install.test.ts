import assert from "node:assert/strict";
import { join } from "node:path";
import { predictSteps } from "../../../cli/review/compare/predict";
import { toMarkdown } from "../../../cli/review/markdown";
import { buildReport } from "../../../cli/review/report";
import { describeMark, describeRequirement } from "../../../components/common";
import { recordFor } from "../../../fleet/live/release-history";
import { checkReleases } from "../../../fleet/live/releases";
import { checkRequirements } from "../../../fleet/live/requirements";
import { planFile } from "../../../fleet/plan";
import { Graph } from "../../../fleet/recording/graph";
import { faultOfUpgrade } from "../../../fleet/recording/installed";
import { assertRefused, flotilla, folderWith, planOf, problemsOf, stackFileText } from "../../support/offline";
import { APP } from "../charts/support";
import { object, podSpec, workload } from "../objects/support";
import { configOn, releaseIn, releaseOn, stackWith } from "./install";

const RELEASE = "spoke/kueue/install/release";
const JOB = object("batch/v1", "Job", "team/set-up", {
  spec: { template: { spec: podSpec({ restartPolicy: "Never" }) } },
});

const codesOf = async (stack) => (await problemsOf(stack)).map(({ code, path }) => `${code} ${path}`);
const managerOn = async (...settings) => (await releaseOn("spoke", ...settings)).inputs.values.controllerManager;
const waitsFor = ({ recording }, later, earlier) =>
  new Graph(recording.resources).allBefore(later, () => true).has(earlier);

describe("kueue.install", () => {
  it("installs the pinned official chart where queues are, and retains it", async () => {
    const stack = stackWith();
    stack.clusters.idle = { context: "idle" };
    const plan = await planOf(stack);
    const { inputs, options } = releaseIn(plan, "spoke");
    assert.deepEqual(
      [inputs.chart, inputs.version, inputs.name, inputs.namespace, options.retainOnDelete],
      ["oci://registry.k8s.io/kueue/charts/kueue", "0.17.8", "kueue", "kueue-system", true],
    );
    assert.deepEqual([Boolean(releaseIn(plan, "hub")), releaseIn(plan, "idle"), plan.warnings], [true, undefined, []]);
  });

  it("is off without the key, for a cluster that opts out and for a retired one, and on by a cluster's own key", async () => {
    const installed = async (...settings) => {
      const plan = await planOf(stackWith(...settings));
      return ["hub", "spoke"].filter((name) => releaseIn(plan, name));
    };
    assert.deepEqual(await installed({ install: undefined }), []);
    assert.deepEqual(await installed({}, { install: false }), ["hub"]);
    assert.deepEqual(await installed({ install: false }, { install: {} }), ["spoke"]);
    assert.equal(await releaseOn("spoke", {}, {}, { retire: true }), undefined);
  });

  it("lets a canary override the version, the chart and values, and its image follows", async () => {
    const repository = "https://charts.example.com";
    const fleet = { install: { repository, values: { enablePrometheus: true, controllerManager: { replicas: 2 } } } };
    const own = {
      install: { version: "0.18.1", chart: "oci://example.com/kueue", values: { controllerManager: { replicas: 1 } } },
    };
    const plan = await planOf(stackWith(fleet, own));
    const summary = ({ inputs: { chart, repositoryOpts, version, values } }) => [
      ...[chart, repositoryOpts?.repo, version, values.enablePrometheus],
      ...[values.controllerManager.replicas, values.controllerManager.manager.image.tag],
    ];
    assert.deepEqual(summary(releaseIn(plan, "hub")), ["kueue", repository, "0.17.8", true, 2, "v0.17.8"]);
    assert.deepEqual(summary(releaseIn(plan, "spoke")), [
      "oci://example.com/kueue",
      undefined,
      "0.18.1",
      true,
      1,
      "v0.18.1",
    ]);
  });

  it("waits for Kueue even where dead nodes are allowed", async () => {
    assert.equal((await releaseOn("spoke", {}, {}, { readiness: { allowDeadNodes: true } })).inputs.skipAwait, false);
  });

  const digest = `sha256:${"a".repeat(64)}`;
  for (const [images, repository, tag] of [
    [{ registry: "mirror.example.com:5000" }, "mirror.example.com:5000/registry.k8s.io/kueue/kueue", "v0.17.8"],
    [{ overrides: { kueue: { digest } } }, "registry.k8s.io/kueue/kueue", `v0.17.8@${digest}`],
    [
      { overrides: { kueue: { repository: "own:5000/kueue", tag: `fix@${digest}` } } },
      "own:5000/kueue",
      `fix@${digest}`,
    ],
  ]) {
    it(`takes its image from the one table: ${repository}:${tag}`, async () => {
      assert.deepEqual((await managerOn({}, {}, { images })).manager.image, {
        repository,
        tag,
        pullPolicy: "IfNotPresent",
      });
    });
  }

  it("is listed by flotilla images", () => {
    const folder = folderWith({
      "stack.yaml": stackFileText(stackWith({}, {}, {}, { images: { registry: "m.example" } })),
    });
    assert.equal(
      flotilla(["images", "--file", join(folder, "stack.yaml")]).stdout,
      "m.example/registry.k8s.io/kueue/kueue:v0.17.8\n",
    );
  });

  it("gives its pod the workload options of every level, and the pod checks see them", async () => {
    const workloadDefaults = { nodeSelector: { a: "1" }, priorityClassName: "high" };
    const settings = [
      { install: { resources: { limits: { memory: "2Gi" } } } },
      { install: { nodeSelector: { b: "2" } } },
      { workloadDefaults },
    ];
    const { nodeSelector, manager } = await managerOn(...settings);
    assert.deepEqual([nodeSelector, manager.priorityClassName], [{ a: "1", b: "2" }, "high"]);
    assert.deepEqual(manager.resources.limits, { cpu: "2", memory: "2Gi" });
    assert.ok((await planOf(stackWith(...settings))).requirements.spoke.some(({ name }) => name === "high"));
    assert.deepEqual(await codesOf(stackWith({}, {}, { workloadDefaults, nodes: { one: {} } })), [
      "no-node-matches kueue.install",
    ]);
    const values = { controllerManager: { manager: { resources: { requests: { memory: "1Gi" } } } } };
    await assertRefused(stackWith({}, { install: { values } }), "clusters.spoke.kueue.install", /1Gi.*512Mi/);
  });

  it("warns of an option that the chart has no value for, and of an image of another minor version", async () => {
    const cluster = {
      workloadDefaults: { env: [{ name: "A", value: "b" }] },
      images: { overrides: { kueue: { tag: "v0.18.0" } } },
    };
    assert.deepEqual(await codesOf(stackWith({}, {}, cluster)), [
      "kueue-option-not-applied clusters.spoke.workloadDefaults.env",
      "kueue-image-other-version clusters.spoke.images.overrides.kueue.tag",
    ]);
    assert.deepEqual(await codesOf(stackWith({}, {}, { images: { overrides: { kueue: { tag: "v0.17.9" } } } })), []);
  });

  for (const [install, path, pattern] of [
    [{ version: "0.15.3" }, "version", /Use 0\.16\.0 or later/],
    [{ chart: "kueue" }, "chart", /which repository/],
    [{ values: { managerConfig: { controllerManagerConfigYaml: "a: b" } } }, "values.managerConfig", /under config/],
    [
      { values: { controllerManager: { featureGates: [{ name: "A", enabled: true }] } } },
      "values.controllerManager.featureGates",
      /config\.featureGates/,
    ],
    [{ values: { token: { secret: "absent" } } }, "values.token.secret", /no entry/],
    [{ config: "kind: ConfigMap\ndata: {}" }, "config", /not the ConfigMap/],
    [{ config: { waitForPodReady: { timeout: "5m" } } }, "config.waitForPodReady", /Did you mean "waitForPodsReady"/],
    [{ config: { waitForPodsReady: { timeout: "5 min" } } }, "config.waitForPodsReady.timeout", /not a duration/],
    [{ config: { webhook: { port: 443 } } }, "config.webhook.port", /write 9443/],
    [{ config: { namespace: "other" } }, "config.namespace", /installed in kueue-system/],
    [
      { config: { featureGates: { PartialAdmision: true } } },
      "config.featureGates.PartialAdmision",
      /"PartialAdmission"/,
    ],
    [
      { config: { featureGates: { VisibilityOnDemand: false } } },
      "config.featureGates.VisibilityOnDemand",
      /no namespace can be deleted/,
    ],
    [{ config: { featureGates: { MultiKueue: false } } }, "config.featureGates.MultiKueue", /On cluster hub/],
    [
      { config: { integrations: { frameworks: ["batch/job", "ray.io/rayjob"] } } },
      "config.integrations.frameworks",
      /hub.*also enables ray/,
    ],
    [{ config: { internalCertManagement: { enable: false } } }, "config.internalCertManagement.enable", /both off/],
    [
      { version: "0.16.9", config: { featureGates: { PriorityBoost: true } } },
      "config.featureGates.PriorityBoost",
      /came with Kueue 0\.17/,
    ],
  ]) {
    it(`refuses ${JSON.stringify(install)}, once for all clusters`, () =>
      assertRefused(stackWith({ install }), `kueue.install.${path}`, pattern));
  }
});

describe("the configuration of an installed Kueue", () => {
  const preemption = { withinClusterQueue: "LowerPriority" };

  it("has just the stack's kinds of job, and nothing that no queue uses", async () => {
    const config = await configOn("hub", { frameworks: ["batch/job", "pod"] });
    assert.deepEqual(config.integrations, { frameworks: ["batch/job", "pod"] });
    assert.deepEqual(
      [config.fairSharing, config.admissionFairSharing, config.featureGates],
      [undefined, undefined, undefined],
    );
  });

  it("turns on what the queues use, on the hub and on the spoke", async () => {
    const queue = {
      cohort: "all",
      fairSharing: { weight: 1 },
      preemption,
      admissionScope: { admissionMode: "UsageBasedAdmissionFairSharing" },
    };
    for (const cluster of ["hub", "spoke"]) {
      const { fairSharing, admissionFairSharing, featureGates } = await configOn(cluster, { queue });
      assert.deepEqual(
        [fairSharing?.preemptionStrategies.length, admissionFairSharing.usageHalfLifeTime, featureGates],
        [cluster === "hub" ? undefined : 2, "168h", { MultiKueueOrchestratedPreemption: true }],
      );
    }
  });

  it("orchestrates no preemption in local mode, or in a version without the gate", async () => {
    for (const kueue of [{ mode: "local" }, { install: { version: "0.16.9" } }])
      assert.equal((await configOn("spoke", { queue: { preemption }, ...kueue })).featureGates, undefined);
  });

  it("turns on concurrent admission where jobs run, and refuses it for a version that lacks it", async () => {
    const queue = { concurrentAdmissionPolicy: { migration: { mode: "TryPreferredFlavors" } } };
    const later = { queue, install: { version: "0.18.2" } };
    assert.deepEqual((await configOn("spoke", later)).featureGates, { ConcurrentAdmission: true });
    assert.equal((await configOn("hub", later)).featureGates, undefined);
    assert.deepEqual(await problemsOf(stackWith(later)), []);
    await assertRefused(stackWith({ queue }), "kueue.queues.batch.concurrentAdmissionPolicy", /came with Kueue 0.18/);
  });

  it("keeps the gate that a flavor's topology needs", async () => {
    const kueue = { flavors: { cpu: { nodeLabels: { a: "b" }, topologyName: "racks" } } };
    const problems = await problemsOf(
      stackWith(kueue, { install: { config: { featureGates: { TopologyAwareScheduling: false } } } }),
    );
    assert.ok(problems.some(({ cause }) => /the flavor cpu has a topology/.test(cause)));
  });

  it("takes the fleet's config and then the cluster's, as a map or as a file saved on Windows", async () => {
    const text =
      "kind: Configuration\nwaitForPodsReady:\n  timeout: 5m\n  blockAdmission: yes\nadmissionFairSharing:\n  resourceWeights: { cpu: 1.0 }\n";
    const own = { install: { config: { waitForPodsReady: { timeout: "9m" }, clientConnection: { qps: "QPS" } } } };
    const stack = stackFileText(stackWith({ install: { config: { fromFile: "kueue.yaml" } } }, own)).replace(
      "QPS",
      "20.0",
    );
    const folder = folderWith({ "stack.yaml": stack, "kueue.yaml": `\ufeff${text.replaceAll("\n", "\r\n")}` });
    const { values } = releaseIn(await planFile(join(folder, "stack.yaml")), "spoke").inputs;
    assert.match(
      values.managerConfig.controllerManagerConfigYaml,
      /cpu: 1\n.*burst: 100\n +qps: 20\n.*blockAdmission: true\n +timeout: 9m/s,
    );
  });

  it("passes on what only a later version can know, with a warning", async () => {
    const install = {
      version: "0.18.6",
      config: { resources: { quotaCheckStrategy: "IgnoreUndeclared" }, featureGates: { Later: true } },
    };
    assert.deepEqual(await codesOf(stackWith({ install })), [
      "kueue-config-unchecked kueue.install.config.resources.quotaCheckStrategy",
      "kueue-config-unchecked kueue.install.config.featureGates.Later",
    ]);
    assert.equal((await configOn("spoke", { install })).resources.quotaCheckStrategy, "IgnoreUndeclared");
  });

  it("warns if it would hold back a Job of the stack's own", async () => {
    const codes = (config) => codesOf(stackWith({ install: { config } }, {}, { objects: { job: JOB } }));
    assert.deepEqual(await codes({ manageJobsWithoutQueueName: true }), [
      "kueue-holds-own-job kueue.install.config.manageJobsWithoutQueueName",
    ]);
    assert.deepEqual(
      await codes({ manageJobsWithoutQueueName: true, managedJobsNamespaceSelector: { matchLabels: { a: "b" } } }),
      [],
    );
  });
});

describe("an installed Kueue among the other resources", () => {
  it("is ready before its queues, Jobs, charts and a user's own objects of its kinds", async () => {
    const topology = object("kueue.x-k8s.io/v1beta2", "Topology", "racks", {
      spec: { levels: [{ nodeLabel: "rack" }] },
    });
    const cluster = {
      objects: { job: JOB, topology, web: workload("Deployment", "default/web") },
      charts: { app: APP },
    };
    const flavors = { cpu: { nodeLabels: { a: "b" }, topologyName: "racks" } };
    const plan = await planOf(stackWith({ flavors }, {}, cluster));
    const queue = plan.recording.resources.find(
      ({ name, inputs }) => name.startsWith("spoke/") && inputs.kind === "ClusterQueue",
    );
    for (const later of [
      queue.name,
      "spoke/objects/job.batch/team/set-up",
      "spoke/objects/topology.kueue.x-k8s.io/racks",
      "spoke/charts/app",
    ])
      assert.ok(waitsFor(plan, later, RELEASE), later);
    assert.ok(waitsFor(plan, queue.name, "spoke/objects/topology.kueue.x-k8s.io/racks"));
    assert.ok(!waitsFor(plan, "spoke/objects/deployment.apps/default/web", RELEASE));
    assert.deepEqual(
      plan.requirements.spoke.filter((each) => !each.ifPresent && /kueue/.test(describeRequirement(each))),
      [],
    );
  });

  it("is ready before every workload if it looks at pods, but for the mesh that it needs itself", async () => {
    const cluster = {
      nodes: { one: {} },
      kilo: { cni: "kilo" },
      objects: { web: workload("Deployment", "default/web") },
    };
    const plan = await planOf(stackWith({ frameworks: ["batch/job", "pod"] }, {}, cluster));
    const mesh = plan.recording.resources.find(({ inputs }) => inputs.kind === "DaemonSet");
    assert.ok(
      waitsFor(plan, "spoke/objects/deployment.apps/default/web", RELEASE) && waitsFor(plan, RELEASE, mesh.name),
    );
  });

  it("comes after its PriorityClass and what `after` names, which may bring a kind of job", async () => {
    const objects = { high: object("scheduling.k8s.io/v1", "PriorityClass", "high", { value: 9 }) };
    const own = { install: { after: ["app"], priorityClassName: "high" } };
    const plan = await planOf(
      stackWith({ frameworks: ["jobset.x-k8s.io/jobset"] }, own, { objects, charts: { app: APP } }),
    );
    assert.ok(
      waitsFor(plan, RELEASE, "spoke/charts/app") &&
        waitsFor(plan, RELEASE, "spoke/objects/priorityclass.scheduling.k8s.io/high"),
    );
    const jobSet = (cluster) => plan.requirements[cluster].find(({ kind }) => kind === "JobSet");
    assert.deepEqual([jobSet("spoke").code, jobSet("hub").optional], ["may-come-later", undefined]);
    await assertRefused(
      stackWith({}, { install: { after: ["ap"] } }, { charts: { app: APP } }),
      "clusters.spoke.kueue.install.after[0]",
      /"app"/,
    );
  });
});

describe("the preflight and Kueue", () => {
  const bare = {
    serves: async ({ apiVersion }) => !/kueue|open-cluster/.test(apiVersion),
    get: async () => undefined,
    list: async () => [],
  };
  const unmetOn = async (name, ...settings) => {
    const plan = await planOf(stackWith(...settings));
    const cluster = plan.stack.clusters.find((each) => each.name === name);
    return checkRequirements(bare, cluster, plan.requirementsOf(cluster));
  };

  it("requires nothing of a bare cluster on which the stack installs it", async () => {
    assert.deepEqual([await unmetOn("hub"), await unmetOn("spoke")], [[], []]);
  });

  it("reports a missing Kueue once, with the key that would install it", async () => {
    const flavors = { cpu: { nodeLabels: { a: "b" }, topologyName: "racks" } };
    const [ofHub, ofSpoke] = [
      await unmetOn("hub", { install: false }),
      await unmetOn("spoke", { flavors }, { install: false }),
    ];
    assert.deepEqual([ofHub.length, ofSpoke.length], [1, 1]);
    assert.match(ofHub[0].fix, /add install: \{\} to flotilla:kueue.*helm upgrade --install kueue/s);
    assert.match(ofSpoke[0].fix, /remove kueue\.install: false from this cluster/);
  });

  it("still requires Open Cluster Management, with the commands that install it", async () => {
    const fixes = (await unmetOn("hub", { mode: "ocm" })).map(({ fix }) => fix);
    assert.equal(fixes.filter((fix) => fix.includes("install cluster-manager")).length, 1);
    assert.match(
      fixes.join("\n"),
      /createBootstrapSA=true.*ManagedClusterAutoApproval.*--context hub wait.*hubDeployMode=AddOnTemplate/s,
    );
  });

  const ours = describeMark({ project: "flotilla", stack: "test", clusterId: "spoke" });
  const crdOf = (annotations?) => ({
    kind: "CustomResourceDefinition",
    metadata: { name: "clusterqueues.kueue.x-k8s.io", annotations },
  });
  const helmMarks = (name) => ({ "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": "kueue-system" });
  const revision = (version, status, chartVersion, description = ours) =>
    recordFor({
      name: "kueue",
      namespace: "kueue-system",
      version,
      info: { status, description },
      chart: { metadata: { name: "kueue", version: chartVersion } },
    });

  for (const [title, objects, expected] of [
    ["nothing", [], /^$/],
    ["its own release", [revision(1, "deployed", "0.16.2")], /^$/],
    ["what an uninstall of its release left", [crdOf(helmMarks("kueue"))], /^$/],
    [
      "somebody else's release",
      [revision(1, "deployed", "0.17.8", "Install complete")],
      /^foreign-object .*kueue\.install: false.*flotilla adopt spoke/s,
    ],
    ["plain manifests", [crdOf()], /^foreign-object .*not by Helm.*kueue\.install: false.*flotilla adopt spoke/s],
    [
      "a release of another name",
      [crdOf(helmMarks("batch"))],
      /^foreign-object .*kueue-system\/batch.*kueue\.install: false/s,
    ],
    ["a later minor version", [revision(1, "deployed", "0.18.0")], /^would-lose .*cannot go back/],
    [
      "a failed upgrade to one",
      [revision(1, "deployed", "0.17.8"), revision(2, "failed", "0.18.0", "")],
      /^chart-release-failed[^|]*$/,
    ],
  ]) {
    it(`judges a cluster that has ${title}`, async () => {
      const client = {
        list: async ({ kind }) => objects.filter((each) => each.kind === kind),
        get: async ({ kind, name }) => objects.find((each) => each.kind === kind && each.metadata.name === name),
      };
      const plan = await planOf(stackWith());
      const [, spoke] = plan.stack.clusters;
      const { problems } = await checkReleases(client, spoke, plan.releasesOf(spoke), undefined);
      assert.match(problems.map(({ code, cause, fix }) => `${code} ${cause} ${fix}`).join("|"), expected);
    });
  }

  it("allows one minor version up, and any patch", () => {
    const allowed = (to) => faultOfUpgrade("0.17.8", to) === undefined;
    assert.deepEqual(["0.16.9", "0.17.0", "v0.17.10", "0.18.0-rc.1", "0.19.0", "1.0.0", "1.1.0"].map(allowed), [
      false,
      true,
      true,
      true,
      false,
      true,
      false,
    ]);
  });
});

describe("a review of an installed Kueue", () => {
  async function review(install) {
    const [before, after] = [
      (await planOf(stackWith())).recording,
      (await planOf(stackWith({}, { install }))).recording,
    ];
    return buildReport({
      stack: "test",
      base: "main",
      before,
      after,
      steps: predictSteps(before, after),
      drift: [],
      warnings: [],
      errors: [],
    });
  }

  it("shows a changed setting, and that Kueue restarts for it", async () => {
    const report = await review({ config: { waitForPodsReady: { timeout: "5m" } } });
    assert.deepEqual(
      report.restarts.map(({ cluster, object, reasons }) => [cluster, object, reasons]),
      [["spoke", "Deployment kueue-system/kueue-controller-manager", ["config"]]],
    );
    assert.match(toMarkdown(report), /\+ +timeout: 5m/);
  });

  it("says that a removal deletes nothing", async () => {
    const { changes, charts } = await review(false);
    assert.deepEqual([changes.map(({ action }) => action), charts[0].uninstalls], [["release"], false]);
  });

  it("is blocked by a skipped version", async () => {
    assert.match(
      toMarkdown(await review({ version: "0.19.0" })),
      /blocked.*The preflight refuses.*skips a minor version/s,
    );
  });
});
