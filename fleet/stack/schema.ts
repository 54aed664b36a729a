/** The whole stack's schema: the keys that every fleet has, and those of each feature. */
import { z } from "zod";
import { ANY, dnsLabel, type Images, imageSettingsFor, mapValues, matches, type Path } from "../../components/common";
import { accept, clusterShapeFor } from "../cluster-keys";
import { FEATURES, type Listed, type ListedFeature } from "../features";
import type { ClusterWith, StackWith } from "../model";

function ofAll<T>(part: (feature: ListedFeature) => Readonly<Record<string, T>> | undefined): Record<string, T> {
  return mapValues<T, T>(Object.assign({}, ...FEATURES.map(part)), (value) => value);
}

const [ofStack, ofCluster] = [ofAll(({ keys }) => keys.stack), ofAll(({ keys }) => keys.cluster)];

export const ALL_IMAGES: Images = ofAll(({ images }) => images);

export const clusterSchema = z.strictObject({
  ...clusterShapeFor(
    ALL_IMAGES,
    ofAll(({ keys }) => keys.node),
    ofAll(({ credentials }) => credentials),
  ),
  ...ofCluster,
});

/** The `flotilla:` keys once files and profiles are merged, without the prefix. */
export const stackSchema = z.strictObject({
  clusters: z.record(dnsLabel, clusterSchema).describe("The clusters, by name."),
  images: imageSettingsFor(ALL_IMAGES)
    .prefault({})
    .describe("A mirror, pull secrets and changes to single images, for every cluster."),
  protect: z
    .boolean()
    .default(false)
    .describe("Pulumi refuses to delete or replace any object, except what rotations and Jobs replace by design."),
  accept: accept
    .optional()
    .describe("The warnings to leave out: a list of codes, or a map from each code to your reason."),
  ...ofStack,
});

/** The keys that hold a component: of the stack, and of a cluster. */
export const [FLEET_KEYS, COMPONENT_KEYS] = [Object.keys(ofStack), Object.keys(ofCluster)];

const SWITCHES = [
  ...FLEET_KEYS.map((key) => [key]),
  ...COMPONENT_KEYS.filter((key) => !z.safeParse(ofCluster[key] as z.ZodType, false).success).map(
    (key) => ["clusters", ANY, key] as const,
  ),
];

/** True for a component's key for which `false` is the same as no key. A schema that takes `false` itself keeps it. */
export function isSwitch(path: Path): boolean {
  return SWITCHES.some((pattern) => matches(path, pattern));
}

type Together<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type AllKeys = Together<Listed[keyof Listed]["keys"]>;

/** With the keys of every feature. */
export type FullCluster = ClusterWith<AllKeys>;
export type FullStack = StackWith<AllKeys>;
