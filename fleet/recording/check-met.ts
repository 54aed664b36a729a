/** An object that meets a requirement of its own stack is checked offline, as the preflight would check a live one. */
import {
  describeRequirement,
  error,
  type ObjectRequirement,
  type Problem,
  type Requirement,
  uniqueBy,
  valueAt,
} from "../../components/common";
import type { Cluster } from "../model";
import { isAddition, originOf } from "./origin";
import { isCustom, type Manifest, type RecordedObject } from "./recording";
import { keyOf, makersAmong, referencesOf } from "./references";

function faultOf({ keys = [], inspect }: ObjectRequirement, made: Manifest): string | undefined {
  // The cluster fills a token in.
  if (made.type === "kubernetes.io/service-account-token" || isCustom(made)) return undefined;
  const holds = (key: string): boolean =>
    ["data", "stringData", "binaryData"].some((field) => valueAt(made, [field, key]) !== undefined);
  const lacking = keys.filter((key) => !holds(key));
  if (lacking.length > 0) return `lacks the key ${lacking.join(" and ")}`;
  // A Secret holds only placeholders here.
  return made.kind === "Secret" ? undefined : inspect?.(made);
}

export function checkMet(
  cluster: Cluster,
  objects: readonly RecordedObject[],
  stated: () => readonly Requirement[],
): Problem[] {
  if (!objects.some(isAddition)) return [];
  const makers = makersAmong(objects);
  const check = (requirement: Requirement, user?: RecordedObject): Problem[] => {
    const maker = makers.get(keyOf(requirement));
    const blamed = [maker, user].find((each) => each && isAddition(each));
    if (!maker || !blamed || requirement.type !== "object") return [];
    const fault = faultOf(requirement, maker.inputs);
    if (fault === undefined) return [];
    const cause = `The stack's ${describeRequirement(requirement)} ${fault}, and ${requirement.reason}.`;
    const fix = "Change this manifest, or the setting that names the object.";
    const problem = error("unmet-requirement", originOf(cluster, blamed), cause, fix);
    return [
      requirement.optional ? { ...problem, severity: "warning", code: requirement.code ?? problem.code } : problem,
    ];
  };
  // A stated requirement comes last, so that its reason is the one that stays.
  const problems = [
    ...objects.flatMap((user) => referencesOf(cluster, user).flatMap((each) => check(each, user))),
    ...stated().flatMap((each) => check(each)),
  ];
  return uniqueBy(problems, ({ path, cause }) => JSON.stringify([path, cause.split(", and ")[0]]));
}
