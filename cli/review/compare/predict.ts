import type { RecordedResource, Recording } from "../../../fleet/recording/recording";
import type { Step } from "./comparison";
import { diffFields } from "./fields";
import { replacingFields, touched } from "./immutable";

/** The engine identifies a resource by its own and its ancestors' types, and by its name. */
interface Identity {
  readonly types: string;
  readonly name: string;
}

function keyOf({ types, name }: Identity): string {
  return `${types}::${name}`;
}

/** A child inherits its parent's aliases. If its name starts with the parent's, that prefix is aliased too. */
function identitiesOf(resource: RecordedResource, ancestries: readonly Identity[]): Identity[] {
  const { parent = "", options } = resource;
  return ancestries.flatMap((ancestry) =>
    [{}, ...(options.aliases ?? [])].map(({ type = resource.type, name = resource.name }) => ({
      types: `${ancestry.types}$${type}`,
      name: name.startsWith(parent) ? `${ancestry.name}${name.slice(parent.length)}` : name,
    })),
  );
}

/** Each resource with its own key, then those of its aliases. */
function keyed({ resources }: Recording): [RecordedResource, string[]][] {
  const known = new Map<string | undefined, Identity[]>();
  return resources.map((resource) => {
    const identities = identitiesOf(
      resource,
      known.get(resource.parent) ?? [{ types: "", name: resource.parent ?? "" }],
    );
    known.set(resource.name, identities);
    return [resource, identities.map(keyOf)];
  });
}

function stepTo(after: RecordedResource, before: RecordedResource | undefined): Step {
  if (!before) return { op: "create", after, fields: [] };
  const ignored = after.options.ignoreChanges ?? [];
  const fields = diffFields(before, after).filter(({ path }) => touched(ignored, [{ path }]).length === 0);
  if (fields.length === 0) return { op: "same", before, after, fields };
  return { op: replacingFields(after, fields).length > 0 ? "replace" : "update", before, after, fields };
}

/** What the engine would do to a stack that holds exactly `before`. */
export function predictSteps(before: Recording, after: Recording): Step[] {
  const unclaimed = new Map(keyed(before).map(([resource, [key]]) => [key, resource]));
  const steps = keyed(after).map(([resource, keys]) => {
    const key = keys.find((each) => unclaimed.has(each));
    const old = unclaimed.get(key);
    unclaimed.delete(key);
    return stepTo(resource, old);
  });
  return [...steps, ...Array.from(unclaimed.values(), (old): Step => ({ op: "delete", before: old, fields: [] }))];
}
