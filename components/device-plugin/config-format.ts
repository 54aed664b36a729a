/** Upstream's config file, `api/config/v1` in NVIDIA/k8s-device-plugin. Unlike upstream, it takes no unknown key. */
import { parseDocument } from "yaml";
import { z } from "zod";
import {
  absolutePath,
  canonical,
  error,
  isPlainObject,
  matching,
  type Parsed,
  type Path,
  parse,
  refusal,
  toYaml,
} from "../common";

export const migStrategy = z.enum(["none", "single", "mixed"]);
export const deviceIDStrategy = z.enum(["uuid", "index"]);
export const deviceDiscoveryStrategy = z.enum(["auto", "nvml", "tegra", "vfio"]);

const listStrategy = z.enum(["envvar", "volume-mounts", "cdi-annotations", "cdi-cri"]);
export const deviceListStrategy = z.union([listStrategy, z.array(listStrategy).min(1)]);

const DURATION = refusal(
  "This is not a duration above zero.",
  "Write it with a unit, as 60s or 1h30m, or as infinite.",
);
const UNITS = ["h", "m", "s", "ms", "[uµ]s", "ns"].map((unit) => `(\\d{1,6}(\\.\\d+)?${unit})?`).join("");
export const duration = z.string(DURATION).regex(new RegExp(`^(infinite|(?=.*[1-9])${UNITS})$`), DURATION);

const flag = z.boolean().optional();

const pluginFlags = z.strictObject({
  passDeviceSpecs: flag.describe(
    "Passes device nodes to the kubelet, for the CPU manager. Makes the plugin privileged.",
  ),
  deviceListStrategy: deviceListStrategy.optional().describe("How the runtime is told a container's GPUs."),
  deviceIDStrategy: deviceIDStrategy.optional().describe("How a GPU is named to the runtime."),
  sharedDevicesAllocationPolicy: z
    .enum(["distributed", "packed"])
    .optional()
    .describe("Whether replicas are taken from the least used GPU or the most used."),
  cdiAnnotationPrefix: matching("[a-z0-9]([-a-z0-9.]*[a-z0-9])?/", "a prefix", "Write it as cdi.k8s.io/.")
    .optional()
    .describe("The prefix of the annotations that `cdi-annotations` sets."),
  nvidiaCTKPath: absolutePath.optional().describe("The program on the node that runs CDI hooks."),
  containerDriverRoot: matching("/.*[^/].*", "a folder below /", "Write it as /driver-root.")
    .optional()
    .describe("Where the driver's root is mounted in the plugin."),
});

const gfdFlags = z.strictObject({
  oneshot: flag.describe("Must be false: a DaemonSet's pod that ends is restarted for ever."),
  noTimestamp: flag.describe("Leaves out the label with the time of labelling."),
  sleepInterval: duration.optional().describe("The time between two labellings."),
  outputFile: absolutePath.optional().describe("The file of labels, with `useNodeFeatureAPI: false`."),
  machineTypeFile: absolutePath.optional().describe("The file that names the machine's type."),
});

const flags = z.strictObject({
  migStrategy: migStrategy.optional().describe("How MIG partitions are advertised."),
  failOnInitError: flag.describe("Whether a pod crashes or idles on a node with no driver."),
  mpsRoot: absolutePath.optional().describe("Must equal `mps.root`, which decides."),
  nvidiaDriverRoot: absolutePath.optional().describe("The driver's root on the node. All configs must agree."),
  nvidiaDevRoot: absolutePath.optional().describe("The folder on the node that holds `dev/`."),
  gdrcopyEnabled: flag.describe("Gives GPU containers GDRCopy."),
  gdsEnabled: flag.describe("Gives GPU containers GPUDirect Storage."),
  mofedEnabled: flag.describe("Gives GPU containers the MOFED devices."),
  useNodeFeatureAPI: flag.describe("Whether feature discovery writes NodeFeature objects or a file."),
  deviceDiscoveryStrategy: deviceDiscoveryStrategy.optional().describe("How GPUs are found."),
  plugin: pluginFlags.optional().describe("What only the plugin reads."),
  gfd: gfdFlags.optional().describe("What only feature discovery reads."),
});

const sharedResource = z.strictObject({
  name: z.string().describe("`nvidia.com/gpu`, or with `migStrategy: mixed` a `nvidia.com/mig-` resource."),
  replicas: z.int().min(2).describe("How many pods may share each device."),
  rename: z.string().optional().describe("Upstream discards any name but the one that `renameByDefault` gives."),
  devices: z.unknown().optional().describe("Must be `all`: upstream discards any other choice."),
});

const sharingMethod = z.strictObject({
  renameByDefault: flag.describe("Advertises each listed resource as `<name>.shared` instead."),
  failRequestsGreaterThanOne: flag.describe("Rejects a container that asks for two replicas or more."),
  resources: z.array(sharedResource).min(1).describe("The resources to share."),
});

export const configFormat = z.strictObject({
  version: z.literal("v1").optional().describe("The format's version."),
  flags: flags.optional().describe("The programs' options."),
  resources: z.unknown().optional().describe("Refused: upstream has switched this feature off."),
  sharing: z
    .strictObject({
      timeSlicing: sharingMethod.optional().describe("Pods take turns on a GPU, with no isolation."),
      mps: sharingMethod.optional().describe("Pods get equal parts of a GPU through the MPS daemon."),
    })
    .optional()
    .describe("One way to let several pods use one GPU."),
  imex: z
    .strictObject({
      channelIDs: z.array(z.literal(0)).max(1).optional().describe("`[0]` gives GPU containers IMEX channel 0."),
      required: flag.describe("Whether the plugin fails where the channel is missing."),
    })
    .optional()
    .describe("Memory sharing between nodes over NVLink."),
});

export type Config = z.output<typeof configFormat>;
export type Flags = z.output<typeof flags>;
export type SharingMethod = z.output<typeof sharingMethod>;

/** Upstream reads YAML 1.1, in which `yes` is true. */
const AS_UPSTREAM = { version: "1.1" } as const;

function parseText(text: string): Parsed<Config> {
  const refuse = (cause: string): Parsed<Config> => ({
    value: undefined,
    problems: [
      error(
        "unreadable-file",
        [],
        `This is not valid YAML: ${cause}.`,
        "Correct the text, or write the config as a map.",
      ),
    ],
    dropped: [[]],
  });
  const document = parseDocument(text, AS_UPSTREAM);
  const [fault] = document.errors;
  if (fault) return refuse(fault.message.replace(/(; please use .*(?= at line))|:\n[\s\S]*/g, ""));
  try {
    // A key with no value counts as absent, since `configText` leaves it out.
    return parse(configFormat, document.toJS({ reviver: (_, value) => value ?? undefined }) ?? {});
  } catch (cause) {
    // An alias with no anchor shows only here.
    if (cause instanceof ReferenceError) return refuse(cause.message);
    throw cause;
  }
}

/** A fleet's clusters mostly share their texts through a profile. */
const parsedTexts = new Map<string, Parsed<Config>>();

/** A config given as a map has already passed the schema. One given as text is parsed here. */
export function readConfig(given: Config | string): Parsed<Config> {
  if (typeof given !== "string") return { value: given, problems: [], dropped: [] };
  const parsed = parsedTexts.get(given) ?? parseText(given);
  parsedTexts.set(given, parsed);
  return parsed;
}

/** Upstream's decoders for these run even on a key with no value, and fail. It ignores the case of `timeSlicing`. */
const NEEDS_VALUE = /^sharing\.(timeSlicing|(timeSlicing|mps)\.resources\.\d+\.(rename|devices))$/i;

function blankKeys(value: unknown, path: Path): Path[] {
  if (value === null) return [path];
  const entries = Array.isArray(value) ? [...value.entries()] : isPlainObject(value) ? Object.entries(value) : [];
  return entries.flatMap(([key, inner]) => blankKeys(inner, [...path, key]));
}

/** The keys with no value on which the programs exit, in a valid text that they read as it stands. */
export function fatalBlanks(text: string): Path[] {
  return blankKeys(parseDocument(text, AS_UPSTREAM).toJS(), []).filter((path) => NEEDS_VALUE.test(path.join(".")));
}

/** Written from what was checked, so a comment or a line ending in the source rolls no pod. */
export function configText(config: Config): string {
  return toYaml(canonical({ ...config, version: "v1" }), { schema: "yaml-1.1", lineWidth: 0 });
}
