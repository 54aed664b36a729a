import {
  ANY,
  droppedWithin,
  error,
  groupBy,
  isDamaged,
  isDropped,
  isError,
  type Path,
  type Problem,
  type Problems,
  parse,
  suggest,
  under,
} from "../../../components/common";
import {
  allTenants,
  checkCapacity,
  checkCoverage,
  checkExistingNamespaces,
  checkHubCapacity,
  checkQueues,
  dialableAddress,
  onlyIn,
  sharesOf,
  usableResources,
  warning,
} from "../../../components/kueue";
import { clusterPath } from "../../model";
import type { Offers } from "../offers";
import { checkInstalls } from "./install/check";
import { asWritten, capacities, capacityOf, dispatches, isDialled, isWorker, workerName } from "./members";
import type { Cluster, ClusterKueue, FleetKueue, Stack } from "./schema";

type Gpus = ReturnType<Offers["gpus"]>;

const KUBELET_RESOURCES = ["cpu", "memory", "ephemeral-storage", "pods"];

/** The `1c.` of `nvidia.com/mig-1c.3g.20gb`. */
const COMPUTE_SLICE = /(?<=^nvidia\.com\/mig-)\d+c\./;

function whyNotDialled({ kueue }: Stack, cluster: Cluster): string | undefined {
  if (!kueue) return "the stack has no flotilla:kueue";
  if (kueue.mode === "ocm") return "in mode ocm the hub uses the address that the spoke has registered, or the proxy";
  if (kueue.mode === "local") return "in mode local no cluster dials another";
  if (cluster.role === "hub") return "this cluster is the hub";
  return isWorker(kueue, cluster) ? undefined : "this spoke has no quota";
}

function checkAddress(stack: Stack, cluster: Cluster): Problem[] {
  if (isDamaged(stack.dropped, ["kueue"], clusterPath(cluster, "kueue"))) return [];
  const reason = whyNotDialled(stack, cluster);
  if (reason === undefined) return under(["apiServer"], parse(dialableAddress.optional(), cluster.apiServer).problems);
  // Quotas that name no known queue have an error of their own.
  if (stack.kueue?.mode === "direct" && cluster.kueue && checkCapacity(stack.kueue, capacityOf(cluster)).some(isError))
    return [];
  const cause = `This says how the hub's Kueue dials a spoke, but ${reason}.`;
  // One problem for both, since `apiServer: mesh` brings a tlsServerName that nobody has written.
  const key = (["apiServer", "tlsServerName"] as const).find((each) => cluster[each] !== undefined);
  const fix = `Remove this key${key === "apiServer" ? ", and any tlsServerName" : ""}. null removes an inherited one.`;
  return key ? [error("no-effect", [key], cause, fix)] : [];
}

function isUnknownToNodes(resource: string): boolean {
  return !resource.includes("/") && !KUBELET_RESOURCES.includes(resource) && !resource.startsWith("hugepages-");
}

/** True for a resource that on any cluster needs an entry in `externalResources`. */
export function needsListing(resource: string): boolean {
  return isUnknownToNodes(resource) || COMPUTE_SLICE.test(resource);
}

function checkResource(gpus: Gpus, path: Path, resource: string): Problem[] {
  const external = "If it comes from elsewhere, list it in kueue.externalResources.";
  if (isUnknownToNodes(resource)) {
    const known = [...KUBELET_RESOURCES, "nvidia.com/gpu"];
    return [
      warning(
        "kueue-unknown-resource",
        path,
        `No node offers "${resource}".`,
        `${suggest(resource, known)} ${external}`,
      ),
    ];
  }
  if (COMPUTE_SLICE.test(resource)) {
    const cause = `${resource} names a compute slice of a partition. NVIDIA's plugin advertises whole partitions alone, so jobs would be admitted and never start.`;
    return [error("invalid-value", path, cause, `Write ${resource.replace(COMPUTE_SLICE, "")}. ${external}`)];
  }
  if (!gpus || !resource.startsWith("nvidia.com/") || gpus.mayInclude(resource)) return [];
  const cause = `This cluster's devicePlugin will not advertise ${resource}, so jobs would be admitted and never start.`;
  return [error("conflict", path, cause, `${suggest(resource, gpus.names)} ${external}`)];
}

function* checkResources(gpus: Gpus, kueue: FleetKueue, { quotas, externalResources }: ClusterKueue): Problems {
  const named = new Set<string>();
  for (const { name, queue, flavors } of sharesOf(kueue, quotas)) {
    for (const flavor of flavors) {
      for (const resource of Object.keys(flavor.resources)) named.add(resource);
      for (const resource of usableResources(queue, flavor))
        if (!externalResources.includes(resource))
          yield* checkResource(gpus, ["quotas", name, flavor.name, resource], resource);
    }
  }
  for (const [index, name] of externalResources.entries())
    if (!named.has(name))
      yield warning(
        "kueue-unused-external-resource",
        ["externalResources", index],
        `No quota of this cluster names ${name}.`,
        "Remove it.",
      );
}

function* checkHubKeys(stack: Stack, kueue: FleetKueue, hub: Cluster): Problems {
  yield* checkHubCapacity(
    kueue,
    capacityOf(hub),
    capacities(kueue, stack.clusters, ({ name }) => name),
  );
  if (hub.kueue?.managedCluster !== undefined)
    yield error("no-effect", ["managedCluster"], "The hub does not join itself.", "Move this key to a spoke.");
}

function* checkWorker(kueue: FleetKueue, cluster: Cluster, own: ClusterKueue): Problems {
  const problems = checkCapacity(kueue, capacityOf(cluster));
  yield* problems;
  if (problems.length === 0 && !isWorker(kueue, cluster))
    yield warning(
      "kueue-cluster-without-quota",
      [],
      "This cluster has no quota, so it gets no queue.",
      "Add quotas, or remove this key.",
    );
  yield* onlyIn("ocm", kueue.mode, ["managedCluster"], own.managedCluster);
}

/** The keys of a cluster that name entries of each shared map. */
const NAMED_IN = { flavors: ["flavors", "cohortQuotas"], cohorts: ["cohortQuotas"], tenants: ["existingNamespaces"] };

function checkCluster(stack: Stack, cluster: Cluster, tenants: ReadonlySet<string>, gpus: Gpus): Problem[] {
  const { kueue, dropped } = stack;
  const own = cluster.kueue;
  // An entry that did not parse would look like one that does not exist.
  if (!own || cluster.retire || isDropped(dropped, ["kueue", "queues", ANY])) return [];
  if (!kueue)
    return [
      error("missing-key", [], "The stack has no flotilla:kueue, and so no queues.", "Add it, or remove this key."),
    ];
  const unsure = Object.entries(NAMED_IN).flatMap(([map, keys]) => (isDamaged(dropped, ["kueue", map]) ? keys : []));
  return under(asWritten, [
    ...(dispatches(kueue, cluster) ? checkHubKeys(stack, kueue, cluster) : checkWorker(kueue, cluster, own)),
    ...checkResources(gpus, kueue, own),
    ...checkCoverage(kueue, capacityOf(cluster)),
    ...checkExistingNamespaces(tenants, own.existingNamespaces),
  ]).filter(({ path }) => !unsure.includes(String(path[0])));
}

function checkWorkerNames(workers: readonly Cluster[]): Problem[] {
  return [...groupBy(workers, workerName)].flatMap(([name, namesakes]) => {
    const culprit = namesakes.findLast((cluster) => cluster.kueue?.managedCluster !== undefined);
    const other = namesakes.find((cluster) => cluster !== culprit);
    if (!culprit || !other) return [];
    const path = clusterPath(culprit, "kueue", "managedCluster");
    return error("duplicate", path, `${other.name} is the ManagedCluster "${name}" too.`, "Give each spoke its own.");
  });
}

function checkHubExists({ hub, clusters, dropped }: Stack, { mode }: FleetKueue): Problem[] {
  if (mode === "local" || hub || isDropped(dropped, ["clusters", ANY, "role"])) return [];
  const cause = `Mode ${mode} dispatches jobs from a hub, and the stack has none.`;
  const fix = "Give a cluster role: hub, or use mode: local.";
  // A retired hub has lost its role, and its retirement must go through.
  if (clusters.some(({ retire }) => retire)) return [warning("kueue-hub-retired", ["mode"], cause, fix)];
  return [error("missing-key", ["mode"], cause, fix)];
}

function checkHubTakesPart({ hub }: Stack, kueue: FleetKueue): Problem[] {
  if (!hub?.switchedOff.includes("kueue") || !dispatches(kueue, hub)) return [];
  const cause = `In mode ${kueue.mode} the hub dispatches every job, so it cannot be left out.`;
  return [
    error(
      "conflict",
      clusterPath(hub, "kueue"),
      cause,
      "Remove this key, or set flotilla:kueue to false or to mode: local.",
    ),
  ];
}

function checkFleet(stack: Stack, kueue: FleetKueue): Problem[] {
  const spokes = capacities(kueue, stack.clusters, ({ name }) => name);
  const { hub } = stack;
  const { images, workloadDefaults } = hub ?? { images: stack.images, workloadDefaults: {} };
  const placeOf = (path: Path): Path => {
    if (path[0] !== "images" && path[0] !== "workloadDefaults") return ["kueue", ...path];
    return hub ? clusterPath(hub, ...path) : path;
  };
  const all = { spokes, hub: hub && dispatches(kueue, hub) ? capacityOf(hub) : undefined };
  const problems = [
    ...checkQueues({ ...kueue, images, workloadDefaults }, all, droppedWithin(stack.dropped, ["kueue"])),
    ...checkHubExists(stack, kueue),
  ];
  return [...under(placeOf, problems), ...checkHubTakesPart(stack, kueue)];
}

function checkNat(stack: Stack, cluster: Cluster, mesh: Offers["mesh"]): Problem[] {
  if (!isDialled(stack, cluster) || cluster.apiServer !== undefined || !mesh.isBehindNat(cluster)) return [];
  const cause =
    "This spoke is behind NAT, and the hub's Kueue will dial the address in its kubeconfig. If the hub's pods cannot reach that, up waits in vain.";
  return [
    warning("kueue-spoke-behind-nat", [], cause, "Set apiServer: mesh, so that the hub dials it through the tunnel."),
  ];
}

export function checkKueue(stack: Stack, { gpus, mesh }: Pick<Offers, "gpus" | "mesh">): Problem[] {
  const { kueue, clusters } = stack;
  const tenants = allTenants(kueue ?? { queues: {}, tenants: {} });
  const problems = [
    ...(kueue ? checkFleet(stack, kueue) : []),
    ...(kueue?.mode === "ocm" ? checkWorkerNames(clusters.filter((cluster) => isWorker(kueue, cluster))) : []),
    ...clusters.flatMap((cluster) => [
      ...under(clusterPath(cluster), [...checkAddress(stack, cluster), ...checkNat(stack, cluster, mesh)]),
      ...under(clusterPath(cluster, "kueue"), checkCluster(stack, cluster, tenants, gpus(cluster))),
    ]),
  ];
  // The warnings name unused settings. Most follow from an error if there is one, so they are then left out.
  const errors = problems.filter(isError);
  return [...(errors.length > 0 || stack.dropped.length > 0 ? errors : problems), ...checkInstalls(stack)];
}
