import type * as k8s from "@pulumi/kubernetes";

export type PolicyRule = k8s.types.input.rbac.v1.PolicyRule;

export function rule(apiGroup: string, resources: readonly string[], verbs: readonly string[]): PolicyRule {
  return { apiGroups: [apiGroup], resources: [...resources], verbs: [...verbs] };
}

export type ServiceAccountName = { readonly name: string; readonly namespace: string };

/** The body of a RoleBinding or ClusterRoleBinding. */
export function grant(kind: "Role" | "ClusterRole", role: string, ...accounts: readonly ServiceAccountName[]) {
  return {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind, name: role },
    subjects: accounts.map(({ name, namespace }) => ({ kind: "ServiceAccount", name, namespace })),
  };
}
