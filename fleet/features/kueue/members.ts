/** Which clusters take part in the queues, and the settings that each one's component gets. */
import { Patcher } from "../../../components/common";
import type { Capacity, Manifest, SharedSettings } from "../../../components/kueue";
import { flavorNamesOf, payloadOf, type Share, sharesOf, tenantsOf } from "../../../components/kueue";
import { type Cluster, type ClusterKueue, clusterSettings, type FleetKueue, type Stack } from "./schema";

const DEFAULTS = clusterSettings.parse({});

export function settingsOf(cluster: Cluster): ClusterKueue {
  return cluster.kueue ?? DEFAULTS;
}

/** The hub takes part through `flotilla:kueue` alone. */
export function dispatches({ mode }: FleetKueue, cluster: Cluster): boolean {
  return cluster.role === "hub" && mode !== "local";
}

export function runsJobs(kueue: FleetKueue, cluster: Cluster): boolean {
  return !dispatches(kueue, cluster) && sharesOf(kueue, settingsOf(cluster).quotas).length > 0;
}

/** True for a spoke that the hub reaches with a token of Flotilla's. */
export function isDialled({ kueue }: Stack, cluster: Cluster): boolean {
  return kueue?.mode === "direct" && runsJobs(kueue, cluster);
}

/** What the hub calls a spoke. Not its name, so that a rename disconnects nothing. */
export function workerName(cluster: Cluster): string {
  return cluster.kueue?.managedCluster ?? cluster.id;
}

/** What a retired cluster keeps of its settings: the name by which the hub's jobs still point at it. */
export function retiredSettings({ kueue }: Cluster): ClusterKueue | undefined {
  return kueue?.managedCluster === undefined ? undefined : { ...DEFAULTS, managedCluster: kueue.managedCluster };
}

function capacityOf(cluster: Cluster): Capacity {
  const { quotas, stopPolicy } = settingsOf(cluster);
  return { quotas, stopPolicy };
}

export function capacities(
  kueue: FleetKueue,
  clusters: readonly Cluster[],
  nameOf: (cluster: Cluster) => string,
): Record<string, Capacity> {
  const workers = clusters.filter((cluster) => runsJobs(kueue, cluster));
  return Object.fromEntries(workers.map((cluster) => [nameOf(cluster), capacityOf(cluster)]));
}

function existingOn(kueue: FleetKueue, cluster: Cluster): string[] {
  return [...new Set([...kueue.existingNamespaces, ...settingsOf(cluster).existingNamespaces])];
}

export function hubSettings(
  { install: _, ...kueue }: FleetKueue,
  hub: Cluster,
): Omit<FleetKueue, "install"> & Pick<Capacity, "stopPolicy"> & { mode: "ocm" | "direct" } {
  const mode = kueue.mode === "ocm" ? "ocm" : "direct";
  return { ...kueue, mode, existingNamespaces: existingOn(kueue, hub), stopPolicy: settingsOf(hub).stopPolicy };
}

/** Cut down to the queues in which the cluster has quota, so that its cost does not grow with the fleet. */
export function spokeSettings(kueue: FleetKueue, cluster: Cluster): SharedSettings & Capacity {
  const { mode, namespace, configMap, frameworks } = kueue;
  const { quotas, stopPolicy } = settingsOf(cluster);
  const shares = sharesOf(kueue, quotas);
  const tenants = tenantsOf(shares);
  const byQueue = <T>(entry: (share: Share) => T): Record<string, T> =>
    Object.fromEntries(shares.map((share) => [share.name, entry(share)]));
  const flavors = flavorNamesOf(shares).flatMap((name) => {
    const flavor = kueue.flavors[name];
    return flavor ? [[name, flavor] as const] : [];
  });
  return {
    mode,
    namespace,
    configMap,
    frameworks,
    stopPolicy,
    flavors: Object.fromEntries(flavors),
    queues: byQueue((share) => ({ ...share.queue, flavors: share.flavors.map(({ name }) => name) })),
    quotas: byQueue((share) => Object.fromEntries(share.flavors.map(({ name, resources }) => [name, resources]))),
    existingNamespaces: existingOn(kueue, cluster).filter((name) => tenants.includes(name)),
  };
}

/** What OCM puts on a spoke in `ocm` mode. The recording has it only inside the hub's templates. */
export function deliveredQueues({ kueue }: Stack, cluster: Cluster): Manifest[] {
  const patcher = new Patcher(cluster.patches);
  const payload = kueue?.mode === "ocm" && runsJobs(kueue, cluster) ? payloadOf(kueue, capacityOf(cluster)) : [];
  return payload.map((object) => patcher.apply("kueue", object));
}
