/** A feature of this project's own: each team gets a namespace, and its group may work there. */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { clusterPath, defineFeature, error, RETAINED, Scope, scopeOf, z } from "flotilla/feature";

const RBAC = "rbac.authorization.k8s.io";
const ROLE = "edit";

const team = z.strictObject({ group: z.string().min(1).describe("The team's group at your identity provider.") });
const namespaceName = z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/);

export const teams = defineFeature({
  title: "Teams",
  keys: { cluster: { teams: z.record(namespaceName, team).optional().describe("Each team, by its namespace.") } },

  check: ({ clusters }) =>
    clusters.flatMap((cluster) =>
      Object.keys(cluster.teams ?? {})
        .filter((name) => name.startsWith("kube-"))
        .map((name) =>
          error("invalid-value", clusterPath(cluster, "teams", name), "Kubernetes reserves this name.", "Rename it."),
        ),
    ),

  deploy({ cluster, site, name }) {
    if (!cluster.teams) return undefined;
    const component = new pulumi.ComponentResource("project:index:Teams", name, {}, site.options());
    const scope = new Scope(name, "teams", scopeOf(cluster, {}), component);
    for (const [namespace, { group }] of Object.entries(cluster.teams)) {
      // Retained, so that a team's data outlives its entry.
      const home = new k8s.core.v1.Namespace(
        scope.id(`namespace-${namespace}`),
        { metadata: scope.metadata({ name: namespace }) },
        { ...scope.after(), ...RETAINED },
      );
      const binding = {
        // Kubernetes lets no binding change its role, so the role is part of the name.
        metadata: scope.metadata({ name: `team-${ROLE}`, namespace }),
        roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: ROLE },
        subjects: [{ apiGroup: RBAC, kind: "Group", name: group }],
      };
      new k8s.rbac.v1.RoleBinding(scope.id(`binding-${namespace}`), binding, scope.after(home));
    }
    return { component, outputs: { namespaces: Object.keys(cluster.teams) } };
  },
});
