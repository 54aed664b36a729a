import assert from "node:assert/strict";
import { devicePluginRequirements } from "../../../components";
import { deployed, gpusOf, sharing } from "./support";

const short = (names) => names.map((name) => name.replace("nvidia.com/", ""));
const renamed = (name) => sharing("timeSlicing", { name }, { renameByDefault: true });

describe("device plugin: advertised resources", () => {
  const PROBES = ["gpu", "gpu.shared", "mig-1g.5gb", "mig-1g.5gb.shared", "mig-1g.10gb.me", "gpus"];
  /** The settings, the names that they show, and the further names that may appear. */
  const cases = {
    "no plugin": [false, [], []],
    "feature discovery alone": [{ plugin: false, gfd: {} }, [], []],
    "time-slicing": [{ configs: { a: sharing("timeSlicing") } }, ["gpu"], []],
    "a renamed config and a plain one": [{ configs: { default: {}, a: renamed("gpu") } }, ["gpu", "gpu.shared"], []],
    "a renamed config and nodes with none": [
      { configs: { a: renamed("gpu") }, fallbackStrategies: ["empty"] },
      ["gpu", "gpu.shared"],
      [],
    ],
    "single MIG": [{ migStrategy: "single" }, ["gpu"], []],
    "declared partitions": [{ migStrategy: "mixed", migProfiles: ["1g.10gb+me"] }, ["gpu", "mig-1g.10gb.me"], []],
    "undeclared partitions, one renamed": [
      { migStrategy: "mixed", configs: { a: renamed("mig-1g.5gb") } },
      ["gpu", "mig-1g.5gb.shared"],
      ["mig-1g.10gb.me"],
    ],
    "a user's ConfigMap without MIG": [{ existingConfigMap: "mine", migStrategy: "none" }, ["gpu"], ["gpu.shared"]],
  };
  for (const [title, [settings, shown, possible]] of Object.entries(cases)) {
    it(`names those of ${title}`, async () => {
      const { cluster } = await deployed(settings);
      assert.deepEqual(short(gpusOf(cluster)?.names ?? []), shown);
      assert.deepEqual(
        PROBES.filter((name) => gpusOf(cluster)?.mayInclude(`nvidia.com/${name}`)).sort(),
        [...shown, ...possible].sort(),
      );
    });
  }
});

describe("device plugin: requirements", () => {
  const selected = { nodeSelector: { accelerator: "nvidia" } };
  const kinds = (args) => devicePluginRequirements(args).map(({ kind, optional }) => `${kind}${optional ? "?" : ""}`);

  it("needs Node Feature Discovery only where it is used", () => {
    assert.deepEqual(kinds({}), ["NodeFeature"]);
    assert.deepEqual(kinds(selected), []);
    assert.deepEqual(kinds({ ...selected, existingConfigMap: "mine" }), ["Namespace", "ConfigMap"]);
    assert.deepEqual(kinds({ ...selected, gfd: {} }), ["NodeFeature"]);
    assert.deepEqual(kinds({ nodeSelector: { "feature.node.kubernetes.io/pci-10de.present": true } }), [
      "NodeFeature?",
    ]);
  });

  it("does without it where a declared node has the label that stands in", async () => {
    const { plan } = await deployed({}, { nodes: { n1: { labels: { "nvidia.com/gpu.present": true } } } });
    assert.deepEqual(
      plan.requirements.gpu.filter(({ kind }) => kind === "NodeFeature"),
      [],
    );
  });

  it("needs a user's namespace to admit host paths", () => {
    const [{ name, inspect }] = devicePluginRequirements({ ...selected, namespace: "gpus", createNamespace: false });
    const enforcing = (level) => ({ metadata: { labels: { "pod-security.kubernetes.io/enforce": level } } });
    assert.equal(name, "gpus");
    assert.match(inspect(enforcing("baseline")), /baseline/);
    assert.deepEqual([inspect(enforcing("privileged")), inspect({ metadata: {} })], [undefined, undefined]);
  });

  it("needs each chosen config in a user's ConfigMap", async () => {
    const { plan } = await deployed(
      { existingConfigMap: "mine", defaultConfig: "a" },
      { nodes: { n1: { devicePlugin: { config: "b" } } } },
    );
    assert.deepEqual(plan.requirements.gpu.find(({ kind }) => kind === "ConfigMap").keys, ["a", "b"]);
  });

  it("holds a user's ConfigMap to the same rules, and to what the pods were given", () => {
    const fault = (config, settings = {}) =>
      devicePluginRequirements({ gfd: {}, existingConfigMap: "mine", ...settings })
        .find(({ kind }) => kind === "ConfigMap")
        .inspect({ data: { a: JSON.stringify(config) } });
    assert.equal(fault({ flags: { migStrategy: "mixed" }, ...sharing("timeSlicing") }), undefined);
    assert.match(fault(sharing("timeSlicing", { replicas: 1 })), /configs\.a\.sharing.*at least 2/);
    assert.match(fault(sharing("mps")), /needs mps: \{\}/);
    assert.equal(fault(sharing("mps"), { mps: {} }), undefined);
    assert.match(fault({ flags: { plugin: { passDeviceSpecs: true } } }), /compatWithCPUManager/);
    assert.match(fault({ flags: { nvidiaDriverRoot: "/opt" } }), /nvidiaDriverRoot/);
    assert.equal(fault({ flags: { nvidiaDriverRoot: "/opt" } }, { nvidiaDriverRoot: "/opt" }), undefined);
  });
});
