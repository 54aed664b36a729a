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
  /** Clusters, by name, that later waves do not wait for. */
  readonly unreachable?: ReadonlySet<string>;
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

  constructor(name: string, { stack, access, secret, unreachable }: FleetArgs, opts?: pulumi.ComponentResourceOptions) {
    const transformations = [...protection(stack), ...(opts?.transformations ?? [])];
    super("flotilla:fleet:Fleet", name, {}, { ...opts, transformations });
    const inWave = createWaves(stack.clusters, this, unreachable);
    this.sites = stack.clusters.map(
      (cluster) =>
        new Site({ cluster, access: access(cluster), nodes: nodeMetadata(stack, cluster), secret }, inWave(cluster)),
    );
    this.components = deployComponents(stack, this.sites);
    this.outputs = {
      ...(stack.hub && { hub: stack.hub.name }),
      clusters: Object.fromEntries(stack.clusters.map((cluster) => [cluster.name, this.outputsOf(cluster)])),
    };
    this.registerOutputs({});
  }

  private outputsOf({ name, id, role, context, nodes }: Cluster): Record<string, unknown> {
    const components = Object.entries(this.components).flatMap(([key, deployed]) => {
      const outputs = deployed.get(name)?.outputs;
      return outputs ? [[key, outputs] as const] : [];
    });
    return { id, role, context, nodes: Object.keys(nodes).sort(), ...Object.fromEntries(components) };
  }
}
