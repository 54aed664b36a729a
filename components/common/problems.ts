import { RunError } from "@pulumi/pulumi/errors";
import type { ErrorCode } from "./error-codes";
import { formatPath, type Path } from "./paths";

/** Something wrong with the input. No field ever holds a secret. */
export interface Problem {
  readonly severity: "error" | "warning";
  /** The same in every release. An error has its kind, and each warning a code of its own. */
  readonly code: string;
  readonly path: Path;
  readonly cause: string;
  readonly fix: string;
  /** `file:line:column`, where the path alone would not lead to it. */
  readonly place?: string;
  /** `file:line` of the inventory's row, if `place` is elsewhere. */
  readonly row?: string;
}

export function error(code: ErrorCode, path: Path, cause: string, fix: string): Problem {
  return { severity: "error", code, path, cause, fix };
}

/** What each warning means, by its code. The reference prints it, and `accept` takes these codes. */
export type Warnings<Code extends string = string> = Readonly<Record<Code, string>>;

/** Gives the function that makes the warnings of one table, so that no code can be missing from it. */
export function warningFrom<Code extends string>(_table: Warnings<Code>) {
  return (code: Code, path: Path, cause: string, fix: string): Problem => ({
    severity: "warning",
    code,
    path,
    cause,
    fix,
  });
}

/** What a check yields. */
export type Problems = Iterable<Problem>;

export function isError(problem: Problem): boolean {
  return problem.severity === "error";
}

/** Moves problems or requirements from a component's arguments to where those stand: below a path, or as `to` says. */
export function under<T extends { readonly path?: Path }>(to: Path | ((path: Path) => Path), items: Iterable<T>): T[] {
  const place = typeof to === "function" ? to : (path: Path) => [...to, ...path];
  return Array.from(items, (item) => ({ ...item, path: place(item.path ?? []) }));
}

/** `place` is `file:line:column`, where that is known. */
export function formatProblem(problem: Problem, place?: string): string {
  const heading = [isError(problem) ? "" : "warning:", problem.place ?? place, formatPath(problem.path)]
    .filter(Boolean)
    .join(" ");
  return [
    heading,
    ...`${problem.cause}\n${problem.fix}\n${problem.row ? `Row: ${problem.row}\n` : ""}Code: ${problem.code}`
      .split("\n")
      .map((line) => `  ${line}`),
  ].join("\n");
}

/** "1 node", "2 nodes". */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** A failure that the user can fix. Pulumi and the command line print its message without a stack trace. */
export class UserError extends RunError {
  // Pulumi passes a trace to util.inspect, which in Node 20.20 loops on one of its frames until a string overflows.
  override stack = undefined;
}

const inReadingOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Errors first. Each text starts with its file and line, and is sorted by them. */
function listed(problems: readonly Problem[]): string[] {
  return [problems.filter(isError), problems.filter((problem) => !isError(problem))].flatMap((some) =>
    some.map((problem) => formatProblem(problem)).sort(inReadingOrder),
  );
}

export class ProblemsError extends UserError {
  readonly problems: readonly Problem[];

  /** Without a `subject` there is no total, which suits a fault that has kept the other checks from running. */
  constructor(
    problems: readonly Problem[],
    subject?: string,
    locate: (path: Path) => string | undefined = () => undefined,
    shorten: (all: readonly Problem[]) => readonly Problem[] = (all) => all,
  ) {
    const placed = problems.map((problem) => ({ ...problem, place: problem.place ?? locate(problem.path) }));
    const total = `${subject} has ${count(problems.filter(isError).length, "problem")}. Nothing was changed.`;
    super([...(subject === undefined ? [] : [total]), ...listed(shorten(placed))].join("\n\n"));
    this.problems = placed;
  }
}
