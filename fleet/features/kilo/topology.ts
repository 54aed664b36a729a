/** From a stack to each cluster's Kilo settings, and to the pairs that are linked. */
import { ANY, mapValues, moved, type Path, startsWith } from "../../../components/common";
import { type KiloSettings, labelledLocations, type Member, namesApiServer } from "../../../components/kilo";
import { argumentPath, clusterPath, generationOf, scopeOf } from "../../model";
import type { Cluster, Stack } from "./schema";

export interface FleetMember extends Member {
  readonly cluster: Cluster;
}

/** The component cannot see labels, so it is told when they put a k3s cluster into several locations. */
function inClusterConfigOf({ kilo, nodes, nodePools, workloadDefaults }: Cluster): boolean | undefined {
  if (kilo?.distribution !== "k3s" || kilo.inClusterConfig !== undefined || kilo.gateway) return kilo?.inClusterConfig;
  const labels = [...Object.values(nodes), ...Object.values(nodePools)].map((each) => each.labels);
  return labelledLocations(kilo, labels).length > 1 && !namesApiServer({ ...kilo, workloadDefaults })
    ? false
    : undefined;
}

/** A supplied private key is left for the deployment to add. */
function settingsOf(cluster: Cluster, { links: _, gateway, ...kilo }: NonNullable<Cluster["kilo"]>): KiloSettings {
  const generation = generationOf(cluster, "wireguard");
  return {
    ...kilo,
    inClusterConfig: inClusterConfigOf(cluster),
    gateway: gateway && { node: gateway.node, endpoint: gateway.endpoint, keepalive: gateway.keepalive, generation },
    nodes: mapValues(cluster.nodes, (node) => node.kilo ?? {}),
    patchNodes: false,
    network: cluster.network,
    ...scopeOf(cluster),
  };
}

function placeIn(cluster: Cluster, path: Path): Path {
  if (startsWith(path, ["nodes", ANY, ANY]))
    return clusterPath(cluster, ...moved(path, ["nodes", ANY], ["nodes", ANY, "kilo"]));
  const ofCluster = ["nodes", "network"].some((key) => startsWith(path, [key]));
  return ofCluster ? clusterPath(cluster, ...path) : argumentPath(cluster, "kilo", path);
}

/** Nothing for a cluster without Kilo. */
export function memberOf(cluster: Cluster): FleetMember | undefined {
  return (
    cluster.kilo && {
      cluster,
      settings: settingsOf(cluster, cluster.kilo),
      title: cluster.role === "hub" ? "the hub" : cluster.name,
      place: (path) => placeIn(cluster, path),
      labelsOf: (node) => cluster.nodes[node]?.labels,
    }
  );
}

/** Each linked pair once: the hub with every spoke that has a gateway, then spokes that name each other. */
export function linkedPairs({ clusters, hub }: Stack): [Cluster, Cluster][] {
  const spokes = clusters.filter(({ role, kilo }) => role === "spoke" && kilo?.gateway);
  const byName = new Map(spokes.map((spoke) => [spoke.name, spoke]));
  const between = new Map<string, [Cluster, Cluster]>();
  for (const spoke of spokes) {
    for (const name of spoke.kilo?.links ?? []) {
      const other = byName.get(name);
      if (other && other !== spoke) between.set([spoke.name, name].sort().join(), [other, spoke]);
    }
  }
  const withHub = hub?.kilo?.gateway ? spokes.map((spoke): [Cluster, Cluster] => [hub, spoke]) : [];
  return [...withHub, ...between.values()];
}
