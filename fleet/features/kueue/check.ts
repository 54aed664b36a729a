import {
  ANY,
  droppedWithin,
  error,
  groupBy,
  isDamaged,
  isDropped,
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
import { capacities, dispatches, runsJobs, workerName } from "./members";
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
  return runsJobs(kueue, cluster) ? undefined : "this spoke has no quota";
}

function checkAddress(stack: Stack, cluster: Cluster): Problem[] {
  if (isDamaged(stack.dropped, ["kueue"], clusterPath(cluster, "kueue"))) return [];
  const reason = whyNotDialled(stack, cluster);
  if (reason === undefined) return under(["apiServer"], parse(dialableAddress.optional(), cluster.apiServer).problems);
  // Quotas that name no known queue have an error of their own.
  if (stack.kueue?.mode === "direct" && cluster.kueue && checkCapacity(stack.kueue, cluster.kueue).length > 0)
    return [];
  const cause = `This says how the hub's Kueue dials a spoke, but ${reason}.`;
  return (["apiServer", "tlsServerName"] as const)
    .filter((key) => cluster[key] !== undefined)
    .map((key) => error("no-effect", [key], cause, "Remove this key. null removes an inherited one."));
}

function checkResource(gpus: Gpus, path: Path, resource: string): Problem[] {
  const external = "If it comes from elsewhere, list it in kueue.externalResources.";
  if (!resource.includes("/") && !KUBELET_RESOURCES.includes(resource) && !resource.startsWith("hugepages-")) {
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

function* checkHubKeys({ mode }: FleetKueue, own: ClusterKueue): Problems {
  const cause = `In mode ${mode} the hub runs no jobs, and its queues hold the sums of the spokes' quotas.`;
  const fix = "Move this key to a spoke, or use mode: local.";
  if (Object.keys(own.quotas).length > 0) yield error("no-effect", ["quotas"], cause, fix);
  if (own.externalResources.length > 0) yield error("no-effect", ["externalResources"], cause, fix);
  if (own.managedCluster !== undefined) yield error("no-effect", ["managedCluster"], cause, fix);
}

function* checkWorker(gpus: Gpus, kueue: FleetKueue, cluster: Cluster, own: ClusterKueue): Problems {
  const problems = checkCapacity(kueue, own);
  yield* problems;
  if (problems.length === 0 && !runsJobs(kueue, cluster))
    yield warning(
      "kueue-cluster-without-quota",
      [],
      "This cluster has no quota, so it gets no queue.",
      "Add quotas, or remove this key.",
    );
  yield* checkResources(gpus, kueue, own);
  yield* checkCoverage(kueue, own.quotas);
  yield* onlyIn("ocm", kueue.mode, ["managedCluster"], own.managedCluster);
}

function checkCluster(stack: Stack, cluster: Cluster, tenants: ReadonlySet<string>, gpus: Gpus): Problem[] {
  const { kueue } = stack;
  const own = cluster.kueue;
  // A queue that did not parse would look like one that does not exist.
  if (!own || cluster.retire || isDropped(stack.dropped, ["kueue", "queues", ANY])) return [];
  if (!kueue)
    return [
      error("missing-key", [], "The stack has no flotilla:kueue, and so no queues.", "Add it, or remove this key."),
    ];
  return [
    ...(dispatches(kueue, cluster) ? checkHubKeys(kueue, own) : checkWorker(gpus, kueue, cluster, own)),
    ...checkExistingNamespaces(tenants, own.existingNamespaces),
  ];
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
  const problems = [
    ...checkQueues({ ...kueue, images, workloadDefaults }, spokes, droppedWithin(stack.dropped, ["kueue"])),
    ...checkHubExists(stack, kueue),
  ];
  return [...under(placeOf, problems), ...checkHubTakesPart(stack, kueue)];
}

export function checkKueue(stack: Stack, { gpus }: Pick<Offers, "gpus">): Problem[] {
  const { kueue, clusters } = stack;
  const tenants = allTenants(kueue ?? { queues: {} });
  const problems = [
    ...(kueue ? checkFleet(stack, kueue) : []),
    ...(kueue?.mode === "ocm" ? checkWorkerNames(clusters.filter((cluster) => runsJobs(kueue, cluster))) : []),
    ...clusters.flatMap((cluster) => [
      ...under(clusterPath(cluster), checkAddress(stack, cluster)),
      ...under(clusterPath(cluster, "kueue"), checkCluster(stack, cluster, tenants, gpus(cluster))),
    ]),
  ];
  // The warnings name unused settings. Most follow from an error if there is one, so they are then left out.
  const errors = problems.filter(({ severity }) => severity === "error");
  return [...(errors.length > 0 || stack.dropped.length > 0 ? errors : problems), ...checkInstalls(stack)];
}
