/** What Helm does to the objects inside a release, where both sides of it have been opened. */
import { foreseenIn } from "../../../fleet/recording/installed";
import type { RecordedResource } from "../../../fleet/recording/recording";
import { type ChartObject, isChartObject, isRelease } from "../../../fleet/recording/releases";
import { type Comparison, emptyRecording, type Step, subjectOf } from "./comparison";
import { predictSteps } from "./predict";

/** A side without the release has no objects, and one that was not opened gives nothing. */
function contentsOf(side: RecordedResource | undefined): readonly ChartObject[] | undefined {
  if (!side) return [];
  return isRelease(side) ? side.contents : undefined;
}

export function isSeenInside({ before, after }: Step): boolean {
  return contentsOf(before) !== undefined && contentsOf(after) !== undefined;
}

function stepsBetween(before: readonly RecordedResource[], after: readonly RecordedResource[]): Step[] {
  return predictSteps({ ...emptyRecording(""), resources: before }, { ...emptyRecording(""), resources: after });
}

function isFrom(part: ChartObject["inChart"], step: Step): boolean {
  const subject = subjectOf(step);
  return isChartObject(subject) && subject.inChart === part;
}

function stepsInside(step: Step): Step[] {
  const [before = [], after = []] = [contentsOf(step.before), contentsOf(step.after)];
  // An upgrade does not touch what is in the `crds` folder.
  if (step.op === "update" || step.op === "same")
    return stepsBetween(before, after).filter((each) => !isFrom("crds", each));
  const uninstalled = step.before?.options.retainOnDelete ? [] : stepsBetween(before, []);
  return [...uninstalled, ...stepsBetween([], after)];
}

/** What happens to the Deployment of a release that was not opened, where Flotilla knows it without. */
export function foreseenSteps({ steps }: Comparison): Step[] {
  return steps.flatMap((step) =>
    step.before && step.after && isRelease(step.after) && !isSeenInside(step)
      ? stepsBetween(foreseenIn(step.before), foreseenIn(step.after))
      : [],
  );
}

export function stepsInCharts({ steps }: Comparison): Step[] {
  const inside = steps.filter((step) => isRelease(subjectOf(step)) && isSeenInside(step)).flatMap(stepsInside);
  // A hook that leaves the chart is neither deleted nor known to stay: most delete themselves once they have run.
  return inside.filter((step) => step.op !== "delete" || !isFrom("hook", step));
}
