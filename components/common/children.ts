/** The children that several components create in the same way. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { valueAt } from "./data";
import { grant, type PolicyRule, type ServiceAccountName } from "./rbac";
import { type Requirement, requireNamespace } from "./requirements";
import { type ObjectName, RETAINED, type Scope } from "./scope";
import { type Traits, withTraits } from "./traits";

export const ENFORCE_LABEL = "pod-security.kubernetes.io/enforce";

/** True for a namespace that belongs to Kubernetes, which no component creates. */
export function isBuiltInNamespace(name: string): boolean {
  return name === "default" || name.startsWith("kube-");
}

/** The label by which a namespace enforces a Pod Security level. */
export function enforcing(level: string | undefined): Record<string, string> {
  return level ? { [ENFORCE_LABEL]: level } : {};
}

export function createNamespace(
  scope: Scope,
  child: string,
  name: string,
  labels: ObjectName["labels"],
): k8s.core.v1.Namespace {
  const metadata = scope.metadata({ name, labels });
  return new k8s.core.v1.Namespace(scope.id(child), { metadata }, { ...scope.after(), ...RETAINED });
}

/** For a namespace that somebody else makes, and in which privileged pods are to run. */
export function requirePrivilegedNamespace(name: string, reason: string): Requirement {
  const kubectl = "kubectl --context CONTEXT";
  return requireNamespace(name, {
    reason,
    fix: `${kubectl} create namespace ${name}; ${kubectl} label --overwrite namespace ${name} ${ENFORCE_LABEL}=privileged`,
    path: ["namespace"],
    inspect(object) {
      const level = valueAt(object, ["metadata", "labels", ENFORCE_LABEL]) ?? "privileged";
      return level === "privileged" ? undefined : `enforces the Pod Security level ${level}`;
    },
  });
}

export type Crd = k8s.apiextensions.v1.CustomResourceDefinition;
export type CrdSpec = k8s.types.input.apiextensions.v1.CustomResourceDefinitionSpec;

/** Pulumi waits until the CRD is established, or the first object of its kind could be refused. */
export function createCrd(scope: Scope, child: string, name: string, spec: CrdSpec, traits?: Traits): Crd {
  const metadata = scope.metadata({ name, annotations: { "pulumi.com/waitFor": "condition=Established" } });
  const opts = { ...scope.after(), ...RETAINED, ...(traits && withTraits(traits)) };
  return new k8s.apiextensions.v1.CustomResourceDefinition(scope.id(child), { metadata, spec }, opts);
}

/** A role, and the accounts that get it. */
interface Access {
  readonly child: string;
  readonly name: string;
  readonly rules: PolicyRule[];
  readonly accounts: readonly ServiceAccountName[];
  readonly after?: readonly (pulumi.Resource | undefined)[];
  /** For a binding that is not named after its role. */
  readonly binding?: { readonly child: string; readonly name: string };
}

export function allowInCluster(scope: Scope, access: Access) {
  const { child, name, rules, accounts, after = [], binding = { child: `${child}-binding`, name } } = access;
  const metadata = scope.metadata({ name });
  const role = new k8s.rbac.v1.ClusterRole(scope.id(child), { metadata, rules }, scope.after(...after));
  const args = { metadata: scope.metadata({ name: binding.name }), ...grant("ClusterRole", name, ...accounts) };
  return [
    role,
    new k8s.rbac.v1.ClusterRoleBinding(scope.id(binding.child), args, scope.after(role, ...after)),
  ] as const;
}

export function allowInNamespace(scope: Scope, namespace: string, access: Access) {
  const { child, name, rules, accounts, after = [], binding = { child: `${child}-binding`, name } } = access;
  const metadata = scope.metadata({ name, namespace });
  const role = new k8s.rbac.v1.Role(scope.id(child), { metadata, rules }, scope.after(...after));
  const args = { metadata: scope.metadata({ name: binding.name, namespace }), ...grant("Role", name, ...accounts) };
  return [role, new k8s.rbac.v1.RoleBinding(scope.id(binding.child), args, scope.after(role, ...after))] as const;
}
