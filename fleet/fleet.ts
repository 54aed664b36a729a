import * as pulumi from "@pulumi/pulumi";
import { protection } from "./protect";
import { type Access, Site } from "./site";
import type { Cluster, Stack } from "./stack/stack";
import { createWaves } from "./waves";
import { deployDevicePlugins } from "./wiring/device-plugin";
import { deployKilo } from "./wiring/kilo";
import { deployKueue } from "./wiring/kueue";
import { deployNodeAgents } from "./wiring/node-agent";
import { nodeMetadata } from "./wiring/nodes";
import { deployNovaSchedulers } from "./wiring/nova-scheduler";

export interface FleetArgs {
  /** A stack that has passed its checks. */
  readonly stack: Stack;
  readonly access: (cluster: Cluster) => Access;
  /** Gives an entry of `flotilla:secrets`. */
  readonly secret: (name: string) => pulumi.Output<string>;
  /** The clusters that the preflight could not see, by name. Nothing is written to them, and no wave waits for them. */
  readonly unreachable?: ReadonlySet<string>;
  /** Gives the UID that the outputs keep for the next run. `resources` are the fleet's, by logical name. */
  readonly uid?: (
    cluster: Cluster,
    resources: ReadonlyMap<string, pulumi.CustomResource>,
  ) => pulumi.Input<string> | undefined;
}

/** The stack's outputs. A secret among them is marked as one. */
export interface FleetOutputs {
  readonly hub?: string;
  readonly clusters: Record<string, Record<string, unknown>>;
}

function deployComponents(stack: Stack, sites: readonly Site[]) {
  const mesh = deployKilo(stack, sites);
  return {
    kilo: mesh.deployed,
    devicePlugin: deployDevicePlugins(stack, sites, mesh),
    kueue: deployKueue(stack, sites, mesh),
    nodeAgent: deployNodeAgents(stack, sites, mesh),
    novaScheduler: deployNovaSchedulers(stack, sites, mesh),
  };
}

/** Everything that a stack deploys. */
export class Fleet extends pulumi.ComponentResource {
  readonly sites: readonly Site[];
  /** By stack key, then by cluster name. */
  readonly components: ReturnType<typeof deployComponents>;
  readonly outputs: FleetOutputs;

  constructor(name: string, args: FleetArgs, opts?: pulumi.ComponentResourceOptions) {
    const { stack, access, secret, unreachable, uid } = args;
    const resources = new Map<string, pulumi.CustomResource>();
    const collect: pulumi.ResourceTransformation = ({ name, resource }) =>
      void resources.set(name, resource as pulumi.CustomResource);
    const transformations = [...protection(stack), collect, ...(opts?.transformations ?? [])];
    super("flotilla:fleet:Fleet", name, {}, { ...opts, transformations });
    const inWave = createWaves(stack.clusters, this, unreachable);
    this.sites = stack.clusters.map(
      (cluster) =>
        new Site({ cluster, access: access(cluster), nodes: nodeMetadata(stack, cluster), secret }, inWave(cluster)),
    );
    this.components = deployComponents(stack, this.sites);
    this.outputs = {
      ...(stack.hub && { hub: stack.hub.name }),
      clusters: Object.fromEntries(
        stack.clusters.map((cluster) => [cluster.name, this.outputsOf(cluster, uid?.(cluster, resources))]),
      ),
    };
    this.registerOutputs({});
  }

  private outputsOf({ name, id, role, context, nodes }: Cluster, uid?: pulumi.Input<string>): Record<string, unknown> {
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
    };
  }
}
