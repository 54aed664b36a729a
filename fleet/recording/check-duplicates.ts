import { isDeepStrictEqual } from "node:util";
import { error, type Problem, repeats, valueAt } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { warning } from "../warnings";
import { isAddition, originOf } from "./origin";
import { describeObject, identityOf, isPatch, podOf, type RecordedObject, stackKeyOf } from "./recording";

const RENAME = "Give one of them another name or namespace.";
const LEAVE_NAMESPACE =
  "Use another namespace for one. Or, once it exists, list it in kueue.existingNamespaces, or set createNamespace: false under devicePlugin or kilo.";

function besideComponent(cluster: Cluster, own: RecordedObject, other: RecordedObject): Problem {
  const cause = `${describeObject(own.inputs)} is declared twice: here, and by ${stackKeyOf(other)}.`;
  const fix = "Remove this manifest. To change the object that Flotilla makes, use patches.";
  return error("duplicate", originOf(cluster, own), cause, fix);
}

function duplicate(cluster: Cluster, first: RecordedObject, second: RecordedObject): Problem {
  if (isAddition(second)) return besideComponent(cluster, second, first);
  if (isAddition(first)) return besideComponent(cluster, first, second);
  const path = clusterPath(cluster, stackKeyOf(second));
  const twice = `${describeObject(first.inputs)} is declared twice, by ${stackKeyOf(first)} and by ${stackKeyOf(second)}.`;
  const [one, other] = [first, second].map(({ inputs }) => valueAt(inputs, ["spec", "selector"]));
  if (podOf(first) && !isDeepStrictEqual(one, other)) {
    return error(
      "duplicate",
      path,
      `${twice} Kubernetes refuses the second, because a selector cannot change.`,
      RENAME,
    );
  }
  const fix = first.inputs.kind === "Namespace" ? LEAVE_NAMESPACE : RENAME;
  return warning(
    "object-declared-twice",
    path,
    `${twice} The one that is applied last wipes out the other's labels and fields.`,
    fix,
  );
}

/** Objects that two resources would both write. Patches are meant to share theirs. */
export function checkDuplicates(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  const whole = objects.filter((object) => !isPatch(object));
  return repeats(whole, ({ inputs }) => identityOf(inputs)).map(([other, first]) => duplicate(cluster, first, other));
}
