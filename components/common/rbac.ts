import type * as k8s from "@pulumi/kubernetes";

export type PolicyRule = k8s.types.input.rbac.v1.PolicyRule;

export function rule(apiGroup: string, resources: readonly string[], verbs: readonly string[]): PolicyRule {
  return { apiGroups: [apiGroup], resources: [...resources], verbs: [...verbs] };
}

/** The body of a RoleBinding or ClusterRoleBinding that gives one role to one ServiceAccount. */
export function grant(
  kind: "Role" | "ClusterRole",
  role: string,
  account: { readonly name: string; readonly namespace: string },
): Pick<k8s.rbac.v1.RoleBindingArgs, "roleRef" | "subjects"> {
  return {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind, name: role },
    subjects: [{ kind: "ServiceAccount", name: account.name, namespace: account.namespace }],
  };
}
