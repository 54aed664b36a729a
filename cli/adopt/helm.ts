import { gunzipSync } from "node:zlib";
import { parseAllDocuments } from "yaml";
import { uniqueBy, valueAt } from "../../components/common";
import type { KubeClient, LiveObject, Reference } from "../../fleet/live/client";
import type { Manifest } from "../../fleet/recording/recording";

export interface HelmRelease {
  readonly name: string;
  readonly namespace: string;
  /** The Secrets in which Helm keeps its revisions. Once they are deleted, `helm uninstall` deletes nothing. */
  readonly records: readonly Reference[];
  /** The objects of its newest revision that the stack does not deploy. */
  readonly leftBehind: readonly string[];
}

function objectsIn(record: LiveObject): Manifest[] {
  // Helm encodes the gzipped release once, and Kubernetes once more.
  const release = gunzipSync(Buffer.from(atob(String(valueAt(record, ["data", "release"]))), "base64"));
  const documents = parseAllDocuments(JSON.parse(release.toString()).manifest);
  return documents.flatMap((document) => document.toJS() ?? []);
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
    const secrets = { apiVersion: "v1", kind: "Secret", namespace };
    const records = await client.list(secrets, { labelSelector: `owner=helm,name=${name}` });
    const [newest] = records.toSorted(
      (a, b) => Number(b.metadata.labels?.version) - Number(a.metadata.labels?.version),
    );
    if (!newest) return [];
    const leftBehind = objectsIn(newest)
      .map(shortName)
      .filter((each) => !kept.has(each));
    return [
      { name, namespace, records: records.map(({ metadata }) => ({ ...secrets, name: metadata.name })), leftBehind },
    ];
  });
  return (await Promise.all(releases)).flat();
}
