import { type KubeClient, referenceTo } from "../../fleet/live/client";
import { RefusedError } from "../../fleet/live/failures";
import type { Manifest } from "../../fleet/recording/recording";

/** The query of each write. A misspelt field is refused, where the server would otherwise drop it. */
export const AS_SANDBOX = { fieldManager: "flotilla-sandbox", fieldValidation: "Strict" };

export function namespaceNamed(name: string): Manifest {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name } };
}

/** Leaves an existing object of that name as it is. */
export async function createIfMissing(kube: KubeClient, object: Manifest): Promise<void> {
  // Read first, because a built-in such as `system-node-critical` is refused as invalid, not as a duplicate.
  if (await kube.get(referenceTo(object), { metadataOnly: true })) return;
  await kube.create(object, AS_SANDBOX).catch((cause: unknown) => {
    if (!(cause instanceof RefusedError && cause.status === 409)) throw cause;
  });
}
