import { z } from "zod";
import { isPlainObject, valueAt } from "../data";
import { refusal } from "../schema";
import { orYamlText } from "./text";

const text = z.string().min(1);

const target = z.strictObject({
  component: text.optional().describe("The cluster's key that the object comes from, such as `kilo` or `nodes`."),
  kind: text.optional().describe("The object's kind."),
  name: text.optional().describe("The object's name."),
  namespace: text.optional().describe("The object's namespace."),
});

const pointer = z
  .string()
  .regex(
    /^(\/([^~/]|~[01])*)*$/,
    refusal("This is not a JSON pointer.", "Write it as /spec/replicas. Within a key, write ~1 for / and ~0 for ~."),
  );

function isData(value: unknown): boolean {
  if (Array.isArray(value) || isPlainObject(value)) return Object.values(value).every(isData);
  return value === null || Number.isFinite(value) || ["string", "boolean", "undefined"].includes(typeof value);
}

const data = z
  .unknown()
  .refine(isData, refusal("A patch holds plain data alone.", "Use no Output, function or infinite number in it."));

const operation = z
  .strictObject({
    op: z.enum(["add", "remove", "replace", "move", "copy", "test"]).describe("What to do."),
    path: pointer.describe("Where, as a JSON pointer."),
    from: pointer.optional().describe("The source, for `move` and `copy`."),
    value: data.optional().describe("For `add`, `replace` and `test`."),
  })
  .refine(
    ({ op, value }) => value !== undefined || !["add", "replace", "test"].includes(op),
    refusal("This operation has no value.", "Add value."),
  )
  .refine(
    ({ op, from }) => from !== undefined || !["move", "copy"].includes(op),
    refusal("This operation has no source.", "Add from."),
  );

export type Target = z.output<typeof target>;
export type Operation = z.output<typeof operation>;

/** A patch from a kustomization starts with the kind and name of its object. They fill in what `target` leaves out. */
export function targetOf({ target, merge }: { target?: Target; merge?: unknown }): Target {
  const named = { kind: ["kind"], name: ["metadata", "name"], namespace: ["metadata", "namespace"] };
  const own = valueAt(merge, named.kind) ? Object.entries(named).map(([key, path]) => [key, valueAt(merge, path)]) : [];
  return Object.fromEntries([...own, ...Object.entries(target ?? {})].filter(([, value]) => typeof value === "string"));
}

const patch = z
  .strictObject({
    target: target.optional().describe("The objects to change: all that have every value given here."),
    merge: orYamlText(z.record(z.string(), data))
      .optional()
      .describe("Part of an object, or its YAML. Lists merge by their Kubernetes key, and `null` deletes a field."),
    json: orYamlText(z.array(operation).min(1)).optional().describe("The operations of a JSON patch, or their YAML."),
  })
  .refine(
    ({ merge, json }) => (merge === undefined) !== (json === undefined),
    refusal("A patch has either merge or json.", "Give it one of them. For both, write two patches."),
  )
  .refine(
    (each) => Object.keys(targetOf(each)).length > 0,
    refusal("This patch does not say what it is for.", "Give it a target with component, kind, name or namespace."),
  );

export const patches = z
  .record(text, patch)
  .describe("Changes to the objects that Flotilla makes, by name. They apply in the order of their names.");

export type Patch = z.output<typeof patch>;
export type Patches = z.input<typeof patches>;
export type ParsedPatches = z.output<typeof patches>;
