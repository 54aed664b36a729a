/** A cell is text. Once it is filled in, it takes the type that its key wants. */
import {
  ANY,
  formatPath,
  isPlainObject,
  leafIssues,
  mapValues,
  type Path,
  type Pattern,
  type PlainObject,
  startsWith,
  valueAt,
} from "../../components/common";
import type { Catalog } from "./catalog";
import { Filled } from "./marks";
import { settle } from "./settle";

/** In Kubernetes' objects, all that these hold is text. */
const TEXT_HOLDERS: readonly unknown[] = [
  "labels",
  "annotations",
  "matchLabels",
  "nodeSelector",
  "selector",
  "data",
  "stringData",
  "args",
  "command",
  "values",
];

function replaced(value: unknown, path: Path, choose: (filled: Filled, path: Path) => unknown): unknown {
  if (value instanceof Filled) return choose(value, path);
  if (Array.isArray(value)) return value.map((item, index) => replaced(item, [...path, index], choose));
  return isPlainObject(value) ? mapValues(value, (item, key) => replaced(item, [...path, key], choose)) : value;
}

/** The places in a cluster that are in somebody else's format, so that the schema does not say what they want. */
function openPlaces({ features }: Catalog): Pattern[] {
  return [
    ["patches", ANY, "merge"],
    ["patches", ANY, "json"],
    ...features.flatMap(({ ownFormats = [], keepsNull = [] }) => [...ownFormats, ...keepsNull]),
  ];
}

function holdsText(path: Path): boolean {
  const [list, holder, key] = [path.at(-3), path.at(-2), path.at(-1)];
  const isChartValue = holder === "values" && typeof key === "string";
  return (
    (TEXT_HOLDERS.includes(holder) && !isChartValue) ||
    key === "name" ||
    key === "tag" ||
    (list === "env" && key === "value")
  );
}

function typed(catalog: Catalog, cluster: unknown): unknown {
  let marks = 0;
  const asText = replaced(cluster, [], ({ text }) => {
    marks++;
    return text;
  });
  if (marks === 0) return cluster;
  const plain = valueAt(settle(catalog, { clusters: { one: asText } }).data, ["clusters", "one"]);
  const issues = leafIssues(catalog.clusterSchema.safeParse(plain).error?.issues ?? []);
  const takesNoText = new Set(
    issues
      .filter(
        (issue) =>
          issue.code === "invalid_type" || (issue.code === "invalid_value" && typeof issue.values[0] !== "string"),
      )
      .map(({ path }) => formatPath(path as Path)),
  );
  const open = openPlaces(catalog);
  return replaced(cluster, [], ({ text, value }, path) => {
    const isOpen = open.some((each) => startsWith(path, each));
    const isMeant = isOpen && String(value) === text && !holdsText(path);
    return isMeant || takesNoText.has(formatPath(path)) ? value : text;
  });
}

/** The merged settings, with a plain value for each `Filled`. */
export function withTypes(catalog: Catalog, merged: PlainObject): PlainObject {
  if (!isPlainObject(merged.clusters)) return merged;
  const clusters = mapValues(merged.clusters, (each) => (valueAt(each, ["vars"]) ? typed(catalog, each) : each));
  return { ...merged, clusters };
}
