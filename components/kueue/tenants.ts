/** The tenants' namespaces on one cluster, and what their members may do there. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import {
  createNamespace,
  enforcing,
  isBuiltInNamespace,
  type PolicyRule,
  RETAINED,
  rule,
  type Scope,
  uniqueBy,
  unlessEmpty,
  withTraits,
} from "../common";
import { type FrameworkName, jobRules, KUEUE_GROUP } from "./frameworks";
import { allTenants, localQueuesOf } from "./local-queues";
import { entriesNamed, tenantsOf } from "./narrow";
import type { Route } from "./pools";
import type { ByName } from "./queues";
import { entryOf, sharesOf } from "./quotas";
import type { Subject, Tenant } from "./schema/tenants";
import type { Capacity, SharedSettings } from "./settings";

const RBAC_GROUP = "rbac.authorization.k8s.io";
const READ = ["get", "list", "watch"];

/** The names of a cluster's queues, by what happens to their jobs there. */
export interface Duties {
  /** Users submit to these on this cluster. */
  readonly takes: readonly string[];
  /** The pods of these run on it. */
  readonly runs: readonly string[];
}

function ownQueues(settings: SharedSettings & Capacity): string[] {
  return sharesOf(settings, settings.quotas).map(({ name }) => name);
}

export function hubDuties(settings: SharedSettings & Capacity, routes: readonly Route[]): Duties {
  const runs = ownQueues(settings);
  return { takes: [...routes.map(({ name }) => name), ...runs], runs };
}

export function workerDuties(settings: SharedSettings & Capacity): Duties {
  const runs = ownQueues(settings);
  return { takes: settings.mode === "local" ? runs : [], runs };
}

/** A tenant's namespace on one cluster. */
export interface Home {
  readonly name: string;
  readonly tenant?: Tenant;
  /** Somebody else makes it. */
  readonly isForeign: boolean;
  /** Those that the stack sets. */
  readonly labels: Readonly<Record<string, string>>;
  /** The cluster's queues that its LocalQueues feed, sorted. */
  readonly queues: readonly string[];
  readonly takesJobs: boolean;
  readonly runsPods: boolean;
}

export function isForeign({ existingNamespaces }: SharedSettings, namespace: string): boolean {
  return existingNamespaces.includes(namespace) || isBuiltInNamespace(namespace);
}

export function labelsOf(tenant: Tenant | undefined): Record<string, string> {
  return { ...tenant?.labels, ...enforcing(tenant?.podSecurity) };
}

export function homesOf(settings: SharedSettings, { takes, runs }: Duties): Home[] {
  const names = [...takes, ...runs];
  const here = { queues: entriesNamed(settings.queues, names), tenants: tenantsOf(settings, names) };
  const localQueues = localQueuesOf(here);
  return [...allTenants(here)].map((name) => {
    const own = localQueues.filter(({ namespace }) => namespace === name);
    const queues = [...new Set(own.map(({ clusterQueue }) => clusterQueue))].sort();
    // Somebody else's LocalQueue may feed any queue.
    const feeds = (some: readonly string[]): boolean =>
      some.some((each) => queues.length === 0 || queues.includes(each));
    const tenant = entryOf(here.tenants, name);
    const [takesJobs, runsPods] = [feeds(takes), feeds(runs)];
    return {
      name,
      tenant,
      isForeign: isForeign(settings, name),
      labels: labelsOf(tenant),
      queues,
      takesJobs,
      runsPods,
    };
  });
}

function viewerRules(frameworks: readonly FrameworkName[], { runsPods }: Home): PolicyRule[] {
  return [
    ...jobRules(frameworks, READ),
    rule(KUEUE_GROUP, ["localqueues", "workloads"], READ),
    ...(runsPods ? [rule("", ["pods"], READ), rule("", ["pods/log"], ["get"])] : []),
  ];
}

interface Grant {
  readonly role: "viewer" | "submitter" | "queues";
  readonly rules: PolicyRule[];
  readonly subjects: readonly Subject[];
}

function grantsOf(frameworks: readonly FrameworkName[], home: Home): Grant[] {
  const { submitters = [], viewers = [] } = home.tenant ?? {};
  const members = [...submitters, ...viewers];
  const seeQueues = { ...rule(KUEUE_GROUP, ["clusterqueues"], ["get"]), resourceNames: [...home.queues] };
  const grants: Grant[] = [
    { role: "viewer", rules: viewerRules(frameworks, home), subjects: members },
    {
      role: "submitter",
      rules: jobRules(frameworks, ["create", "delete"]),
      subjects: home.takesJobs ? submitters : [],
    },
    // With no names, the rule would hold for every queue.
    { role: "queues", rules: [seeQueues], subjects: home.queues.length > 0 ? members : [] },
  ];
  return grants.filter(({ subjects }) => subjects.length > 0);
}

function createGrant(scope: Scope, home: Home, { role, rules, subjects }: Grant, namespace?: pulumi.Resource): void {
  const isClusterWide = role === "queues";
  const [Role, Binding] = isClusterWide
    ? [k8s.rbac.v1.ClusterRole, k8s.rbac.v1.ClusterRoleBinding]
    : [k8s.rbac.v1.Role, k8s.rbac.v1.RoleBinding];
  const metadata = scope.metadata(
    isClusterWide ? { name: `flotilla-queues-${home.name}` } : { name: `flotilla-${role}`, namespace: home.name },
  );
  const roleRef = { apiGroup: RBAC_GROUP, kind: isClusterWide ? "ClusterRole" : "Role", name: metadata.name };
  const inFull = subjects.map(({ kind, name, namespace = home.name }) =>
    kind === "ServiceAccount" ? { kind, name, namespace } : { apiGroup: RBAC_GROUP, kind, name },
  );
  // Protection must never keep somebody's rights from being taken away.
  const revocable = withTraits({ disposable: true });
  const child = `tenant/${home.name}/${role}`;
  const made = new Role(scope.id(`${child}-role`), { metadata, rules }, { ...scope.after(namespace), ...revocable });
  const binding = { metadata, roleRef, subjects: uniqueBy(inFull, (each) => JSON.stringify(each)) };
  new Binding(scope.id(`${child}-binding`), binding, { ...scope.after(made), ...revocable });
}

/** Retained, like a namespace of ours, so that no removal lowers its security. */
function labelForeign(scope: Scope, { name, labels }: Home): pulumi.Resource | undefined {
  // The namespace is not ours, so it gets no managed-by label.
  const metadata = { ...scope.metadata({ name }), labels };
  const opts = { ...scope.after(), ...RETAINED };
  return (
    unlessEmpty(labels) && new k8s.core.v1.NamespacePatch(scope.id(`namespace-labels/${name}`), { metadata }, opts)
  );
}

/** Returns the namespaces that it has made. A member's rights come after the namespace's Pod Security level. */
export function createTenants(scope: Scope, settings: SharedSettings, duties: Duties): ByName<k8s.core.v1.Namespace> {
  const namespaces: Record<string, k8s.core.v1.Namespace> = {};
  for (const home of homesOf(settings, duties)) {
    const { name, labels } = home;
    const made = home.isForeign ? undefined : createNamespace(scope, `namespace/${name}`, name, labels);
    if (made) namespaces[name] = made;
    const labelled = made ?? labelForeign(scope, home);
    for (const grant of grantsOf(settings.frameworks, home)) createGrant(scope, home, grant, labelled);
  }
  return namespaces;
}
