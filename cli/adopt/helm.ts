import { uniqueBy } from "../../components/common";
import { type KubeClient, type LiveObject, type Reference, referenceTo } from "../../fleet/live/client";
import { objectsIn, recordsOf, revisionIn } from "../../fleet/live/release-history";
import type { Manifest } from "../../fleet/recording/recording";

export interface HelmRelease {
  readonly name: string;
  readonly namespace: string;
  /** The Secrets in which Helm keeps its revisions. Once they are deleted, `helm uninstall` deletes nothing. */
  readonly records: readonly Reference[];
  /** The objects of its newest revision that the stack does not deploy. */
  readonly leftBehind: readonly string[];
}

function shortName({ kind, metadata }: Manifest): string {
  return `${kind} ${metadata.name}`;
}

/** The releases that installed any of `objects`, and still have a record. */
export async function helmReleases(client: KubeClient, objects: readonly LiveObject[]): Promise<HelmRelease[]> {
  const named = objects.flatMap(({ metadata: { annotations = {} } }) => {
    const [name, namespace] = [annotations["meta.helm.sh/release-name"], annotations["meta.helm.sh/release-namespace"]];
    return name && namespace ? [{ name, namespace }] : [];
  });
  const kept = new Set(objects.map(shortName));
  const releases = uniqueBy(named, ({ name, namespace }) => `${namespace}/${name}`).map(async ({ name, namespace }) => {
    const records = await recordsOf(client, { name, namespace });
    const newest = records[0] && (await revisionIn(client, records[0]));
    if (!newest) return [];
    const leftBehind = objectsIn(newest)
      .map(shortName)
      .filter((each) => !kept.has(each));
    return [{ name, namespace, records: records.map(referenceTo), leftBehind }];
  });
  return (await Promise.all(releases)).flat();
}
