/** Checks that go wherever a schema goes. Unlike zod's refinements they can warn, and they leave the value in place. */
import { z } from "zod";
import { isPlainObject, valueAt } from "./data";
import { oncePer } from "./memo";
import { type Problem, type Problems, under } from "./problems";

const checks = z.registry<{ check: (value: never) => Problems }>();

/** `parse` runs `check` on each parsed value of this schema. Its paths start at that value. */
export function withCheck<Schema extends z.ZodType>(
  schema: Schema,
  check: (value: z.output<Schema>) => Problems,
): Schema {
  checks.add(schema, { check });
  return schema;
}

type Check = (value: unknown) => Problem[];

function underEach(entries: readonly (readonly [string | number, unknown])[], check: Check): Problem[] {
  return entries.flatMap(([step, part]) => under([step], check(part)));
}

function allOf(checks: readonly (Check | undefined)[]): Check | undefined {
  const some = checks.filter((check) => check !== undefined);
  return some.length > 1 ? (value) => some.flatMap((check) => check(value)) : some[0];
}

/** The checks of the schemas directly inside one, each on its part of the value. */
function checkInside(schema: z.core.$ZodType): Check | undefined {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case "object":
      return allOf(
        Object.entries(def.shape).map(([key, inner]): Check | undefined => {
          const check = checkOf(inner);
          return check && ((value) => under([key], check(valueAt(value, [key]))));
        }),
      );
    case "record": {
      const check = checkOf(def.valueType);
      return check && ((value) => underEach(isPlainObject(value) ? Object.entries(value) : [], check));
    }
    case "array": {
      const check = checkOf(def.element);
      return check && ((value) => underEach(Array.isArray(value) ? [...value.entries()] : [], check));
    }
    case "union":
      return allOf(def.options.map(checkOf));
    case "pipe":
      return checkOf(def.out);
    default:
      return "innerType" in def ? checkOf(def.innerType) : undefined;
  }
}

const begun = new WeakSet<z.core.$ZodType>();

/** Nothing for a schema that holds no check, which spares a large fleet most of the walk. */
const checkOf: (schema: z.core.$ZodType) => Check | undefined = oncePer((schema) => {
  // A schema that holds itself is met again before its check is finished.
  if (begun.has(schema)) return (value) => checkValues(schema, value);
  begun.add(schema);
  const own = checks.get(schema)?.check;
  const all = allOf([own && ((value) => [...own(value as never)]), checkInside(schema)]);
  // Only maps and lists carry a check.
  return all && ((value) => (isPlainObject(value) || Array.isArray(value) ? all(value) : []));
});

export function checkValues(schema: z.core.$ZodType, value: unknown): Problem[] {
  return checkOf(schema)?.(value) ?? [];
}
