/** The checks of what charts are known to hold. */

import { error, groupBy, type Problem } from "../../components/common";
import type { Cluster, Stack } from "../model";
import { checkPods } from "./check-pods";
import { knownIn } from "./installed";
import { originOf } from "./origin";
import { describeObject, identityOf, isPatch, type RecordedObject, type Recording, stackKeyOf } from "./recording";
import { describeRelease, type RecordedRelease } from "./releases";

/** Gives each release its `contents`, or a problem that says why it has none. */
export type LookInside = (recording: Recording, stack: Stack) => Promise<{ recording: Recording; problems: Problem[] }>;

/** Helm refuses an object that it did not make, so no order would help. It only skips what is in a `crds` folder. */
function checkShared(
  cluster: Cluster,
  objects: readonly RecordedObject[],
  releases: readonly RecordedRelease[],
): Problem[] {
  const makers = new Map(
    objects.filter((each) => !isPatch(each)).map((each) => [identityOf(each.inputs), stackKeyOf(each)]),
  );
  return releases.flatMap((release) => {
    const made = (release.contents ?? []).filter(({ inChart }) => inChart === "template").map(({ inputs }) => inputs);
    const shared = made.filter((each) => makers.has(identityOf(each)));
    const problems = Array.from(
      groupBy(shared, (each) => String(makers.get(identityOf(each)))),
      ([other, group]) =>
        error(
          "duplicate",
          originOf(cluster, release),
          `Both this chart and ${other} make ${group.map(describeObject).join(", ")}.`,
          "Turn it off or rename it in the chart's values, or take it out of the other.",
        ),
    );
    for (const each of made) makers.set(identityOf(each), describeRelease(release));
    return problems;
  });
}

/** The stack's own objects come along, since they bring the labels that a chart's pods may select. */
function checkPodsIn(cluster: Cluster, objects: readonly RecordedObject[], release: RecordedRelease): Problem[] {
  const path = originOf(cluster, release);
  try {
    const all = checkPods(cluster, [...objects, ...knownIn(release)]);
    const known = new Set(all.length > 0 ? checkPods(cluster, objects).map(({ cause }) => cause) : []);
    return all.filter(({ cause }) => !known.has(cause)).map((problem) => ({ ...problem, path }));
  } catch (cause) {
    // No schema has checked what a template renders.
    if (!(cause instanceof RangeError || cause instanceof TypeError)) throw cause;
    const fault =
      cause instanceof RangeError ? cause.message : "a field is of the wrong kind, such as a map for a list";
    return [error("invalid-value", path, `A pod of this chart is not valid: ${fault}.`, "Check the chart's values.")];
  }
}

export function checkContents(
  cluster: Cluster,
  objects: readonly RecordedObject[],
  releases: readonly RecordedRelease[],
): Problem[] {
  const opened = releases.filter((release) => knownIn(release).length > 0);
  if (opened.length === 0) return [];
  return [...opened.flatMap((each) => checkPodsIn(cluster, objects, each)), ...checkShared(cluster, objects, opened)];
}
