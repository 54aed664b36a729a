import { resolve } from "node:path";
import { error, markIn, type Problem, UserError } from "../../components/common";
import { readChartFolder } from "../../fleet/helm/folder";
import type { LookInside } from "../../fleet/recording/check-contents";
import { originOf } from "../../fleet/recording/origin";
import { clusterIdOf, type RecordedResource, type Recording } from "../../fleet/recording/recording";
import { describeRelease, isRelease, type RecordedRelease } from "../../fleet/recording/releases";
import { Fault } from "../../fleet/stack/marks";
import { contentsOf, parseRendered } from "./contents";
import { helmTemplate } from "./template";

interface Opened {
  readonly recording: Recording;
  readonly failures: readonly { readonly release: RecordedRelease; readonly cause: string }[];
}

function requireSameFiles({ inputs }: RecordedRelease, folder: string, files: string | undefined): void {
  const found = files === undefined ? undefined : readChartFolder(resolve(folder, inputs.chart));
  if (found instanceof Fault || found?.files !== files)
    throw new UserError(`${inputs.chart} no longer holds the files that were recorded.`);
}

/** Looks inside charts. Equal releases are rendered once, so that what a template draws at random is no change. */
export class ChartOpener {
  /** Why charts of a review's base were not opened. */
  readonly warnings = new Set<string>();
  private readonly rendered = new Map<string, Promise<ReturnType<typeof parseRendered>>>();

  constructor(private readonly template = helmTemplate) {}

  /** For a plan, to which a chart that cannot be opened is an error. */
  readonly lookInside: LookInside = async (recorded, stack) => {
    const { recording, failures } = await this.open(recorded, stack.folder);
    const problems = stack.clusters.flatMap((cluster): Problem[] =>
      failures
        .filter(({ release }) => clusterIdOf(release) === cluster.id)
        .map(({ release, cause }) =>
          error("unreadable-file", originOf(cluster, release), cause, "Mend that, or leave out --charts."),
        ),
    );
    return { recording, problems };
  };

  /** For the old side of a review. A chart that is no longer to be had must not keep its own upgrade from a review. */
  readonly openBase = async (recorded: Recording, folder: string): Promise<Recording> => {
    const { recording, failures } = await this.open(recorded, folder);
    for (const { release, cause } of failures) this.warnings.add(`${describeRelease(release)}, at the base:\n${cause}`);
    return recording;
  };

  /** `folder` is the project's, as it was when the recording was made. */
  private async open(recording: Recording, folder: string): Promise<Opened> {
    const failures: Opened["failures"][number][] = [];
    const resources: RecordedResource[] = [];
    for (const resource of recording.resources) {
      if (!isRelease(resource)) {
        resources.push(resource);
        continue;
      }
      try {
        const opened: RecordedRelease = {
          ...resource,
          contents: contentsOf(resource, await this.render(resource, folder)),
        };
        resources.push(opened);
      } catch (cause) {
        if (!(cause instanceof UserError)) throw cause;
        failures.push({
          release: resource,
          cause: `This chart cannot be opened. ${cause.message.replaceAll("\n\n", "\n")}`,
        });
        resources.push(resource);
      }
    }
    return { recording: { ...recording, resources }, failures };
  }

  private render(release: RecordedRelease, folder: string): Promise<ReturnType<typeof parseRendered>> {
    const { name, namespace, chart, version, repositoryOpts, values, description } = release.inputs;
    const files = markIn(description)?.files;
    const key = JSON.stringify([name, namespace, chart, version, repositoryOpts?.repo, files, values]);
    if (!this.rendered.has(key)) requireSameFiles(release, folder, files);
    const rendering =
      this.rendered.get(key) ?? this.template(release, folder).then((text) => parseRendered(text, namespace));
    this.rendered.set(key, rendering);
    return rendering;
  }
}
