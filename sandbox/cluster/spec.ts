import type { Requirement } from "../../components/common";
import type { Cluster } from "../../fleet/model";

export type NodeSpec = Partial<Pick<Cluster["nodes"][string], "labels" | "taints">>;
export type NetworkSpec = Cluster["network"];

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
  /** The stack installs this version of Kueue itself, so the cluster starts without it. */
  readonly kueueVersion?: string;
  /** The stack keeps its own chart, and Kueue's pod waits until the caller has run it. */
  readonly leavesKueueToCaller?: boolean;
  /** What the stack's Node Feature Discovery gives a GPU node. */
  readonly gpuLabels?: Readonly<Record<string, string>>;
  /** How long a Job's pod runs, unless it says itself. */
  readonly jobSeconds?: number;
  /** No controllers, scheduler, nodes or volumes: enough to validate objects, at a third of the cost. */
  readonly apiServerOnly?: boolean;
}
