import type * as pulumi from "@pulumi/pulumi";
import { ANY, IMAGES, mapValues, type PlainObject, valueAt, withTraits } from "../../../components/common";
import {
  effectsOfPatches,
  foreseenEffects,
  HUB_TYPE,
  KueueAddonHub,
  KueueAddonSpoke,
  KueueRemoteHub,
  type KueueWorker,
  localQueuesOf,
  type Narrowed,
  namespacesOf,
  nominalSums,
  poolsOf,
  SPOKE_TYPE,
  WARNINGS,
} from "../../../components/kueue";
import { generationOf } from "../../model";
import type { Deployed, Deployment, Feature } from "../feature";
import type { Offers } from "../offers";
import { checkKueue } from "./check";
import { checkDeclaredLenders } from "./check-lenders";
import { checkNodes } from "./check-nodes";
import { checkServer } from "./check-server";
import { uncountedIn } from "./install/config";
import { checkHeldJobs } from "./install/held-jobs";
import { installationOf } from "./install/levels";
import { KueueInstall, releaseArgs } from "./install/release";
import {
  capacityOf,
  deliveredQueues,
  dispatches,
  hubSettings,
  isDialled,
  isWorker,
  ownSettings,
  retiredSettings,
  workerName,
} from "./members";
import { requirements } from "./requirements";
import { type Cluster, type FleetKueue, keys } from "./schema";

type Component = KueueAddonHub | KueueAddonSpoke | KueueRemoteHub;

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

/** Those that the queue lists keep their order. */
function tenantsOf(settings: Pick<Narrowed, "queues" | "tenants">): (queue: string) => string[] {
  const localQueues = localQueuesOf(settings);
  return (queue) => [...new Set([...(settings.queues[queue]?.namespaces ?? []), ...namespacesOf(localQueues, queue)])];
}

function ownQueues(settings: Narrowed): PlainObject {
  const tenants = tenantsOf(settings);
  return mapValues(settings.queues, ({ flavors }, name) => ({ namespaces: tenants(name), flavors }));
}

function deploySpoke(target: Target, kueue: FleetKueue, mesh: Offers["mesh"]): Deployed<Component> {
  const { stack, cluster, site, name } = target;
  const settings = ownSettings(kueue, cluster);
  const hubAccess = isDialled(stack, cluster)
    ? {
        apiServer: cluster.apiServer ?? site.address.server,
        tlsServerName: cluster.tlsServerName ?? site.address.tlsServerName,
        generation: generationOf(cluster, "multikueue"),
        dependsOn: mesh.linkToHub(cluster),
      }
    : undefined;
  const opts = { ...optionsFor(target, HUB_TYPE), ...withTraits({ knownAs: workerName(cluster) }) };
  const component = new KueueAddonSpoke(name, { ...settings, hubAccess, ...site.scopeArgs }, opts);
  // The component has neither the site's patches nor the cluster's settings as they were before narrowing.
  Object.assign(component.worker, capacityOf(cluster), effectsOfPatches(settings, site.patcher));
  return { component, outputs: { mode: kueue.mode, queues: ownQueues(settings) } };
}

/** By the hub's name for each. One that this run does not build is derived from its settings. */
function workersOf(
  { stack, deployed }: Deployment<typeof keys, unknown>,
  kueue: FleetKueue,
): Record<string, KueueWorker> {
  const workerOf = (cluster: Cluster): KueueWorker => {
    const spoke = deployed.get(cluster.name)?.component;
    if (spoke instanceof KueueAddonSpoke) return spoke.worker;
    const effects = cluster.patches && foreseenEffects(ownSettings(kueue, cluster), cluster.patches);
    return { ...capacityOf(cluster), ...effects, connectedElsewhere: kueue.mode === "direct" };
  };
  return Object.fromEntries(
    stack.clusters.filter((each) => isWorker(kueue, each)).map((each) => [workerName(each), workerOf(each)]),
  );
}

function deployHub(target: Target, kueue: FleetKueue): Deployed<Component> {
  const { stack, cluster, site, name } = target;
  const spokes = workersOf(target, kueue);
  const args = { ...hubSettings(kueue, cluster), spokes, uncountedResources: uncountedIn(stack), ...site.scopeArgs };
  const tenants = tenantsOf(kueue);
  const dispatched = poolsOf(kueue, spokes).map((pool) => [
    pool.name,
    { namespaces: tenants(pool.name), spokes: pool.spokes, quota: nominalSums(pool) },
  ]);
  return {
    component: new KueueAddonHub(name, args, optionsFor(target, SPOKE_TYPE)),
    outputs: {
      mode: kueue.mode,
      queues: { ...Object.fromEntries(dispatched), ...ownQueues(ownSettings(kueue, cluster)) },
    },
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
    ...checkDeclaredLenders(stack, cluster, objects),
  ],
  checkServer,
  attachment: {
    isNeeded: ({ kueue, hub }) => kueue?.mode === "direct" && hub !== undefined,
    isReady: (outputs) => valueAt(outputs, ["kueue", "mode"]) === "direct",
    deploy(deployment) {
      const {
        stack: { kueue },
        site,
        name,
      } = deployment;
      return (
        kueue &&
        new KueueRemoteHub(
          name,
          { namespace: kueue.namespace, spokes: workersOf(deployment, kueue), ...site.scopeArgs },
          site.options(),
        )
      );
    },
  },
  requirements,
  delivered: deliveredQueues,
  whenRetired: (cluster) => ({ kueue: retiredSettings(cluster) }),
  deploy(deployment, { mesh }) {
    const { stack, cluster, site, name } = deployment;
    const { kueue } = stack;
    if (!kueue || !(dispatches(kueue, cluster) || isWorker(kueue, cluster))) return undefined;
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
