import { type History, objectsIn } from "../../fleet/live/release-history";
import { describeInstaller, isForeignRelease } from "../../fleet/live/releases";
import type { Manifest } from "../../fleet/recording/recording";
import type { RecordedRelease } from "../../fleet/recording/releases";
import { isClusterWide } from "../../fleet/recording/scopes";

/** A repository takes `1.2.3` and `v1.2.3+4` for the same version. */
function bare(version: string): string {
  return version.replace(/^v|\+.*$/g, "");
}

/** Why the release is not as the stack asks, or nothing if it is. */
export function faultOfRelease(wanted: RecordedRelease, history: History | undefined): string | undefined {
  if (!history) return "is not installed";
  if (isForeignRelease(wanted, history)) return `belongs to ${describeInstaller(history)}`;
  const { version, info, chart } = history.newest;
  if (info.status !== "deployed") return `is ${info.status}, in revision ${version}`;
  const [actual, asked] = [chart.metadata.version, wanted.inputs.version];
  return bare(actual) === bare(asked) ? undefined : `has version ${actual}, and the stack asks for ${asked}`;
}

/** The objects that Helm has recorded for the stack's own release. */
export function contentsOnCluster(wanted: RecordedRelease, history: History | undefined): Manifest[] {
  if (!history || isForeignRelease(wanted, history)) return [];
  return objectsIn(history.newest).map((object) => {
    const namespace = isClusterWide(object) ? undefined : object.metadata.namespace || wanted.inputs.namespace;
    return { ...object, metadata: { ...object.metadata, namespace } };
  });
}
