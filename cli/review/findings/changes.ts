import { faultOfUpgrade } from "../../../fleet/recording/installed";
import {
  clusterIdOf,
  describeObject,
  isObject,
  isPatch,
  type RecordedResource,
} from "../../../fleet/recording/recording";
import { describeRelease, isChartObject, isRelease, RELEASE_KIND } from "../../../fleet/recording/releases";
import { isPassword, type Step, subjectOf } from "../compare/comparison";
import { isDelivered } from "../compare/delivered";
import type { FieldChange } from "../compare/fields";
import { failsInPreview, refusedFields, replacingFields } from "../compare/immutable";
import type { Places } from "./places";

/** `release` (a retained object) and `forget` (on a cluster retired as dead) leave the stack but are not deleted. */
export type Action = "create" | "update" | "replace" | "delete" | "release" | "forget";

export interface Change {
  readonly action: Action;
  readonly cluster: string;
  readonly kind: string;
  /** The kind with the namespace and name, as `DaemonSet kube-system/kilo`. */
  readonly object: string;
  /** Pulumi's logical name. An object that OCM delivers to a spoke, or that a chart holds, has none. */
  readonly resource?: string;
  readonly fields: readonly FieldChange[];
  /** The fields that force a replacement, or that the cluster refuses to change. */
  readonly immutableFields?: readonly string[];
  /** Why `pulumi up` will fail here. */
  readonly blocked?: "protected" | "immutable" | "version";
  readonly note?: string;
}

const DELETION_NOTES: Readonly<Record<string, string>> = {
  ClusterQueue: "waits until its admitted jobs end",
  CustomResourceDefinition: "with every object of its kind",
  LocalQueue: "jobs that name it are no longer admitted",
  Namespace: "with everything in it",
  NodePatch: "the node stays, without the labels and annotations that Flotilla set",
  PersistentVolumeClaim: "with its data",
  RandomPassword: "its value cannot be recovered",
};

const UNINSTALLS = "uninstalls the chart, **and the CRDs among its templates too, with every object of their kinds**";

/** Only Kubernetes objects, Helm releases and generated passwords are reported, not components or providers. */
export function isReported(resource: RecordedResource): boolean {
  // A component of the provider's, such as a ConfigFile in a user's program, has no metadata.
  return (isObject(resource) && resource.inputs.metadata !== undefined) || isRelease(resource) || isPassword(resource);
}

/** A patch goes by Pulumi's name for it, such as `NodePatch`, because the node itself is neither made nor deleted. */
function kindOf(resource: RecordedResource): string {
  if (isRelease(resource)) return RELEASE_KIND;
  return isObject(resource) ? `${resource.inputs.kind}${isPatch(resource) ? "Patch" : ""}` : "RandomPassword";
}

export function describeResource(resource: RecordedResource): string {
  if (isRelease(resource)) return describeRelease(resource);
  const kind = kindOf(resource);
  return isObject(resource)
    ? describeObject({ ...resource.inputs, kind })
    : `${kind} ${resource.name.replace(/^[^/]*\//, "")}`;
}

/** Pulumi reads `protect` from the state. It lets a replacement through in the run that lifts it, but no deletion. */
function isProtected({ op, before, after }: Step): boolean {
  return before?.options.protect === true && (op === "delete" || (op === "replace" && after?.options.protect === true));
}

function immutableFieldsOf({ op, before, after, fields }: Step): string[] {
  if (!before || !after || isPassword(after)) return [];
  return op === "replace" ? replacingFields(after, fields) : refusedFields(before, after, fields);
}

function isRenamed({ before, after }: Step): boolean {
  return before !== undefined && after !== undefined && describeResource(after) !== describeResource(before);
}

function noteOn(step: Step, isMadeAgain: (resource: RecordedResource) => boolean): string | undefined {
  const { op, before } = step;
  if (!before || op === "update") return undefined;
  const renamed = isRenamed(step);
  if (before.options.retainOnDelete) return renamed ? "the old one stays in the cluster" : undefined;
  if (op === "replace" && isPassword(before)) return "it gets a new value";
  if (isRelease(before)) return UNINSTALLS;
  if (op === "replace") return renamed ? undefined : "deleted before it is made again";
  const deleter = isChartObject(before) ? "by Helm" : isDelivered(before) && "by OCM";
  if (deleter) return [deleter, DELETION_NOTES[kindOf(before)]].filter(Boolean).join("; ");
  if (isMadeAgain(before)) return "also created under another logical name, and this deletion comes last";
  return DELETION_NOTES[kindOf(before)];
}

/** What the preflight will say of an upgrade that it refuses. */
function versionLeap({ before, after }: Step): string | undefined {
  const installs = after?.traits?.installs;
  const fault = before && installs && faultOfUpgrade(String(before.inputs.version), String(after.inputs.version));
  return fault && `${installs.program} ${fault.cause}. ${fault.fix}`;
}

/** The ids of the clusters whose provider has `deleteUnreachable` set. The engine gives that flag as text. */
function deadClusters(steps: readonly Step[]): Set<string> {
  const providers = steps.flatMap(({ after }) => (after?.type === "pulumi:providers:kubernetes" ? after : []));
  return new Set(providers.filter(({ inputs }) => String(inputs.deleteUnreachable) === "true").map(clusterIdOf));
}

function actionOf({ op, before }: Step, dead: ReadonlySet<string>): Action {
  if (op !== "delete" || !before || isPassword(before)) return op as Action;
  if (dead.has(clusterIdOf(before))) return "forget";
  return before.options.retainOnDelete ? "release" : "delete";
}

/** One change for each step that does something to an object or a generated password. */
export function findChanges(steps: readonly Step[], places: Places): Change[] {
  const acting = steps.filter((step) => step.op !== "same" && isReported(subjectOf(step)));
  const address = (resource: RecordedResource): string =>
    `${places.of(resource).context} ${describeResource(resource)}`;
  const creations = acting.filter(({ op }) => op === "create").map(subjectOf);
  const created = new Set(creations.filter((resource) => !isDelivered(resource)).map(address));
  const isMadeAgain = (resource: RecordedResource): boolean => isObject(resource) && created.has(address(resource));
  const dead = deadClusters(steps);
  return acting.map((step): Change => {
    // A replacement is reported under the old object's name.
    const subject = step.before ?? subjectOf(step);
    const action = actionOf(step, dead);
    const immutableFields = immutableFieldsOf(step);
    // A retained object is not deleted first, so its replacement is applied over it and refused like an update.
    // Helm replaces nothing but its hooks.
    const isPatchedByHelm = isChartObject(subject) && subject.inChart === "template";
    const staysInPlace =
      step.op === "update" ||
      isPatchedByHelm ||
      ((subject.options.retainOnDelete || failsInPreview(subject)) && !isRenamed(step));
    const refused =
      staysInPlace && !(isChartObject(subject) && subject.inChart === "hook") && immutableFields.length > 0;
    const leap = versionLeap(step);
    return {
      action,
      cluster: places.of(subject).name,
      kind: kindOf(subject),
      object: describeResource(subject),
      resource: isDelivered(subject) || isChartObject(subject) ? undefined : subject.name,
      fields: step.fields,
      immutableFields: immutableFields.length > 0 ? immutableFields : undefined,
      blocked: isProtected(step) ? "protected" : refused ? "immutable" : leap ? "version" : undefined,
      note: action === "forget" ? undefined : (leap ?? noteOn(step, isMadeAgain)),
    };
  });
}
