import type * as pulumi from "@pulumi/pulumi";
import { IMAGES, mapValues, type Path, type Requirement, under, withTraits } from "../../../components/common";
import {
  HUB_TYPE,
  KueueAddonHub,
  KueueAddonSpoke,
  type KueueWorker,
  kueueAddonHubRequirements,
  kueueAddonSpokeRequirements,
  patchedPayload,
  poolsOf,
  SPOKE_TYPE,
  sharesOf,
  WARNINGS,
} from "../../../components/kueue";
import { clusterPath, generationOf, scopeOf } from "../../model";
import type { Deployed, Deployment, Feature } from "../feature";
import type { Offers } from "../offers";
import { checkKueue } from "./check";
import { checkNodes } from "./check-nodes";
import { checkServer } from "./check-server";
import {
  capacities,
  deliveredQueues,
  dispatches,
  hubSettings,
  isDialled,
  retiredSettings,
  runsJobs,
  spokeSettings,
  workerName,
} from "./members";
import { type Cluster, type FleetKueue, keys, type Stack } from "./schema";

type Component = KueueAddonHub | KueueAddonSpoke;
type Target = Deployment<typeof keys, Component>;

function hubRequirements({ clusters }: Stack, kueue: FleetKueue, hub: Cluster): Requirement[] {
  const spokes = capacities(kueue, clusters, workerName);
  const workers = new Map(clusters.filter((each) => runsJobs(kueue, each)).map((each) => [workerName(each), each]));
  const placeOf = (path: Path): Path => {
    const spoke = path[0] === "spokes" ? workers.get(String(path[1])) : undefined;
    return spoke ? clusterPath(spoke, "kueue") : ["kueue", ...path];
  };
  return under(placeOf, kueueAddonHubRequirements({ ...hubSettings(kueue, hub), spokes, ...scopeOf(hub) }));
}

function requirements(stack: Stack, cluster: Cluster): Requirement[] {
  const { kueue } = stack;
  if (kueue && dispatches(kueue, cluster)) return hubRequirements(stack, kueue, cluster);
  if (!kueue || !runsJobs(kueue, cluster)) return [];
  const placeOf = (path: Path): Path => (path.length > 0 ? ["kueue", ...path] : clusterPath(cluster, "kueue"));
  return under(placeOf, kueueAddonSpokeRequirements(spokeSettings(kueue, cluster)));
}

/**
 * A hub that goes to mode `local`, or back, changes class but keeps its queues' names. Without the alias, Pulumi would
 * write the new queues and then delete them as the old ones.
 */
function optionsFor(
  { site, cluster }: Target,
  mesh: Offers["mesh"],
  formerType: string,
): pulumi.ComponentResourceOptions {
  return { ...site.options(mesh.podNetwork(cluster)), aliases: [{ type: formerType }] };
}

function deploySpoke(target: Target, kueue: FleetKueue, mesh: Offers["mesh"]): Deployed<Component> {
  const { stack, cluster, site, name } = target;
  const settings = spokeSettings(kueue, cluster);
  const hubAccess = isDialled(stack, cluster)
    ? {
        apiServer: cluster.apiServer ?? site.address.server,
        tlsServerName: cluster.tlsServerName ?? site.address.tlsServerName,
        generation: generationOf(cluster, "multikueue"),
        dependsOn: mesh.linkToHub(cluster),
      }
    : undefined;
  const opts = { ...optionsFor(target, mesh, HUB_TYPE), ...withTraits({ knownAs: workerName(cluster) }) };
  const queues = sharesOf(settings, settings.quotas).map(({ name, queue: { namespaces, flavors } }) => [
    name,
    { namespaces, flavors },
  ]);
  const component = new KueueAddonSpoke(name, { ...settings, hubAccess, ...site.scopeArgs }, opts);
  // What OCM delivers is no resource of the site's, so its patches would not reach it.
  Object.assign(component.worker, patchedPayload(settings, site.patcher));
  return {
    component,
    outputs: { mode: kueue.mode, queues: Object.fromEntries(queues) },
  };
}

function deployHub(target: Target, kueue: FleetKueue, mesh: Offers["mesh"]): Deployed<Component> {
  const { stack, cluster, site, name, deployed } = target;
  const spokes: Record<string, KueueWorker> = {};
  for (const each of stack.clusters) {
    const spoke = deployed.get(each.name)?.component;
    if (spoke instanceof KueueAddonSpoke) spokes[workerName(each)] = spoke.worker;
  }
  const args = { ...hubSettings(kueue, cluster), spokes, ...site.scopeArgs };
  const queues = poolsOf(kueue, spokes).map(({ name, queue, spokes, flavors }) => [
    name,
    {
      namespaces: queue.namespaces,
      spokes,
      quota: mapValues(flavors[0]?.resources ?? {}, ({ nominalQuota }) => nominalQuota),
    },
  ]);
  return {
    component: new KueueAddonHub(name, args, optionsFor(target, mesh, SPOKE_TYPE)),
    outputs: { mode: kueue.mode, queues: Object.fromEntries(queues) },
  };
}

export const kueue: Feature<typeof keys, Component, "mesh" | "gpus"> = {
  title: "Kueue",
  keys,
  images: { kueueAddon: IMAGES.kueueAddon },
  credentials: {
    multikueue: {
      description: "The token with which the hub reaches this spoke, in Kueue's `direct` mode.",
      isGenerated: isDialled,
    },
  },
  needs: ["mesh", "gpus"],
  warnings: WARNINGS,
  check: checkKueue,
  checkObjects: checkNodes,
  checkServer,
  requirements,
  delivered: deliveredQueues,
  whenRetired: (cluster) => ({ kueue: retiredSettings(cluster) }),
  deploy(target, { mesh }) {
    const { kueue } = target.stack;
    if (kueue && dispatches(kueue, target.cluster)) return deployHub(target, kueue, mesh);
    return kueue && runsJobs(kueue, target.cluster) ? deploySpoke(target, kueue, mesh) : undefined;
  },
};
