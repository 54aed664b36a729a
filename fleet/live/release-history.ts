/** Helm's record of a release: one Secret for each revision, in the release's namespace. */
import { gunzipSync, gzipSync } from "node:zlib";
import { markIn, type PlainObject, type ReleaseMark, valueAt } from "../../components/common";
import { readManifests } from "../helm/manifests";
import type { Manifest } from "../recording/recording";
import { type KubeClient, type LiveObject, withLabels } from "./client";

export interface ReleaseName {
  readonly name: string;
  readonly namespace: string;
}

/** Its values and its manifest may hold secrets, so no message may quote them. */
export interface Revision extends ReleaseName {
  readonly version: number;
  /** The description of a failed revision is Helm's error, which may quote a value. */
  readonly info: { readonly status: string; readonly description?: string };
  readonly chart: { readonly metadata: { readonly name: string; readonly version: string } };
  readonly config?: PlainObject;
  readonly manifest?: string;
}

export interface History {
  readonly newest: Revision;
  /** From the newest revision that has one. Helm describes a failure or a rollback in its own words. */
  readonly mark?: ReleaseMark;
  readonly hasEverWorked: boolean;
}

const SECRET = { apiVersion: "v1", kind: "Secret" };

/** The metadata of each revision's Secret, the newest first. */
export async function recordsOf(client: KubeClient, { name, namespace }: ReleaseName): Promise<LiveObject[]> {
  const query = withLabels({ owner: "helm", name });
  const records = await client.list({ ...SECRET, namespace }, query, { metadataOnly: true });
  return records
    .map((record) => ({ ...record, ...SECRET }))
    .sort((a, b) => Number(b.metadata.labels?.version) - Number(a.metadata.labels?.version));
}

/** Nothing if the record is gone, or is one that Helm could not read either. */
export async function revisionIn(client: KubeClient, { metadata }: LiveObject): Promise<Revision | undefined> {
  const record = await client.get({ ...SECRET, name: metadata.name, namespace: metadata.namespace });
  try {
    // Helm encodes the gzipped revision once, and Kubernetes once more.
    return JSON.parse(gunzipSync(Buffer.from(atob(String(valueAt(record, ["data", "release"]))), "base64")).toString());
  } catch {
    return undefined;
  }
}

/** The Secret in which Helm would keep the revision. */
export function recordFor(revision: Revision): Manifest {
  const { name, namespace, version, info } = revision;
  const labels = { owner: "helm", name, version: String(version), status: info.status };
  return {
    ...SECRET,
    type: "helm.sh/release.v1",
    metadata: { name: `sh.helm.release.v1.${name}.v${version}`, namespace, labels },
    data: { release: btoa(gzipSync(JSON.stringify(revision)).toString("base64")) },
  };
}

/** Nothing if there is no such release. It reads no further back than the first mark. */
export async function historyOf(client: KubeClient, release: ReleaseName): Promise<History | undefined> {
  const records = await recordsOf(client, release);
  const hasEverWorked = records.some(({ metadata }) => /^(deployed|superseded)$/.test(metadata.labels?.status ?? ""));
  let newest: Revision | undefined;
  for (const record of records) {
    const revision = await revisionIn(client, record);
    newest ??= revision;
    const mark = markIn(revision?.info.description);
    if (newest && mark) return { newest, mark, hasEverWorked };
  }
  return newest && { newest, hasEverWorked };
}

/** The revision that runs, which is not the newest after an upgrade that failed. */
export async function deployedRevision(client: KubeClient, { newest }: History): Promise<Revision | undefined> {
  if (newest.info.status === "deployed") return newest;
  const record = (await recordsOf(client, newest)).find(({ metadata }) => metadata.labels?.status === "deployed");
  return record && revisionIn(client, record);
}

/** Without hooks and the chart's `crds` folder. */
export function objectsIn({ manifest = "" }: Revision): Manifest[] {
  return readManifests(manifest);
}
