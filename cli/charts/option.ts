/** `--charts`, and what the offline commands say without it. */
import { Option } from "commander";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { knownIn } from "../../fleet/recording/installed";
import type { RecordedObject } from "../../fleet/recording/recording";
import { isRelease, type RecordedRelease, releaseId } from "../../fleet/recording/releases";
import { ChartOpener } from "./opener";

export function chartsOption(): Option {
  return new Option("--charts", "look inside each chart with helm template, which may download it");
}

export function chartOpener({ charts }: { readonly charts?: boolean }): ChartOpener | undefined {
  return charts ? new ChartOpener() : undefined;
}

/** The cluster's objects, and those that its charts are known to hold. */
export function withContents(plan: Plan, cluster: Cluster): RecordedObject[] {
  return [...plan.objectsOf(cluster), ...plan.releasesOf(cluster).flatMap(knownIn)];
}

/** One sentence, or none if every chart was opened. */
export function unseenNotes({ recording }: Plan): string[] {
  const unseen = recording.resources.filter(isRelease).filter(({ contents }) => !contents);
  const nameOf = (release: RecordedRelease): string =>
    `${releaseId(release)}${release.traits?.installs ? " (but for its Deployment)" : ""}`;
  const names = [...new Set(unseen.map(nameOf))].sort().join(", ");
  return names ? [`Not seen: the objects and images inside these charts: ${names}. Add --charts to look inside.`] : [];
}
