/** The order that a user's objects work best in, although none is refused without the other. */
import { groupBy, valueAt } from "../../components/common";
import { identityOf, podOf, qualifiedKind, type RecordedObject } from "./recording";
import { keyOf, makersAmong, optionalReferencesOf } from "./references";

/** What changes or refuses a pod at the moment of its creation. */
const ADMISSION = ["LimitRange", "NetworkPolicy", "ResourceQuota"];

function namespaceOf({ inputs }: RecordedObject): string | undefined {
  return inputs.metadata.namespace;
}

function grantsTo(binding: RecordedObject, workload: RecordedObject): boolean {
  if (!["RoleBinding", "ClusterRoleBinding"].includes(qualifiedKind(binding.inputs))) return false;
  const subjects = (binding.inputs.subjects ?? []) as { kind: string; name: string; namespace?: string }[];
  const account = podOf(workload)?.serviceAccountName || "default";
  return subjects.some(
    ({ kind, name, namespace = namespaceOf(binding) }) =>
      kind === "ServiceAccount" && name === account && namespace === namespaceOf(workload),
  );
}

/** The role of a binding, and the class of a claim. */
function namedBy({ inputs }: RecordedObject): string[] {
  const { kind, name } = (inputs.roleRef ?? {}) as { kind?: string; name?: string };
  const className = valueAt(inputs, ["spec", "storageClassName"]);
  if (kind && name) {
    const namespace = kind === "Role" ? inputs.metadata.namespace : undefined;
    return [identityOf({ apiVersion: "rbac.authorization.k8s.io/v1", kind, metadata: { name, namespace } })];
  }
  return typeof className === "string"
    ? [identityOf({ apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name: className } })]
    : [];
}

/** Pairs of a later and an earlier object. */
export function preferredOrder(additions: readonly RecordedObject[]): [RecordedObject, RecordedObject][] {
  const makers = makersAmong(additions);
  const workloads = groupBy(additions.filter(podOf), ({ traits }) => traits?.addition ?? "");
  const isGate = (other: RecordedObject, workload: RecordedObject): boolean =>
    ADMISSION.includes(qualifiedKind(other.inputs)) && namespaceOf(other) === namespaceOf(workload);
  return additions.flatMap((object) => {
    const { apiVersion, kind } = object.inputs;
    const crd = makers.get(keyOf({ type: "api", apiVersion, kind }));
    const earlier = [
      ...[...namedBy(object), ...optionalReferencesOf(object).map(keyOf)].flatMap((key) => makers.get(key) ?? []),
      ...(podOf(object) ? additions.filter((other) => grantsTo(other, object) || isGate(other, object)) : []),
      // The workloads beside a CRD are its controller, which must outlast a resource to remove its finalizer.
      ...((crd && workloads.get(crd.traits?.addition ?? "")) ?? []),
    ];
    return earlier.map((other): [RecordedObject, RecordedObject] => [object, other]);
  });
}
