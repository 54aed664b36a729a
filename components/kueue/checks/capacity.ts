/** Rules on what one cluster offers. Paths start at the map that holds `quotas`. */
import {
  error,
  type Path,
  type Problem,
  type Problems,
  parseQuantity,
  sortedEntries,
  suggest,
  under,
} from "../../common";
import { allCohorts } from "../cohorts";
import { flavorOn } from "../narrow";
import { payloadOf } from "../ocm/manifests";
import { cohortSharesOf, entryOf, linkedFlavors, PODS, resourceGroupsOf, type Share, sharesOf } from "../quotas";
import type { Queue } from "../schema/queues";
import type { Quota, Quotas } from "../schema/quotas";
import type { Capacity, SharedSettings } from "../settings";
import { warning } from "../warnings";
import { checkUses } from "./admission";
import { checkFlavor } from "./flavors";
import { needsCohort } from "./queues";
import { checkAmount } from "./values";

/** Kueue's limits on one ClusterQueue. Its spec may have 256 flavors, but its status only 64. */
export const MOST = {
  groups: 16,
  flavors: 64,
  resources: 256,
  resourcesInGroup: 64,
  pairsInGroup: 512,
  triedAtOnce: 16,
};

/** OCM's limit on what one add-on delivers to one cluster. */
const MOST_PAYLOAD_KIB = 500;

/** A queue or a cohort. */
interface Holder {
  readonly flavors: readonly string[];
  /** Completes `... the flavor "x"`. */
  readonly lacks: string;
  /** Refuses a limit on borrowing or lending, if it has nobody to do that with. */
  readonly checkLimit: (path: Path) => Problems;
}

function* checkQuota({ checkLimit }: Holder, quota: string | Quota): Problems {
  if (typeof quota === "string") return yield* checkAmount([], quota);
  const { nominalQuota, lendingLimit } = quota;
  for (const [key, amount] of Object.entries(quota)) if (amount !== undefined) yield* checkAmount([key], amount);
  for (const key of ["borrowingLimit", "lendingLimit"] as const) if (quota[key]) yield* checkLimit([key]);
  if (parseQuantity(lendingLimit ?? "0").gt(parseQuantity(nominalQuota))) {
    const cause = `A queue cannot lend ${lendingLimit} when it has ${nominalQuota}.`;
    yield error("conflict", ["lendingLimit"], cause, "Use at most nominalQuota.");
  }
}

function checkQuotas(holder: Holder, byFlavor: Quotas[string]): Problem[] {
  return sortedEntries(byFlavor).flatMap(([flavor, resources]) =>
    holder.flavors.includes(flavor)
      ? sortedEntries(resources).flatMap(([resource, quota]) => under([flavor, resource], checkQuota(holder, quota)))
      : error("unknown-name", [flavor], `${holder.lacks} "${flavor}".`, suggest(flavor, holder.flavors)),
  );
}

/** Checks each entry of a map that goes by queue. */
function byQueue<T>(
  { queues }: SharedSettings,
  entries: Readonly<Record<string, T>> | undefined,
  check: (entry: T, queue: Queue, name: string) => Problems,
): Problem[] {
  return sortedEntries(entries ?? {}).flatMap(([name, entry]) => {
    const queue = entryOf(queues, name);
    if (queue) return under([name], check(entry, queue, name));
    const fix = suggest(name, Object.keys(queues), "Add it to queues.");
    return error("unknown-name", [name], `There is no queue "${name}".`, fix);
  });
}

function checkQueueQuotas(byFlavor: Quotas[string], queue: Queue, name: string): Problem[] {
  const lacks = `Queue ${name} does not list the flavor`;
  return checkQuotas({ flavors: queue.flavors, lacks, checkLimit: (path) => needsCohort(queue, path) }, byFlavor);
}

function* checkCohortQuotas(settings: SharedSettings, { cohortQuotas = {} }: Capacity): Problems {
  const entries = sortedEntries(cohortQuotas);
  const known = entries.length > 0 ? allCohorts(settings) : new Set<string>();
  for (const [name, byFlavor] of entries) {
    const cause = "This applies only to a cohort that has a parent.";
    const checkLimit = (path: Path): Problem[] =>
      entryOf(settings.cohorts, name)?.parentName
        ? []
        : [error("no-effect", path, cause, "Give the cohort a parentName, or remove this key.")];
    const holder = { flavors: Object.keys(settings.flavors), lacks: "There is no flavor", checkLimit };
    if (known.has(name)) yield* under([name], checkQuotas(holder, byFlavor));
    else
      yield error("unknown-name", [name], `There is no cohort "${name}".`, suggest(name, known, "Add it to cohorts."));
  }
}

function* checkOwnFlavors(settings: SharedSettings, capacity: Capacity): Problems {
  for (const [name] of sortedEntries(capacity.ownFlavors ?? {})) {
    const [flavor, shared] = [flavorOn(settings, capacity, name), entryOf(settings.flavors, name)];
    const fix = suggest(name, Object.keys(settings.flavors), "Add it to the shared flavors.");
    if (!flavor || !shared) yield error("unknown-name", [name], `There is no flavor "${name}".`, fix);
    else {
      const inherited = Array.from(checkFlavor(shared), (each) => JSON.stringify(each));
      yield* under(
        [name],
        [...checkFlavor(flavor)].filter((each) => !inherited.includes(JSON.stringify(each))),
      );
    }
  }
}

export function* atMost(path: Path, amount: number, most: number, what: string): Problems {
  if (amount > most)
    yield error("too-large", path, `This makes ${amount} ${what}, and Kueue allows ${most}.`, "Split the queue.");
}

function checkSize(path: Path, share: Parameters<typeof resourceGroupsOf>[0]): Problem[] {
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

function* checkConcurrency({ queue, flavors }: Share): Problems {
  if (!queue.concurrentAdmissionPolicy) return;
  const last = queue.concurrentAdmissionPolicy.migration.constraints?.lastAcceptableFlavorName;
  yield* atMost([], flavors.length, MOST.triedAtOnce, "flavors that are tried at once");
  if (linkedFlavors(flavors).length > 1) {
    const cause =
      "With concurrentAdmissionPolicy, a queue's flavors must be alternatives, and these share no resource.";
    yield error("conflict", [], cause, "Give each flavor quota of the same resources.");
  }
  if (last !== undefined && queue.flavors.includes(last) && !flavors.some(({ name }) => name === last)) {
    const cause = `The queue's lastAcceptableFlavorName is ${last}, in which this cluster has no quota.`;
    yield error("missing-key", [], cause, `Add quota of ${last}. It may be 0.`);
  }
}

/** Kueue counts every job's pods in the one group that covers them. */
function* checkPodsApart({ name, flavors }: Share): Problems {
  const groups = linkedFlavors(flavors);
  const limiting = groups.find((group) => group.every(({ resources }) => Object.hasOwn(resources, PODS)));
  if (!limiting?.[0] || groups.length < 2 || limiting.every(({ resources }) => Object.keys(resources).length === 1))
    return;
  const others = flavors.filter((flavor) => !limiting.includes(flavor)).map((flavor) => flavor.name);
  const cause = `This limits every job of queue ${name} on this cluster, also those that use only ${others.join(" or ")}.`;
  const fix = "To limit one flavor alone, give the others quota of one of its resources, such as cpu.";
  yield warning("kueue-pods-limit-all", [limiting[0].name, PODS], cause, fix);
}

function* checkPayload(settings: SharedSettings, capacity: Capacity): Problems {
  const text = JSON.stringify(payloadOf(settings, capacity));
  const kib = Math.ceil(text.length / 1024);
  const cause = `These queues come to ${kib} KiB, and OCM delivers at most ${MOST_PAYLOAD_KIB} KiB.`;
  if (kib > MOST_PAYLOAD_KIB)
    yield error("too-large", ["quotas"], cause, "Use fewer queues or namespaces, or mode: direct.");
  const [braced] = /"[^"]*\{\{[^"]*"/.exec(text) ?? [];
  if (braced) {
    const why = `These queues need the text ${braced}, in which OCM would take {{ for the start of a variable.`;
    yield error("invalid-value", ["quotas"], why, "Write that text without two braces in a row.");
  }
}

/** `isDelivered` is false for the hub, whose own queues never go through OCM. */
export function checkCapacity(
  settings: SharedSettings,
  capacity: Capacity,
  isDelivered = settings.mode === "ocm",
): Problem[] {
  const checkOwn = (uses: Queue["admissionChecks"], queue: Queue): Problems =>
    checkUses(queue, uses, queue.admissionChecks);
  return [
    ...under(["quotas"], byQueue(settings, capacity.quotas, checkQueueQuotas)),
    ...under(["cohortQuotas"], checkCohortQuotas(settings, capacity)),
    ...under(["ownFlavors"], checkOwnFlavors(settings, capacity)),
    ...under(["ownChecks"], byQueue(settings, capacity.ownChecks, checkOwn)),
    ...sharesOf(settings, capacity.quotas).flatMap((share) =>
      under(["quotas", share.name], [...checkSize([], share), ...checkConcurrency(share), ...checkPodsApart(share)]),
    ),
    ...cohortSharesOf(capacity).flatMap((share) => checkSize(["cohortQuotas", share.name], share)),
    ...(isDelivered ? checkPayload(settings, capacity) : []),
  ];
}
