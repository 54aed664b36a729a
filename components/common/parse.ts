import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { groupBy, isPlainObject, uniqueBy, valueAt } from "./data";
import { type Dropped, isDamaged, undamaged } from "./dropped";
import { checkDigests, type ImageSettings } from "./images";
import { problemsOfIssue } from "./issues";
import { formatPath, type Path } from "./paths";
import { formatProblem, isError, type Problem, type Problems, ProblemsError } from "./problems";
import { checkValues } from "./value-checks";

export interface Parsed<T> {
  /** What remains valid once the faulty parts are left out. Fit for further checks only, if there are problems. */
  readonly value: T | undefined;
  readonly problems: readonly Problem[];
  readonly dropped: Dropped;
}

/** A copy without the keys at `paths`. */
export function without(data: unknown, paths: readonly Path[]): unknown {
  const byStep = groupBy(paths, ([step]) => String(step));
  const below = (item: unknown, step: string | number): unknown => {
    const rests = byStep.get(String(step))?.map((path) => path.slice(1));
    return rests ? without(item, rests) : item;
  };
  if (Array.isArray(data)) return data.map(below);
  if (!isPlainObject(data)) return data;
  const kept = Object.entries(data).filter(([key]) => !byStep.get(key)?.some((path) => path.length === 1));
  return Object.fromEntries(kept.map(([key, item]) => [key, below(item, key)]));
}

/** The nearest key at or above `path` that can be left out. A list is left out as a whole, so that no index shifts. */
function removable(data: unknown, path: Path): Path {
  const present = typeof path.at(-1) === "string" && valueAt(data, path) !== undefined;
  return path.length === 0 || present ? path : removable(data, path.slice(0, -1));
}

/** The problems that do not follow from `dropped`. Indexed, because one typo in a profile can reach 1,000 clusters. */
function unrelatedTo(dropped: readonly Path[], problems: readonly Problem[]): Problem[] {
  const branchOf = (path: Path): string => formatPath(path.slice(0, 2));
  const shallow = dropped.filter((path) => path.length < 2);
  const byBranch = groupBy(dropped, branchOf);
  return problems.filter((problem) => {
    const near = problem.path.length < 2 ? dropped : [...shallow, ...(byBranch.get(branchOf(problem.path)) ?? [])];
    return !isDamaged(near, problem.path);
  });
}

/** For a value of the wrong type, keeps only that issue. zod would also report its length as out of range. */
function withoutFollowUps(issues: readonly z.core.$ZodIssue[]): z.core.$ZodIssue[] {
  const mistyped = new Set(
    issues.filter(({ code }) => code === "invalid_type").map(({ path }) => JSON.stringify(path)),
  );
  return issues.filter(({ code, path }) => code === "invalid_type" || !mistyped.has(JSON.stringify(path)));
}

/** Parses as much as it can, so that one mistake does not hide the next. `reported` lists parts known to be faulty. */
export function parse<T>(schema: z.ZodType<T>, data: unknown, reported: readonly Path[] = []): Parsed<T> {
  const problems: Problem[] = [];
  const dropped = [...reported];
  for (let rest = data; ; ) {
    const result = schema.safeParse(rest, { reportInput: true });
    if (result.success)
      return { value: result.data, problems: [...problems, ...checkValues(schema, result.data)], dropped };
    const found = withoutFollowUps(result.error.issues).flatMap((issue) => problemsOfIssue(schema, rest, issue));
    const fresh = unrelatedTo(dropped, found);
    problems.push(...uniqueBy(fresh, ({ path, cause }) => `${formatPath(path)} ${cause}`));
    const paths = found.map(({ path }) => removable(rest, path));
    if (paths.some((path) => path.length === 0)) return { value: undefined, problems, dropped };
    dropped.push(...paths);
    rest = without(rest, paths);
  }
}

/**
 * A component's first step, before `super`: its arguments with their defaults, or one error with every problem.
 * Warnings are logged, unless a fleet has already reported them with their place.
 */
export function parseArgs<T extends { readonly logWarnings?: boolean; readonly images?: ImageSettings }>(
  subject: string,
  schema: z.ZodType<T>,
  args: unknown,
  check: (args: T, dropped: Dropped) => Problems = () => [],
): T {
  const { value, problems, dropped } = parse(schema, args);
  const all = [
    ...problems,
    ...undamaged(dropped, value ? [...checkDigests(value.images ?? {}), ...check(value, dropped)] : []),
  ];
  if (value === undefined || all.some(isError)) throw new ProblemsError(all, subject);
  if (value.logWarnings !== false) for (const problem of all) void pulumi.log.warn(formatProblem(problem, subject));
  return value;
}
