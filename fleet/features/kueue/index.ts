import type * as pulumi from "@pulumi/pulumi";
import { ANY, IMAGES, mapValues, withTraits } from "../../../components/common";
import {
  HUB_TYPE,
  KueueAddonHub,
  KueueAddonSpoke,
  type KueueWorker,
  patchedPayload,
  poolsOf,
  SPOKE_TYPE,
  sharesOf,
  WARNINGS,
} from "../../../components/kueue";
import { generationOf } from "../../model";
import type { Deployed, Deployment, Feature } from "../feature";
import type { Offers } from "../offers";
import { checkKueue } from "./check";
import { checkNodes } from "./check-nodes";
import { checkServer } from "./check-server";
import { checkHeldJobs } from "./install/held-jobs";
import { installationOf } from "./install/levels";
import { KueueInstall, releaseArgs } from "./install/release";
import {
  deliveredQueues,
  dispatches,
  hubSettings,
  isDialled,
  retiredSettings,
  runsJobs,
  spokeSettings,
  workerName,
} from "./members";
import { requirements } from "./requirements";
import { type FleetKueue, keys } from "./schema";

type Component = KueueAddonHub | KueueAddonSpoke;

interface Target extends Deployment<typeof keys, Component> {
  /** What must be ready before the queues. */
  readonly earlier: readonly pulumi.Resource[];
}

/**
 * A hub that goes to mode `local`, or back, changes class but keeps its queues' names. Without the alias, Pulumi would
 * write the new queues and then delete them as the old ones.
 */
function optionsFor({ site, earlier }: Target, formerType: string): pulumi.ComponentResourceOptions {
  return { ...site.options(earlier), aliases: [{ type: formerType }] };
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
  const opts = { ...optionsFor(target, HUB_TYPE), ...withTraits({ knownAs: workerName(cluster) }) };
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

function deployHub(target: Target, kueue: FleetKueue): Deployed<Component> {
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
    component: new KueueAddonHub(name, args, optionsFor(target, SPOKE_TYPE)),
    outputs: { mode: kueue.mode, queues: Object.fromEntries(queues) },
  };
}

export const kueue: Feature<typeof keys, Component, "mesh" | "gpus"> = {
  title: "Kueue",
  keys,
  ownFormats: [["kueue", "install", "config"]],
  keepsNull: [["kueue", "install", "values", ANY]],
  images: { kueue: IMAGES.kueue, kueueAddon: IMAGES.kueueAddon },
  credentials: {
    multikueue: {
      description: "The token with which the hub reaches this spoke, in Kueue's `direct` mode.",
      isGenerated: isDialled,
    },
  },
  needs: ["mesh", "gpus"],
  warnings: WARNINGS,
  check: checkKueue,
  checkObjects: (stack, cluster, objects, needs) => [
    ...checkNodes(stack, cluster, objects, needs),
    ...checkHeldJobs(stack, cluster, objects),
  ],
  checkServer,
  requirements,
  delivered: deliveredQueues,
  whenRetired: (cluster) => ({ kueue: retiredSettings(cluster) }),
  deploy(deployment, { mesh }) {
    const { stack, cluster, site, name } = deployment;
    const { kueue } = stack;
    if (!kueue || !(dispatches(kueue, cluster) || runsJobs(kueue, cluster))) return undefined;
    const [installation, podNetwork] = [installationOf(stack, cluster), mesh.podNetwork(cluster)];
    const installed =
      installation &&
      new KueueInstall(
        `${name}/install`,
        releaseArgs(stack, installation, site.secret),
        site.scopeArgs,
        site.options(podNetwork),
      );
    const target = { ...deployment, earlier: installed ? [...podNetwork, installed.release] : podNetwork };
    const { component, outputs } = dispatches(kueue, cluster)
      ? deployHub(target, kueue)
      : deploySpoke(target, kueue, mesh);
    return { component, outputs: { ...outputs, ...(installed && { version: installed.version }) } };
  },
};
