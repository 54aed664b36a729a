/** Checks that go wherever a schema goes. Unlike zod's refinements they can warn, and they leave the value in place. */
import { z } from "zod";
import { isPlainObject } from "./data";
import { type Problems, under } from "./problems";

const checks = z.registry<{ check: (value: never) => Problems }>();

/** `parse` runs `check` on each parsed value of this schema. Its paths start at that value. */
export function withCheck<Schema extends z.ZodType>(
  schema: Schema,
  check: (value: z.output<Schema>) => Problems,
): Schema {
  checks.add(schema, { check });
  return schema;
}

/** The schemas directly inside one, each with its part of the value. A wrapper's part is the whole, and has no step. */
function partsOf(
  schema: z.core.$ZodType,
  value: unknown,
): [schema: z.core.$ZodType, part: unknown, step?: string | number][] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const entries = isPlainObject(value) ? Object.entries(value) : [];
  switch (def.type) {
    case "object":
      return entries.flatMap(([key, part]) =>
        Object.hasOwn(def.shape, key) ? [[def.shape[key] as z.ZodType, part, key]] : [],
      );
    case "record":
      return entries.map(([key, part]) => [def.valueType, part, key]);
    case "array":
      return Array.isArray(value) ? value.map((part, index) => [def.element, part, index]) : [];
    case "union":
      return def.options.map((option) => [option, value]);
    case "pipe":
      return [[def.out, value]];
    default:
      return "innerType" in def ? [[def.innerType, value]] : [];
  }
}

export function* checkValues(schema: z.core.$ZodType, value: unknown): Problems {
  // Only maps and lists carry a check, which spares a large fleet most of the walk.
  if (!isPlainObject(value) && !Array.isArray(value)) return;
  yield* checks.get(schema)?.check(value as never) ?? [];
  for (const [inner, part, step] of partsOf(schema, value)) {
    yield* under(step === undefined ? [] : [step], checkValues(inner, part));
  }
}
