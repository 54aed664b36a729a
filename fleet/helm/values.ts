/** An entry's values: its files and its own keys merged as Helm merges them, with secrets in their places. */
import { version as providerVersion } from "@pulumi/kubernetes/package.json";
import {
  deepMerge,
  error,
  formatPath,
  isPlainObject,
  mapValues,
  memoized,
  type Path,
  type PlainObject,
  type Problem,
  type Problems,
  valueAt,
} from "../../components/common";
import type { Stack } from "../model";
import type { Site } from "../site";
import { Fault } from "../stack/marks";
import { checkSecretName } from "../stack/references";
import { onlyKey } from "../stack/secrets";
import type { ChartEntry } from "./schema";
import { warning } from "./warnings";
import { readHelmYaml } from "./yaml";

/** Earlier providers drop every key whose value is null, even one from `valueYamlFiles`. */
const FIRST_WITH_NULL = "4.30";
const PASSES_NULL = providerVersion.localeCompare(FIRST_WITH_NULL, "en", { numeric: true }) >= 0;
const MOST_LISTED = 5;

const NOT_A_MAP = new Fault(
  "This must be a map of values, but it is text or a list.",
  "To read the values from a file, write { fromFile: FILE }.",
  "wrong-type",
);

function merged(maps: readonly PlainObject[]): PlainObject {
  return maps.reduce(deepMerge, {});
}

const readFile = memoized((text: string): PlainObject | Fault => {
  const documents = readHelmYaml(text);
  if (documents instanceof Fault) return documents;
  return documents.every(isPlainObject) ? merged(documents) : NOT_A_MAP;
});

/** One file, or the entry's own values. */
interface Layer {
  readonly key: Path;
  readonly isFile: boolean;
  readonly values: PlainObject | Fault;
}

function layersOf({ valueFiles, values }: ChartEntry): Layer[] {
  const layer = (key: Path, written: PlainObject | string): Layer =>
    typeof written === "string"
      ? { key, isFile: true, values: readFile(written) }
      : { key, isFile: false, values: written };
  return [...valueFiles.map((text, index) => layer(["valueFiles", index], text)), layer(["values"], values)];
}

function mergedValues(layers: readonly Layer[]): PlainObject {
  return merged(layers.map(({ values }) => values).filter(isPlainObject));
}

interface Visitor {
  secret(name: string, path: Path): unknown;
  /** Gives nothing to leave the key out. */
  nothing(path: Path): null | undefined;
}

/** A copy with each `{ secret: NAME }` and each null key replaced. `{ secret: { literal: TEXT } }` is a real key. */
function resolved(value: unknown, path: Path, visitor: Visitor): unknown {
  if (value === null && typeof path.at(-1) === "string") return visitor.nothing(path);
  if (Array.isArray(value)) return value.map((item, index) => resolved(item, [...path, index], visitor));
  if (!isPlainObject(value)) return value;
  const name = path.length > 0 ? onlyKey(value, "secret") : undefined;
  if (name !== undefined) return visitor.secret(name, path);
  const copy = mapValues(
    value,
    (item, key) => (key === "secret" ? onlyKey(item, "literal") : undefined) ?? resolved(item, [...path, key], visitor),
  );
  return Object.fromEntries(Object.entries(copy).filter(([, item]) => item !== undefined));
}

/** A file has no places of its own, so a problem in one stands at its key and names the value. */
function placed(layers: readonly Layer[], path: Path, problem: Problem): Problem {
  const { key = ["values"], isFile } = layers.findLast(({ values }) => valueAt(values, path) !== undefined) ?? {};
  return isFile
    ? { ...problem, path: key, cause: `At ${formatPath(path)} in this file: ${problem.cause}` }
    : { ...problem, path: [...key, ...path] };
}

function ignoredNulls(paths: readonly Path[]): Problem {
  const rest = paths.length > MOST_LISTED ? ` and ${paths.length - MOST_LISTED} more` : "";
  return warning(
    "chart-null-ignored",
    ["values"],
    `The chart's default stays for ${paths.slice(0, MOST_LISTED).map(formatPath).join(", ")}${rest}, ` +
      `because @pulumi/kubernetes ${providerVersion} does not pass null on to Helm.`,
    `Set a value that the chart takes for none, such as false, "" or []. Or use ${FIRST_WITH_NULL} or later.`,
  );
}

/** The paths start at the entry. */
export function* checkChartValues(stack: Stack, entry: ChartEntry): Problems {
  const layers = layersOf(entry);
  for (const { key, values } of layers)
    if (values instanceof Fault) yield error(values.code, key, values.cause, values.fix);
  const unknown: Problem[] = [];
  const nulls: Path[] = [];
  const literal = 'If the chart has a key called "secret" here, write: secret: { literal: TEXT }';
  resolved(mergedValues(layers), [], {
    secret(name, path) {
      for (const problem of checkSecretName(stack, [], name))
        unknown.push(placed(layers, [...path, "secret"], { ...problem, fix: `${problem.fix}\n${literal}` }));
    },
    nothing: (path) => void nulls.push(path),
  });
  yield* unknown;
  if (nulls.length > 0 && !PASSES_NULL) yield ignoredNulls(nulls);
}

/** A null that the provider would drop is left out, so that the recording holds what Helm gets. */
export function valuesOf(entry: ChartEntry, secret: Site["secret"]): PlainObject {
  const visitor: Visitor = { secret: (name) => secret(name), nothing: () => (PASSES_NULL ? null : undefined) };
  return resolved(mergedValues(layersOf(entry)), [], visitor) as PlainObject;
}
