import type { RecordedResource, Recording } from "../../../fleet/recording/recording";
import type { Step } from "./comparison";
import { diffFields } from "./fields";
import { replacingFields, touched } from "./immutable";

/** By what makes a resource the same one to the engine: its name, its type and its ancestors' types. */
function byIdentity({ resources }: Recording): Map<string, RecordedResource> {
  const ancestry = new Map<string | undefined, string>();
  return new Map(
    resources.map((resource) => {
      const types = `${ancestry.get(resource.parent) ?? ""}$${resource.type}`;
      ancestry.set(resource.name, types);
      return [`${types}::${resource.name}`, resource];
    }),
  );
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
  const [old, fresh] = [byIdentity(before), byIdentity(after)];
  const gone = [...old].filter(([identity]) => !fresh.has(identity));
  return [
    ...Array.from(fresh, ([identity, resource]) => stepTo(resource, old.get(identity))),
    ...gone.map(([, resource]): Step => ({ op: "delete", before: resource, fields: [] })),
  ];
}
