/** Rules on one cluster's quotas, and on their sums. */
import { error, type Path, type Problem, type Problems, parseQuantity, sortedEntries, suggest, under } from "../common";
import { TOO_LARGE } from "./amounts";
import { checkAmount, needsCohort } from "./check-settings";
import { payloadOf } from "./ocm/manifests";
import { entryOf, type Pool, poolsOf, resourceGroupsOf, type Share, sharesOf } from "./quotas";
import type { Capacity, Queue, Quota, Quotas, SharedSettings } from "./settings";
import { warning } from "./warnings";

/** Kueue's limits on one ClusterQueue. Its spec may have 256 flavors, but its status only 64. */
const MOST = { groups: 16, flavors: 64, resources: 256, resourcesInGroup: 64, pairsInGroup: 512, spokes: 20 };

/** OCM's limit on what one add-on delivers to one cluster. */
const MOST_PAYLOAD_KIB = 500;

function* checkQuota(queue: Queue, quota: string | Quota): Problems {
  if (typeof quota === "string") return yield* checkAmount([], quota);
  const { nominalQuota, lendingLimit } = quota;
  for (const [key, amount] of Object.entries(quota)) if (amount !== undefined) yield* checkAmount([key], amount);
  for (const key of ["borrowingLimit", "lendingLimit"] as const) if (quota[key]) yield* needsCohort(queue, [key]);
  if (parseQuantity(lendingLimit ?? "0").gt(parseQuantity(nominalQuota))) {
    const cause = `A queue cannot lend ${lendingLimit} when it has ${nominalQuota}.`;
    yield error("conflict", ["lendingLimit"], cause, "Use at most nominalQuota.");
  }
}

function checkQueueQuotas(name: string, queue: Queue, byFlavor: Quotas[string]): Problem[] {
  return sortedEntries(byFlavor).flatMap(([flavor, resources]) => {
    if (!queue.flavors.includes(flavor)) {
      return error(
        "unknown-name",
        [flavor],
        `Queue ${name} does not list the flavor "${flavor}".`,
        suggest(flavor, queue.flavors),
      );
    }
    return sortedEntries(resources).flatMap(([resource, quota]) => under([flavor, resource], checkQuota(queue, quota)));
  });
}

function* atMost(path: Path, amount: number, most: number, what: string): Problems {
  if (amount > most)
    yield error("too-large", path, `This makes ${amount} ${what}, and Kueue allows ${most}.`, "Split the queue.");
}

function checkSize(share: Share): Problem[] {
  const path = ["quotas", share.name];
  const groups = resourceGroupsOf(share);
  const widths = groups.map(({ coveredResources }) => coveredResources.length);
  const pairs = groups.map(({ coveredResources, flavors }) => coveredResources.length * flavors.length);
  const resources = widths.reduce((sum, width) => sum + width, 0);
  return [
    ...atMost(path, share.flavors.length, MOST.flavors, "flavors"),
    ...atMost(path, groups.length, MOST.groups, "groups of flavors that share no resource"),
    ...atMost(path, resources, MOST.resources, "resources"),
    ...atMost(path, Math.max(...widths), MOST.resourcesInGroup, "resources in one group of flavors"),
    ...atMost(path, Math.max(...pairs), MOST.pairsInGroup, "pairs of flavor and resource in one group"),
  ];
}

function* checkPayload(settings: SharedSettings, capacity: Capacity): Problems {
  const kib = Math.ceil(JSON.stringify(payloadOf(settings, capacity)).length / 1024);
  const cause = `These queues come to ${kib} KiB, and OCM delivers at most ${MOST_PAYLOAD_KIB} KiB.`;
  if (kib > MOST_PAYLOAD_KIB)
    yield error("too-large", ["quotas"], cause, "Use fewer queues or namespaces, or mode: direct.");
}

/** Paths start at the map that holds `quotas`. */
export function checkCapacity(settings: SharedSettings, capacity: Capacity): Problem[] {
  return [
    ...sortedEntries(capacity.quotas).flatMap(([name, byFlavor]) => {
      const queue = entryOf(settings.queues, name);
      if (queue) return under(["quotas", name], checkQueueQuotas(name, queue, byFlavor));
      const fix = suggest(name, Object.keys(settings.queues), "Add it to queues.");
      return error("unknown-name", ["quotas", name], `There is no queue "${name}".`, fix);
    }),
    ...sharesOf(settings, capacity.quotas).flatMap(checkSize),
    ...(settings.mode === "ocm" ? checkPayload(settings, capacity) : []),
  ];
}

function* checkPool({ name, spokes, flavors }: Pool): Problems {
  const path = ["queues", name];
  const sums = flavors.flatMap(({ resources }) => Object.entries(resources));
  if (spokes.length > MOST.spokes) {
    const cause = `${spokes.length} spokes have quota in this queue, and MultiKueue dispatches to at most ${MOST.spokes}.`;
    const fix = `Split it: add a queue such as ${name}-2 with the same namespaces and flavors, and move to it the quotas of ${spokes.slice(MOST.spokes).join(", ")}.`;
    yield error("too-large", path, cause, fix);
  }
  yield* atMost(path, sums.length, MOST.resourcesInGroup, "resources in the hub's one flavor");
  for (const [resource, sum] of sums) {
    const cause = `The spokes' quotas of ${resource} add up to more than Kueue can count.`;
    if (Object.values(sum).some((amount) => parseQuantity(amount).gte(TOO_LARGE)))
      yield error("too-large", path, cause, "Keep their sum below 8Ei.");
  }
}

/** Only a warning, so that the last spoke of a queue can be removed. */
export function* checkIdleQueues({ queues }: SharedSettings, active: readonly Share[]): Problems {
  const names = new Set(active.map(({ name }) => name));
  const cause = "No cluster has quota in this queue, so it is not deployed, and its jobs wait.";
  for (const [name] of sortedEntries(queues))
    if (!names.has(name))
      yield warning("kueue-queue-without-quota", ["queues", name], cause, "Give a cluster quota in it, or remove it.");
}

/** What the hub's queues must meet. Paths start at the map that holds `queues`. */
export function checkPools(settings: SharedSettings, spokes: Readonly<Record<string, Capacity>>): Problem[] {
  const pools = poolsOf(settings, spokes);
  return [...pools.flatMap((pool) => [...checkPool(pool)]), ...checkIdleQueues(settings, pools)];
}
