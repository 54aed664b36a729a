/** Rules on flavors and queues that span keys. */
import {
  error,
  type Path,
  type Problem,
  type Problems,
  parseQuantity,
  sortedEntries,
  suggest,
  tolerates,
  under,
} from "../common";
import { SMALLEST, TOO_LARGE } from "./amounts";
import { type Flavor, KUEUE_DEFAULTS, type Queue, type SharedSettings } from "./settings";
import { warning } from "./warnings";

const MOST_NODE_LABELS = 8;

function* checkRepeats(key: string, items: readonly string[]): Problems {
  for (const [index, item] of items.entries())
    if (items.indexOf(item) < index)
      yield error("duplicate", [key, index], `"${item}" is listed twice.`, "Remove one.");
}

export function* checkAmount(path: Path, amount: string): Problems {
  const value = parseQuantity(amount);
  if (value.gte(TOO_LARGE))
    yield error("too-large", path, `${amount} is more than Kueue can count.`, "Use less than 8Ei.");
  if (!value.mod(SMALLEST).eq(0))
    yield error("invalid-value", path, `Kubernetes would round ${amount}.`, "Use at most 9 decimal places.");
}

function* checkTaints({ nodeTaints, tolerations }: Flavor): Problems {
  for (const [index, taint] of nodeTaints.entries()) {
    const idle = (why: string, fix: string): Problem =>
      warning("kueue-taint-without-effect", ["nodeTaints", index], `This taint keeps no job out, because ${why}.`, fix);
    if (taint.effect === "PreferNoSchedule")
      yield idle("Kueue ignores the effect PreferNoSchedule", "To keep jobs out, use NoSchedule. Otherwise remove it.");
    else if (tolerations.some((each) => tolerates(each, taint)))
      yield idle(
        "the flavor's own tolerations give every job a toleration of it",
        "To keep jobs out, remove that toleration. To let all in, remove this taint.",
      );
  }
}

function* checkFlavor({ nodeLabels, nodeTaints, topologyName }: Flavor): Problems {
  const labels = Object.keys(nodeLabels).length;
  if (labels > MOST_NODE_LABELS) {
    const fix = "Keep those that tell this flavor's nodes from the others.";
    yield error("too-large", ["nodeLabels"], `This has ${labels} labels, and Kueue allows ${MOST_NODE_LABELS}.`, fix);
  }
  if (topologyName !== undefined && labels === 0)
    yield error("missing-key", ["topologyName"], "A flavor with a topology needs a node label.", "Add nodeLabels.");
  const taints = nodeTaints.map(({ key, effect }) => `${key}:${effect}`);
  yield* checkRepeats("nodeTaints", taints);
}

export function* needsCohort({ cohort }: Queue, path: Path): Problems {
  if (cohort === undefined)
    yield error(
      "no-effect",
      path,
      "This applies only to a queue in a cohort.",
      "Give the queue a cohort, or remove this key.",
    );
}

function* checkPreemption(queue: Queue): Problems {
  const { reclaimWithinCohort = KUEUE_DEFAULTS.reclaim, borrowWithinCohort } = queue.preemption ?? {};
  const borrows = borrowWithinCohort?.policy === "LowerPriority";
  if (reclaimWithinCohort !== "Never") yield* needsCohort(queue, ["reclaimWithinCohort"]);
  if (borrows && reclaimWithinCohort === "Never") {
    const cause = "A queue that preempts in order to borrow must also reclaim its own quota.";
    yield error(
      "conflict",
      ["borrowWithinCohort", "policy"],
      cause,
      "Set reclaimWithinCohort to LowerPriority or Any.",
    );
  }
  if (!borrows && borrowWithinCohort?.maxPriorityThreshold !== undefined) {
    const fix = "Set the policy to LowerPriority, or remove this key.";
    yield error(
      "no-effect",
      ["borrowWithinCohort", "maxPriorityThreshold"],
      "With the policy Never, this does nothing.",
      fix,
    );
  }
}

function* checkFungibility({ flavorFungibility: given = {} }: Queue): Problems {
  const searches = (["whenCanBorrow", "whenCanPreempt"] as const).map((key) => given[key] ?? KUEUE_DEFAULTS[key]);
  if (given.preference === undefined || !searches.includes("MayStopSearch")) return;
  const fix = "Set whenCanBorrow and whenCanPreempt to TryNextFlavor.";
  yield error(
    "no-effect",
    ["flavorFungibility", "preference"],
    "A preference applies only when every flavor is tried.",
    fix,
  );
}

function* checkFairSharing(queue: Queue): Problems {
  if (!queue.fairSharing) return;
  const { weight } = queue.fairSharing;
  const path = ["fairSharing", "weight"];
  yield* needsCohort(queue, ["fairSharing"]);
  yield* checkAmount(path, weight);
  if (parseQuantity(weight).eq(SMALLEST))
    yield error("invalid-value", path, "This weight is too small.", "Use 0, or more than 1n.");
}

function* checkQueue({ flavors, namespace }: SharedSettings, queue: Queue): Problems {
  yield* checkRepeats("namespaces", queue.namespaces);
  for (const [index, tenant] of queue.namespaces.entries()) {
    const cause = `Kueue leaves the jobs in ${tenant} alone, so they would skip the queue.`;
    if (["kube-system", namespace].includes(tenant))
      yield error("invalid-value", ["namespaces", index], cause, "Use another namespace.");
  }
  yield* checkRepeats("flavors", queue.flavors);
  for (const [index, flavor] of queue.flavors.entries()) {
    if (Object.hasOwn(flavors, flavor)) continue;
    const fix = suggest(flavor, Object.keys(flavors), "Add it to flavors.");
    yield error("unknown-name", ["flavors", index], `There is no flavor "${flavor}".`, fix);
  }
  yield* under(["preemption"], checkPreemption(queue));
  yield* checkFungibility(queue);
  yield* checkFairSharing(queue);
}

export function checkExistingNamespaces(tenants: ReadonlySet<string>, existing: readonly string[]): Problem[] {
  return existing.flatMap((name, index) =>
    tenants.has(name)
      ? []
      : error(
          "unknown-name",
          ["existingNamespaces", index],
          `No queue has the namespace "${name}".`,
          suggest(name, tenants),
        ),
  );
}

export function allTenants({ queues }: Pick<SharedSettings, "queues">): Set<string> {
  return new Set(Object.values(queues).flatMap(({ namespaces }) => namespaces));
}

export function* checkShared(settings: SharedSettings): Problems {
  const used = new Set(Object.values(settings.queues).flatMap(({ flavors }) => flavors));
  yield* checkRepeats("frameworks", settings.frameworks);
  for (const [name, flavor] of sortedEntries(settings.flavors)) {
    yield* under(["flavors", name], [...checkFlavor(flavor), ...checkTaints(flavor)]);
    if (!used.has(name))
      yield warning(
        "kueue-unused-flavor",
        ["flavors", name],
        "No queue lists this flavor, so it is not deployed.",
        "List it, or remove it.",
      );
  }
  for (const [name, queue] of sortedEntries(settings.queues))
    yield* under(["queues", name], checkQueue(settings, queue));
  yield* checkExistingNamespaces(allTenants(settings), settings.existingNamespaces);
}
