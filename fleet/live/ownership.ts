import {
  CLUSTER_ANNOTATION,
  error,
  groupBy,
  MANAGED_BY,
  MANAGER_ANNOTATION,
  type Problem,
  STACK_ANNOTATION,
  valueAt,
  warning,
} from "../../components/common";
import {
  containersOf,
  describeObject,
  isPatch,
  type Manifest,
  type RecordedObject,
  type RecordedPod,
  stackKeyOf,
} from "../recording/recording";
import { type Cluster, clusterPath } from "../stack/stack";
import { type KubeClient, type LiveObject, referenceTo } from "./client";
import { shellWord } from "./requirements";

export interface Owner {
  readonly stack: string;
  readonly clusterId: string;
}

/** Every stack with a component has one of these, and none outlives its stack. */
const TELLTALE_KINDS = [
  { apiVersion: "apps/v1", kind: "DaemonSet" },
  { apiVersion: "apps/v1", kind: "Deployment" },
  { apiVersion: "kueue.x-k8s.io/v1beta2", kind: "ClusterQueue" },
];

export function ownerOf({ metadata: { annotations = {} } }: Manifest): Owner | undefined {
  const [stack, clusterId] = [annotations[STACK_ANNOTATION], annotations[CLUSTER_ANNOTATION]];
  return stack === undefined || clusterId === undefined ? undefined : { stack, clusterId };
}

export function sameOwner(a: Owner | undefined, b: Owner | undefined): boolean {
  return a?.stack === b?.stack && a?.clusterId === b?.clusterId;
}

export function describeOwner(object: LiveObject): string {
  const owner = ownerOf(object);
  const release = object.metadata.annotations?.["meta.helm.sh/release-name"];
  if (owner) return `cluster ${owner.clusterId} of stack ${owner.stack}`;
  return release
    ? `Helm release ${release}`
    : (object.metadata.managedFields?.find(({ subresource }) => !subresource)?.manager ?? "somebody else");
}

export function managerOf({ metadata }: Manifest): string {
  return metadata.annotations?.[MANAGER_ANNOTATION] ?? "";
}

/** The labels and annotations that a patch would change, and that somebody else has set. */
export function contestedKeys(wanted: Manifest, live: LiveObject): string[] {
  const others = (live.metadata.managedFields ?? []).filter(({ manager }) => manager !== managerOf(wanted));
  return (["labels", "annotations"] as const).flatMap((part) =>
    Object.entries(wanted.metadata[part] ?? {})
      .filter(([key, value]) => (live.metadata[part]?.[key] ?? value) !== value)
      .filter(([key]) => others.some(({ fieldsV1 }) => valueAt(fieldsV1, ["f:metadata", `f:${part}`, `f:${key}`])))
      .map(([key]) => key),
  );
}

/** True if deploying `wanted` would take the object, or a part of it, from somebody else. */
export function isForeign(wanted: RecordedObject, live: LiveObject): boolean {
  return isPatch(wanted)
    ? contestedKeys(wanted.inputs, live).length > 0
    : !sameOwner(ownerOf(wanted.inputs), ownerOf(live));
}

function adoptCommand(stack: string, cluster: Cluster, from?: Owner): string {
  return `flotilla adopt ${cluster.name} --stack ${shellWord(stack)}${from ? ` --from-stack ${shellWord(from.stack)}` : ""}`;
}

/** Refuses a cluster on which another stack, or another entry of this one, has deployed. */
export async function checkTenancy(client: KubeClient, stack: string, cluster: Cluster): Promise<Problem[]> {
  const labelSelector = Object.entries(MANAGED_BY)
    .map((label) => label.join("="))
    .join();
  const lists = await Promise.all(
    TELLTALE_KINDS.map((kind) => client.list(kind, { labelSelector }, { metadataOnly: true })),
  );
  const other = lists
    .flat()
    .map(ownerOf)
    // A matching uid proves the context right, so two stacks may then share the cluster.
    .find((owner) => owner && (owner.stack === stack ? owner.clusterId !== cluster.id : cluster.uid === undefined));
  if (!other) return [];
  const fix =
    other.stack === stack
      ? `Check the context. If you renamed the cluster, set id: ${other.clusterId}.`
      : `Check the context. To share the cluster, set its uid. To take it over, run: ${adoptCommand(stack, cluster, other)}`;
  return [
    error(
      clusterPath(cluster, "context"),
      `Context ${cluster.context} leads to cluster ${other.clusterId} of stack ${other.stack}.`,
      fix,
    ),
  ];
}

/** Refuses each object that exists and is not this stack's: `up` would take it over silently, and `destroy` delete it. */
export async function checkOwnership(
  client: KubeClient,
  stack: string,
  cluster: Cluster,
  objects: readonly RecordedObject[],
): Promise<Problem[]> {
  const pairs = await Promise.all(
    objects.map(async (wanted) => ({
      wanted,
      live: await client.get(referenceTo(wanted.inputs), { metadataOnly: true }),
    })),
  );
  const foreign = pairs.flatMap(({ wanted, live }) => (live && isForeign(wanted, live) ? [{ wanted, live }] : []));
  return Array.from(
    groupBy(foreign, ({ wanted }) => stackKeyOf(wanted)),
    ([key, group]) => {
      const lines = group.map(({ wanted, live }) =>
        isPatch(wanted)
          ? `  ${describeObject(wanted.inputs)}: another value of ${contestedKeys(wanted.inputs, live).join(", ")}`
          : `  ${describeObject(wanted.inputs)}: made by ${describeOwner(live)}`,
      );
      const from = group
        .map(({ wanted, live }) => (sameOwner(ownerOf(wanted.inputs), ownerOf(live)) ? undefined : ownerOf(live)))
        .find(Boolean);
      return error(
        clusterPath(cluster, key),
        [`On cluster ${cluster.name}, these exist and are not this stack's:`, ...lines].join("\n"),
        `To see what taking them over would do, run: ${adoptCommand(stack, cluster, from)}`,
      );
    },
  );
}

function programsOf(daemonSet: unknown): string[] {
  const pod = valueAt(daemonSet, ["spec", "template", "spec"]) as RecordedPod;
  return containersOf(pod).map(({ image }) => image.replace(/^.*\/|[:@].*$/g, ""));
}

/** Warns of a DaemonSet of another name that runs the same program, since both would then run on each node. */
export async function checkTwins(
  client: KubeClient,
  cluster: Cluster,
  objects: readonly RecordedObject[],
): Promise<Problem[]> {
  const wanted = objects.filter(({ inputs }) => inputs.kind === "DaemonSet");
  const names = new Set(wanted.map(({ inputs }) => describeObject(inputs)));
  const running = wanted.length === 0 ? [] : await client.list({ apiVersion: "apps/v1", kind: "DaemonSet" });
  return running.flatMap((live) => {
    const name = describeObject({ ...live, kind: "DaemonSet" });
    const twin = wanted.find(({ inputs }) => programsOf(inputs).some((program) => programsOf(live).includes(program)));
    if (!twin || names.has(name) || sameOwner(ownerOf(live), ownerOf(twin.inputs))) return [];
    const cause = `On cluster ${cluster.name}, ${name}, made by ${describeOwner(live)}, runs the same program as ${describeObject(twin.inputs)} will.`;
    return [
      warning(
        clusterPath(cluster, stackKeyOf(twin)),
        cause,
        "Remove it, or give the component its names and adopt it: see docs/operations.md.",
      ),
    ];
  });
}
