import { error, type Path, type Problems, suggest, under } from "../../common";
import { KUEUE_DEFAULTS, type Queue } from "../schema/queues";
import type { SharedSettings } from "../settings";
import { checkUses } from "./admission";
import { checkTenantName } from "./tenants";
import { checkRepeats, checkWeight } from "./values";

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

function* checkConcurrency({ concurrentAdmissionPolicy: policy, queueingStrategy, flavors }: Queue): Problems {
  if (!policy) return;
  const { mode, constraints } = policy.migration;
  const last = constraints?.lastAcceptableFlavorName;
  if (queueingStrategy === "StrictFIFO")
    yield error("conflict", [], "Kueue refuses this in a StrictFIFO queue.", "Remove this key or queueingStrategy.");
  if (constraints && mode !== "TryPreferredFlavors")
    yield error("no-effect", ["migration", "constraints"], `In mode ${mode} no job moves.`, "Remove this key.");
  if (last !== undefined && !flavors.includes(last)) {
    const path = ["migration", "constraints", "lastAcceptableFlavorName"];
    yield error("unknown-name", path, `This queue does not list the flavor "${last}".`, suggest(last, flavors));
  }
}

export function* checkQueue(settings: SharedSettings, queue: Queue): Problems {
  const { flavors } = settings;
  yield* checkRepeats("namespaces", queue.namespaces);
  for (const [index, tenant] of queue.namespaces.entries())
    yield* under(["namespaces", index], checkTenantName(settings, tenant));
  yield* checkRepeats("flavors", queue.flavors);
  for (const [index, flavor] of queue.flavors.entries()) {
    if (Object.hasOwn(flavors, flavor)) continue;
    const fix = suggest(flavor, Object.keys(flavors), "Add it to flavors.");
    yield error("unknown-name", ["flavors", index], `There is no flavor "${flavor}".`, fix);
  }
  yield* under(["preemption"], checkPreemption(queue));
  yield* checkFungibility(queue);
  if (queue.fairSharing) yield* needsCohort(queue, ["fairSharing"]);
  yield* checkWeight(queue);
  yield* under(["admissionChecks"], checkUses(queue, queue.admissionChecks));
  yield* under(["concurrentAdmissionPolicy"], checkConcurrency(queue));
}
