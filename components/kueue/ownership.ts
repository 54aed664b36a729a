/** Objects that need not exist, but must belong to Flotilla if they do. */
import { type ObjectRequirement, requireNamespace, requireObject, STACK_ANNOTATION, valueAt } from "../common";
import { KUEUE_API } from "./manifests";
import { DELIVERED_BY } from "./ocm/manifests";
import { flavorNamesOf, type Share } from "./quotas";
import type { SharedSettings } from "./settings";

function isFromPulumi(object: unknown): boolean {
  return valueAt(object, ["metadata", "annotations", STACK_ANNOTATION]) !== undefined;
}

function isFromOcm(object: unknown): boolean {
  return valueAt(object, ["metadata", "labels", DELIVERED_BY]) !== undefined;
}

export function requireOwnNamespace(name: string): ObjectRequirement {
  return requireNamespace(name, {
    ifPresent: true,
    reason: "Flotilla would make it for a queue",
    fix: "To use such a namespace and leave it as it is, list it in existingNamespaces.",
    inspect: (namespace) => (isFromPulumi(namespace) ? undefined : "belongs to somebody else"),
  });
}

type Guard = Pick<ObjectRequirement, "reason" | "fix" | "inspect" | "path">;

/** Pulumi deletes last, and OCM deletes later still. So in one run, the old mode would delete the new mode's queues. */
function modeGuard(isFromOldMode: (object: unknown) => boolean, oldMode: string): Guard {
  return {
    reason: "a switch to or from mode ocm takes two steps, or the old mode would delete the new one's queues",
    fix: "Let running jobs end, run this, and try again once the queues are gone:\npulumi destroy --target '**::*/kueue/**'",
    path: ["mode"],
    inspect: (object) => (isFromOldMode(object) ? `comes from ${oldMode}` : undefined),
  };
}

const STRANGER_GUARD: Guard = {
  reason: "OCM would overwrite it, and delete it with the add-on",
  fix: "Give the queue or flavor another name, or delete the one that exists.",
  inspect: (object) => (isFromPulumi(object) || isFromOcm(object) ? undefined : "belongs to somebody else"),
};

export function requireOwnQueues({ mode }: SharedSettings, shares: readonly Share[]): ObjectRequirement[] {
  const guards =
    mode === "ocm"
      ? [modeGuard(isFromPulumi, "mode direct or local"), STRANGER_GUARD]
      : [modeGuard(isFromOcm, "mode ocm")];
  const objects = [
    ...shares.map(({ name }) => ({ kind: "ClusterQueue", name })),
    ...flavorNamesOf(shares).map((name) => ({ kind: "ResourceFlavor", name })),
  ];
  return objects.flatMap(({ kind, name }) =>
    guards.map((guard) => requireObject(KUEUE_API, kind, name, { ifPresent: true, ...guard })),
  );
}
