/** The objects to import, from files or from a cluster. */
import { isPlainObject, type PlainObject, UserError, valueAt, withoutNulls } from "../../components/common";
import { KUEUE_GROUP } from "../../components/kueue";
import { itemsOf } from "../../fleet/features/objects/read";
import type { KubeClient } from "../../fleet/live/client";
import type { Manifest } from "../../fleet/recording/recording";
import { ManifestFile } from "../../fleet/stack/manifest-file";
import { Fault } from "../../fleet/stack/marks";
import { fatal, readText } from "../../fleet/stack/text";

export const QUEUEING_KINDS = [
  ...["Topology", "ResourceFlavor", "Cohort", "ProvisioningRequestConfig", "AdmissionCheck"],
  ...["ClusterQueue", "LocalQueue", "WorkloadPriorityClass"],
];

const DISPATCH_KINDS = ["MultiKueueConfig", "MultiKueueCluster"];

const NO_MANIFEST = new Fault(
  "This is not a Kubernetes manifest.",
  "Give objects as kubectl get -o yaml writes them, with a --- line between two. Render a template first.",
  "wrong-type",
);

function manifestsIn(document: unknown, place: string): Manifest[] {
  if (!isPlainObject(document) || typeof document.kind !== "string") throw fatal([place, NO_MANIFEST]);
  const items = itemsOf(document);
  if (items) return items.flatMap((item) => manifestsIn(item, place));
  const name = valueAt(document, ["metadata", "name"]) ?? valueAt(document, ["metadata", "generateName"]) ?? "";
  // YAML reads a template's {{ name }} as a map.
  if ([name, valueAt(document, ["metadata", "namespace"])].some(isPlainObject)) throw fatal([place, NO_MANIFEST]);
  const metadata = { ...(document.metadata as PlainObject), name: String(name) };
  return [{ ...document, apiVersion: String(document.apiVersion), metadata } as Manifest];
}

export function readFile(path: string): Manifest[] {
  const text = readText(path, "Check the path.");
  if (text instanceof Fault) throw fatal([undefined, text]);
  const file = new ManifestFile(path, text);
  if (file.fault) throw fatal([file.fault.place, file.fault.fault]);
  return file.documents.flatMap((document, index) => manifestsIn(withoutNulls(document), file.placeOf([index])));
}

export async function readCluster(client: KubeClient): Promise<Manifest[]> {
  const versions = ["v1beta2", "v1beta1"].map((version) => `${KUEUE_GROUP}/${version}`);
  const served = await Promise.all(versions.map((apiVersion) => client.serves({ apiVersion, kind: "ClusterQueue" })));
  const apiVersion = versions[served.indexOf(true)];
  if (!apiVersion) throw new UserError("This cluster has no Kueue.\n  Check --context, or pass --from FILE.");
  const lists = [...QUEUEING_KINDS, ...DISPATCH_KINDS].map(async (kind) =>
    (await client.list({ apiVersion, kind })).map((each) => withoutNulls({ ...each, apiVersion, kind }) as Manifest),
  );
  return (await Promise.all(lists)).flat();
}

/** The namespace of Kueue's own ConfigMap, if it has the usual name. */
export async function namespaceOfKueue(client: KubeClient, configMap: string): Promise<string | undefined> {
  const query = { fieldSelector: `metadata.name=${configMap}` };
  const [found] = await client.list({ apiVersion: "v1", kind: "ConfigMap" }, query, { metadataOnly: true });
  return found?.metadata.namespace;
}
