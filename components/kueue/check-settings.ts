/** Rules on flavors and queues that span keys. */
import { error, type Path, type Problem, parseQuantity, sortedEntries, suggest, under, warning } from "../common";
import { SMALLEST, TOO_LARGE } from "./amounts";
import type { Flavor, Queue, SharedSettings } from "./settings";

const MOST_NODE_LABELS = 8;

export function errorIf(broken: boolean, path: Path, cause: string, fix: string): Problem[] {
  return broken ? [error(path, cause, fix)] : [];
}

function checkRepeats(key: string, items: readonly string[]): Problem[] {
  return items.flatMap((item, index) =>
    errorIf(items.indexOf(item) < index, [key, index], `"${item}" is listed twice.`, "Remove one."),
  );
}

export function checkAmount(path: Path, amount: string): Problem[] {
  const value = parseQuantity(amount);
  return [
    ...errorIf(value.gte(TOO_LARGE), path, `${amount} is more than Kueue can count.`, "Use less than 8Ei."),
    ...errorIf(!value.mod(SMALLEST).eq(0), path, `Kubernetes would round ${amount}.`, "Use at most 9 decimal places."),
  ];
}

function checkFlavor({ nodeLabels, nodeTaints, topologyName }: Flavor): Problem[] {
  const labels = Object.keys(nodeLabels).length;
  return [
    ...errorIf(
      labels > MOST_NODE_LABELS,
      ["nodeLabels"],
      `This has ${labels} labels, and Kueue allows ${MOST_NODE_LABELS}.`,
      "Keep those that tell this flavor's nodes from the others.",
    ),
    ...errorIf(
      topologyName !== undefined && labels === 0,
      ["topologyName"],
      "A flavor with a topology needs a node label.",
      "Add nodeLabels.",
    ),
    ...checkRepeats(
      "nodeTaints",
      nodeTaints.map(({ key, effect }) => `${key}:${effect}`),
    ),
  ];
}

export function needsCohort(queue: Queue, used: boolean, path: Path): Problem[] {
  return errorIf(
    used && queue.cohort === undefined,
    path,
    "This applies only to a queue in a cohort.",
    "Give the queue a cohort, or remove this key.",
  );
}

function checkPreemption(queue: Queue): Problem[] {
  const { reclaimWithinCohort = "Never", borrowWithinCohort } = queue.preemption ?? {};
  const borrows = borrowWithinCohort?.policy === "LowerPriority";
  return under(
    ["preemption"],
    [
      ...needsCohort(queue, reclaimWithinCohort !== "Never", ["reclaimWithinCohort"]),
      ...errorIf(
        borrows && reclaimWithinCohort === "Never",
        ["borrowWithinCohort", "policy"],
        "A queue that preempts in order to borrow must also reclaim its own quota.",
        "Set reclaimWithinCohort to LowerPriority or Any.",
      ),
      ...errorIf(
        !borrows && borrowWithinCohort?.maxPriorityThreshold !== undefined,
        ["borrowWithinCohort", "maxPriorityThreshold"],
        "With the policy Never, this does nothing.",
        "Set the policy to LowerPriority, or remove this key.",
      ),
    ],
  );
}

function checkFungibility({ flavorFungibility = {} }: Queue): Problem[] {
  const { preference, whenCanBorrow = "MayStopSearch", whenCanPreempt = "TryNextFlavor" } = flavorFungibility;
  return errorIf(
    preference !== undefined && [whenCanBorrow, whenCanPreempt].includes("MayStopSearch"),
    ["flavorFungibility", "preference"],
    "A preference applies only when every flavor is tried.",
    "Set whenCanBorrow and whenCanPreempt to TryNextFlavor.",
  );
}

function checkFairSharing(queue: Queue): Problem[] {
  if (!queue.fairSharing) return [];
  const { weight } = queue.fairSharing;
  const path = ["fairSharing", "weight"];
  return [
    ...needsCohort(queue, true, ["fairSharing"]),
    ...checkAmount(path, weight),
    ...errorIf(parseQuantity(weight).eq(SMALLEST), path, "This weight is too small.", "Use 0, or more than 1n."),
  ];
}

function checkQueue({ flavors, namespace }: SharedSettings, queue: Queue): Problem[] {
  return [
    ...checkRepeats("namespaces", queue.namespaces),
    ...queue.namespaces.flatMap((tenant, index) =>
      errorIf(
        tenant === "kube-system" || tenant === namespace,
        ["namespaces", index],
        `Kueue leaves the jobs in ${tenant} alone, so they would skip the queue.`,
        "Use another namespace.",
      ),
    ),
    ...checkRepeats("flavors", queue.flavors),
    ...queue.flavors.flatMap((flavor, index) => {
      if (Object.hasOwn(flavors, flavor)) return [];
      const fix = suggest(flavor, Object.keys(flavors), "Add it to flavors.");
      return error(["flavors", index], `There is no flavor "${flavor}".`, fix);
    }),
    ...checkPreemption(queue),
    ...checkFungibility(queue),
    ...checkFairSharing(queue),
  ];
}

export function checkExistingNamespaces(tenants: ReadonlySet<string>, existing: readonly string[]): Problem[] {
  return existing.flatMap((name, index) =>
    tenants.has(name)
      ? []
      : error(["existingNamespaces", index], `No queue has the namespace "${name}".`, suggest(name, tenants)),
  );
}

export function allTenants({ queues }: Pick<SharedSettings, "queues">): Set<string> {
  return new Set(Object.values(queues).flatMap(({ namespaces }) => namespaces));
}

export function checkShared(settings: SharedSettings): Problem[] {
  const used = new Set(Object.values(settings.queues).flatMap(({ flavors }) => flavors));
  return [
    ...checkRepeats("frameworks", settings.frameworks),
    ...sortedEntries(settings.flavors).flatMap(([name, flavor]) => [
      ...under(["flavors", name], checkFlavor(flavor)),
      ...(used.has(name)
        ? []
        : [warning(["flavors", name], "No queue lists this flavor, so it is not deployed.", "List it, or remove it.")]),
    ]),
    ...sortedEntries(settings.queues).flatMap(([name, queue]) => under(["queues", name], checkQueue(settings, queue))),
    ...checkExistingNamespaces(allTenants(settings), settings.existingNamespaces),
  ];
}
