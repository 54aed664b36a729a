import { error, type Problem, repeats, uniqueBy } from "../../components/common";
import { attachmentsOf } from "../features";
import type { Unseen } from "../fence";
import { isOwn } from "../groups";
import type { Memory, RememberedCluster } from "../memory";
import { type Cluster, clusterPath } from "../model";
import type { Plan } from "../plan";
import { isPatch } from "../recording/recording";
import type { Access } from "../site";
import { KubeClient } from "./client";
import { ConnectionError, RefusedError } from "./failures";
import { checkUid, uidOf } from "./identity";
import { checkOwnership, checkTenancy, checkTwins, findExisting, sameOwner } from "./ownership";
import { checkReleases } from "./releases";
import { checkRequirements } from "./requirements";
import { checkVolumes } from "./volumes";

/** A cluster that the preflight has examined. */
export interface Seen {
  readonly cluster: Cluster;
  readonly uid: string;
  readonly problems: readonly Problem[];
  /** It is not the cluster that the last `up` deployed to, and the stack file says that it is the right one. */
  readonly isRebuilt?: boolean;
  /** It has objects of this fleet's, other than those that a removal leaves behind. */
  readonly isDeployed?: boolean;
  /** The stack's releases that its state may lack: the ID of each, by its logical name. */
  readonly imports?: Readonly<Record<string, string>>;
}

export interface PreflightResult {
  readonly problems: readonly Problem[];
  readonly seen: readonly Seen[];
  readonly unseen: readonly Unseen[];
}

/** The hub, from a group's stack. All else about it is its own stack's to check. */
async function examineAttached(client: KubeClient, plan: Plan, hub: Cluster, isNewHere: boolean): Promise<Problem[]> {
  const [existing, ...problems] = await Promise.all([
    findExisting(client, plan.objectsOf(hub), { metadataOnly: true }),
    ...attachmentsOf(plan.stack).map((each) => each.checkServer?.(plan.stack, client) ?? []),
  ]);
  return [...problems.flat(), ...checkOwnership(plan.stack.name, hub, existing, isNewHere)];
}

async function examine(
  client: KubeClient,
  plan: Plan,
  cluster: Cluster,
  address: string,
  remembered: RememberedCluster | undefined,
): Promise<Seen> {
  const uid = await uidOf(client);
  const isNewHere = remembered === undefined;
  const [tenancy, version] = await Promise.all([
    checkTenancy(client, plan.stack, cluster, isNewHere),
    client.version(),
  ]);
  // On the wrong cluster, every further finding would mislead. Another's objects say more than a wrong UID does.
  const wrongCluster = tenancy.length > 0 ? tenancy : checkUid(cluster, uid, remembered?.uid);
  if (wrongCluster.length > 0) return { cluster, uid, problems: wrongCluster };
  const objects = plan.objectsOf(cluster);
  if (!isOwn(plan.stack, cluster))
    return { cluster, uid, problems: await examineAttached(client, plan, cluster, isNewHere) };
  const [existing, { imports, problems: ofReleases }, ...problems] = await Promise.all([
    findExisting(client, objects, { metadataOnly: true }),
    checkReleases(client, cluster, plan.releasesOf(cluster), remembered),
    checkRequirements(client, cluster, plan.requirementsOf(cluster)),
    checkTwins(client, cluster, objects),
    checkVolumes(client, cluster, objects),
    ...plan.stack.catalog.features.map(
      (feature) => feature.checkServer?.(plan.stack, cluster, { address, version, client }) ?? [],
    ),
  ]);
  // Without a remembered UID, the only sign of a rebuild is that none of the stack's objects is left.
  const isBlank = remembered?.holdsObjects && existing.every(({ wanted }) => isPatch(wanted));
  const isRebuilt = remembered?.uid === undefined ? isBlank : remembered.uid !== uid;
  const ownership = checkOwnership(plan.stack.name, cluster, existing, isNewHere);
  const isDeployed = existing.some(
    ({ wanted, live }) => !wanted.options.retainOnDelete && sameOwner(wanted.inputs, live),
  );
  return { cluster, uid, isRebuilt, isDeployed, imports, problems: [...problems.flat(), ...ofReleases, ...ownership] };
}

/** Whatever kept the preflight from finishing, the cluster counts as unseen. An unexpected error ends the run. */
function unseenFor(cluster: Cluster, cause: unknown): Unseen {
  if (cause instanceof ConnectionError)
    return { cluster, cause: cause.about(`Cluster ${cluster.name}`), fix: cause.fix };
  if (!(cause instanceof RefusedError)) throw cause;
  const fix =
    cause.status === 403
      ? "Use credentials that may read what the stack deploys."
      : "Check the server in its kubeconfig, and any proxy in front of it.";
  return { cluster, cause: `Cluster ${cluster.name} cannot be checked: it refused a request (${cause.reason}).`, fix };
}

function checkDistinct(seen: readonly Seen[]): Problem[] {
  return repeats(seen, ({ uid }) => uid).map(([{ cluster }, { cluster: first }]) => {
    const cause = `Context ${cluster.context} leads to the same cluster as context ${first.context} of ${first.name}.`;
    return error("wrong-cluster", clusterPath(cluster, "context"), cause, "Point each context at its own cluster.");
  });
}

/** Asks all clusters at once whether they are the right ones, and have what the stack needs. It only reads. */
export async function preflight(
  plan: Plan,
  access: ReadonlyMap<string, Access>,
  memory: Memory = new Map(),
): Promise<PreflightResult> {
  const ask = (cluster: Cluster, { kubeconfig, server }: Access): Promise<Seen | Unseen> => {
    const client = new KubeClient(kubeconfig, cluster.requestTimeoutSeconds);
    return examine(client, plan, cluster, server, memory.get(cluster.id))
      .catch((cause) => unseenFor(cluster, cause))
      .finally(() => client.close());
  };
  const answers = await Promise.all(
    plan.stack.clusters.flatMap((cluster) => {
      const found = access.get(cluster.name);
      return found ? [ask(cluster, found)] : [];
    }),
  );
  const seen = answers.filter((answer) => "uid" in answer);
  return {
    // A hub and its spoke may both report a fault that lies between them.
    problems: uniqueBy([...checkDistinct(seen), ...seen.flatMap(({ problems }) => problems)], (each) =>
      JSON.stringify(each),
    ),
    seen,
    unseen: answers.filter((answer) => "cause" in answer),
  };
}
