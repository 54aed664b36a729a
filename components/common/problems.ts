import { RunError } from "@pulumi/pulumi/errors";
import { formatPath, type Path } from "./paths";

/** Something wrong with the input. No field ever holds a secret. */
export interface Problem {
  readonly severity: "error" | "warning";
  readonly path: Path;
  readonly cause: string;
  readonly fix: string;
  /** `file:line:column`, where the path alone would not lead to it. */
  readonly place?: string;
}

export function error(path: Path, cause: string, fix: string): Problem {
  return { severity: "error", path, cause, fix };
}

export function warning(path: Path, cause: string, fix: string): Problem {
  return { severity: "warning", path, cause, fix };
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
  return [heading, ...`${problem.cause}\n${problem.fix}`.split("\n").map((line) => `  ${line}`)].join("\n");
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

export class ProblemsError extends UserError {
  constructor(
    readonly problems: readonly Problem[],
    subject: string,
    locate: (path: Path) => string | undefined = () => undefined,
  ) {
    const heading = `${subject} has ${count(problems.filter(isError).length, "problem")}. Nothing was changed.`;
    const texts = (severity: Problem["severity"]): string[] =>
      problems
        .filter((problem) => problem.severity === severity)
        .map((problem) => formatProblem(problem, locate(problem.path)))
        // Each starts with its file and line.
        .sort(new Intl.Collator("en", { numeric: true }).compare);
    super([heading, ...texts("error"), ...texts("warning")].join("\n\n"));
  }
}
