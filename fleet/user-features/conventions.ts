/** What every command takes for granted of a resource. Tests hold Flotilla's own to it, and this holds a user's. */
import { CLUSTER_ANNOTATION, error, type Problem, repeats, valueAt } from "../../components/common";
import { clusterPath } from "../model";
import { clusterIdOf, componentOf, type RecordedResource, type Recording, stackKeyOf } from "../recording/recording";
import { SITE_TYPE } from "../site";
import type { WholeStack } from "../stack/catalog";
import { BUILT_IN } from "../stack/schema";

/** A cause that completes "The resource X ...", and its fix. */
type Fault = readonly [cause: string, fix: string];

const NAMING = "Give the component the name that deploy gets, and each child scope.id(...).";
/** The resources above the components. */
const FRAME = ["flotilla:fleet:Fleet", "flotilla:fleet:Wave", SITE_TYPE];
const BUILT_IN_PARTS = ["provider", "nodes", "images", ...BUILT_IN.componentKeys];

/** A resource, the cluster that it is under, and its ancestor directly under that cluster. */
interface Descent {
  readonly resource: RecordedResource;
  readonly clusterId?: string;
  readonly top: RecordedResource;
}

function descentsOf({ resources }: Recording): Descent[] {
  const sites = new Set(resources.filter(({ type }) => type === SITE_TYPE).map(({ name }) => name));
  const byName = new Map<string | undefined, Descent>();
  return resources
    .filter(({ type }) => !FRAME.includes(type))
    .map((resource) => {
      const { parent = "" } = resource;
      const own = { top: resource, clusterId: sites.has(parent) ? parent.split("/")[0] : undefined };
      const descent = { ...(byName.get(parent) ?? own), resource };
      byName.set(resource.name, descent);
      return descent;
    });
}

function faultOf({ resource, clusterId, top }: Descent, keys: readonly string[]): Fault | undefined {
  if (clusterId === undefined)
    return ["is not under its cluster", "Give the component site.options(), and each child scope.after()."];
  if (
    clusterIdOf(resource) !== clusterId ||
    componentOf(resource) !== componentOf(top) ||
    !keys.includes(stackKeyOf(top))
  )
    return ["has a logical name that does not start with its cluster and its feature", NAMING];
  if (!resource.type.startsWith("kubernetes:")) return undefined;
  if (resource.inputs.kind === undefined)
    return ["makes objects that Flotilla cannot see", "Make each object itself, or use a cluster's objects or charts."];
  const { name, annotations } = (resource.inputs.metadata ?? {}) as { name?: unknown; annotations?: unknown };
  if (typeof name === "string" && valueAt(annotations, [CLUSTER_ANNOTATION]) === clusterId) return undefined;
  return [
    "lacks a fixed name or the marks of its owner",
    "Take its metadata from scope.metadata({ name, namespace }).",
  ];
}

export function checkConventions(stack: WholeStack, recording: Recording): Problem[] {
  if (stack.catalog === BUILT_IN) return [];
  const keys = stack.catalog.componentKeys;
  const users = descentsOf(recording).filter(
    ({ top, clusterId }) => !(clusterId && BUILT_IN_PARTS.includes(stackKeyOf(top))),
  );
  const problem = ({ resource, clusterId, top }: Descent, [cause, fix]: Fault): Problem => {
    const cluster = stack.clusters.find(({ id }) => id === clusterId);
    const path = cluster && keys.includes(stackKeyOf(top)) ? clusterPath(cluster, stackKeyOf(top)) : ["features"];
    return error("invalid-value", path, `A feature's resource ${resource.name} (${resource.type}) ${cause}.`, fix);
  };
  return [
    ...users.flatMap((each) => {
      const fault = faultOf(each, keys);
      return fault ? [problem(each, fault)] : [];
    }),
    ...repeats(users, ({ resource }) => resource.name).map(([each]) =>
      problem(each, ["has the logical name of another", NAMING]),
    ),
  ];
}
