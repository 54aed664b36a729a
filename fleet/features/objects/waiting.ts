/** What `up` waits for, once it has applied one of a user's objects. */
import { type ScopeSettings, valueAt, waitAnnotations } from "../../../components/common";
import { type Manifest, qualifiedKind } from "../../recording/recording";

const WAIT_FOR = "pulumi.com/waitFor";
const SKIP = "pulumi.com/skipAwait";

const WORKLOADS = ["DaemonSet", "Deployment", "Job", "Pod", "StatefulSet"];

/** Pulumi would wait for their pods, address or volume, which may come only after them, or never. */
const PASSIVE = ["Ingress", "PersistentVolumeClaim", "Service"];

/** True if it starts or rolls only once somebody else says so. */
function isHeld(manifest: Manifest): boolean {
  const spec = (...path: string[]): unknown => valueAt(manifest, ["spec", ...path]);
  return spec("suspend") === true || spec("paused") === true || spec("updateStrategy", "type") === "OnDelete";
}

/** The annotations go beneath the manifest's own. `awaited` is the trait. */
export function waitingFor(
  manifest: Manifest,
  readiness: ScopeSettings["readiness"],
): { annotations: Record<string, string>; awaited: boolean } {
  const kind = qualifiedKind(manifest);
  const isAsked = WAIT_FOR in (manifest.metadata.annotations ?? {});
  if (isAsked) return { annotations: waitAnnotations({ ...readiness, allowDeadNodes: false }, kind), awaited: true };
  if (kind === "CustomResourceDefinition")
    return { annotations: { [WAIT_FOR]: "condition=Established" }, awaited: false };
  if (WORKLOADS.includes(kind))
    return { annotations: isHeld(manifest) ? { [SKIP]: "true" } : waitAnnotations(readiness, kind), awaited: true };
  return { annotations: PASSIVE.includes(kind) ? { [SKIP]: "true" } : {}, awaited: false };
}
