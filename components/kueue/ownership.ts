/** Objects that need not exist, but must belong to Flotilla if they do. */
import { type ObjectRequirement, requireNamespace, requireObject, STACK_ANNOTATION, valueAt } from "../common";
import { KUEUE_API, type Manifest, workerParts } from "./manifests";
import type { Narrowed } from "./narrow";
import { DELIVERED_BY } from "./ocm/manifests";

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
  fix: "Give it another name, or delete the one that exists.",
  inspect: (object) => (isFromPulumi(object) || isFromOcm(object) ? undefined : "belongs to somebody else"),
};

/** Pulumi replaces such a LocalQueue. OCM would try to update it for ever. */
function sameQueueGuard({ spec }: Manifest): Guard {
  return {
    reason: "Kueue refuses to point a LocalQueue at another queue",
    fix: "Give the LocalQueue another name. Or remove it in one run, and add it again in the next.",
    inspect(object) {
      const queue = valueAt(object, ["spec", "clusterQueue"]);
      return queue === valueAt(spec, ["clusterQueue"]) ? undefined : `feeds the queue ${queue}`;
    },
  };
}

function guardsOf({ mode }: Narrowed, manifest: Manifest): Guard[] {
  const ofMode = mode === "ocm" ? modeGuard(isFromPulumi, "mode direct or local") : modeGuard(isFromOcm, "mode ocm");
  return [
    ...(["ClusterQueue", "ResourceFlavor"].includes(manifest.kind) ? [ofMode] : []),
    ...(mode === "ocm" ? [STRANGER_GUARD] : []),
    ...(mode === "ocm" && manifest.kind === "LocalQueue" ? [sameQueueGuard(manifest)] : []),
  ];
}

export function requireOwnQueues(settings: Narrowed): ObjectRequirement[] {
  const manifests = workerParts(settings).map(({ manifest }) => manifest);
  // A message names the first object that fails, and a queue says most.
  const queuesFirst = [...manifests.filter(({ kind }) => kind === "ClusterQueue"), ...manifests];
  return [...new Set(queuesFirst)].flatMap((manifest) => {
    const { name, namespace } = manifest.metadata;
    return guardsOf(settings, manifest).map((guard) =>
      requireObject(KUEUE_API, manifest.kind, name, { namespace, ifPresent: true, ...guard }),
    );
  });
}
