import { oncePer, type Path, type Requirement, under } from "../../../components/common";
import { KUEUE_ITSELF, kueueAddonHubRequirements, kueueAddonSpokeRequirements } from "../../../components/kueue";
import { clusterPath, scopeOf } from "../../model";
import { installationOf } from "./install/levels";
import { capacities, dispatches, hubSettings, isWorker, ownSettings, workerName } from "./members";
import type { Cluster, FleetKueue, Stack } from "./schema";

function ofHub({ clusters }: Stack, kueue: FleetKueue, hub: Cluster): Requirement[] {
  const spokes = capacities(kueue, clusters, workerName);
  const workers = new Map(clusters.filter((each) => isWorker(kueue, each)).map((each) => [workerName(each), each]));
  const placeOf = (path: Path): Path => {
    const spoke = path[0] === "spokes" ? workers.get(String(path[1])) : undefined;
    return spoke ? clusterPath(spoke, "kueue") : ["kueue", ...path];
  };
  return under(placeOf, kueueAddonHubRequirements({ ...hubSettings(kueue, hub), spokes, ...scopeOf(hub) }));
}

const ofWorker = oncePer(kueueAddonSpokeRequirements);

function ofSpoke(kueue: FleetKueue, cluster: Cluster): Requirement[] {
  const placeOf = (path: Path): Path => (path.length > 0 ? ["kueue", ...path] : clusterPath(cluster, "kueue"));
  return isWorker(kueue, cluster) ? under(placeOf, ofWorker(ownSettings(kueue, cluster))) : [];
}

export function requirements(stack: Stack, cluster: Cluster): Requirement[] {
  const { kueue } = stack;
  if (!kueue) return [];
  const all = dispatches(kueue, cluster) ? ofHub(stack, kueue, cluster) : ofSpoke(kueue, cluster);
  if (installationOf(stack, cluster)) return all.filter(({ partOf }) => partOf !== KUEUE_ITSELF);
  const key =
    cluster.kueue?.install === false
      ? "remove kueue.install: false from this cluster"
      : "add install: {} to flotilla:kueue";
  const hint = `To let the stack install and configure Kueue, ${key}. Otherwise:`;
  return all.map((each) => (each.partOf === KUEUE_ITSELF ? { ...each, fix: `${hint}\n${each.fix}` } : each));
}
