import {
  CLUSTER_ANNOTATION,
  error,
  groupBy,
  MANAGED_BY,
  MANAGER_ANNOTATION,
  PROJECT_ANNOTATION,
  type Problem,
  STACK_ANNOTATION,
  USUAL_PROJECT,
  valueAt,
} from "../../components/common";
import { type Cluster, clusterPath, type Stack } from "../model";
import { isAddition, originOf } from "../recording/origin";
import {
  containersOf,
  describeObject,
  isPatch,
  type Manifest,
  type RecordedObject,
  type RecordedPod,
  stackKeyOf,
} from "../recording/recording";
import { warning } from "../warnings";
import { type KubeClient, type LiveObject, referenceTo, withLabels } from "./client";
import { shellWord } from "./requirements";

export interface Owner {
  readonly stack: string;
  readonly clusterId: string;
  readonly project?: string;
}

/** Every stack with a component has an object of one of these kinds, and `destroy` deletes them all. */
const TELLTALE_KINDS = [
  { apiVersion: "apps/v1", kind: "DaemonSet" },
  { apiVersion: "apps/v1", kind: "Deployment" },
  { apiVersion: "kueue.x-k8s.io/v1beta2", kind: "ClusterQueue" },
];

export function ownerOf({ metadata: { annotations = {} } }: Manifest): Owner | undefined {
  const [stack, clusterId] = [annotations[STACK_ANNOTATION], annotations[CLUSTER_ANNOTATION]];
  if (stack === undefined || clusterId === undefined) return undefined;
  return { stack, clusterId, project: annotations[PROJECT_ANNOTATION] };
}

/**
 * Release 0.1.0 marked no object with its project. So a stack of any project takes such objects for its own, unless it
 * `isNewHere`: it has never deployed to this cluster. They are then those of the usual project.
 */
export function isSameStack(own: Omit<Owner, "clusterId">, found: Owner, isNewHere: boolean): boolean {
  const project = own.project ?? USUAL_PROJECT;
  return found.stack === own.stack && (found.project ?? (isNewHere ? USUAL_PROJECT : project)) === project;
}

/** True if `live` has the owner's marks that `wanted` has. */
export function sameOwner(wanted: Manifest, live: Manifest, isNewHere = false): boolean {
  const [own, found] = [ownerOf(wanted), ownerOf(live)];
  return own && found ? isSameStack(own, found, isNewHere) && own.clusterId === found.clusterId : false;
}

function describeStack({ clusterId, stack, project }: Owner, ownStack?: string): string {
  const named = project ?? (stack === ownStack ? USUAL_PROJECT : undefined);
  return `cluster ${clusterId} of stack ${stack}${named ? ` in project ${named}` : ""}`;
}

export function describeOwner(object: LiveObject, ownStack?: string): string {
  const owner = ownerOf(object);
  const release = object.metadata.annotations?.["meta.helm.sh/release-name"];
  if (owner) return describeStack(owner, ownStack);
  return release
    ? `Helm release ${release}`
    : (object.metadata.managedFields?.find(({ subresource }) => !subresource)?.manager ?? "somebody else");
}

export function managerOf({ metadata }: Manifest): string {
  return metadata.annotations?.[MANAGER_ANNOTATION] ?? "";
}

/** The labels and annotations that a patch would change, and that somebody else has set. */
function contestedKeys(wanted: Manifest, live: LiveObject): string[] {
  const others = (live.metadata.managedFields ?? []).filter(({ manager }) => manager !== managerOf(wanted));
  return (["labels", "annotations"] as const).flatMap((part) =>
    Object.entries(wanted.metadata[part] ?? {})
      .filter(([key, value]) => (live.metadata[part]?.[key] ?? value) !== value)
      .filter(([key]) => others.some(({ fieldsV1 }) => valueAt(fieldsV1, ["f:metadata", `f:${part}`, `f:${key}`])))
      .map(([key]) => key),
  );
}

/** True if deploying `wanted` would take the object, or a part of it, from somebody else. */
export function isForeign(wanted: RecordedObject, live: LiveObject, isNewHere = false): boolean {
  if (wanted.traits?.mayExist && !ownerOf(live)) return false;
  return isPatch(wanted) ? contestedKeys(wanted.inputs, live).length > 0 : !sameOwner(wanted.inputs, live, isNewHere);
}

export function adoptCommand(stack: string, cluster: Cluster, from?: Owner): string {
  return `flotilla adopt ${cluster.name} --stack ${shellWord(stack)}${from ? ` --from-stack ${shellWord(from.stack)}` : ""}`;
}

/** Refuses a cluster on which another stack, or another entry of this one, has deployed. */
export async function checkTenancy(
  client: KubeClient,
  { name: stack, project }: Stack,
  cluster: Cluster,
  isNewHere = false,
): Promise<Problem[]> {
  const lists = await Promise.all(
    TELLTALE_KINDS.map((kind) => client.list(kind, withLabels(MANAGED_BY), { metadataOnly: true })),
  );
  const isOurs = (owner: Owner): boolean => isSameStack({ stack, project }, owner, isNewHere);
  const other = lists
    .flat()
    .map(ownerOf)
    // A matching uid proves the context right, so two stacks may then share the cluster.
    .find((owner) => owner && (isOurs(owner) ? owner.clusterId !== cluster.id : cluster.uid === undefined));
  if (!other) return [];
  const fix = isOurs(other)
    ? `If you renamed the cluster, set id: ${other.clusterId}.`
    : `To share the cluster, set its uid. To take it over, run: ${adoptCommand(stack, cluster, other)}`;
  const cause = `Context ${cluster.context} leads to ${describeStack(other, isOurs(other) ? undefined : stack)}.`;
  return [error("wrong-cluster", clusterPath(cluster, "context"), cause, `Check the context. ${fix}`)];
}

export interface Existing {
  readonly wanted: RecordedObject;
  readonly live: LiveObject;
}

/** Those of `objects` that are on the cluster. */
export async function findExisting(
  client: KubeClient,
  objects: readonly RecordedObject[],
  options?: { metadataOnly: boolean },
): Promise<Existing[]> {
  const pairs = objects.map(async (wanted) => {
    const live = await client.get(referenceTo(wanted.inputs), options);
    return live ? [{ wanted, live }] : [];
  });
  return (await Promise.all(pairs)).flat();
}

/** Refuses each object that exists and is not this stack's: `up` would take it over silently, and `destroy` delete it. */
export function checkOwnership(
  stack: string,
  cluster: Cluster,
  existing: readonly Existing[],
  isNewHere: boolean,
): Problem[] {
  const foreign = existing.filter(({ wanted, live }) => isForeign(wanted, live, isNewHere));
  return Array.from(
    groupBy(foreign, ({ wanted }) => `${stackKeyOf(wanted)} ${wanted.traits?.addition}`).values(),
    (group) => {
      const lines = group.map(({ wanted, live }) =>
        isPatch(wanted)
          ? `  ${describeObject(wanted.inputs)}: another value of ${contestedKeys(wanted.inputs, live).join(", ")}`
          : `  ${describeObject(wanted.inputs)}: made by ${describeOwner(live, stack)}`,
      );
      const from = group
        .map(({ wanted, live }) => (sameOwner(wanted.inputs, live, isNewHere) ? undefined : ownerOf(live)))
        .find(Boolean);
      return error(
        "foreign-object",
        originOf(cluster, group[0].wanted),
        [`On cluster ${cluster.name}, these exist and are not this stack's:`, ...lines].join("\n"),
        `To see what taking them over would do, run: ${adoptCommand(stack, cluster, from)}`,
      );
    },
  );
}

const DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container";

type OwnerReference = { readonly kind: string; readonly name: string; readonly controller?: boolean };
type Started = { readonly name: string; readonly command?: readonly string[]; readonly args?: readonly string[] };

function programsOf(daemonSet: unknown): string[] {
  const pod = valueAt(daemonSet, ["spec", "template", "spec"]) as RecordedPod;
  return containersOf(pod).map(({ image }) => image.replace(/^.*\/|[:@].*$/g, ""));
}

/** The object, such as an operator's custom resource, whose controller would restore this one. */
function controllerOf(live: LiveObject): string | undefined {
  const owners = (valueAt(live, ["metadata", "ownerReferences"]) ?? []) as OwnerReference[];
  const owner = owners.find(({ controller }) => controller);
  return owner && `${owner.kind} ${owner.name}`;
}

/** An operator runs several programs from one image, so one of its containers must also name our command. */
function runsCommandOf(wanted: Manifest, live: LiveObject): boolean {
  const containers = (daemonSet: unknown) =>
    valueAt(daemonSet, ["spec", "template", "spec", "containers"]) as Started[];
  const main = valueAt(wanted, ["spec", "template", "metadata", "annotations", DEFAULT_CONTAINER]);
  const [program] = containers(wanted).find(({ name }) => name === main)?.command ?? [];
  const words = containers(live).flatMap(({ name, command = [], args = [] }) => [name, ...command, ...args]);
  return program === undefined || words.some((word) => word.includes(program));
}

function isTwin(wanted: Manifest, live: LiveObject): boolean {
  const sharesImage = programsOf(wanted).some((program) => programsOf(live).includes(program));
  return sharesImage && (controllerOf(live) === undefined || runsCommandOf(wanted, live));
}

/**
 * Warns of a DaemonSet of another name that runs the same program, since both would then run on each node. A user's own
 * are left alone: an image such as busybox says nothing of what they do.
 */
export async function checkTwins(
  client: KubeClient,
  cluster: Cluster,
  objects: readonly RecordedObject[],
): Promise<Problem[]> {
  const wanted = objects.filter((each) => each.inputs.kind === "DaemonSet" && !isAddition(each));
  const names = new Set(objects.map(({ inputs }) => describeObject(inputs)));
  const running = wanted.length === 0 ? [] : await client.list({ apiVersion: "apps/v1", kind: "DaemonSet" });
  return running.flatMap((live) => {
    const name = describeObject({ ...live, kind: "DaemonSet" });
    const twin = wanted.find(({ inputs }) => isTwin(inputs, live));
    if (!twin || names.has(name) || sameOwner(twin.inputs, live)) return [];
    const controller = controllerOf(live);
    const fix = controller
      ? `Turn it off in ${controller}, whose operator would restore it. Or keep the two on different nodes.`
      : "Remove it, or give the component its names and adopt it: see docs/operations.md.";
    const cause = `On cluster ${cluster.name}, ${name}, made by ${controller ?? describeOwner(live)}, runs the same program as ${describeObject(twin.inputs)} will.`;
    return [warning("program-runs-twice", clusterPath(cluster, stackKeyOf(twin)), cause, fix)];
  });
}
