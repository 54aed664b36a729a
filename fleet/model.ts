/** A stack as plain data, with the keys that every fleet has. Each feature sees it with its own keys added. */
import type { z } from "zod";
import {
  type Dropped,
  FIRST_GENERATION,
  IMAGES,
  type Images,
  type Path,
  type ScopeSettings,
} from "../components/common";
import type { Accept, clusterShapeFor } from "./cluster-keys";

/** What a feature adds to a stack file: `flotilla:` keys, keys of a cluster and keys of a node. */
export interface Keys {
  readonly stack?: z.ZodRawShape;
  readonly cluster: z.ZodRawShape;
  readonly node?: z.ZodRawShape;
}

/** The parsed values of a shape. A shape whose keys are not known adds no type. */
type Parsed<Shape> = Shape extends z.ZodRawShape
  ? string extends keyof Shape
    ? unknown
    : z.output<z.ZodObject<Shape>>
  : unknown;

export interface Cluster extends Parsed<ReturnType<typeof clusterShapeFor>> {
  readonly name: string;
  readonly id: string;
  /** The fleet's name. It marks the cluster's objects, whichever of the fleet's stacks deploys them. */
  readonly fleet: string;
  /** The components that it has set to `false`. */
  readonly switchedOff: readonly string[];
}

/** What can be told of a cluster without merging all of it. A faulty value counts as none. */
export interface Member {
  readonly name: string;
  readonly id: string;
  readonly isHub: boolean;
  readonly group?: string;
}

/** One of a fleet's Pulumi stacks. The one without a group has the hub. */
export interface Part {
  readonly group?: string;
}

/** A stack's settings, merged and with their defaults. It holds no secret. */
export interface Stack<Each extends Cluster = Cluster> {
  /** The fleet's, which is also that of the Pulumi stack with its hub. */
  readonly name: string;
  /** The Pulumi project's name. */
  readonly project: string;
  /** The project's folder. */
  readonly folder: string;
  /** Sorted by name. In a group's stack, only its own and the hub. */
  readonly clusters: readonly Each[];
  readonly hub: Each | undefined;
  /** Every cluster of the fleet. */
  readonly members: readonly Member[];
  /** The one Pulumi stack that is being run. Without it, the fleet is seen whole. */
  readonly part?: Part;
  readonly hasInventory: boolean;
  readonly images: Cluster["images"];
  readonly protect: boolean;
  readonly accept?: Accept;
  /** The entries of `flotilla:secrets`, of any of the fleet's stacks. */
  readonly secretNames: readonly string[];
  /** True offline, if Pulumi ESC may supply further secrets. */
  readonly unseenSecrets?: boolean;
  readonly dropped: Dropped;
}

export type ClusterWith<Own extends Keys> = Omit<Cluster, "nodes"> &
  Parsed<Own["cluster"]> & { readonly nodes: Record<string, Cluster["nodes"][string] & Parsed<Own["node"]>> };

export type StackWith<Own extends Keys> = Stack<ClusterWith<Own>> & Parsed<Own["stack"]>;

export interface NodeMetadata {
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
}

export function clusterPath(cluster: Cluster, ...rest: Path): Path {
  return ["clusters", cluster.name, ...rest];
}

/** Where an argument of a component stands: under `key`, or in the cluster itself if `scopeOf` gives it. */
export function argumentPath(cluster: Cluster, key: string, path: Path): Path {
  const isShared = ["images", "workloadDefaults", "readiness"].some((shared) => path[0] === shared);
  return clusterPath(cluster, ...(isShared ? [] : [key]), ...path);
}

export function generationOf({ rotate }: Cluster, credential: string): number {
  return rotate[credential] ?? FIRST_GENERATION;
}

/** The arguments that every component takes from its cluster. A component knows only the overrides of its `images`. */
export function scopeOf(
  { id, fleet, images, workloadDefaults, readiness }: Cluster,
  known: Images = IMAGES,
): ScopeSettings {
  const overrides = Object.fromEntries(Object.entries(images.overrides ?? {}).filter(([name]) => name in known));
  const { logins: _, ...own } = images;
  return {
    clusterId: id,
    owner: fleet,
    images: { ...own, overrides },
    workloadDefaults,
    readiness,
    logWarnings: false,
  };
}
