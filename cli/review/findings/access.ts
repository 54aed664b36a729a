import { canonical, groupBy, valueAt } from "../../../components/common";
import { clusterIdOf, isObject, type RecordedResource } from "../../../fleet/recording/recording";
import { type Step, subjectOf } from "../compare/comparison";
import { describeResource } from "./changes";
import type { Places } from "./places";

/** A role whose permissions change, or a binding that gives a role to others than before. */
export interface AccessChange {
  readonly cluster: string;
  readonly object: string;
  /** As `get, list on nodes`, or `ClusterRole kilo to ServiceAccount kube-system/kilo`. */
  readonly grants: readonly string[];
  readonly revokes: readonly string[];
  /** Why the new rights deserve a second look, such as `gives full control`. Absent for ordinary ones. */
  readonly alarms?: readonly string[];
}

interface Rule {
  readonly apiGroups?: readonly string[];
  readonly resources?: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly nonResourceURLs?: readonly string[];
  readonly verbs: readonly string[];
}

interface Reference {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

interface RbacBody {
  readonly rules?: readonly Rule[];
  readonly roleRef?: Reference;
  readonly subjects?: readonly Reference[];
  readonly aggregationRule?: { readonly clusterRoleSelectors?: readonly unknown[] };
  readonly metadata?: { readonly labels?: Readonly<Record<string, string>> };
}

/** One verb on one target, or one role for one subject. `whereTo` is such as `on nodes` or `to User a`. */
interface Permission {
  readonly what: string;
  readonly whereTo: string;
  readonly alarms: readonly string[];
}

const FULL_CONTROL = "gives full control";
const ESCALATING_VERBS = ["bind", "escalate", "impersonate"];
const EVERYBODY = ["system:anonymous", "system:authenticated", "system:serviceaccounts", "system:unauthenticated"];
const AGGREGATE_LABEL = /aggregate-to-(.+)$/;

function targetsOf({ apiGroups = [], resources = [], resourceNames = [], nonResourceURLs = [] }: Rule): string[] {
  const kinds = apiGroups.flatMap((group) => resources.map((resource) => (group ? `${resource}.${group}` : resource)));
  const named = kinds.flatMap((kind) => resourceNames.map((name) => `${kind} named ${name}`));
  return [...(resourceNames.length > 0 ? named : kinds), ...nonResourceURLs];
}

function describeReference({ kind, namespace, name }: Reference): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

function alarmsOfVerb(verb: string, target: string): string[] {
  if (verb === "*" && ["*", "*.*"].includes(target)) return [FULL_CONTROL];
  const coversRoles = verb === "*" && /^(\*|(cluster)?roles)\.(\*|rbac\.authorization\.k8s\.io)$/.test(target);
  return ESCALATING_VERBS.includes(verb) || coversRoles ? ["lets its holders gain further rights"] : [];
}

function ofRules(rules: readonly Rule[] = []): Permission[] {
  return rules.flatMap((rule) =>
    targetsOf(rule).flatMap((target) =>
      rule.verbs.map((what) => ({ what, whereTo: `on ${target}`, alarms: alarmsOfVerb(what, target) })),
    ),
  );
}

/** Kubernetes copies the rules of one ClusterRole into each that selects its labels. */
function ofAggregation({ aggregationRule, metadata, rules }: RbacBody): Permission[] {
  const gathered = (aggregationRule?.clusterRoleSelectors ?? []).map((selector) => ({
    what: "the rules",
    whereTo: `of each ClusterRole that matches ${JSON.stringify(canonical(selector))}`,
    alarms: [],
  }));
  const given = Object.keys(metadata?.labels ?? {}).flatMap((label) => {
    const role = AGGREGATE_LABEL.exec(label)?.[1];
    return role ? ofRules(rules).map((each) => ({ ...each, whereTo: `${each.whereTo} to ClusterRole ${role}` })) : [];
  });
  return [...gathered, ...given];
}

/** `role` is the one that it names, if the stack makes that. */
function ofBinding({ roleRef, subjects = [] }: RbacBody, role?: RbacBody): Permission[] {
  if (!roleRef) return [];
  const isAdmin = roleRef.kind === "ClusterRole" && roleRef.name === "cluster-admin";
  const ofRole = isAdmin ? [FULL_CONTROL] : ofRules(role?.rules).flatMap(({ alarms }) => alarms);
  return subjects.map((subject) => ({
    what: describeReference(roleRef),
    whereTo: `to ${describeReference(subject)}`,
    alarms: [...ofRole, ...(EVERYBODY.includes(subject.name) ? ["is for everybody"] : [])],
  }));
}

function permissionsOf(resource: RecordedResource | undefined, role?: RbacBody): Map<string, Permission> {
  const body = (resource?.inputs ?? {}) as RbacBody;
  const aggregated = resource?.inputs.kind === "ClusterRole" ? ofAggregation(body) : [];
  const permissions = [...ofBinding(body, role), ...ofRules(body.rules), ...aggregated];
  return new Map(permissions.map((permission) => [`${permission.what} ${permission.whereTo}`, permission]));
}

function onlyIn(one: ReadonlyMap<string, Permission>, other: ReadonlyMap<string, Permission>): Permission[] {
  return [...one].filter(([key]) => !other.has(key)).map(([, permission]) => permission);
}

function describePermissions(permissions: readonly Permission[]): string[] {
  return Array.from(
    groupBy(permissions, ({ whereTo }) => whereTo),
    ([whereTo, group]) => `${group.map(({ what }) => what).join(", ")} ${whereTo}`,
  );
}

/** Gives the role that a binding names, as it will be. */
function roleFinder(steps: readonly Step[]): (binding: RecordedResource) => RbacBody | undefined {
  const address = (resource: RecordedResource, { kind, name }: Omit<Reference, "namespace">): string =>
    [
      clusterIdOf(resource),
      kind,
      kind === "Role" ? valueAt(resource.inputs, ["metadata", "namespace"]) : "",
      name,
    ].join();
  const objects = steps.flatMap(({ after }) => (after && isObject(after) ? [after] : []));
  const byAddress = new Map(
    objects.map((each) => [address(each, { kind: each.inputs.kind, name: each.inputs.metadata.name }), each.inputs]),
  );
  return (binding) => {
    const { roleRef } = binding.inputs as RbacBody;
    return roleRef && (byAddress.get(address(binding, roleRef)) as RbacBody | undefined);
  };
}

/** Rules are compared by what they allow, so regrouping them is no change. */
export function findAccessChanges(steps: readonly Step[], places: Places): AccessChange[] {
  const rbac = steps.filter((step) => subjectOf(step).type.startsWith("kubernetes:rbac.authorization.k8s.io/"));
  const roleOf = roleFinder(rbac);
  return rbac
    .filter(({ op }) => op !== "same")
    .map((step): AccessChange => {
      const subject = subjectOf(step);
      const [old, fresh] = [permissionsOf(step.before), permissionsOf(step.after, roleOf(subject))];
      const [granted, revoked] = [onlyIn(fresh, old), onlyIn(old, fresh)];
      const alarms = [...new Set(granted.flatMap((each) => each.alarms))];
      return {
        cluster: places.of(subject).name,
        object: describeResource(subject),
        grants: describePermissions(granted),
        revokes: describePermissions(revoked),
        ...(alarms.length > 0 && { alarms }),
      };
    })
    .filter(({ grants, revokes }) => grants.length + revokes.length > 0);
}
