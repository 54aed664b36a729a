/** What a user's module must export. A module may be plain JavaScript, and TypeScript is run unchecked. */
import { z } from "zod";
import { dnsLabel, error, type Problem, type Problems, parse, refusal, under } from "../../components/common";
import { allWarnings } from "../accept";
import type { Feature, ListedFeature } from "../features/feature";
import { type Catalog, catalogOf, LOADER_KEYS, type WholeStack } from "../stack/catalog";

const method = z
  .unknown()
  .refine((value) => typeof value === "function", refusal("This must be a function.", "Write it as one."));

const shape = z.record(
  z.string(),
  z
    .unknown()
    .refine(
      (schema) => schema instanceof z.ZodType && schema.safeParse(undefined).success,
      refusal(
        "This must be a zod schema that may be left out, since not every stack or cluster uses the feature.",
        'Build it with z from "flotilla/feature", and end it with .optional().',
      ),
    ),
);

const patterns = z.array(z.array(z.unknown())).optional();

const descriptor = z.strictObject({
  title: z.string(),
  keys: z.strictObject({ stack: shape.optional(), cluster: shape, node: shape.optional() }),
  verbatim: patterns,
  keepsNull: patterns,
  ownFormats: patterns,
  images: z.record(z.string(), z.looseObject({ repository: z.string(), tag: z.string() })).optional(),
  warnings: z.record(dnsLabel, z.string()).optional(),
  credentials: z.record(z.string(), z.strictObject({ description: z.string(), isGenerated: method })).optional(),
  needs: z.array(z.string()).optional(),
  offers: z.record(z.string(), method).optional(),
  check: method.optional(),
  checkObjects: method.optional(),
  checkServer: method.optional(),
  requirements: method.optional(),
  nodeMarks: method.optional(),
  delivered: method.optional(),
  whenRetired: method.optional(),
  deploy: method,
  attachment: z.looseObject({ isNeeded: method, isReady: method, deploy: method }).optional(),
  checkHubChange: method.optional(),
  connect: method.optional(),
} satisfies Record<keyof Feature, z.ZodType>);

/** The fields that a parsed stack has besides its keys. */
const STACK_FIELDS: Record<Exclude<keyof WholeStack, keyof Catalog["stackSchema"]["shape"]>, true> = {
  name: true,
  project: true,
  folder: true,
  hub: true,
  members: true,
  part: true,
  hasInventory: true,
  secretNames: true,
  unseenSecrets: true,
  dropped: true,
  catalog: true,
};

const RESERVED = {
  stack: Object.keys({ ...STACK_FIELDS, ...LOADER_KEYS }),
  // A parsed cluster's fields, the logical names of its own parts, and its stack outputs.
  cluster: ["name", "fleet", "switchedOff", "cluster", "provider", "fence", "forgotten", "helmReleases"],
};

/** A feature's key becomes a part of logical names, in kebab case, and must be found again from that. */
const KEY = /^[a-z][A-Za-z0-9]*$/;

function* checkNames(feature: ListedFeature, known: Catalog): Problems {
  const { stackSchema, clusterSchema, features } = known;
  const offered = features.flatMap(({ offers = {} }) => Object.keys(offers));
  const taken: [path: string[], own: object | undefined, names: readonly string[]][] = [
    [["keys", "stack"], feature.keys.stack, [...RESERVED.stack, ...Object.keys(stackSchema.shape)]],
    [["keys", "cluster"], feature.keys.cluster, [...RESERVED.cluster, ...Object.keys(clusterSchema.shape)]],
    [["keys", "node"], feature.keys.node, Object.keys(clusterSchema.shape.nodes.unwrap().valueType.shape)],
    [["images"], feature.images, Object.keys(known.images)],
    [["warnings"], feature.warnings, Object.keys(allWarnings(known))],
    [["credentials"], feature.credentials, Object.keys(clusterSchema.shape.rotate.unwrap().shape)],
    [["offers"], feature.offers, offered],
  ];
  for (const [path, own = {}, names] of taken) {
    for (const name of Object.keys(own).filter((each) => names.includes(each)))
      yield error(
        "duplicate",
        [...path, name],
        "Flotilla or another feature has this name already.",
        "Choose another.",
      );
  }
  for (const need of (feature.needs ?? []).filter((each) => !offered.includes(each)))
    yield error(
      "unknown-name",
      ["needs"],
      `No earlier feature offers "${need}".`,
      `Use one of: ${offered.join(", ")}.`,
    );
  if (!KEY.test(feature.key) || !Object.hasOwn(feature.keys.cluster, feature.key)) {
    const cause = "A feature is exported under its key: a name in camelCase that keys.cluster has.";
    yield error(
      "invalid-value",
      [],
      cause,
      "Write it as: export const myKey = defineFeature({ keys: { cluster: { myKey } }, ... }).",
    );
  }
}

/** The catalog with one more feature, or what is wrong with that. Each path starts with the export's name. */
export function withFeature(known: Catalog, key: string, exported: unknown): Catalog | Problem[] {
  const malformed = parse(descriptor, exported).problems;
  const feature = { ...(exported as Feature), key };
  const problems = under([key], malformed.length > 0 ? malformed : checkNames(feature, known));
  return problems.length > 0 ? problems : catalogOf([...known.features, feature]);
}
