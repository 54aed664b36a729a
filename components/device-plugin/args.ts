import { z } from "zod";
import {
  absolutePath,
  dnsLabel,
  dnsSubdomain,
  labels,
  matching,
  resources,
  scalarText,
  scopeShape,
  withDefault,
  workloadShape,
} from "../common";
import {
  configFormat,
  deviceDiscoveryStrategy,
  deviceIDStrategy,
  deviceListStrategy,
  duration,
  migStrategy,
} from "./config-format";
import { DEFAULTS } from "./defaults";

/** Such as 1g.5gb or 1g.10gb+me. In a resource's name, the plus is a dot. The checks refuse 1c.3g.20gb, and say why. */
export const MIG_PROFILE = "(\\d+c\\.)?\\d+g\\.\\d+gb([-+.](me|me\\.all|gfx))?";

/** Both a ConfigMap's key and a label's value. */
const configKey = matching(
  "[A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?",
  "a valid name for a config",
  "Use at most 63 letters, digits, and inner hyphens, underscores and dots.",
);

export const configName = scalarText(configKey);

const flag = z.boolean().optional();

const daemonShape = {
  ...workloadShape,
  hostNetwork: flag.describe("Runs the pods in the node's network."),
  updateStrategy: z
    .enum(["RollingUpdate", "OnDelete"])
    .optional()
    .describe("With `OnDelete`, a pod changes only when you delete it, and `up` does not wait for that."),
};

const gfd = z.strictObject({
  ...daemonShape,
  noTimestamp: flag.describe("Leaves out the label with the time of labelling."),
  sleepInterval: duration.optional().describe("The time between two labellings. Upstream's default is `60s`."),
});

const mps = z.strictObject({
  ...daemonShape,
  root: absolutePath.default("/run/nvidia/mps").describe("The daemon's folder on the node."),
  hostPID: z.boolean().default(true).describe("Whether the daemon sees the node's processes."),
  labelledElsewhere: flag.describe("Says that something other than `gfd` labels nodes `nvidia.com/mps.capable`."),
});

export const DEFAULT_MPS = mps.parse({});

const helmRelease = z.strictObject({
  name: dnsSubdomain.describe("The release's name."),
  nameOverride: dnsSubdomain.optional().describe("The chart's value of that name."),
  fullnameOverride: dnsSubdomain.optional().describe("The chart's value of that name."),
  selectorLabelsOverride: labels.optional().describe("The chart's value of that name."),
});

export const devicePluginSettings = z.strictObject({
  namespace: dnsLabel
    .optional()
    .describe(withDefault("Where it runs.", DEFAULTS.namespace, DEFAULTS.staticNamespace, "with `staticManifest`")),
  createNamespace: flag.describe(
    "False, the default with `existingConfigMap`, leaves the namespace to you. `default` and `kube-*` are never created.",
  ),
  createRuntimeClass: flag.describe(
    "Makes the RuntimeClass `nvidia`, or the one in `runtimeClassName`, for the handler of that name. The pods run in it.",
  ),
  helmRelease: helmRelease.optional().describe("Uses the names and selectors of this release of upstream's chart."),
  staticManifest: flag.describe("Uses the name, selector and placement of upstream's static manifest."),

  ...daemonShape,
  plugin: z
    .union([z.literal(false), z.strictObject(daemonShape)])
    .prefault({})
    .describe("Options of the plugin's DaemonSet alone. `false` leaves out the plugin and the MPS daemon."),
  gfd: z
    .union([z.literal(false), gfd])
    .default(false)
    .describe("Turns on GPU feature discovery, which needs Node Feature Discovery, with options for it alone."),
  mps: mps.optional().describe("Options of the MPS daemon alone, which is deployed when a config uses MPS."),
  configManager: z
    .strictObject({ resources: resources.optional().describe("Their requests and limits.") })
    .optional()
    .describe("The init containers and sidecars that choose each node's config."),

  configs: z
    .record(configKey, z.union([configFormat, z.string()]))
    .default({})
    .describe("Config files in upstream's format, by name, each as a map or as text."),
  existingConfigMap: dnsSubdomain.optional().describe("A ConfigMap of yours with the configs, in place of `configs`."),
  defaultConfig: configName.optional().describe("The config of nodes that choose none."),
  fallbackStrategies: z
    .array(z.enum(["named", "single", "empty"]))
    .min(1)
    .optional()
    .describe(
      withDefault(
        "Tried in order without `defaultConfig`: the config `default`, the only one, none.",
        DEFAULTS.fallbacks,
      ),
    ),
  migProfiles: z
    .array(matching(MIG_PROFILE, "a MIG profile", "Write it as 1g.5gb or 1g.10gb+me."))
    .min(1)
    .optional()
    .describe("The partitions that the nodes have under `migStrategy: mixed`. They inform checks and outputs."),

  migStrategy: migStrategy
    .optional()
    .describe(withDefault("How MIG partitions are advertised, on every node.", DEFAULTS.migStrategy)),
  failOnInitError: flag.describe("False lets a pod idle on a node with no driver, where it would crash."),
  compatWithCPUManager: flag.describe("Passes device nodes to the kubelet. Makes the plugin privileged."),
  deviceListStrategy: deviceListStrategy
    .optional()
    .describe(withDefault("How the runtime is told a container's GPUs.", DEFAULTS.deviceListStrategy)),
  deviceIDStrategy: deviceIDStrategy
    .optional()
    .describe("How a GPU is named to the runtime. Upstream's default is `uuid`."),
  deviceDiscoveryStrategy: deviceDiscoveryStrategy
    .optional()
    .describe("How GPUs are found. Upstream's default is `auto`. `vfio` needs `plugin: false`."),
  nvidiaDriverRoot: absolutePath.optional().describe("The driver's root on the nodes, which the plugin then mounts."),
  nvidiaDevRoot: absolutePath.optional().describe("The folder that holds `dev/`. By default the driver's root."),
  gdrcopyEnabled: flag.describe("Gives GPU containers GDRCopy."),
  gdsEnabled: flag.describe("Gives GPU containers GPUDirect Storage."),
  mofedEnabled: flag.describe("Gives GPU containers the MOFED devices."),
  cdi: z
    .strictObject({
      nvidiaHookPath: absolutePath.optional().describe("The program on the node that runs CDI hooks."),
      featureFlags: z
        .array(matching("[a-z0-9][-a-z0-9]*", "a feature flag", "Give each flag an entry of its own."))
        .min(1)
        .optional()
        .describe("Feature flags of the NVIDIA Container Toolkit's CDI generator."),
    })
    .optional()
    .describe("Options of the `cdi-annotations` and `cdi-cri` list strategies."),
});

export const devicePluginArgs = devicePluginSettings.extend(scopeShape);

export type DevicePluginArgs = z.input<typeof devicePluginArgs>;
export type Settings = z.output<typeof devicePluginSettings>;
export type DaemonOptions = z.output<z.ZodObject<typeof daemonShape>>;

/** The three DaemonSets, by their key in the settings. */
export type Daemon = "plugin" | "gfd" | "mps";
