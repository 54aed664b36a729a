import type { Manifest } from "./recording";

/** The usual kinds of Kubernetes itself that have no namespace. */
const CLUSTER_WIDE =
  /^(APIService|ClusterRole(Binding)?|CSIDriver|CustomResourceDefinition|(Ingress|Priority|Runtime|Storage)Class|(Mutating|Validating)WebhookConfiguration|Namespace|PersistentVolume)$/;

export function isClusterWide({ kind }: Manifest): boolean {
  return CLUSTER_WIDE.test(kind);
}
