/** Turns merged data into plain data for the schema, and says what is wrong with each mark in it. */
import {
  ANY,
  error,
  formatPath,
  isPlainObject,
  leafIssues,
  matches,
  type Path,
  type Pattern,
  type PlainObject,
  type Problem,
  problemsOfIssue,
  startsWith,
  valueAt,
} from "../../components/common";
import { warning } from "../warnings";
import type { Catalog } from "./catalog";
import { LIMITS, MOST_VALUES } from "./limits";
import { BLANK, Fault, REMOVED, Respelt } from "./marks";
import { isOctal } from "./scalars";
import { fatal } from "./text";
import { hasPlaceholder } from "./variables";

export interface Settled {
  readonly data: PlainObject;
  readonly problems: readonly Problem[];
  /** The values left out because they have an error. */
  readonly dropped: readonly Path[];
}

/** File modes are the one place where people mean an octal number. */
const MODE_KEYS: readonly unknown[] = ["mode", "defaultMode"];

/** Read as Kubernetes would: `null` deletes a field of the object, and the object's kind says where a number fits. */
const PATCH_CONTENTS = inClusters([
  ["patches", ANY, "merge", ANY],
  ["patches", ANY, "json", ANY, "value"],
]);

function inClusters(patterns: readonly Pattern[]): Pattern[] {
  return patterns.map((pattern) => ["clusters", ANY, ...pattern]);
}

/** A feature's key may be the stack's as well as a cluster's. */
function anywhere(patterns: readonly Pattern[]): Pattern[] {
  return [...patterns, ...inClusters(patterns)];
}

/** The keys that turn something on, even with an empty value. */
function declarationsOf({ fleetKeys, componentKeys }: Catalog): Pattern[] {
  return [...fleetKeys.map((key) => [key]), ...inClusters([[], ["nodes", ANY], ...componentKeys.map((key) => [key])])];
}

/** A copy in which `change` has replaced each scalar and mark. A key that it gives `undefined` for is left out. */
function mapLeaves(data: PlainObject, change: (value: unknown, path: Path) => unknown): PlainObject {
  let values = 0;
  const visit = (value: unknown, path: Path): unknown => {
    if (++values > LIMITS.values) {
      const cause = `With its profiles expanded, the stack is past the limit of ${MOST_VALUES}.`;
      throw fatal([{ path: path.slice(0, 2) }, new Fault(cause, "Split the fleet into several stacks.", "too-large")]);
    }
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (!isPlainObject(value)) return change(value, path);
    const entries = Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key])]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  };
  return visit(data, []) as PlainObject;
}

function isHuge({ value }: Respelt): boolean {
  return Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER;
}

function misread(path: Path, mark: Respelt): Problem {
  const { typed, value } = mark;
  if (isHuge(mark)) {
    return error(
      "wrong-type",
      path,
      "YAML reads this as a number, too large to keep all its digits.",
      "Put it in quotes.",
    );
  }
  const reading = typeof value === "boolean" ? value : `the ${isOctal(mark) ? "octal " : ""}number ${value}`;
  const fix = isOctal(mark)
    ? "Drop the leading zero, or put it in quotes if it is text."
    : `Write "${typed}" in quotes, or ${value}.`;
  return error("wrong-type", path, `YAML reads ${typed} as ${reading}, which is not what was typed.`, fix);
}

/**
 * Asks the schema about the data as it was typed. `8.0` is fine where only a number will do, but not where text would
 * do too. A `null` that removes nothing is fine, unless its key is unknown.
 */
function checkAsTyped(
  { features, stackSchema, isSwitch }: Catalog,
  merged: PlainObject,
  respelt: readonly [Path, Respelt][],
  idle: ReadonlySet<string>,
): Problem[] {
  if (respelt.length === 0 && idle.size === 0) return [];
  const { profiles: _, ...asTyped } = mapLeaves(merged, (value, path) => {
    if (value instanceof Respelt) return value.typed;
    if (value === null || value === BLANK) return null;
    return value === REMOVED || value instanceof Fault || (value === false && isSwitch(path)) ? undefined : value;
  });
  const issues = stackSchema.safeParse(asTyped).error?.issues ?? [];
  const noText = leafIssues(issues).filter(
    (issue) => issue.code === "invalid_type" || (issue.code === "invalid_value" && typeof issue.values[0] !== "string"),
  );
  const takesNoText = new Set(noText.map(({ path }) => formatPath(path as Path)));
  const unknown = issues
    .filter(({ code }) => code === "unrecognized_keys")
    .flatMap((issue) => problemsOfIssue(stackSchema, asTyped, issue));
  const isUnknown = new Set(unknown.map(({ path }) => formatPath(path)));
  const ownFormats = anywhere(features.flatMap((feature) => feature.ownFormats ?? []));
  const isAmbiguous = ([path, mark]: [Path, Respelt]): boolean => {
    if (path.some((_, index) => isUnknown.has(formatPath(path.slice(0, index + 1))))) return false;
    if (isOctal(mark) && !MODE_KEYS.includes(path.at(-1))) return true;
    return isHuge(mark) || !(takesNoText.has(formatPath(path)) || ownFormats.some((each) => startsWith(path, each)));
  };
  return [
    ...respelt.filter(isAmbiguous).map(([path, mark]) => misread(path, mark)),
    ...unknown.filter(({ path }) => idle.has(formatPath(path))),
  ];
}

/** The result has no `profiles`, since they have been merged into the clusters. */
export function settle(catalog: Catalog, merged: PlainObject): Settled {
  const declarations = declarationsOf(catalog);
  const keepsNull = anywhere(catalog.features.flatMap((feature) => feature.keepsNull ?? []));
  const verbatim = inClusters([["vars", ANY], ...catalog.features.flatMap((feature) => feature.verbatim ?? [])]);
  const problems: Problem[] = [];
  const respelt: [Path, Respelt][] = [];
  const idle = new Set<string>();
  const { profiles: _, ...data } = mapLeaves(merged, (value, path) => {
    if (value instanceof Fault) {
      problems.push(error(value.code, path, value.cause, value.fix));
      return undefined;
    }
    if (PATCH_CONTENTS.some((each) => startsWith(path, each))) {
      if (value === null || value === REMOVED) return null;
      if (value instanceof Respelt && !isHuge(value)) return value.value;
    }
    if (value === REMOVED || startsWith(path, ["profiles"])) return undefined;
    if (value === null && keepsNull.some((each) => startsWith(path, each))) return null;
    if (value === null || value === BLANK) {
      // The schema refuses an empty entry of a list.
      if (typeof path.at(-1) === "number") return null;
      idle.add(formatPath(path));
      if (declarations.some((each) => matches(path, each))) {
        const cause = "This is empty or null, so it declares nothing, and there is nothing for it to remove.";
        problems.push(
          warning("declares-nothing", path, cause, "Write {} for the defaults, mend the name, or delete the line."),
        );
      }
      return undefined;
    }
    if (
      hasPlaceholder(value) &&
      startsWith(path, ["clusters", ANY]) &&
      !valueAt(merged, [...path.slice(0, 2), "vars"])
    ) {
      const cause = "This has a placeholder, which stays as it is, because the cluster has no vars.";
      problems.push(warning("placeholder-not-filled", path, cause, "Give the cluster vars. {} is enough."));
    }
    if (value instanceof Respelt && verbatim.some((each) => startsWith(path, each))) return value.typed;
    if (value instanceof Respelt) respelt.push([path, value]);
    const plain = value instanceof Respelt ? value.value : value;
    return plain === false && catalog.isSwitch(path) ? undefined : plain;
  });
  const all = [...problems, ...checkAsTyped(catalog, merged, respelt, idle)];
  return { data, problems: all, dropped: all.filter(({ severity }) => severity === "error").map(({ path }) => path) };
}
