/** The JSON Schema of one stack file. It is looser than the stack's own schema, because a file holds only part of a stack. */
import { createHash } from "node:crypto";
import { mapValues, moved, type Path } from "../../components/common";
import type { Catalog } from "../../fleet/stack/catalog";
import { NAMESPACE } from "../../fleet/stack/file";
import { BUILT_IN } from "../../fleet/stack/schema";
import { branchesOf, type Json, propertiesOf, schemaOrNothing, shapeOf, stackKeys, typesOf } from "./model";

const FROM_FILE: Json = {
  type: "object",
  properties: {
    fromFile: { type: "string", description: "A file whose text is the value. A relative path starts at this file." },
  },
  required: ["fromFile"],
  additionalProperties: false,
};

/** In a cluster or a profile, `vars` can fill in any key or value. */
const PLACEHOLDER: Json = { type: "string", pattern: "\\$\\{(vars|cluster)\\.[^}]*\\}" };

function takesVars([top, , key]: Path): boolean {
  return (top === "clusters" || top === "profiles") && key !== undefined;
}

/** Pulumi writes these itself. */
const PULUMI_KEYS: Record<string, Json> = {
  encryptionsalt: { type: "string", description: "The salt of the stack's passphrase." },
  encryptedkey: { type: "string", description: "The stack's data key, encrypted by the secrets provider." },
  secretsprovider: { type: "string", description: "What encrypts the stack's secrets." },
  environment: { description: "Pulumi ESC environments. Flotilla's offline commands cannot see them." },
};

/** Keeps each map's schema once, under a name that changes only with it. */
class Definitions {
  readonly all: Record<string, Json> = {};

  refer(json: Json): Json {
    const name = createHash("sha256").update(shapeOf(json)).digest("hex").slice(0, 10);
    this.all[name] = json;
    return { $ref: `#/definitions/${name}` };
  }
}

class Loosener {
  readonly definitions = new Definitions();

  constructor(private readonly catalog: Catalog) {}

  /** A key's value: what the stack takes, `null` to remove it, or one of `others`. */
  value(json: Json, path: Path, others: readonly Json[] = []): Json {
    const { description, default: fallback, ...shape } = json;
    const off: Json[] = this.catalog.isSwitch(path) ? [{ const: false }] : [];
    const anyOf = [...this.forms(shape, path), ...this.filled(path), ...off, ...others, { type: "null" as const }];
    return { description, default: fallback, anyOf };
  }

  private filled(path: Path): Json[] {
    return takesVars(path) ? [this.definitions.refer(PLACEHOLDER)] : [];
  }

  private forms(json: Json, path: Path): Json[] {
    const branches = branchesOf(json);
    if (branches) return branches.flatMap((branch) => this.forms(branch, path));
    const types = typesOf(json);
    if (types.includes("object")) return [this.definitions.refer(this.map(json, path))];
    const items = schemaOrNothing(json.items);
    if (items) return [{ ...json, items: { anyOf: [...this.forms(items, [...path, 0]), ...this.filled(path)] } }];
    return types.includes("string") ? [json, this.definitions.refer(FROM_FILE)] : [json];
  }

  private map({ required, description: _, default: __, ...json }: Json, path: Path): Json {
    // A profile takes what a cluster takes.
    const at = moved(path, ["profiles"], ["clusters"]);
    const entries = schemaOrNothing(json.additionalProperties);
    const properties = Object.entries(propertiesOf(json)).map(([key, child]) => [key, this.value(child, [...at, key])]);
    return {
      ...json,
      // Another file or a profile may give a map's other keys, but nothing merges into a list.
      ...(path.some((step) => typeof step === "number") && { required }),
      ...(json.propertyNames &&
        takesVars(at) && { propertyNames: { anyOf: [json.propertyNames as Json, ...this.filled(at)] } }),
      ...(json.properties && { properties: Object.fromEntries(properties) }),
      ...(entries && { additionalProperties: this.value(entries, [...at, "*"]) }),
    };
  }
}

/** As a file's text. */
export function editorSchema(catalog: Catalog = BUILT_IN): string {
  const loosener = new Loosener(catalog);
  // `pulumi config set` writes "" for null, and "true" for true.
  const keys = mapValues(stackKeys(catalog), (json, key) => {
    const texts = json.type === "boolean" ? ["", "true", "false"] : catalog.isSwitch([key]) ? ["", "false"] : [""];
    return loosener.value(json, [key], [{ enum: texts }]);
  });
  const entries = Object.entries(keys);
  const config: Json = {
    description: "The stack's settings.",
    type: ["object", "null"],
    properties: Object.fromEntries(entries.map(([key, json]) => [`${NAMESPACE}:${key}`, json])),
    patternProperties: {
      ...Object.fromEntries(entries.map(([key, json]) => [`^${key}$`, json])),
      [`^(?!${NAMESPACE}:)[^:]+:`]: { description: "A key of Pulumi or of a provider." },
    },
    additionalProperties: false,
  };
  const schema: Json = {
    $schema: "http://json-schema.org/draft-07/schema#",
    $comment: "Written by `flotilla schema`. `flotilla check` finds what spans files or keys.",
    title: "Flotilla stack file",
    type: "object",
    // Any other key may hold anchors.
    propertyNames: { not: { type: "string", pattern: `^${NAMESPACE}:` } },
    properties: { config, ...PULUMI_KEYS },
    definitions: mapValues(loosener.definitions.all, (json) => json),
  };
  return `${JSON.stringify(schema, null, 1)}\n`;
}
