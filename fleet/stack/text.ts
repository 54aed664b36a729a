import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { error, type Path, ProblemsError } from "../../components/common";
import { hasTooManyValues, LIMITS, MOST_VALUES } from "./limits";
import { Fault } from "./marks";

export function displayPath(file: string): string {
  const near = relative(process.cwd(), file);
  return near.startsWith("..") ? file : near;
}

/** A place as `file:line:column`, and the key that stands there. */
export interface Where {
  readonly place?: string;
  readonly path?: Path;
}

/** The error for faults that stop all further checks. Each comes with its place, or with a place and a key. */
export function fatal(...faults: readonly (readonly [at: Where | string | undefined, fault: Fault])[]): ProblemsError {
  return new ProblemsError(
    faults.map(([at = {}, { code, cause, fix }]) => {
      const { place, path = [] }: Where = typeof at === "string" ? { place: at } : at;
      return { ...error(code, path, cause, fix), place };
    }),
  );
}

/** A file's text with Unix line ends and no byte-order mark, or why there is none. `whereFix` helps to find the file. */
export function readText(file: string, whereFix = "A relative path starts at the file that names it."): string | Fault {
  const name = displayPath(file);
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return new Fault(`${name} is not a regular file.`, whereFix);
    const tooLarge = (limit: string): Fault =>
      new Fault(
        `${name} is larger than the limit of ${limit}.`,
        "Check that it is the right file. Split a stack file with flotilla:extends, or the fleet into stacks.",
        "too-large",
      );
    if (stats.size > LIMITS.bytes) return tooLarge(`${LIMITS.bytes / 2 ** 20} MiB`);
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, "\n");
    return hasTooManyValues(text) ? tooLarge(MOST_VALUES) : text;
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") {
      return new Fault(`${name} is not UTF-8 text.`, "Save it as UTF-8, not as UTF-16 or in a Windows code page.");
    }
    return new Fault(`${name} ${code === "ENOENT" ? "does not exist" : `cannot be read (${code})`}.`, whereFix);
  }
}
