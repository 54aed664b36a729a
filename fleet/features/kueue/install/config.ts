/** Kueue's configuration: what the stack implies, with the user's over it. */
import {
  deepMerge,
  isBefore,
  isPlainObject,
  type Path,
  type PlainObject,
  type Problem,
  parse,
  valueAt,
  withoutNulls,
} from "../../../../components/common";
import { type Queue, sharesOf } from "../../../../components/kueue";
import { readHelmYaml } from "../../../helm/yaml";
import { Fault } from "../../../stack/marks";
import { dispatches, settingsOf } from "../members";
import { CONFIG_API, type Config, configFormat, FIXED, STRATEGIES } from "./config-format";
import type { Installation, Level } from "./levels";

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

/** What the queues on one cluster need of its Kueue. */
export interface Uses {
  readonly fairSharing: boolean;
  readonly admissionFairSharing: boolean;
  readonly topologies: boolean;
  /** Without orchestration, every spoke that is offered a job would stop others for it. */
  readonly preemptionAcrossSpokes: boolean;
}

function preempts({ preemption = {} }: Queue): boolean {
  return [preemption.withinClusterQueue, preemption.reclaimWithinCohort].some((policy = "Never") => policy !== "Never");
}

export function usesOf({ kueue, cluster }: Installation): Uses {
  const shares = sharesOf(kueue, settingsOf(cluster).quotas);
  const queues = dispatches(kueue, cluster) ? Object.values(kueue.queues) : shares.map(({ queue }) => queue);
  return {
    fairSharing: queues.some(({ fairSharing }) => fairSharing),
    admissionFairSharing: queues.some(
      ({ admissionScope }) => admissionScope?.admissionMode === "UsageBasedAdmissionFairSharing",
    ),
    topologies: shares.some(({ flavors }) => flavors.some(({ name }) => kueue.flavors[name]?.topologyName)),
    preemptionAcrossSpokes: kueue.mode !== "local" && queues.some(preempts),
  };
}

/** Topologies need a gate that is on by default. */
function impliedConfig(installation: Installation, version: string): Config {
  const { namespace, frameworks } = installation.kueue;
  const uses = usesOf(installation);
  const orchestrates = uses.preemptionAcrossSpokes && !isBefore(version, "0.17");
  return {
    ...AS_IN_THE_CHART,
    namespace,
    integrations: { frameworks },
    ...(uses.fairSharing && { fairSharing: { preemptionStrategies: [...STRATEGIES] } }),
    ...(uses.admissionFairSharing && {
      admissionFairSharing: { usageHalfLifeTime: "168h", usageSamplingInterval: "5m" },
    }),
    ...(orchestrates && { featureGates: { MultiKueueOrchestratedPreemption: true } }),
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

export function configOf(installation: Installation, version: string): Configured {
  const written = installation.levels.map(writtenConfig).filter(isPlainObject);
  const merged = written.reduce<PlainObject>(deepMerge, impliedConfig(installation, version));
  const { value: known = {}, problems } = parse(configFormat, merged);
  return { known, whole: deepMerge<PlainObject>(merged, known), problems };
}
