import { markIn } from "../../../components/common";
import type { RecordedResource } from "../../../fleet/recording/recording";
import { describeChart, isRelease, type RecordedRelease } from "../../../fleet/recording/releases";
import { isSeenInside } from "../compare/charts";
import { type Step, subjectOf } from "../compare/comparison";
import { diffFields, type FieldChange } from "../compare/fields";
import type { Action, Change } from "./changes";

interface ChartVersion {
  readonly chart: string;
  readonly version: string;
}

/** A Helm release that is installed, upgraded or taken out of the stack. */
export interface ChartChange {
  readonly cluster: string;
  readonly object: string;
  readonly action: Action;
  readonly before?: ChartVersion;
  readonly after?: ChartVersion;
  /** A file in the chart's folder differs. */
  readonly filesChanged: boolean;
  /** Its values and its other settings. A new release has all of its values here. */
  readonly fields: readonly FieldChange[];
  /** Helm deletes what the chart made. That is also so when the release moves to another namespace. */
  readonly uninstalls: boolean;
  /** False if the report lacks what happens to the objects inside the chart. */
  readonly seen: boolean;
}

/** These are reported in words. */
const SAID_ELSEWHERE: readonly unknown[] = ["chart", "version", "description"];

function releaseOf(side: RecordedResource | undefined): RecordedRelease | undefined {
  return side && isRelease(side) ? side : undefined;
}

function versionOf(release: RecordedRelease | undefined): ChartVersion | undefined {
  return release && { chart: describeChart(release), version: release.inputs.version };
}

function fieldsOf({ before, after, fields }: Step): readonly FieldChange[] {
  if (before || !after) return fields.filter(({ path }) => !SAID_ELSEWHERE.includes(path[0]));
  return diffFields({ ...after, inputs: { values: {} } }, { ...after, inputs: { values: after.inputs.values ?? {} } });
}

export function findChartChanges(steps: readonly Step[], changes: readonly Change[]): ChartChange[] {
  const byResource = new Map(changes.map((change) => [change.resource, change]));
  return steps.flatMap((step): ChartChange[] => {
    const change = isRelease(subjectOf(step)) && byResource.get((step.before ?? subjectOf(step)).name);
    if (!change) return [];
    const { cluster, object, action } = change;
    const [before, after] = [releaseOf(step.before), releaseOf(step.after)];
    const [old, fresh] = [before, after].map((side) => markIn(side?.inputs.description)?.files);
    return [
      {
        cluster,
        object,
        action,
        before: versionOf(before),
        after: versionOf(after),
        filesChanged: old !== undefined && fresh !== undefined && old !== fresh,
        fields: fieldsOf(step),
        uninstalls: action === "delete" || (action === "replace" && !before?.options.retainOnDelete),
        seen: isSeenInside(step),
      },
    ];
  });
}
