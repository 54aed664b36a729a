/** Paths into settings, and patterns for them. */

/** The keys and list indexes that lead to a value. */
export type Path = readonly (string | number)[];

/** In a pattern, it stands for one key or index. */
export const ANY = Symbol("any");

export type Pattern = readonly (string | number | typeof ANY)[];

/** True if one of the two starts with the other. */
export function overlaps(path: Path, pattern: Pattern): boolean {
  return pattern.every((step, index) => index >= path.length || step === ANY || step === path[index]);
}

export function startsWith(path: Path, pattern: Pattern): boolean {
  return path.length >= pattern.length && overlaps(path, pattern);
}

export function matches(path: Path, pattern: Pattern): boolean {
  return path.length === pattern.length && overlaps(path, pattern);
}

/** Replaces the start of a path that starts with `from`. Each `ANY` in `to` takes the step that one in `from` matched. */
export function moved(path: Path, from: Pattern, to: Pattern): Path {
  if (!startsWith(path, from)) return path;
  const names = path.filter((_, index) => from[index] === ANY);
  return [...to.flatMap((step) => (step === ANY ? names.splice(0, 1) : step)), ...path.slice(from.length)];
}

/** Writes a path as `pulumi config set --path` reads it. */
export function formatPath(path: Path): string {
  const steps = path.map((step) =>
    typeof step === "string" && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join("").replace(/^\./, "");
}
