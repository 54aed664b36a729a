import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../model";

/** What one feature can give to another. No feature imports another. */
export interface Offers {
  readonly mesh: {
    /** The workloads without which this cluster's pods have no network. */
    podNetwork(cluster: Cluster): pulumi.Resource[];
    /** What must exist before the hub can dial this spoke through the mesh. */
    linkToHub(spoke: Cluster): pulumi.Resource[];
  };
  /** Which Kubernetes a cluster runs, such as `k3s`. Nothing if the stack does not say. */
  readonly distribution: (cluster: Cluster) => string | undefined;
  /** The GPU resources that a cluster's nodes will advertise. Nothing if the stack does not say. */
  readonly gpus: (
    cluster: Cluster,
  ) => { readonly names: readonly string[]; mayInclude(name: string): boolean } | undefined;
}
