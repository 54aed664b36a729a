import { mapValues, type Path, type Requirement } from "../../../components/common";
import {
  KueueAddonHub,
  KueueAddonSpoke,
  type KueueWorker,
  kueueAddonHubRequirements,
  kueueAddonSpokeRequirements,
} from "../../../components/kueue";
import { HUB_TYPE } from "../../../components/kueue/hub";
import { poolsOf, sharesOf } from "../../../components/kueue/quotas";
import { SPOKE_TYPE } from "../../../components/kueue/spoke";
import type { Site } from "../../site";
import { type Cluster, clusterPath, type Stack } from "../../stack/stack";
import type { Deployed, Feature, PerCluster } from "../feature";
import type { Mesh } from "../mesh";
import { checkKueue } from "./check";
import { checkServer } from "./check-server";
import { capacities, dispatches, hubSettings, isDialled, runsJobs, spokeSettings, workerName } from "./members";
import type { FleetKueue } from "./schema";

function hubRequirements({ clusters }: Stack, kueue: FleetKueue, hub: Cluster): Requirement[] {
  const spokes = capacities(kueue, clusters, workerName);
  const workers = new Map(clusters.filter((each) => runsJobs(kueue, each)).map((each) => [workerName(each), each]));
  const placeOf = (path: Path): Path => {
    const spoke = path[0] === "spokes" ? workers.get(String(path[1])) : undefined;
    return spoke ? clusterPath(spoke, "kueue") : ["kueue", ...path];
  };
  return kueueAddonHubRequirements({ ...hubSettings(kueue, hub), spokes, images: hub.images }).map((requirement) => ({
    ...requirement,
    path: placeOf(requirement.path ?? []),
  }));
}

function requirements(stack: Stack, cluster: Cluster): Requirement[] {
  const { kueue } = stack;
  if (kueue && dispatches(kueue, cluster)) return hubRequirements(stack, kueue, cluster);
  if (!kueue || !runsJobs(kueue, cluster)) return [];
  return kueueAddonSpokeRequirements(spokeSettings(kueue, cluster)).map(({ path, ...requirement }) => ({
    ...requirement,
    path: path ? ["kueue", ...path] : clusterPath(cluster, "kueue"),
  }));
}

export const kueueFeature: Feature = {
  check: checkKueue,
  checkServer,
  requirements,
  credentials: (stack, cluster) => (isDialled(stack, cluster) ? ["multikueue"] : []),
};

/**
 * A hub that goes to mode `local`, or back, changes class but keeps its queues' names. Without the alias, Pulumi would
 * write the new queues and then delete them as the old ones.
 */
function optionsFor(site: Site, mesh: Mesh, formerType: string): ReturnType<Site["options"]> {
  return { ...site.options(mesh.podNetwork(site.cluster)), aliases: [{ type: formerType }] };
}

function deploySpoke(stack: Stack, kueue: FleetKueue, site: Site, mesh: Mesh): Deployed<KueueAddonSpoke> {
  const { cluster } = site;
  const settings = spokeSettings(kueue, cluster);
  const hubAccess = isDialled(stack, cluster)
    ? {
        apiServer: cluster.apiServer ?? site.address.server,
        tlsServerName: cluster.tlsServerName ?? site.address.tlsServerName,
        generation: cluster.rotate.multikueue ?? 1,
        dependsOn: mesh.linkToHub(cluster),
      }
    : undefined;
  const args = { ...settings, hubAccess, ...site.scopeArgs };
  const queues = sharesOf(settings, settings.quotas).map(({ name, queue: { namespaces, flavors } }) => [
    name,
    { namespaces, flavors },
  ]);
  return {
    component: new KueueAddonSpoke(site.name("kueue"), args, optionsFor(site, mesh, HUB_TYPE)),
    outputs: { mode: kueue.mode, queues: Object.fromEntries(queues) },
  };
}

function deployHub(
  kueue: FleetKueue,
  site: Site,
  mesh: Mesh,
  spokes: Record<string, KueueWorker>,
): Deployed<KueueAddonHub> {
  const args = { ...hubSettings(kueue, site.cluster), spokes, ...site.scopeArgs };
  const queues = poolsOf(kueue, spokes).map(({ name, queue, spokes, flavors }) => [
    name,
    {
      namespaces: queue.namespaces,
      spokes,
      quota: mapValues(flavors[0]?.resources ?? {}, ({ nominalQuota }) => nominalQuota),
    },
  ]);
  return {
    component: new KueueAddonHub(site.name("kueue"), args, optionsFor(site, mesh, SPOKE_TYPE)),
    outputs: { mode: kueue.mode, queues: Object.fromEntries(queues) },
  };
}

export function deployKueue(
  stack: Stack,
  sites: readonly Site[],
  mesh: Mesh,
): PerCluster<KueueAddonHub | KueueAddonSpoke> {
  const { kueue } = stack;
  const deployed = new Map<string, Deployed<KueueAddonHub | KueueAddonSpoke>>();
  if (!kueue) return deployed;
  const workers: Record<string, KueueWorker> = {};
  for (const site of sites.filter(({ cluster }) => runsJobs(kueue, cluster))) {
    const spoke = deploySpoke(stack, kueue, site, mesh);
    deployed.set(site.cluster.name, spoke);
    workers[workerName(site.cluster)] = spoke.component.worker;
  }
  const hub = sites.find(({ cluster }) => dispatches(kueue, cluster));
  if (hub) deployed.set(hub.cluster.name, deployHub(kueue, hub, mesh, workers));
  return deployed;
}
