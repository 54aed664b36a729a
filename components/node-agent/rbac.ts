/** What the cluster agent may do. The node agent makes no API calls, and the collectors need no rights. */
import { type PolicyRule, rule } from "../common";
import { CRD_SPECS } from "./crds";
import { API_GROUP } from "./names";

const PLURALS = Object.keys(CRD_SPECS);

export const CLUSTER_RULES: PolicyRule[] = [
  rule("", ["nodes"], ["get", "list", "watch"]),
  rule("", ["namespaces"], ["list"]),
  rule("apiextensions.k8s.io", ["customresourcedefinitions"], ["list"]),
  {
    ...rule("apiextensions.k8s.io", ["customresourcedefinitions"], ["get"]),
    resourceNames: PLURALS.map((plural) => `${plural}.${API_GROUP}`),
  },
];

export const APP_RULES: PolicyRule[] = [
  rule("", ["pods"], ["get", "list", "watch", "create", "patch", "delete"]),
  rule("", ["services"], ["get", "create", "delete"]),
  rule(API_GROUP, PLURALS, ["get", "list", "watch", "create", "update", "delete"]),
];

/** In its own namespace, where creating a pod gives access to the passwords. So only with telemetry. */
export const TELEMETRY_RULES: PolicyRule[] = [
  rule("", ["pods", "services"], ["get", "create", "delete"]),
  rule("", ["configmaps"], ["get", "create", "update", "delete"]),
];
