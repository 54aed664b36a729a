/** The `flotilla:` keys as JSON Schema, from which both the editor's schema and the reference page are made. */
import { z } from "zod";
import { canonical, isPlainObject } from "../../components/common";
import { type Catalog, LOADER_KEYS } from "../../fleet/stack/catalog";

export type Json = z.core.JSONSchema.JSONSchema;

export function toJson(schema: z.ZodType): Json {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input", target: "draft-7", unrepresentable: "any" });
  return json;
}

export function schemaOrNothing(value: unknown): Json | undefined {
  return isPlainObject(value) ? value : undefined;
}

export function propertiesOf(json: Json): Record<string, Json> {
  return (json.properties ?? {}) as Record<string, Json>;
}

export function branchesOf(json: Json): Json[] | undefined {
  return json.anyOf ?? json.oneOf;
}

export function typesOf(json: Json): string[] {
  return [json.type ?? []].flat();
}

/** Equal for two keys that take the same values, whatever each is for. */
export function shapeOf({ description: _, default: __, ...shape }: Json): string {
  return JSON.stringify(canonical(shape));
}

/** By key, without the prefix. */
export function stackKeys({ stackSchema }: Catalog): Record<string, Json> {
  const keys = propertiesOf(toJson(stackSchema));
  const cluster = schemaOrNothing(keys.clusters?.additionalProperties) ?? {};
  const { profiles: _, ...inProfile } = propertiesOf(cluster);
  const secret = toJson(z.strictObject({ secure: z.string().describe("The ciphertext, as Pulumi writes it.") }));
  return {
    ...keys,
    extends: { description: LOADER_KEYS.extends, type: "array", items: { type: "string" } },
    features: { description: LOADER_KEYS.features, type: "array", items: { type: "string" } },
    inventory: { description: LOADER_KEYS.inventory, type: "array", items: { type: "string" } },
    profiles: {
      description: LOADER_KEYS.profiles,
      type: "object",
      additionalProperties: { ...cluster, properties: inProfile },
    },
    secrets: { description: LOADER_KEYS.secrets, type: "object", additionalProperties: secret },
  };
}
