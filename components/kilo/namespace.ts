import { error, isBuiltInNamespace, type Problem, type Requirement, requirePrivilegedNamespace } from "../common";
import type { KiloSettings } from "./args";
import { SYSTEM_NAMESPACE } from "./defaults";

export function createsNamespace({ namespace, createNamespace = true }: KiloSettings): boolean {
  return createNamespace && !isBuiltInNamespace(namespace);
}

export function checkNamespace({ namespace, createNamespace }: KiloSettings): Problem[] {
  if (!createNamespace || !isBuiltInNamespace(namespace)) return [];
  return [
    error("no-effect", ["createNamespace"], `The namespace ${namespace} belongs to Kubernetes.`, "Remove this key."),
  ];
}

/** Clusters exempt `kube-system` from Pod Security in ways that its labels do not show. */
export function namespaceRequirements(settings: KiloSettings): Requirement[] {
  const { namespace } = settings;
  if (createsNamespace(settings) || namespace === SYSTEM_NAMESPACE) return [];
  return [requirePrivilegedNamespace(namespace, "Kilo's privileged pods run there")];
}
