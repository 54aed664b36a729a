import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../stack/stack";

/** What other components wait for in the mesh. */
export interface Mesh {
  /** The workloads without which this cluster's pods have no network: Kilo's, where it is the CNI. */
  podNetwork(cluster: Cluster): pulumi.Resource[];
  /** What must exist before the hub can dial this spoke through the mesh: both gateways and both Peers. */
  linkToHub(spoke: Cluster): pulumi.Resource[];
}
