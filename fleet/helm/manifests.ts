import { isPlainObject, UserError, valueAt } from "../../components/common";
import type { Manifest } from "../recording/recording";
import { Fault } from "../stack/marks";
import { readHelmYaml } from "./yaml";

/** Templates leave many keys and list entries empty, which Kubernetes takes as absent. */
function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutBlanks);
  if (!isPlainObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutBlanks(item)]));
}

function objectsOf(document: unknown): Manifest[] {
  const items = valueAt(document, ["items"]);
  if (Array.isArray(items) && String(valueAt(document, ["kind"])).endsWith("List")) return items.flatMap(objectsOf);
  if (!isPlainObject(document) || typeof document.kind !== "string") return [];
  const metadata = isPlainObject(document.metadata) ? document.metadata : {};
  // A hook may leave its name to the server.
  const name = String(metadata.name ?? metadata.generateName ?? "");
  return [
    { ...document, apiVersion: String(document.apiVersion), kind: document.kind, metadata: { ...metadata, name } },
  ];
}

/** The objects in what a chart has rendered. */
export function readManifests(text: string): Manifest[] {
  const documents = readHelmYaml(text);
  if (documents instanceof Fault) throw new UserError(`What a chart has rendered cannot be read. ${documents.cause}`);
  return documents.map(withoutBlanks).flatMap(objectsOf);
}
