import assert from "node:assert/strict";
import { DevicePlugin } from "../../../components";
import { assertRefused, problemsOf, recordComponent } from "../../support/offline";
import { AT, sharing, stackWith, WITH_MPS } from "./support";

const SLICED = "sharing.timeSlicing.resources[0]";
const twice = [
  { name: "gpu", replicas: 2 },
  { name: "nvidia.com/gpu", replicas: 4 },
];

/** A config, the path of its fault, and the message. */
const BAD_CONFIGS = {
  "another version": [{ version: "v2" }, "version", /v1/],
  "a misspelt key": [{ sharng: {} }, "sharng", /Did you mean "sharing"/],
  "a key in the wrong case": [{ flags: { migstrategy: "none" } }, "flags.migstrategy", /"migStrategy"/],
  "a misplaced key": [{ flags: { passDeviceSpecs: true } }, "flags.passDeviceSpecs", /belongs under .*plugin/],
  "a bad MIG strategy": [{ flags: { migStrategy: "mixd" } }, "flags.migStrategy", /Did you mean "mixed"/],
  "a boolean as text": [{ flags: { failOnInitError: "false" } }, "flags.failOnInitError", /without quotes/],
  "vfio beside the plugin": [
    { flags: { deviceDiscoveryStrategy: "vfio" } },
    "flags.deviceDiscoveryStrategy",
    /would exit/,
  ],
  "strategies joined by a comma": [
    { flags: { plugin: { deviceListStrategy: "envvar,cdi-cri" } } },
    "flags.plugin.deviceListStrategy",
    /"cdi-cri" or a list/,
  ],
  "a bad ID strategy": [
    { flags: { plugin: { deviceIDStrategy: "name" } } },
    "flags.plugin.deviceIDStrategy",
    /uuid, index/,
  ],
  "a bad allocation policy": [
    { flags: { plugin: { sharedDevicesAllocationPolicy: "spread" } } },
    "flags.plugin.sharedDevicesAllocationPolicy",
    /distributed, packed/,
  ],
  "an MPS root that is overridden": [{ flags: { mpsRoot: "/mps" } }, "flags.mpsRoot", /Set mps.root/],
  "a bare number as a duration": [{ flags: { gfd: { sleepInterval: 60 } } }, "flags.gfd.sleepInterval", /60s/],
  "a duration in days": [{ flags: { gfd: { sleepInterval: "1d" } } }, "flags.gfd.sleepInterval", /60s/],
  "a duration of zero": [{ flags: { gfd: { sleepInterval: "0s" } } }, "flags.gfd.sleepInterval", /above zero/],
  "a duration that overflows": [
    { flags: { gfd: { sleepInterval: "999999h".repeat(3) } } },
    "flags.gfd.sleepInterval",
    /60s/,
  ],
  oneshot: [{ flags: { gfd: { oneshot: true } } }, "flags.gfd.oneshot", /restarted for ever/],
  "an output file that nothing reads": [
    { flags: { useNodeFeatureAPI: false, gfd: { outputFile: "/tmp/gfd" } } },
    "flags.gfd.outputFile",
    /features\.d/,
  ],
  "named resources": [{ resources: { gpus: [{ pattern: "*", name: "a100" }] } }, "resources", /switched off/],
  "sharing with no resources": [{ sharing: { timeSlicing: {} } }, "sharing.timeSlicing.resources", /missing/],
  "an empty list of resources": [{ sharing: { mps: { resources: [] } } }, "sharing.mps.resources", /at least 1/],
  "both ways of sharing": [
    { sharing: { ...sharing("mps").sharing, ...sharing("timeSlicing").sharing } },
    "sharing.timeSlicing",
    /drops timeSlicing/,
  ],
  "one replica": [sharing("timeSlicing", { replicas: 1 }), `${SLICED}.replicas`, /at least 2/],
  "a fraction of replicas": [sharing("timeSlicing", { replicas: 2.5 }), `${SLICED}.replicas`, /whole number/],
  "another vendor's resource": [sharing("timeSlicing", { name: "amd.com/gpu" }), `${SLICED}.name`, /No node has/],
  "a plus in a name": [sharing("timeSlicing", { name: "mig-1g.10gb+me" }), `${SLICED}.name`, /dot for any plus/],
  "a partition without mixed": [
    sharing("timeSlicing", { name: "mig-1g.5gb" }),
    `${SLICED}.name`,
    /only under migStrategy: mixed/,
  ],
  "a resource twice": [
    sharing("timeSlicing", {}, { resources: twice }),
    "sharing.timeSlicing.resources[1].name",
    /twice/,
  ],
  "a new name": [sharing("timeSlicing", { rename: "small" }), `${SLICED}.rename`, /discards/],
  "a choice of devices": [sharing("timeSlicing", { devices: [0, 1] }), `${SLICED}.devices`, /all devices/],
  "MPS with mixed": [{ ...sharing("mps"), flags: { migStrategy: "mixed" } }, "sharing.mps", /exits/],
  "49 MPS replicas": [sharing("mps", { replicas: 49 }), "sharing.mps.resources[0].replicas", /48/],
  "another IMEX channel": [{ imex: { channelIDs: [1] } }, "imex.channelIDs[0]", /0/],
};

const one = { configs: { a: {} } };
const two = { configs: { a: {}, b: {} } };

const BAD_SETTINGS = {
  "broken YAML": [{ configs: { a: "flags: [\nsharing" } }, "configs.a", /not valid YAML: .*line 2/],
  "a key twice in a text": [{ configs: { a: "flags: {}\nflags: {}" } }, "configs.a", /unique at line 2/],
  "two documents in a text": [
    { configs: { a: "version: v1\n---\nflags: {}" } },
    "configs.a",
    /multiple documents at line 2/,
  ],
  "an alias with no anchor": [{ configs: { a: "flags: *none" } }, "configs.a", /not valid YAML: .*none/],
  "a file's name in place of its text": [{ configs: { a: "gpu.yaml" } }, "configs.a", /must be a map/],
  "a config's name that is no label value": [{ configs: { "a/b": {} } }, 'configs["a/b"]', /valid name for a config/],
  "a default that names no config": [
    { configs: { shared: {} }, defaultConfig: "shard" },
    "defaultConfig",
    /Did you mean "shared"/,
  ],
  "a default with no configs": [{ defaultConfig: "a" }, "defaultConfig", /no config "a"/],
  "two configs and no default": [two, "defaultConfig", /one of a, b/],
  "fallbacks that all fail": [{ ...one, fallbackStrategies: ["named"] }, "defaultConfig", /would crash/],
  "an unknown fallback": [{ ...one, fallbackStrategies: ["first"] }, "fallbackStrategies[0]", /named, single, empty/],
  "fallbacks beside a default": [
    { ...one, defaultConfig: "a", fallbackStrategies: ["empty"] },
    "fallbackStrategies",
    /ever tried/,
  ],
  "configs beside a ConfigMap": [{ ...one, existingConfigMap: "mine" }, "existingConfigMap", /one ConfigMap/],
  "a config's flag that the component overrides": [
    { migStrategy: "none", configs: { a: { flags: { migStrategy: "single" } } } },
    "configs.a.flags.migStrategy",
    /overrides every config/,
  ],
  "MPS under the component's mixed": [{ ...WITH_MPS, migStrategy: "mixed" }, "configs.shared.sharing.mps", /exits/],
  "driver roots that differ": [
    { configs: { default: {}, b: { flags: { nvidiaDriverRoot: "/run/nvidia/driver" } } } },
    "configs.b.flags.nvidiaDriverRoot",
    /different driver roots/,
  ],
  "a partition that is not declared": [
    { migStrategy: "mixed", migProfiles: ["1g.5gb"], configs: { a: sharing("timeSlicing", { name: "mig-1g.6gb" }) } },
    `configs.a.${SLICED}.name`,
    /Did you mean "nvidia.com\/mig-1g.5gb"/,
  ],
  "vfio beside the plugin": [{ deviceDiscoveryStrategy: "vfio" }, "deviceDiscoveryStrategy", /would exit/],
  "a variable that gets round the checks": [
    { plugin: { env: [{ name: "PASS_DEVICE_SPECS", value: true }] } },
    "plugin.env[0].name",
    /Set compatWithCPUManager/,
  ],
  "nothing to run": [{ plugin: false }, "gfd", /nothing would run/],
  "a plugin's flag with no plugin": [{ plugin: false, gfd: {}, gdsEnabled: true }, "gdsEnabled", /does nothing/],
  "MPS options with no MPS": [{ mps: { hostPID: false } }, "mps", /does nothing/],
  "CDI options with no CDI": [{ cdi: { nvidiaHookPath: "/bin/hook" } }, "cdi", /does nothing/],
  "partitions with no mixed": [{ migProfiles: ["1g.5gb"] }, "migProfiles", /does nothing/],
  "config manager options with no configs": [{ configManager: {} }, "configManager", /does nothing/],
  "two installs to take over": [
    { helmRelease: { name: "nvdp" }, staticManifest: true },
    "staticManifest",
    /helmRelease/,
  ],
  "a release whose names collide": [
    { helmRelease: { name: "a", fullnameOverride: "n".repeat(62) } },
    "helmRelease",
    /same name/,
  ],
  "creating kube-system": [
    { namespace: "kube-system", createNamespace: true },
    "createNamespace",
    /belongs to Kubernetes/,
  ],
};

describe("device plugin: refusals", () => {
  for (const [title, [config, path, pattern]] of Object.entries(BAD_CONFIGS)) {
    it(`refuses a config with ${title}, as a map and as text`, async () => {
      for (const given of [config, JSON.stringify(config)]) {
        await assertRefused(stackWith({ gfd: {}, configs: { a: given } }), `${AT}.configs.a.${path}`, pattern);
      }
    });
  }

  for (const [title, [settings, path, pattern]] of Object.entries(BAD_SETTINGS)) {
    it(`refuses ${title}`, () => assertRefused(stackWith(settings), `${AT}.${path}`, pattern));
  }

  it("refuses a node or pool that chooses a config which is not there", async () => {
    const node = { nodes: { n1: { devicePlugin: { config: "b" } } } };
    await assertRefused(stackWith(one, node), "clusters.gpu.nodes.n1.devicePlugin.config", /no config "b"/);
    await assertRefused(stackWith(false, node), "clusters.gpu.nodes.n1.devicePlugin.config", /has no devicePlugin/);
    await assertRefused(
      stackWith(one, { nodePools: { p: { labels: { "nvidia.com/device-plugin.config": "b" } } } }),
      'clusters.gpu.nodePools.p.labels["nvidia.com/device-plugin.config"]',
      /no config "b"/,
    );
  });

  it("warns of what fails only on some hardware", async () => {
    const problems = await problemsOf(
      stackWith({ gfd: {}, migStrategy: "single", configs: { a: sharing("mps", { replicas: 17 }) } }),
    );
    assert.deepEqual(
      problems.map(({ severity, cause }) => [severity, /V100|MIG mode/.exec(cause)?.[0]]),
      [
        ["warning", "V100"],
        ["warning", "MIG mode"],
      ],
    );
  });

  it("accepts what upstream does as asked", async () => {
    const config = {
      flags: { migStrategy: "mixed", mpsRoot: "/run/nvidia/mps/", gfd: { oneshot: false, sleepInterval: "1h30m" } },
      imex: { channelIDs: [0], required: true },
      ...sharing(
        "timeSlicing",
        { name: "mig-1g.10gb.me", rename: "mig-1g.10gb.me.shared", devices: "all", replicas: 1000 },
        { renameByDefault: true },
      ),
    };
    assert.deepEqual(await problemsOf(stackWith({ gfd: {}, migStrategy: "mixed", configs: { a: config } })), []);
    assert.deepEqual(await problemsOf(stackWith({ plugin: false, gfd: {}, deviceDiscoveryStrategy: "vfio" })), []);
  });

  it("lists every fault once, and none that only follows from another", async () => {
    const configs = { a: sharing("mps", { replicas: 1 }), b: 5, c: "flags: {migStrategy: both}\nresources: {}" };
    const problems = await problemsOf(
      stackWith({ gfd: {}, mps: {}, configs, defaultConfig: "b" }, { nodes: { n: { devicePlugin: { config: "b" } } } }),
    );
    assert.deepEqual(
      problems.map(({ path }) => path.replace(`${AT}.configs.`, "")),
      ["a.sharing.mps.resources[0].replicas", "b", "c.flags.migStrategy", "c.resources"],
    );
  });

  it("holds a library user to the same rules", async () => {
    await assert.rejects(
      recordComponent(() => new DevicePlugin("gpu", { configs: { a: sharing("mps") } })),
      /gpu has 1 problem[\s\S]*MPS needs feature discovery/,
    );
  });
});
