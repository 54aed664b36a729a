/** Kueue's configuration: what the stack implies, with the user's over it. */
import {
  deepMerge,
  isBefore,
  isPlainObject,
  memoized,
  type Path,
  type PlainObject,
  type Problem,
  parse,
  uniqueBy,
  valueAt,
  withoutNulls,
} from "../../../../components/common";
import { configurationFor, type Need, ORCHESTRATION } from "../../../../components/kueue";
import { readHelmYaml } from "../../../helm/yaml";
import { Fault } from "../../../stack/marks";
import { needsOf } from "../members";
import type { Stack } from "../schema";
import { CONFIG_API, type Config, configFormat, FIXED } from "./config-format";
import { type Installation, installationOf, type Level } from "./levels";

const NO_CONFIG = new Fault(
  "This must be one map: Kueue's Configuration, and not the ConfigMap around it.",
  "Write the keys here, or name a file with { fromFile: FILE }.",
  "wrong-type",
);

/** The chart takes the configuration as one text, so its own defaults have to be repeated. */
const AS_IN_THE_CHART: Config = {
  apiVersion: CONFIG_API,
  kind: "Configuration",
  health: { healthProbeBindAddress: FIXED.health },
  metrics: { bindAddress: FIXED.metrics },
  webhook: { port: FIXED.webhook },
  leaderElection: { leaderElect: true, resourceName: "c1f6bfd2.kueue.x-k8s.io" },
  controller: {
    groupKindConcurrency: {
      "Job.batch": 5,
      Pod: 5,
      "Workload.kueue.x-k8s.io": 5,
      "ClusterQueue.kueue.x-k8s.io": 1,
      "LocalQueue.kueue.x-k8s.io": 1,
      "ResourceFlavor.kueue.x-k8s.io": 1,
    },
  },
  clientConnection: { qps: 50, burst: 100 },
};

function impliedConfig(installation: Installation, version: string): PlainObject {
  const { kueue, cluster } = installation;
  // Kueue would not start with a gate that it does not know.
  const isKnown = ({ gate, since }: Need): boolean =>
    !isBefore(version, gate === ORCHESTRATION ? "0.17" : (since?.version ?? "0"));
  return {
    ...AS_IN_THE_CHART,
    namespace: kueue.namespace,
    integrations: { frameworks: kueue.frameworks },
    ...configurationFor(needsOf(installation, kueue, cluster).filter(isKnown)),
  };
}

export function writtenConfig({ entry: { config } }: Level): PlainObject | Fault {
  if (typeof config !== "string") return config;
  const documents = readHelmYaml(config);
  if (documents instanceof Fault) return documents;
  const [first] = documents;
  return documents.length === 1 && isPlainObject(first) && first.kind !== "ConfigMap"
    ? (withoutNulls(first) as PlainObject)
    : NO_CONFIG;
}

export function locateInConfig({ levels }: Installation, path: Path): Path {
  const level = levels.findLast((each) => valueAt(writtenConfig(each), path) !== undefined) ?? levels.at(-1);
  return [...(level?.path ?? []), "config", ...path];
}

export interface Configured {
  /** The parts that Flotilla knows, and that have no fault. */
  readonly known: Config;
  /** What Kueue gets. A later version may have further keys. */
  readonly whole: PlainObject;
  /** Their paths start within the configuration. */
  readonly problems: readonly Problem[];
}

const configured = memoized((merged: PlainObject): Configured => {
  const { value: known = {}, problems } = parse(configFormat, merged);
  return { known, whole: deepMerge<PlainObject>(merged, known), problems };
});

export function configOf(installation: Installation, version: string): Configured {
  const written = installation.levels.map(writtenConfig).filter(isPlainObject);
  return configured(written.reduce<PlainObject>(deepMerge, impliedConfig(installation, version)));
}

/** The starts of the resource names that a configuration of Kueue leaves out of a job's requests. */
export function uncountedBy(config: unknown): string[] {
  const { excludeResourcePrefixes = [], transformations = [] } =
    parse(configFormat.shape.resources, valueAt(config, ["resources"])).value ?? {};
  const replaced = transformations.filter(({ strategy }) => strategy === "Replace");
  return [...excludeResourcePrefixes, ...replaced.map(({ input }) => input)];
}

/** The same for every Kueue that the stack installs. Nothing if the hub's is not one of them. */
export function uncountedIn(stack: Stack): string[] | undefined {
  if (!stack.hub || !installationOf(stack, stack.hub)) return undefined;
  const levels = stack.clusters.flatMap((cluster) => installationOf(stack, cluster)?.levels ?? []);
  const distinct = uniqueBy(levels, ({ path }) => path.join());
  return [...new Set(distinct.map(writtenConfig).flatMap(uncountedBy))].sort();
}
