import type * as pulumi from "@pulumi/pulumi";
import type { Toleration } from "../../components/common";
import type { Cluster } from "../model";

/** What one feature can give to another. No feature imports another. */
export interface Offers {
  readonly mesh: {
    /** The workloads without which this cluster's pods have no network. */
    podNetwork(cluster: Cluster): pulumi.Resource[];
    /** What must exist before the hub can dial this spoke through the mesh. */
    linkToHub(spoke: Cluster): pulumi.Resource[];
    /** True for a spoke whose gateway has no endpoint. */
    isBehindNat(spoke: Cluster): boolean;
  };
  /** Which Kubernetes a cluster runs, such as `k3s`. Nothing if the stack does not say. */
  readonly distribution: (cluster: Cluster) => string | undefined;
  /** The GPU resources that a cluster's nodes will advertise. Nothing if the stack does not say. */
  readonly gpus: (cluster: Cluster) => Gpus | undefined;
}

interface Gpus {
  readonly names: readonly string[];
  /** On any node, or on one that runs the plugin and has these labels. */
  mayInclude(name: string, labels?: Readonly<Record<string, string>>): boolean;
  /** What the pods that serve them tolerate. */
  readonly tolerations: readonly Toleration[];
  /** The name of the DaemonSet that advertises them on its nodes. */
  readonly advertisedBy?: string;
  /** The name of the DaemonSet that labels its nodes with their GPUs' features. */
  readonly labelledBy?: string;
}
