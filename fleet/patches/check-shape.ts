/** Whether a patched object is still one of its kind. The fleet's checks and reviews rely on that. */
import { z } from "zod";
import {
  isBuiltInApi,
  isPlainObject,
  labelKey,
  labelValue,
  nearest,
  type Path,
  type PlainObject,
  quantity,
  valueAt,
} from "../../components/common";
import { fieldsOf } from "./models";

export interface Flaw {
  readonly field: Path;
  readonly kind: "wrong-type" | "invalid-value" | "missing-key" | "conflict" | "unknown-field";
  /** Completes a sentence that starts with the field. */
  readonly cause: string;
  readonly fix: string;
}

type Flaws = Iterable<Flaw>;

/** The client's models do not say what is required. These are the fields without which pods and rights make no sense. */
const REQUIRED: Readonly<Record<string, readonly string[]>> = {
  RbacV1Subject: ["kind", "name"],
  V1ClusterRoleBinding: ["roleRef"],
  V1ConfigMapKeySelector: ["key"],
  V1Container: ["name", "image"],
  V1ContainerPort: ["containerPort"],
  V1EnvVar: ["name"],
  V1KeyToPath: ["key", "path"],
  V1NodeSelector: ["nodeSelectorTerms"],
  V1NodeSelectorRequirement: ["key", "operator"],
  V1PersistentVolumeClaim: ["metadata"],
  V1PodSpec: ["containers"],
  V1PodTemplateSpec: ["spec"],
  V1PolicyRule: ["verbs"],
  V1RoleBinding: ["roleRef"],
  V1RoleRef: ["kind", "name"],
  V1SecretKeySelector: ["key"],
  V1Volume: ["name"],
  V1VolumeMount: ["name", "mountPath"],
};

/** Besides its name, each of these has one field at most. A merge keeps the old one unless it is set to `null`. */
const ONE_SOURCE = ["V1EnvVar", "V1Volume"];

/** The models call a quantity text, but Kubernetes takes a number too. */
const AMOUNTS = ["limits", "requests", "overhead", "hard", "capacity", "default", "defaultRequest", "max", "min"];
const AMOUNT = ["sizeLimit", "divisor", "averageValue"];

const named = { name: z.string() };

const quotaHolder = z.object({
  resourceGroups: z
    .array(z.object({ flavors: z.array(z.object({ ...named, resources: z.array(z.object(named)) })) }))
    .optional(),
});

/** What a review reads of custom resources. */
const CUSTOM: Readonly<Record<string, z.ZodType>> = {
  "kueue.x-k8s.io ClusterQueue": quotaHolder,
  "kueue.x-k8s.io Cohort": quotaHolder.optional(),
  "kilo.squat.ai Peer": z.object({
    allowedIPs: z.array(z.string()),
    endpoint: z.object({ dnsOrIP: z.object({ dns: z.string().optional(), ip: z.string().optional() }) }),
  }),
};

const isText = (value: unknown): boolean => typeof value === "string";

const SCALARS: Readonly<Record<string, [words: string, fits: (value: unknown) => boolean]>> = {
  string: ["text", isText],
  Date: ["text", isText],
  number: ["a number", (value) => typeof value === "number"],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  IntOrString: ["a whole number or text", (value) => Number.isInteger(value) || isText(value)],
};

function mistyped(field: Path, wanted: string, value: unknown): Flaw {
  const needsQuotes = wanted === "text" && ["number", "boolean"].includes(typeof value);
  const fix = needsQuotes ? "Put it in quotes." : `Write it as ${wanted}.`;
  return { field, kind: "wrong-type", cause: `is not ${wanted}`, fix };
}

function* formatFlaws(field: Path, what: string, format: z.ZodType, value: unknown): Flaws {
  const fix = format.safeParse(value).error?.issues[0]?.message.split("\n").at(-1);
  if (fix) yield { field, kind: "invalid-value", cause: `is not ${what}`, fix };
}

function* scalarFlaws(type: string, value: unknown, field: Path): Flaws {
  const [holder = "", key = ""] = field.slice(-2).map(String);
  const [wanted = "", fits = () => true] = SCALARS[type] ?? [];
  if (type === "string" && (AMOUNTS.includes(holder) || AMOUNT.includes(key)))
    return yield* formatFlaws(field, "a quantity", quantity, typeof value === "number" ? String(value) : value);
  if (!fits(value)) return yield mistyped(field, wanted, value);
  if (holder === "labels" || holder === "annotations") yield* formatFlaws(field, "a valid key", labelKey, key);
  if (holder === "labels") yield* formatFlaws(field, "a valid label value", labelValue, value);
}

function* modelFlaws(model: string, fields: ReadonlyMap<string, string>, value: PlainObject, field: Path): Flaws {
  for (const key of REQUIRED[model] ?? []) {
    if (value[key] !== undefined && valueAt(value, ["containers", "length"]) !== 0) continue;
    const fix = typeof field.at(-1) === "number" ? "Add it, or check the name of the entry that you meant." : "Add it.";
    yield { field: [...field, key], kind: "missing-key", cause: "is missing", fix };
  }
  const sources = Object.keys(value).filter((key) => key !== "name" && fields.has(key) && value[key] !== "");
  if (ONE_SOURCE.includes(model) && sources.length > 1)
    yield { field, kind: "conflict", cause: `has both ${sources.join(" and ")}`, fix: "Set the old one to null." };
  for (const [key, part] of Object.entries(value)) {
    const type = fields.get(key);
    if (type) yield* flawsOf(type, part, [...field, key]);
    else {
      const guess = nearest(key, fields.keys());
      const fix = guess ? `Did you mean "${guess}"?` : "Check its place and its spelling.";
      yield { field: [...field, key], kind: "unknown-field", cause: "is no field that Flotilla knows", fix };
    }
  }
}

function* flawsOf(type: string, value: unknown, field: Path): Flaws {
  const [, entry] = /^Array<(.+)>$/.exec(type) ?? [];
  const [, member] = /^\{ \[key: string\]: (.+); \}$/.exec(type) ?? [];
  const fields = entry || member || type in SCALARS ? undefined : fieldsOf(type);
  if (entry) {
    if (!Array.isArray(value)) return yield mistyped(field, "a list", value);
    for (const [index, part] of value.entries()) yield* flawsOf(entry, part, [...field, index]);
  } else if (!member && !fields) yield* scalarFlaws(type, value, field);
  else if (!isPlainObject(value)) yield mistyped(field, "a map", value);
  else if (fields) yield* modelFlaws(type, fields, value, field);
  else for (const [key, part] of Object.entries(value)) yield* flawsOf(member ?? "", part, [...field, key]);
}

function* customFlaws({ apiVersion, kind, metadata, spec }: PlainObject): Flaws {
  yield* flawsOf("V1ObjectMeta", metadata, ["metadata"]);
  const issues = CUSTOM[`${String(apiVersion).split("/")[0]} ${kind}`]?.safeParse(spec).error?.issues ?? [];
  for (const { path } of issues) {
    const fix = `Give it the form that it has in a ${kind}.`;
    yield { field: ["spec", ...(path as Path)], kind: "wrong-type", cause: "is missing or of the wrong kind", fix };
  }
}

export function flawsIn(object: PlainObject): Flaw[] {
  const apiVersion = String(object.apiVersion);
  const model = `V${apiVersion.replace(/^(.*\/)?v/, "")}${object.kind}`;
  return [...(isBuiltInApi(apiVersion) && fieldsOf(model) ? flawsOf(model, object, []) : customFlaws(object))];
}
