import { groupBy } from "../../../components/common";
import type { RecordedResource } from "../../../fleet/recording/recording";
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
}

/** One verb on one target, or one role for one subject. `whereTo` is such as `on nodes` or `to User a`. */
interface Permission {
  readonly what: string;
  readonly whereTo: string;
}

function targetsOf({ apiGroups = [], resources = [], resourceNames = [], nonResourceURLs = [] }: Rule): string[] {
  const kinds = apiGroups.flatMap((group) => resources.map((resource) => (group ? `${resource}.${group}` : resource)));
  const named = kinds.flatMap((kind) => resourceNames.map((name) => `${kind} named ${name}`));
  return [...(resourceNames.length > 0 ? named : kinds), ...nonResourceURLs];
}

function describeReference({ kind, namespace, name }: Reference): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

function permissionsOf(resource: RecordedResource | undefined): Map<string, Permission> {
  const { rules = [], roleRef, subjects = [] } = (resource?.inputs ?? {}) as RbacBody;
  const permissions = roleRef
    ? subjects.map((subject) => ({ what: describeReference(roleRef), whereTo: `to ${describeReference(subject)}` }))
    : rules.flatMap((rule) =>
        targetsOf(rule).flatMap((target) => rule.verbs.map((what) => ({ what, whereTo: `on ${target}` }))),
      );
  return new Map(permissions.map((permission) => [`${permission.what} ${permission.whereTo}`, permission]));
}

function onlyIn(one: ReadonlyMap<string, Permission>, other: ReadonlyMap<string, Permission>): string[] {
  const extra = [...one].filter(([key]) => !other.has(key)).map(([, permission]) => permission);
  return Array.from(
    groupBy(extra, ({ whereTo }) => whereTo),
    ([whereTo, group]) => `${group.map(({ what }) => what).join(", ")} ${whereTo}`,
  );
}

/** Rules are compared by what they allow, so regrouping them is no change. */
export function findAccessChanges(steps: readonly Step[], places: Places): AccessChange[] {
  return steps
    .filter((step) => step.op !== "same" && subjectOf(step).type.startsWith("kubernetes:rbac.authorization.k8s.io/"))
    .map((step) => {
      const subject = subjectOf(step);
      const [old, fresh] = [permissionsOf(step.before), permissionsOf(step.after)];
      const [grants, revokes] = [onlyIn(fresh, old), onlyIn(old, fresh)];
      return { cluster: places.of(subject).name, object: describeResource(subject), grants, revokes };
    })
    .filter(({ grants, revokes }) => grants.length + revokes.length > 0);
}
