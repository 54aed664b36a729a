import assert from "node:assert/strict";
import { devicePluginRequirements } from "../../../components";
import { assertRefused, problemsOf } from "../../support/offline";
import { deployed, envOf, GFD, hostPaths, main, sharing, stackWith, WITH_MPS } from "./support";

const TAG = "clusters.gpu.images.overrides.devicePlugin.tag";
const tagged = (tag, rest = {}) => ({ images: { overrides: { devicePlugin: { tag, ...rest } } } });
const config = (a) => ({ configs: { a } });
const plugin = (flags) => config({ flags: { plugin: flags } });

/** The settings, the last release that lacks something of them, and the next. */
const CASES = {
  "a flag as a variable": [{ migStrategy: "single" }, "v0.8.2", "v0.9.0"],
  configs: [config({}), "v0.11.0", "v0.12.0"],
  "a user's ConfigMap": [{ existingConfigMap: "mine" }, "v0.11.0", "v0.12.0"],
  "the fallback empty": [{ ...config({}), fallbackStrategies: ["empty"] }, "v0.12.1", "v0.12.2"],
  "GPUDirect Storage": [{ gdsEnabled: true }, "v0.12.3", "v0.13.0"],
  "MOFED in a config's text": [config("flags: { mofedEnabled: yes }"), "v0.12.3", "v0.13.0"],
  "CDI annotations": [{ deviceListStrategy: "cdi-annotations" }, "v0.13.0", "v0.14.0"],
  "two list strategies": [{ deviceListStrategy: ["envvar", "volume-mounts"] }, "v0.13.0", "v0.14.0"],
  "a list of one strategy in a config": [plugin({ deviceListStrategy: ["envvar"] }), "v0.13.0", "v0.14.0"],
  "one strategy as a word in a config": [plugin({ deviceListStrategy: "envvar" }), "v0.14.0", "v0.14.1"],
  "feature discovery": [{ gfd: {} }, "v0.14.5", "v0.15.0"],
  MPS: [{ ...config(sharing("mps")), mps: { labelledElsewhere: true } }, "v0.14.5-ubi8", "v0.15.0"],
  "CDI through the CRI": [plugin({ deviceListStrategy: ["cdi-cri", "envvar"] }), "v0.14.5", "v0.15.0"],
  "a discovery strategy": [{ deviceDiscoveryStrategy: "tegra" }, "v0.15.1", "v0.16.0"],
  "a root of devices": [config({ flags: { nvidiaDevRoot: "/opt" } }), "v0.15.1", "v0.16.0"],
  "a hook's path": [{ deviceListStrategy: "cdi-cri", cdi: { nvidiaHookPath: "/bin/hook" } }, "v0.15.1", "v0.16.0"],
  IMEX: [config({ imex: { channelIDs: [0] } }), "v0.16.2", "v0.17.0"],
  GDRCopy: [{ gdrcopyEnabled: true }, "v0.17.4", "v0.18.0"],
  "CDI's feature flags": [{ deviceListStrategy: "cdi-cri", cdi: { featureFlags: ["a"] } }, "v0.18.0", "v0.18.1"],
  "an endless sleep": [{ gfd: { sleepInterval: "infinite" } }, "v0.18.2", "v0.19.0"],
  "packed replicas": [plugin({ sharedDevicesAllocationPolicy: "packed" }), "v0.19.3", "v0.20.0"],
  "several MPS replicas for one container": [
    { gfd: {}, ...config(sharing("mps", {}, { failRequestsGreaterThanOne: false })) },
    "v0.19.3",
    "v0.20.0",
  ],
  "a profile with graphics": [{ migStrategy: "mixed", migProfiles: ["1g.24gb+gfx"] }, "v0.19.3", "v0.20.0"],
};

describe("device plugin: older images", () => {
  for (const [what, [settings, lacking, first]] of Object.entries(CASES)) {
    it(`needs ${first} for ${what}`, async () => {
      await assertRefused(stackWith(settings, tagged(lacking)), TAG, new RegExp(`Use ${first} or later`));
      assert.deepEqual(await problemsOf(stackWith(settings, tagged(first))), []);
    });
  }

  it("passes what an old release does anyway", async () => {
    const flags = { gdrcopyEnabled: false, plugin: { deviceListStrategy: "envvar" } };
    const settings = { deviceDiscoveryStrategy: "auto", ...config({ flags, imex: { channelIDs: [] } }) };
    assert.deepEqual(await problemsOf(stackWith(settings, tagged("v0.13.0"))), []);
  });

  it("does not judge a tag that is no version, and only warns of another repository's", async () => {
    const codes = async (cluster) => (await problemsOf(stackWith(WITH_MPS, cluster))).map(({ code }) => code);
    assert.deepEqual(await codes(tagged("1b826acc")), []);
    assert.deepEqual(await codes(tagged("v0.2", { repository: "example.com/plugin" })), ["image-may-be-too-old"]);
    assert.deepEqual(await codes(tagged(`v0.14.5@sha256:${"a".repeat(64)}`)), ["image-too-old"]);
  });

  it("holds a user's ConfigMap against the image", () => {
    const fault = (tag) =>
      devicePluginRequirements({ existingConfigMap: "mine", ...tagged(tag) })
        .find(({ kind }) => kind === "ConfigMap")
        .inspect({ data: { a: "flags: { gdrcopyEnabled: true }" } });
    assert.match(fault("v0.17.4"), /configs\.a\.flags\.gdrcopyEnabled: true, which came with v0\.18\.0/);
    assert.equal(fault("v0.18.0"), undefined);
  });

  it("gives the labels of an old feature discovery a way to the node", async () => {
    const outlets = async (settings, tag) => {
      const pod = (await deployed({ gfd: {}, ...settings }, tagged(tag))).pods[GFD];
      return [envOf(main(pod)).GFD_USE_NODE_FEATURE_API, hostPaths(pod).some((path) => path.endsWith("features.d"))];
    };
    assert.deepEqual(await outlets({}, "v0.18.2"), ["true", false]);
    assert.deepEqual(await outlets({}, "v0.19.0"), [undefined, false]);
    assert.deepEqual(await outlets(config({ flags: { useNodeFeatureAPI: false } }), "v0.18.2"), [undefined, true]);
  });
});
