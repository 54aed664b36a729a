/** What a stack can say: the keys that every fleet has, and those of each of its features. */
import { z } from "zod";
import { ANY, dnsLabel, type Images, mapValues, matches, type Path } from "../../components/common";
import { accept, clusterShapeFor } from "../cluster-keys";
import type { ListedFeature } from "../features/feature";
import { fleetImagesFor } from "../logins/schema";
import type { Stack } from "../model";

export interface Catalog {
  readonly features: readonly ListedFeature[];
  readonly images: Images;
  /** The `flotilla:` keys once files and profiles are merged, without the prefix. */
  readonly stackSchema: ReturnType<typeof schemasOf>["stackSchema"];
  readonly clusterSchema: ReturnType<typeof schemasOf>["clusterSchema"];
  /** The keys of the stack that hold a component. */
  readonly fleetKeys: readonly string[];
  /** The keys of a cluster that hold a component. */
  readonly componentKeys: readonly string[];
  /** True for a component's key for which `false` is the same as no key. A schema that takes `false` itself keeps it. */
  isSwitch(path: Path): boolean;
}

/** A stack as the fleet sees it. A feature gets the same, and knows of no other feature. */
export interface WholeStack extends Stack {
  readonly catalog: Catalog;
}

/** Keys that the loader has used up before the stack's schema sees the rest. */
export const LOADER_KEYS = {
  extends: "Files of the same format, merged in order beneath this one. A relative path starts at this file.",
  features:
    "Modules that add components of your own. A relative path starts at this file. The lists of all files count.",
  inventory: "CSV files with a row for each cluster, beneath `flotilla:clusters`. A relative path starts at this file.",
  profiles: "Named parts of a cluster, which a cluster takes by listing them in its own `profiles`.",
  secrets: "Supplied secrets, by name. Set each with `pulumi config set --secret --path flotilla:secrets.NAME`.",
};

function ofAll<T>(
  features: readonly ListedFeature[],
  part: (feature: ListedFeature) => Readonly<Record<string, T>> | undefined,
): Record<string, T> {
  return mapValues<T, T>(Object.assign({}, ...features.map(part)), (value) => value);
}

function schemasOf(features: readonly ListedFeature[], images: Images) {
  const clusterSchema = z.strictObject({
    ...clusterShapeFor(
      images,
      ofAll(features, ({ keys }) => keys.node),
      ofAll(features, ({ credentials }) => credentials),
    ),
    ...ofAll(features, ({ keys }) => keys.cluster),
  });
  const stackSchema = z.strictObject({
    clusters: z.record(dnsLabel, clusterSchema).describe("The clusters, by name."),
    images: fleetImagesFor(images)
      .prefault({})
      .describe("A mirror, logins, pull secrets and changes to single images, for every cluster."),
    protect: z
      .boolean()
      .default(false)
      .describe("Pulumi refuses to delete or replace any object, except what rotations and Jobs replace by design."),
    accept: accept
      .optional()
      .describe("The warnings to leave out: a list of codes, or a map from each code to your reason."),
    ...ofAll(features, ({ keys }) => keys.stack),
  });
  return { clusterSchema, stackSchema };
}

export function catalogOf(features: readonly ListedFeature[]): Catalog {
  const images = ofAll(features, (feature) => feature.images);
  const fleetKeys = Object.keys(ofAll(features, ({ keys }) => keys.stack));
  const ofCluster = Object.entries(ofAll(features, ({ keys }) => keys.cluster));
  const switches = [
    ...fleetKeys.map((key) => [key]),
    ...ofCluster
      .filter(([, schema]) => !z.safeParse(schema, false).success)
      .map(([key]) => ["clusters", ANY, key] as const),
  ];
  return {
    features,
    images,
    ...schemasOf(features, images),
    fleetKeys,
    componentKeys: ofCluster.map(([key]) => key),
    isSwitch: (path) => switches.some((pattern) => matches(path, pattern)),
  };
}
