import * as pulumi from "@pulumi/pulumi";
import type { Patcher } from "../components/common";
import { type Listed, needsOf } from "./features";
import type { Deployed, ListedFeature, PerCluster } from "./features/feature";
import { refuseWrites } from "./fence";
import { importing } from "./helm/tracking";
import { PullSecrets } from "./logins/pull-secrets";
import type { Cluster } from "./model";
import { nodeMetadata } from "./nodes";
import { protection } from "./protect";
import type { Order } from "./recording/order";
import { inSequence } from "./sequence";
import { type Access, Site } from "./site";
import type { WholeStack } from "./stack/catalog";
import type { FullCluster, FullStack } from "./stack/schema";
import { Waves } from "./waves";

export const FLEET_NAME = "fleet";

export interface FleetArgs {
  /** A stack that has passed its checks. */
  readonly stack: FullStack;
  readonly access: (cluster: FullCluster) => Access;
  /** Gives an entry of `flotilla:secrets`. */
  readonly secret: (name: string) => pulumi.Output<string>;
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
  readonly clusters: Record<string, Record<string, unknown>>;
}

type Components = {
  readonly [Key in keyof Listed]: ReadonlyMap<string, NonNullable<ReturnType<Listed[Key]["deploy"]>>>;
};

/** Each feature comes after those whose offers it needs. */
function deployFeatures(stack: WholeStack, sites: readonly Site[]): Components {
  const hubLast = sites.toSorted((a, b) => Number(a.cluster === stack.hub) - Number(b.cluster === stack.hub));
  const components: Record<string, PerCluster<unknown>> = {};
  const deploy = (feature: ListedFeature): PerCluster<unknown> => {
    const done = components[feature.key];
    if (done) return done;
    const needs = needsOf(feature, stack, deploy);
    const deployed = new Map<string, Deployed<unknown>>();
    for (const site of hubLast) {
      const made = feature.deploy(
        { stack, cluster: site.cluster, site, name: site.name(feature.key), deployed },
        needs,
      );
      if (made) deployed.set(site.cluster.name, made);
    }
    feature.connect?.(stack, deployed);
    components[feature.key] = deployed;
    return deployed;
  };
  stack.catalog.features.forEach(deploy);
  return components as Components;
}

/** Everything that a stack deploys. */
export class Fleet extends pulumi.ComponentResource {
  readonly sites: readonly Site<FullCluster>[];
  /** By stack key, then by cluster name. */
  readonly components: Components;
  readonly outputs: FleetOutputs;

  constructor(
    name: string,
    { stack, access, secret, unreachable, order, patcherOf, imports, releases, uid }: FleetArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("flotilla:fleet:Fleet", name, {}, opts);
    const waves = new Waves(stack.clusters, this);
    const protect = protection(stack);
    const sequence = inSequence(order);
    const sites = stack.clusters.map((cluster) => {
      const pullSecrets = new PullSecrets(cluster);
      // No wave may wait for a new object that --exclude skips.
      const ordering = unreachable?.has(cluster.name) ? refuseWrites(cluster) : waves.collectAwaited(cluster);
      const args = {
        cluster,
        access: access(cluster),
        nodes: nodeMetadata(stack, cluster),
        secret,
        patcher: patcherOf?.(cluster),
      };
      const site = new Site(args, {
        parent: waves.of(cluster),
        transformations: [
          ...pullSecrets.transformations,
          ordering,
          importing(imports),
          ...sequence,
          ...protect(cluster),
        ],
      });
      return { site, pullSecrets };
    });
    this.sites = sites.map(({ site }) => site);
    this.components = deployFeatures(stack, this.sites);
    for (const { site, pullSecrets } of sites) pullSecrets.create(site);
    this.outputs = {
      ...(stack.hub && { hub: stack.hub.name }),
      clusters: Object.fromEntries(
        this.sites.map((site) => [site.cluster.name, this.outputsOf(site.cluster, uid?.(site), releases?.(site))]),
      ),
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
