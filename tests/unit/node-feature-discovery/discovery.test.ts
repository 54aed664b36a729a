import assert from "node:assert/strict";
import { parse } from "yaml";
import { NodeFeatureDiscovery, nodeFeatureDiscoveryRequirements } from "../../../components";
import { describeRequirement } from "../../../components/common";
import { checkRivals } from "../../../fleet/features/node-feature-discovery/rival";
import { finderAmong } from "../../../fleet/recording/found-labels";
import { Graph } from "../../../fleet/recording/graph";
import { placements } from "../../../fleet/recording/placement";
import { assertRefused, manifest, manifests, planOf, problemsOf, recordComponent } from "../../support/offline";
import { workload } from "../objects/support";

const PREFIX = "feature.node.kubernetes.io/";
const AT = "clusters.a.nodeFeatureDiscovery";

const stackWith = (nodeFeatureDiscovery = {}, cluster = {}, rest = {}) => ({
  clusters: { a: { context: "a", nodeFeatureDiscovery, ...cluster } },
  ...rest,
});
const codesOf = async (...settings) => (await problemsOf(stackWith(...settings))).map(({ code }) => code);
const podOf = (recording, kind, name) => manifest(recording, kind, name).spec.template.spec;
const pci = (settings) => ({ worker: { config: { sources: { pci: settings } } } });
const matching = (expression, feature = "kernel.version") => ({
  labels: { a: "true" },
  matchFeatures: [{ feature, matchExpressions: { major: expression } }],
});

describe("NodeFeatureDiscovery", () => {
  it("works alone, needs nothing, and retains its namespace and CRDs", async () => {
    const recording = await recordComponent(() => new NodeFeatureDiscovery("nfd"));
    const workloads = [...manifests(recording, "Deployment"), ...manifests(recording, "DaemonSet")];
    assert.deepEqual(
      workloads.map(({ spec }) => spec.template.spec.containers[0].command[0]),
      ["nfd-master", "nfd-gc", "nfd-worker"],
    );
    const retained = recording.resources
      .filter(({ options }) => options.retainOnDelete)
      .map(({ inputs }) => inputs.kind);
    assert.deepEqual(retained, ["Namespace", "CustomResourceDefinition", "CustomResourceDefinition"]);
    assert.deepEqual(nodeFeatureDiscoveryRequirements({}), []);
  });

  it("requires the namespace and the CRDs that it is told not to make", async () => {
    const settings = { createNamespace: false, createCrds: false };
    const { recording, requirements } = await planOf(stackWith(settings));
    assert.deepEqual([manifests(recording, "Namespace"), manifests(recording, "CustomResourceDefinition")], [[], []]);
    const required = requirements.a.map(describeRequirement).filter((name) => /feature/i.test(name));
    assert.equal(required.length, 3, required.join());
  });

  it("rolls the worker, and no other pod, when its config changes", async () => {
    const [old, fresh] = [await planOf(stackWith()), await planOf(stackWith(pci({ deviceClassWhitelist: ["03"] })))];
    const differing = fresh.recording.resources.filter(
      (each, index) => JSON.stringify(each.inputs) !== JSON.stringify(old.recording.resources[index].inputs),
    );
    assert.deepEqual(
      differing.map(({ inputs }) => inputs.kind),
      ["ConfigMap", "DaemonSet"],
    );
    assert.deepEqual(parse(differing[0].inputs.data["nfd-worker.conf"], { version: "1.1" }).sources.pci, {
      deviceClassWhitelist: ["03"],
      deviceLabelFields: ["vendor"],
    });
  });

  it("gives its worker the plugin's tolerations beside its own, and those of its rules' taints", async () => {
    const dedicated = (value) => ({ key: "dedicated", value, effect: "NoSchedule" });
    const rules = { fpga: { taints: [{ key: "example.com/fpga", effect: "NoExecute" }] } };
    const { recording } = await planOf(
      stackWith(
        { rules, worker: { tolerations: [dedicated("fpga")] } },
        { devicePlugin: { tolerations: [dedicated("gpu")] } },
      ),
    );
    const tolerated = podOf(recording, "DaemonSet", "nfd-worker").tolerations.map(({ key, value }) => value ?? key);
    assert.deepEqual(tolerated.sort(), ["CriticalAddonsOnly", "example.com/fpga", "fpga", "gpu", "nvidia.com/gpu"]);
    assert.deepEqual(podOf(recording, "Deployment", "nfd-master").containers[0].args, ["-enable-taints"]);
  });

  it("meets the plugin's requirement, and is ready before the plugin", async () => {
    const { recording, requirements } = await planOf(stackWith({}, { devicePlugin: { gfd: {} } }));
    assert.deepEqual(
      requirements.a.filter(({ kind }) => kind === "NodeFeature"),
      [],
    );
    const earlier = new Graph(recording.resources).allBefore("a/device-plugin/gfd", () => true);
    for (const child of ["nodefeatures-crd", "master", "worker"])
      assert.ok(earlier.has(`a/node-feature-discovery/${child}`), child);
  });

  it("stops the master before it prunes, and warns of what still selects the labels", async () => {
    const { recording } = await planOf(stackWith({ prune: true, rules: { a: { labels: { a: "true" } } } }));
    assert.equal(manifest(recording, "Deployment", "nfd-master").spec.replicas, 0);
    assert.deepEqual([manifests(recording, "DaemonSet"), manifests(recording, "NodeFeatureRule")], [[], []]);
    assert.deepEqual(recording.resources.find(({ inputs }) => inputs.kind === "Job").options.dependsOn, [
      "a/node-feature-discovery/master",
    ]);
    assert.deepEqual(await codesOf({ prune: true }, { devicePlugin: {} }), ["nfd-pruned-label-in-use"]);
  });

  for (const [rule, path, pattern] of [
    [
      { labels: { "node-role.kubernetes.io/gpu": "" } },
      'labels["node-role.kubernetes.io/gpu"]',
      /under kubernetes\.io/,
    ],
    [{ taints: [{ key: "gpu", effect: "NoSchedule" }] }, "taints[0].key", /without a prefix/],
    [matching({ op: "In" }), "matchFeatures[0].matchExpressions.major", /do not fit the operator/],
    [matching({ op: "Gt", value: ["6.1"] }), "matchFeatures[0].matchExpressions.major", /type: version/],
    [matching({ op: "Exists" }, "pci.devices"), "matchFeatures[0].feature", /pci\.device/],
  ]) {
    it(`refuses the rule ${JSON.stringify(rule)}`, () =>
      assertRefused(stackWith({ rules: { r: rule } }), `${AT}.rules.r.${path}`, pattern));
  }

  it("refuses an image without the health check", () =>
    assertRefused(
      stackWith({}, { images: { overrides: { nodeFeatureDiscovery: { tag: "v0.17.4" } } } }),
      "clusters.a.images.overrides.nodeFeatureDiscovery.tag",
      /v0\.18\.0/,
    ));

  it("warns of a config without the GPU label, and of a rule that does nothing", async () => {
    for (const settings of [
      pci({ deviceClassWhitelist: ["02"] }),
      pci({ deviceLabelFields: ["vendor", "device"] }),
      { worker: { config: { core: { labelSources: ["all", "-pci"] } } } },
    ])
      assert.deepEqual(await codesOf(settings), ["nfd-no-gpu-label"]);
    const worker = { config: { core: { featureSources: ["pci"] } } };
    assert.deepEqual(await codesOf({ worker, rules: { a: matching({ op: "Exists" }), b: {} } }), [
      "nfd-rule-without-effect",
      "nfd-rule-without-effect",
    ]);
  });

  it("is refused beside another master, whatever its name, but not beside its own", async () => {
    const plan = await planOf(stackWith());
    const own = manifest(plan.recording, "Deployment", "nfd-master");
    const others = [
      workload("Deployment", "gpu-operator/x", {}, { command: ["/usr/bin/nfd-master"] }),
      workload("Deployment", "a/nfd-master"),
    ];
    const problems = await checkRivals(plan.stack, plan.stack.clusters[0], { list: async () => [own, ...others] });
    assert.deepEqual(
      problems.map(({ cause }) => /as (Deployment \S+)/.exec(cause)[1]),
      ["Deployment gpu-operator/x"],
    );
  });
});

describe("the labels that check expects of Node Feature Discovery", () => {
  const rules = {
    own: {
      labels: { fast: "true", "example.com/fpga": "true" },
      labelsTemplate: "{{ range .pci.device }}card-{{ .device }}.seen=true\n{{ end }}",
    },
  };
  const selecting = (key) => ({ devicePlugin: { nodeSelector: { [key]: "true" } }, nodes: { one: {} } });

  for (const [settings, found, never] of [
    [
      {},
      ["pci-10de.present", "pci-15b3.sriov.capable", "cpu-cpuid.AVX2", "kernel-version.major"],
      ["pci-0302_10de.present", "pci-10DE.present", "gpu"],
    ],
    [
      pci({ deviceLabelFields: ["vendor", "class"] }),
      ["pci-0302_10de.present"],
      ["pci-10de.present", "pci-0108_10de.present"],
    ],
    [{ worker: { config: { core: { labelSources: ["pci"] } } } }, ["pci-10de.present"], ["cpu-cpuid.AVX2"]],
    [{ rules }, ["fast", "card-20b0.seen"], ["faster", "card-20b0", "fpga"]],
  ]) {
    it(`follow from ${JSON.stringify(settings)}`, async () => {
      const plan = await planOf(stackWith(settings));
      const { mayFind } = finderAmong(plan.objectsOf(plan.stack.clusters[0]));
      assert.deepEqual(
        [...found, ...never].filter((key) => mayFind(`${PREFIX}${key}`)),
        found,
      );
    });
  }

  it("let a pod land on a node that may have the hardware, if the worker gets there", async () => {
    const nodes = {
      one: {},
      sure: { labels: { "nvidia.com/gpu.present": "true" } },
      unseen: { labels: { skip: "yes" } },
    };
    const expression = { key: "skip", operator: "DoesNotExist" };
    const affinity = {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [expression] }] },
      },
    };
    const plan = await planOf(stackWith({ worker: { affinity } }, { devicePlugin: {}, nodes }));
    const [a] = plan.stack.clusters;
    const { hosts, maybe } = placements(a, plan.objectsOf(a)).find(
      ({ workload }) => workload.name === "a/device-plugin/plugin",
    );
    assert.deepEqual(
      [hosts, maybe].map((some) => some.map(({ name }) => name)),
      [["sure"], ["one"]],
    );
    assert.deepEqual(await codesOf({ rules }, selecting("example.com/fpga")), []);
    assert.deepEqual(await codesOf({}, selecting("example.com/fpga")), ["no-node-matches"]);
  });

  it("warn of a pod or a flavor that selects another, even with no declared node", async () => {
    const stock = `${PREFIX}pci-0302_10de.present`;
    const [problem, ...more] = await problemsOf(stackWith({}, { ...selecting(stock), nodes: {} }));
    assert.deepEqual([problem.code, more], ["label-never-found", []]);
    assert.match(problem.fix, /gets feature\.node\.kubernetes\.io\/pci-10de\.present/);
    const kueue = {
      mode: "local",
      flavors: { gpu: { nodeLabels: { [stock]: "true" } } },
      queues: { q: { namespaces: ["t"], flavors: ["gpu"] } },
    };
    assert.deepEqual(await codesOf({}, { kueue: { quotas: { q: { gpu: { cpu: 1, memory: "1Gi" } } } } }, { kueue }), [
      "label-never-found",
    ]);
  });
});
