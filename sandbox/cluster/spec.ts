import type { Requirement } from "../../components/common";

export interface NodeSpec {
  readonly labels?: Readonly<Record<string, string>>;
  readonly taints?: readonly { readonly key: string; readonly value?: string; readonly effect: string }[];
}

export interface NetworkSpec {
  readonly podCidr?: string;
  readonly serviceCidr?: string;
  readonly nodeCidrs?: readonly string[];
}

/** What the sandbox needs to know of a cluster in order to stand in for it. */
export interface ClusterSpec {
  readonly name: string;
  /** Stays the same when the cluster is renamed. */
  readonly id: string;
  /** Its name in the sandbox's kubeconfig. */
  readonly context: string;
  readonly network?: NetworkSpec;
  readonly nodes?: Readonly<Record<string, NodeSpec>>;
  readonly nodePools?: Readonly<Record<string, NodeSpec>>;
  /** Its nodes offer `nvidia.com/gpu`, as the device plugin would make them do. */
  readonly gpus?: boolean;
  readonly requirements: readonly Requirement[];
  /** Where Kueue runs, if it is required. */
  readonly kueueNamespace?: string;
  /** No controllers, scheduler, nodes or volumes: enough to validate objects, at a third of the cost. */
  readonly apiServerOnly?: boolean;
}
