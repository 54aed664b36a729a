/** From the entries of `objects` to manifests that are fit to deploy, and the problems of those that are not. */
import {
  error,
  isPlainObject,
  type Path,
  type PlainObject,
  type Problem,
  type Problems,
  parse,
  sortedEntries,
  under,
  valueAt,
  withoutNulls,
} from "../../../components/common";
import { describeObject, type Manifest, qualifiedKind } from "../../recording/recording";
import { withoutServerFields } from "./exported";
import { checkKind, isNamespaced } from "./kinds";
import type { Cluster, Entry } from "./schema";
import { IDENTITY, SHAPES } from "./shapes";

export interface Declared {
  readonly manifest: Manifest;
  readonly entry: string;
  /** The path from the entry to the manifest. */
  readonly within: Path;
  readonly after: readonly string[];
}

/** Each path starts at what was read. */
interface Reading {
  readonly found: readonly Pick<Declared, "manifest" | "within">[];
  readonly problems: readonly Problem[];
}

const KUBERNETES_NAMESPACES = ["default", "kube-node-lease", "kube-public", "kube-system"];

function refused(...problems: readonly Problem[]): Reading {
  return { found: [], problems };
}

function together(parts: readonly (readonly [at: Path, reading: Reading])[]): Reading {
  return {
    found: parts.flatMap(([at, { found }]) => found.map((each) => ({ ...each, within: [...at, ...each.within] }))),
    problems: parts.flatMap(([at, { problems }]) => under(at, problems)),
  };
}

/** Refuses what would change on its way through Pulumi. In a CRD's schema, the server itself rounds a large number. */
function* checkCarried(value: unknown, path: Path, mayRound: boolean): Problems {
  if (path.at(-1) === "__proto__" || (path.length === 1 && (path[0] === "id" || path[0] === "urn")))
    yield error("invalid-value", path, "Pulumi cannot hold a key of this name here.", "Rename or remove it.");
  if (typeof value === "number" && !(Math.abs(value) <= (mayRound ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER)))
    yield error(
      "wrong-type",
      path,
      "YAML reads this as a number that Pulumi cannot hold exactly.",
      "Put it in quotes.",
    );
  const parts = Array.isArray(value) ? value.entries() : isPlainObject(value) ? Object.entries(value) : [];
  for (const [step, part] of parts) yield* checkCarried(part, [...path, step], mayRound);
}

function* checkOwnable(manifest: Manifest): Problems {
  const [kind, object] = [qualifiedKind(manifest), describeObject(manifest)];
  const owners = (valueAt(manifest, ["metadata", "ownerReferences"]) ?? []) as PlainObject[];
  if (kind === "Namespace" && KUBERNETES_NAMESPACES.includes(manifest.metadata.name)) {
    const fix = "Remove this manifest. Your objects can be in that namespace without it.";
    yield error("foreign-object", ["metadata", "name"], `${object} belongs to Kubernetes.`, fix);
  }
  if (kind === "Node") {
    const cause = `${object} belongs to its kubelet, and removing this manifest would delete it.`;
    yield error("foreign-object", ["kind"], cause, "Put its labels and annotations under the cluster's nodes.");
  }
  if (owners.some(({ controller }) => controller)) {
    const cause = `${object} is made by the controller of another object, which would undo what the stack sets.`;
    const fix = "Remove this manifest, and declare its owner instead.";
    yield error("foreign-object", ["metadata", "ownerReferences"], cause, fix);
  }
}

/** Like the API server, this ignores an empty namespace, and one on a kind that has none. */
function withoutIdleNamespace(data: PlainObject): PlainObject {
  const { apiVersion, kind, metadata } = data;
  if (!isPlainObject(metadata)) return data;
  const { namespace, ...rest } = metadata;
  const isIdle = namespace === "" || isNamespaced({ apiVersion: String(apiVersion), kind: String(kind) }) === false;
  return isIdle ? { ...data, metadata: rest } : data;
}

function readManifest(data: PlainObject): Reading {
  const written = withoutIdleNamespace(data) as Manifest;
  const ofIdentity = parse(IDENTITY, written).problems;
  if (ofIdentity.length > 0) return refused(...ofIdentity);
  const kind = qualifiedKind(written);
  const shape = SHAPES.get(kind);
  const ofKind = checkKind(written);
  if (ofKind.length > 0) return refused(...ofKind);
  const manifest = withoutServerFields(written);
  const problems = [
    ...checkOwnable(written),
    ...(shape ? parse(shape, written).problems : []),
    ...checkCarried(manifest, [], kind === "CustomResourceDefinition"),
  ];
  return problems.length > 0 ? refused(...problems) : { found: [{ manifest, within: [] }], problems };
}

/** Nothing unless it is a list. The API server writes the items of a `PodList` without their kind. */
export function itemsOf({
  apiVersion,
  kind,
  items = kind === "List" ? [] : undefined,
}: PlainObject): unknown[] | undefined {
  if (!(typeof kind === "string" && kind.endsWith("List") && Array.isArray(items))) return undefined;
  const implied = kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) };
  return items.map((item) => (isPlainObject(item) ? { ...implied, ...item } : item));
}

/** One manifest, or a list of them. */
function readDocument(data: unknown): Reading {
  if (!isPlainObject(data)) {
    const fix = "Write a map with apiVersion, kind and metadata. Put a --- line between two.";
    return refused(error("wrong-type", [], "This is not a Kubernetes manifest.", fix));
  }
  const items = itemsOf(data);
  return items ? together(items.map((item, index) => [["items", index], readDocument(item)])) : readManifest(data);
}

function readEntry({ fromFile: file, after: _, ...inline }: Entry): Reading {
  const [stray] = Object.keys(inline);
  if (file && stray !== undefined) {
    const fix = "Change the file, or move this to an entry of its own. Only after may stand beside fromFile.";
    return refused(
      error("conflict", [stray], "An entry is either a file or an inline manifest, and this is both.", fix),
    );
  }
  if (file?.fault) {
    const { place, fault } = file.fault;
    return refused({ ...error(fault.code, ["fromFile"], fault.cause, fault.fix), place });
  }
  const documents: [Path, unknown][] = file?.documents.map((each, index) => [["fromFile", index], each]) ?? [];
  if (stray !== undefined) documents.push([[], inline]);
  const reading = together(documents.map(([at, data]) => [at, readDocument(withoutNulls(data))]));
  if (reading.found.length + reading.problems.length > 0) return reading;
  // A failed `kubectl get > FILE` leaves an empty file, which would delete all that the file held before.
  const cause = `${file?.name ?? "This entry"} holds no object.`;
  return refused(
    error("missing-key", [], cause, "Give it a manifest or a fromFile that has one, or remove the entry."),
  );
}

/** The clusters of a profile share its files, and each is read once. */
const readings = new WeakMap<object, Reading>();

function readOnce(entry: Entry): Reading {
  const { fromFile: file, after: _, ...inline } = entry;
  const key = file && Object.keys(inline).length === 0 ? file : entry;
  const reading = readings.get(key) ?? readEntry(entry);
  readings.set(key, reading);
  return reading;
}

/** The problems' paths start at `objects`. */
export function readObjects({ objects = {} }: Cluster): { declared: Declared[]; problems: Problem[] } {
  const entries = sortedEntries(objects);
  return {
    declared: entries.flatMap(([name, entry]) =>
      readOnce(entry).found.map((each) => ({ ...each, entry: name, after: entry.after ?? [] })),
    ),
    problems: entries.flatMap(([name, entry]) => under([name], readOnce(entry).problems)),
  };
}
