import * as pulumi from "@pulumi/pulumi";
import type { Patcher } from "../components/common";
import { isAttached, type Listed, needsOf, offersFor } from "./features";
import type { Deployed, Deployment, ListedFeature, PerCluster } from "./features/feature";
import { refuseWrites } from "./fence";
import { groupsAmong, isOwn } from "./groups";
import { importing } from "./helm/tracking";
import { PullSecrets } from "./logins/pull-secrets";
import type { Cluster, Keys } from "./model";
import { nodeMetadata } from "./nodes";
import { protection } from "./protect";
import type { Order } from "./recording/order";
import { inSequence } from "./sequence";
import { type Access, Site } from "./site";
import type { WholeStack } from "./stack/catalog";
import type { FullCluster, FullStack } from "./stack/schema";
import { Waves } from "./waves";

export const FLEET_NAME = "fleet";
const FLEET_TYPE = "flotilla:fleet:Fleet";

export interface FleetArgs {
  /** A stack that has passed its checks. */
  readonly stack: FullStack;
  readonly access: (cluster: FullCluster) => Access;
  /** Gives an entry of `flotilla:secrets`. */
  readonly secret: (name: string, cluster: Cluster) => pulumi.Output<string>;
  /** In a group's stack: the hub's entry in its own stack's outputs. */
  readonly hubOutputs?: unknown;
  /** The unreachable clusters that were never deployed, by name. The run makes nothing for them, on any cluster. */
  readonly unbuilt?: ReadonlySet<string>;
  /** The clusters that the preflight could not see, by name. Nothing is written to them, and no wave waits for them. */
  readonly unreachable?: ReadonlySet<string>;
  /** From the plan: what must wait for what, besides what each component says. */
  readonly order?: Order;
  /** For a recording, which collects what the patches do. */
  readonly patcherOf?: (cluster: Cluster) => Patcher;
  /** The releases to take into the state: the ID of each, by its logical name. */
  readonly imports?: Readonly<Record<string, string>>;
  /** Gives the releases that the outputs keep for the next run. */
  readonly releases?: (site: Site) => object | undefined;
  /** Gives the UID that the outputs keep for the next run. */
  readonly uid?: (site: Site) => pulumi.Input<string> | undefined;
}

/** The stack's outputs. A secret among them is marked as one. */
export interface FleetOutputs {
  readonly hub?: string;
  /** Those that this Pulumi stack deploys. */
  readonly clusters: Record<string, Record<string, unknown>>;
  /** In a group's stack, the fleet's name. */
  readonly fleet?: string;
  /** In the fleet's own stack, if it has any. */
  readonly groups?: readonly string[];
  /** The clusters that this run has left out because it could not see them, if there are any. */
  readonly behind?: readonly string[];
}

type Components = {
  readonly [Key in keyof Listed]: ReadonlyMap<string, NonNullable<ReturnType<Listed[Key]["deploy"]>>>;
};

function attach(
  { attachment }: ListedFeature,
  deployment: Deployment<Keys, unknown>,
  hubOutputs: unknown,
): Deployed<unknown> | undefined {
  const component = attachment?.isNeeded(deployment.stack) ? attachment.deploy(deployment, hubOutputs) : undefined;
  return component === undefined ? undefined : { component, outputs: {} };
}

/** The running stack's own clusters. A group's has the hub too, for what it makes there. */
function clustersToBuild({ stack, unbuilt }: FleetArgs): FullCluster[] {
  const isAttachedHub = (cluster: Cluster): boolean => cluster === stack.hub && isAttached(stack);
  return stack.clusters.filter(
    (cluster) => (isOwn(stack, cluster) || isAttachedHub(cluster)) && !unbuilt?.has(cluster.name),
  );
}

/** Work that may be paused between one cluster's component and the next. */
type Steps<Result> = Generator<undefined, Result>;

/** Each feature comes after those whose offers it needs. */
function* deployFeatures(stack: WholeStack, sites: readonly Site[], hubOutputs: unknown): Steps<Components> {
  const hubLast = sites.toSorted((a, b) => Number(a.cluster === stack.hub) - Number(b.cluster === stack.hub));
  const components: Record<string, PerCluster<unknown>> = {};
  function* deploy(feature: ListedFeature): Steps<void> {
    if (components[feature.key]) return;
    for (const { giver } of offersFor(feature, stack)) yield* deploy(giver);
    const needs = needsOf(feature, stack, components);
    const deployed = new Map<string, Deployed<unknown>>();
    for (const site of hubLast) {
      const deployment = { stack, cluster: site.cluster, site, name: site.name(feature.key), deployed };
      const made = isOwn(stack, site.cluster)
        ? feature.deploy(deployment, needs)
        : attach(feature, deployment, hubOutputs);
      if (made) deployed.set(site.cluster.name, made);
      yield;
    }
    feature.connect?.(stack, deployed);
    components[feature.key] = deployed;
  }
  for (const feature of stack.catalog.features) yield* deploy(feature);
  return components as Components;
}

function* buildUnder(root: pulumi.Resource, fleetArgs: FleetArgs): Steps<Pick<Fleet, "sites" | "components">> {
  const { stack, access, secret, hubOutputs, unreachable, order, patcherOf, imports } = fleetArgs;
  const clusters = clustersToBuild(fleetArgs);
  const waves = new Waves(clusters, root);
  const protect = protection(stack);
  const sequence = inSequence(order);
  const sites = new Map<Site<FullCluster>, PullSecrets>();
  for (const cluster of clusters) {
    const pullSecrets = new PullSecrets(cluster);
    // No wave may wait for a new object that --exclude skips.
    const ordering = unreachable?.has(cluster.name) ? refuseWrites(cluster) : waves.collectAwaited(cluster);
    const args = {
      cluster,
      access: access(cluster),
      nodes: isOwn(stack, cluster) ? nodeMetadata(stack, cluster) : {},
      secret: (entry: string) => secret(entry, cluster),
      patcher: patcherOf?.(cluster),
    };
    const transformations = [
      ...pullSecrets.transformations,
      ordering,
      importing(imports),
      ...sequence,
      ...protect(cluster),
    ];
    sites.set(new Site(args, { parent: waves.of(cluster), transformations }), pullSecrets);
    yield;
  }
  const components = yield* deployFeatures(stack, [...sites.keys()], hubOutputs);
  const own = [...sites].filter(([site]) => isOwn(stack, site.cluster));
  for (const [site, pullSecrets] of own) pullSecrets.create(site);
  return { sites: own.map(([site]) => site), components };
}

/** Makes the resources of a `Fleet`, for a recording. */
export function* fleetInSteps(fleetArgs: FleetArgs): Steps<void> {
  yield* buildUnder(new pulumi.ComponentResource(FLEET_TYPE, FLEET_NAME), fleetArgs);
}

/** Everything that a stack deploys. */
export class Fleet extends pulumi.ComponentResource {
  /** Those of the running stack. */
  readonly sites: readonly Site<FullCluster>[];
  /** By stack key, then by cluster name. */
  readonly components: Components;
  readonly outputs: FleetOutputs;

  constructor(name: string, fleetArgs: FleetArgs, opts?: pulumi.ComponentResourceOptions) {
    super(FLEET_TYPE, name, {}, opts);
    const { stack, unreachable, releases, uid } = fleetArgs;
    // With no pause, since a wave reads what it waits for as soon as this constructor has returned.
    const steps = buildUnder(this, fleetArgs);
    let step = steps.next();
    while (!step.done) step = steps.next();
    this.sites = step.value.sites;
    this.components = step.value.components;
    const [groups, behind] = [groupsAmong(stack.members), [...(unreachable ?? [])].sort()];
    this.outputs = {
      ...(stack.hub && { hub: stack.hub.name }),
      clusters: Object.fromEntries(
        this.sites.map((site) => [site.cluster.name, this.outputsOf(site.cluster, uid?.(site), releases?.(site))]),
      ),
      ...(stack.part?.group === undefined ? groups.length > 0 && { groups } : { fleet: stack.name }),
      ...(behind.length > 0 && { behind }),
    };
    this.registerOutputs({});
  }

  private outputsOf(
    { name, id, role, context, nodes }: Cluster,
    uid?: pulumi.Input<string>,
    helmReleases?: object,
  ): Record<string, unknown> {
    const components = Object.entries(this.components).flatMap(([key, deployed]) => {
      const outputs = deployed.get(name)?.outputs;
      return outputs ? [[key, outputs] as const] : [];
    });
    return {
      id,
      ...(uid && { uid }),
      role,
      context,
      nodes: Object.keys(nodes).sort(),
      ...Object.fromEntries(components),
      ...(helmReleases && { helmReleases }),
    };
  }
}
