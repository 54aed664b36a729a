/** A dry run needs a whole, valid object. A user's manifest leaves out what the cluster has filled in, and each secret. */
import { formatPath, type PlainObject, valueAt } from "../../components/common";
import type { LiveObject } from "../../fleet/live/client";
import { isAddition } from "../../fleet/recording/origin";
import { type Manifest, qualifiedKind, type RecordedObject } from "../../fleet/recording/recording";

/** The keys that both the stack's Secret and the live one have. */
function sharedKeys(wanted: RecordedObject, live: LiveObject): string[] {
  const { inputs } = wanted;
  if (!isAddition(wanted) || qualifiedKind(inputs) !== "Secret") return [];
  const keys = Object.keys({ ...(inputs.data as PlainObject), ...(inputs.stringData as PlainObject) });
  return keys.filter((key) => valueAt(live, ["data", key]) !== undefined);
}

export function asRehearsed(wanted: RecordedObject, live: LiveObject): Manifest {
  const { inputs } = wanted;
  if (!isAddition(wanted)) return inputs;
  const kind = qualifiedKind(inputs);
  if (kind === "Secret") {
    // A placeholder would not pass for base64, or for a registry's login.
    const { stringData: _, ...rest } = inputs;
    return {
      ...rest,
      data: Object.fromEntries(sharedKeys(wanted, live).map((key) => [key, valueAt(live, ["data", key])])),
    };
  }
  if (kind !== "PersistentVolumeClaim") return inputs;
  const bound = ["volumeName", "storageClassName"].map((key) => [key, valueAt(live, ["spec", key])]);
  return { ...inputs, spec: { ...Object.fromEntries(bound), ...(inputs.spec as PlainObject) } };
}

/** This command reads no entry of `flotilla:secrets`, so it cannot tell whether a value stays. */
export function unseenChanges(wanted: RecordedObject, live: LiveObject): string[] {
  return sharedKeys(wanted, live).map((key) => `sets ${formatPath(["data", key])} from flotilla:secrets`);
}
