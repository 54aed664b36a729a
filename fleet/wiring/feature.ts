import type * as pulumi from "@pulumi/pulumi";
import type { NodeMarks, Problem, Requirement } from "../../components/common";
import type { KubeClient } from "../live/client";
import type { Credential } from "../stack/schema";
import type { Cluster, Stack } from "../stack/stack";

export interface Server {
  /** As in the kubeconfig. */
  readonly address: string;
  readonly client: KubeClient;
  /** Such as `v1.34.3+k3s1`. */
  readonly version: string;
}

/**
 * What the fleet asks of each component before anything is deployed. All paths start at the top of the stack.
 * `check`, `credentials` and `nodeMarks` may get a stack with faulty parts left out, and must not throw on it.
 */
export interface Feature {
  /** Every problem of the component's settings, within and across clusters. */
  check(stack: Stack): Problem[];
  /** The problems that show only once the preflight has reached the cluster, besides unmet requirements. */
  checkServer?(stack: Stack, cluster: Cluster, server: Server): Problem[] | Promise<Problem[]>;
  requirements(stack: Stack, cluster: Cluster): Requirement[];
  /** The generated credentials that this cluster has, and so may rotate. */
  credentials?(stack: Stack, cluster: Cluster): Credential[];
  nodeMarks?(stack: Stack, cluster: Cluster): NodeMarks;
}

/** A component on one cluster, and what it adds to that cluster's stack outputs. */
export interface Deployed<Component> {
  readonly component: Component;
  readonly outputs: Readonly<Record<string, pulumi.Input<unknown>>>;
}

/** By cluster name. */
export type PerCluster<Component> = ReadonlyMap<string, Deployed<Component>>;
