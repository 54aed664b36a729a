/** Picks Kueue's queueing objects out of the input, and brings each to `v1beta2`. */
import { isDeepStrictEqual } from "node:util";
import {
  apiGroupOf,
  canonical,
  groupBy,
  isPlainObject,
  mapValues,
  type PlainObject,
  valueAt,
} from "../../components/common";
import { DISPATCH_CONTROLLER, KUEUE_API, KUEUE_GROUP } from "../../components/kueue";
import { withoutServerFields } from "../../fleet/features/objects/exported";
import { describeObject, type Manifest } from "../../fleet/recording/recording";
import { QUEUEING_KINDS } from "./read";

export interface KueueObject extends Manifest {
  readonly spec?: PlainObject;
}

/** Takes a sentence for the user. */
export type Note = (text: string) => void;

export function listIn(value: unknown): PlainObject[] {
  return Array.isArray(value) ? value.filter(isPlainObject) : [];
}

function upgradedQueue({ cohort, admissionChecks, flavorFungibility, ...spec }: PlainObject): PlainObject {
  const renamed = (value: unknown): unknown => (value === "Borrow" || value === "Preempt" ? "MayStopSearch" : value);
  const names = Array.isArray(admissionChecks) ? admissionChecks : [];
  return {
    ...spec,
    cohortName: cohort || spec.cohortName || undefined,
    flavorFungibility: isPlainObject(flavorFungibility) ? mapValues(flavorFungibility, renamed) : flavorFungibility,
    ...(names.length > 0 && { admissionChecksStrategy: { admissionChecks: names.map((name) => ({ name })) } }),
  };
}

function upgraded(object: Manifest, note: Note): KueueObject {
  const { kind, metadata, spec } = withoutServerFields(object) as KueueObject;
  const { retryDelayMinutes, parent, ...rest } = spec ?? {};
  if (retryDelayMinutes !== undefined)
    note(`Left out retryDelayMinutes of ${describeObject(object)}. Kueue no longer has it.`);
  const fields = kind === "ClusterQueue" ? upgradedQueue(rest) : { ...rest, ...(parent ? { parentName: parent } : {}) };
  // As kubectl would place it.
  const namespace = kind === "LocalQueue" ? metadata.namespace || "default" : undefined;
  const own =
    kind === "WorkloadPriorityClass" ? { value: object.value, description: object.description } : { spec: fields };
  const { name, labels, annotations } = metadata;
  return canonical({ apiVersion: KUEUE_API, kind, metadata: { name, namespace, labels, annotations }, ...own });
}

function isQueueing(object: Manifest): boolean {
  return apiGroupOf(object) === KUEUE_GROUP && QUEUEING_KINDS.includes(object.kind);
}

function isDispatchCheck(object: Manifest): boolean {
  return isQueueing(object) && valueAt(object, ["spec", "controllerName"]) === DISPATCH_CONTROLLER;
}

function withoutChecks(object: KueueObject, names: readonly unknown[], note: Note): KueueObject {
  const uses = listIn(valueAt(object, ["spec", "admissionChecksStrategy", "admissionChecks"]));
  const kept = uses.filter(({ name }) => !names.includes(name));
  if (kept.length === uses.length) return object;
  note(`${describeObject(object)} dispatches its jobs today, and would run them itself. See mode in docs/kueue.md.`);
  const admissionChecksStrategy = kept.length > 0 ? { admissionChecks: kept } : undefined;
  return canonical({ ...object, spec: { ...object.spec, admissionChecksStrategy } });
}

/** Says what it leaves out, but for namespaces. */
export function selectQueueing(input: readonly Manifest[], note: Note): KueueObject[] {
  const [wanted, dispatching] = [
    input.filter((each) => isQueueing(each) && !isDispatchCheck(each)),
    input.filter(isDispatchCheck),
  ];
  for (const object of input.filter((each) => !wanted.includes(each) && each.kind !== "Namespace")) {
    const isMultiKueue = dispatching.includes(object) || object.kind.startsWith("MultiKueue");
    note(
      `Left out ${describeObject(object)}. ${isMultiKueue ? "In mode direct or ocm, Flotilla makes its own." : "It is no part of the queues."}`,
    );
  }
  for (const object of wanted) {
    const owner = listIn(valueAt(object, ["metadata", "ownerReferences"])).find(({ controller }) => controller);
    if (owner)
      note(`${describeObject(object)} is kept up by ${owner.kind} ${owner.name}. Stop that before you adopt it.`);
  }
  const checks = dispatching.map(({ metadata }) => metadata.name);
  const objects = wanted.map((each) => withoutChecks(upgraded(each, note), checks, note));
  return Array.from(groupBy(objects, describeObject), ([name, versions]) => {
    const last = versions.at(-1) ?? versions[0];
    if (versions.some((each) => !isDeepStrictEqual(each, last)))
      note(`Left out all but the last ${name}. The input has ${versions.length} that differ.`);
    return last;
  });
}
