import { isDeepStrictEqual } from "node:util";
import {
  formatPath,
  isError,
  parseArgs,
  type Requirement,
  requireData,
  requirePrivilegedNamespace,
  uniqueBy,
  valueAt,
} from "../common";
import { GPU_PRESENT, hasDefaultAffinity, NFD_PREFIX, selectedLabels } from "./affinity";
import { type DevicePluginArgs, devicePluginArgs, type Settings } from "./args";
import { checkDevicePlugin, type Surroundings } from "./check";
import { fatalBlanks } from "./config-format";
import { deployedDaemons } from "./deployed";
import { createsNamespace, namespaceOf } from "./names";
import { daemonsOf, type Usage, usageOf } from "./usage";
import type { WARNINGS } from "./warnings";

/** What a fleet knows of its nodes. */
export interface NodeFacts {
  /** Some node has the label that the default affinity takes in place of Node Feature Discovery's. */
  readonly labelledByHand?: boolean;
  /** The configs that nodes choose. */
  readonly chosenConfigs?: readonly string[];
}

export const NFD = "Node Feature Discovery";

const NO_NFD: keyof typeof WARNINGS = "device-plugin-no-nfd";

/** The chart's worker tolerates nothing, and would never label a tainted GPU node. So it gets the plugin's tolerations. */
function installNfd(settings: Settings & Surroundings): string {
  const all = deployedDaemons(settings, settings.workloadDefaults).flatMap(({ options }) => options.tolerations ?? []);
  const tolerations = JSON.stringify(uniqueBy(all, (each) => JSON.stringify(each)));
  return [
    "helm --kube-context CONTEXT install nfd oci://registry.k8s.io/nfd/charts/node-feature-discovery --version 0.19.0",
    "--namespace node-feature-discovery --create-namespace",
    `--set-json 'worker.tolerations=${tolerations}'`,
  ].join(" ");
}

function nodeFeatureDiscovery(
  settings: Settings & Surroundings,
  usage: Usage,
  { labelledByHand }: NodeFacts,
): Requirement[] {
  const api = { type: "api", apiVersion: "nfd.k8s-sigs.io/v1alpha1", kind: "NodeFeature", partOf: NFD } as const;
  const daemons = daemonsOf(settings, usage);
  const fix = `To install Node Feature Discovery with Helm: ${installNfd(settings)}`;
  if (settings.gfd) {
    const reason = "GPU feature discovery labels nodes through Node Feature Discovery";
    // A release too old for this API still reads the file.
    return [{ ...api, reason, fix, path: ["gfd"], optional: !usage.featureApi, code: NO_NFD }];
  }
  if (!labelledByHand && daemons.some((daemon) => hasDefaultAffinity(settings, daemon))) {
    const reason = `with no nodeSelector the plugin runs only on nodes that Node Feature Discovery labels, as with ${NFD_PREFIX}pci-10de.present=true`;
    const instead = `Or label the GPU nodes yourself, and set a nodeSelector such as { ${GPU_PRESENT}: "true" }.`;
    return [{ ...api, reason, fix: `${fix}\n${instead}` }];
  }
  const label = daemons.flatMap((daemon) => selectedLabels(settings, daemon)).find((key) => key.startsWith(NFD_PREFIX));
  if (label === undefined) return [];
  return [
    { ...api, reason: `Node Feature Discovery is what sets the label ${label}`, fix, optional: true, code: NO_NFD },
  ];
}

function ownNamespace(settings: Settings): Requirement[] {
  if (createsNamespace(settings)) return [];
  return [requirePrivilegedNamespace(namespaceOf(settings), "the device plugin's pods run there with host paths")];
}

/** What a config in an `existingConfigMap` may need of the pods, each with the setting that provides it. */
const UNFORESEEN: readonly (readonly [keyof Usage, string])[] = [
  ["mps", "uses MPS, which needs mps: {}"],
  ["deviceSpecs", "passes device specs, which needs compatWithCPUManager: true"],
  ["cdi", "uses CDI, which needs the component's own deviceListStrategy"],
  ["driverRoot", "reads the driver's root, which needs the component's own nvidiaDriverRoot, mounted at /driver-root"],
];

/** Checks the live ConfigMap by the rules for `configs`. */
function faultOfConfigs(settings: Settings & Surroundings, object: unknown): string | undefined {
  const configs = (valueAt(object, ["data"]) ?? {}) as Record<string, string>;
  if (Object.keys(configs).length === 0) return "holds no config";
  const inline = { ...settings, existingConfigMap: undefined, configs };
  const errors = checkDevicePlugin(inline, [["existingConfigMap"]]).filter(isError);
  if (errors.length > 0) {
    const texts = errors.map(({ path, cause, fix }) => `${formatPath(path)}: ${cause} ${fix}`);
    return `would not work (${texts.join(" ")})`;
  }
  const blanks = Object.entries(configs).flatMap(([name, text]) =>
    fatalBlanks(text).map((path) => formatPath(["configs", name, ...path])),
  );
  if (blanks.length > 0)
    return `would not work (${blanks.join(", ")}: The plugin exits on this key with no value. Give it one, or delete the line.)`;
  const [needed, given] = [usageOf(inline), usageOf(settings)];
  const lacks = (key: keyof Usage): boolean => Boolean(needed[key]) && !isDeepStrictEqual(needed[key], given[key]);
  if (settings.gfd && lacks("featureFile")) return "has a config with useNodeFeatureAPI: false, which needs configs";
  const unforeseen = settings.plugin && UNFORESEEN.find(([key]) => lacks(key));
  return unforeseen ? `has a config that ${unforeseen[1]}` : undefined;
}

function ownConfigMap(settings: Settings & Surroundings, { chosenConfigs = [] }: NodeFacts): Requirement[] {
  const { existingConfigMap: name, defaultConfig } = settings;
  if (name === undefined) return [];
  const keys = [...new Set([...(defaultConfig === undefined ? [] : [defaultConfig]), ...chosenConfigs])].sort();
  const need = {
    reason: "the device plugin reads its configs from it",
    path: ["existingConfigMap"],
    inspect: (object: unknown) => faultOfConfigs(settings, object),
    standIn: { data: Object.fromEntries(["default", ...keys].map((key) => [key, "version: v1\n"])) },
  };
  return [requireData("ConfigMap", { namespace: namespaceOf(settings), name, keys }, need)];
}

export function requirementsOf(settings: Settings & Surroundings, nodes: NodeFacts = {}): Requirement[] {
  return [
    ...nodeFeatureDiscovery(settings, usageOf(settings), nodes),
    ...ownNamespace(settings),
    ...ownConfigMap(settings, nodes),
  ];
}

/** What a `DevicePlugin` with these arguments expects of its cluster. */
export function devicePluginRequirements(args: DevicePluginArgs): Requirement[] {
  return requirementsOf(parseArgs("DevicePlugin", devicePluginArgs, args));
}
