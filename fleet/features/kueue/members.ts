/** Which clusters take part in the queues, and the settings that each one's component gets. */
import { canonical, memoized, moved, oncePer, Patcher, type Path } from "../../../components/common";
import {
  type Capacity,
  hubNeeds,
  type Manifest,
  type Narrowed,
  type Need,
  narrow,
  payloadOf,
  type Route,
  routesOf,
  sharesOf,
  workerNeeds,
} from "../../../components/kueue";
import { type Cluster, type ClusterKueue, clusterSettings, type FleetKueue, type Stack } from "./schema";

const DEFAULTS = clusterSettings.parse({});

export function settingsOf(cluster: Cluster): ClusterKueue {
  return cluster.kueue ?? DEFAULTS;
}

/** The hub takes part through `flotilla:kueue` alone. */
export function dispatches({ mode }: FleetKueue, cluster: Cluster): boolean {
  return cluster.role === "hub" && mode !== "local";
}

export function hasQuota(kueue: FleetKueue, cluster: Cluster): boolean {
  return sharesOf(kueue, settingsOf(cluster).quotas).length > 0;
}

/** True for a cluster with quota, other than a hub that dispatches. */
export function isWorker(kueue: FleetKueue, cluster: Cluster): boolean {
  return !dispatches(kueue, cluster) && hasQuota(kueue, cluster);
}

/** True for a spoke that the hub reaches with a token of Flotilla's. */
export function isDialled({ kueue }: Stack, cluster: Cluster): boolean {
  return kueue?.mode === "direct" && isWorker(kueue, cluster);
}

/** What the hub calls a spoke. Not its name, so that a rename disconnects nothing. */
export function workerName(cluster: Cluster): string {
  return cluster.kueue?.managedCluster ?? cluster.id;
}

/** What a retired cluster keeps of its settings: the name by which the hub's jobs still point at it. */
export function retiredSettings({ kueue }: Cluster): ClusterKueue | undefined {
  return kueue?.managedCluster === undefined ? undefined : { ...DEFAULTS, managedCluster: kueue.managedCluster };
}

const capacityOfSettings = oncePer(
  ({ quotas, cohortQuotas, stopPolicy, flavors, admissionChecks }: ClusterKueue): Capacity =>
    canonical({ quotas, cohortQuotas, stopPolicy, ownFlavors: flavors, ownChecks: admissionChecks }),
);

export function capacityOf(cluster: Cluster): Capacity {
  return capacityOfSettings(settingsOf(cluster));
}

/** From a path into a `Capacity` to the one into a cluster's `kueue`. */
export function asWritten(path: Path): Path {
  return moved(moved(path, ["ownFlavors"], ["flavors"]), ["ownChecks"], ["admissionChecks"]);
}

export function capacities(
  kueue: FleetKueue,
  clusters: readonly Cluster[],
  nameOf: (cluster: Cluster) => string,
): Record<string, Capacity> {
  const workers = clusters.filter((cluster) => isWorker(kueue, cluster));
  return Object.fromEntries(workers.map((cluster) => [nameOf(cluster), capacityOf(cluster)]));
}

function existingOn(kueue: FleetKueue, cluster: Cluster): string[] {
  return [...new Set([...kueue.existingNamespaces, ...settingsOf(cluster).existingNamespaces])];
}

export function hubSettings(
  { install: _, ...kueue }: FleetKueue,
  hub: Cluster,
): Omit<FleetKueue, "install"> & Capacity & { mode: "ocm" | "direct" } {
  const mode = kueue.mode === "ocm" ? "ocm" : "direct";
  return { ...kueue, mode, existingNamespaces: existingOn(kueue, hub), ...capacityOf(hub) };
}

const narrowerOf = oncePer((kueue: FleetKueue) =>
  memoized((existingNamespaces: string[], capacity: Capacity) => narrow({ ...kueue, existingNamespaces }, capacity)),
);

/** The queues that run on the cluster, and all that they need. */
export function ownSettings(kueue: FleetKueue, cluster: Cluster): Narrowed {
  return narrowerOf(kueue)(existingOn(kueue, cluster), capacityOf(cluster));
}

/** The queues that the hub dispatches, by name. Cached, since every cluster needs it and it grows with the fleet. */
export const routesIn = oncePer(({ kueue, hub, clusters }: Stack): ReadonlyMap<string, Route> => {
  const routes = kueue && hub && dispatches(kueue, hub) ? routesOf(kueue, capacities(kueue, clusters, workerName)) : [];
  return new Map(routes.map((route) => [route.name, route]));
});

const needsOfWorker = oncePer(workerNeeds);

export function needsOf({ clusters }: Pick<Stack, "clusters">, kueue: FleetKueue, cluster: Cluster): Need[] {
  return dispatches(kueue, cluster)
    ? hubNeeds(hubSettings(kueue, cluster), capacities(kueue, clusters, workerName))
    : needsOfWorker(ownSettings(kueue, cluster));
}

/** What OCM puts on a spoke in `ocm` mode. The recording has it only inside the hub's templates. */
export function deliveredQueues({ kueue }: Stack, cluster: Cluster): Manifest[] {
  const patcher = new Patcher(cluster.patches);
  const payload = kueue?.mode === "ocm" && isWorker(kueue, cluster) ? payloadOf(kueue, capacityOf(cluster)) : [];
  return payload.map((object) => patcher.apply("kueue", object));
}
