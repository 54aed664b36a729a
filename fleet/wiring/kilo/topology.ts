/** From a stack to each cluster's Kilo settings, and to the pairs that are linked. */
import { mapValues, type Path } from "../../../components/common";
import type { KiloSettings } from "../../../components/kilo/args";
import type { Member } from "../../../components/kilo/routes";
import { type Cluster, clusterPath, type Stack } from "../../stack/stack";

export interface FleetMember extends Member {
  readonly cluster: Cluster;
}

/** A supplied private key is left for the deployment to add. */
function settingsOf(cluster: Cluster, { links: _, gateway, ...kilo }: NonNullable<Cluster["kilo"]>): KiloSettings {
  const { id: clusterId, network, images, workloadDefaults, readiness } = cluster;
  const generation = cluster.rotate.wireguard ?? 1;
  return {
    ...kilo,
    gateway: gateway && { node: gateway.node, endpoint: gateway.endpoint, keepalive: gateway.keepalive, generation },
    nodes: mapValues(cluster.nodes, (node) => node.kilo ?? {}),
    patchNodes: false,
    network,
    clusterId,
    images,
    workloadDefaults,
    readiness,
    logWarnings: false,
  };
}

function placeIn(cluster: Cluster, path: Path): Path {
  const [top, node = "", ...rest] = path;
  if (top === "nodes" && rest.length > 0) return clusterPath(cluster, top, node, "kilo", ...rest);
  const ofCluster = top === "nodes" || top === "network" || top === "workloadDefaults";
  return clusterPath(cluster, ...(ofCluster ? [] : ["kilo"]), ...path);
}

/** Nothing for a cluster without Kilo. */
export function memberOf(cluster: Cluster): FleetMember | undefined {
  return (
    cluster.kilo && {
      cluster,
      settings: settingsOf(cluster, cluster.kilo),
      title: cluster.role === "hub" ? "the hub" : cluster.name,
      place: (path) => placeIn(cluster, path),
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
