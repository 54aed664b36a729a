/** `flotilla:features`: the modules that add a user's own components. */
import { statSync } from "node:fs";
import { formatPath, isPlainObject, type PlainObject, ProblemsError, sortedEntries } from "../../components/common";
import type { Catalog } from "../stack/catalog";
import { Fault } from "../stack/marks";
import { displayPath, fatal, type Where } from "../stack/text";
import { withFeature } from "./descriptor";
import { importModule } from "./modules";

function exportsOf(file: string, namedBy: Where): PlainObject {
  const name = displayPath(file);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    const fix = "Name a .ts or .js file, with its ending. A relative path starts at the file that names it.";
    throw fatal([namedBy, new Fault(`${name} does not exist, or is no file.`, fix)]);
  }
  try {
    return importModule(file);
  } catch (cause) {
    const { message, stack = "" } = cause instanceof Error ? cause : new Error(String(cause));
    const lines = [
      ...message.split("\nRequire stack:", 1),
      stack.split("\n").find((line) => line.startsWith("    at ") && line.includes(file)),
    ];
    const fix = "Mend the module. If it imports a package, run: npm install";
    throw fatal([namedBy, new Fault(`${name} cannot be loaded: ${lines.filter(Boolean).join("\n")}`, fix)]);
  }
}

/** A module may export other things too, such as its component's class. */
function isMeantAsFeature(exported: unknown): boolean {
  return isPlainObject(exported) && ("keys" in exported || "deploy" in exported);
}

/** Throws if the module has a fault, since each of its keys in the stack would else be reported as unknown. */
export function withModule(known: Catalog, file: string, namedBy: Where): Catalog {
  const features = sortedEntries({ ...exportsOf(file, namedBy) }).filter(([, exported]) => isMeantAsFeature(exported));
  if (features.length === 0) {
    const fix = "Export one under its key: export const myKey = defineFeature({ ... }).";
    throw fatal([namedBy, new Fault(`${displayPath(file)} exports no feature.`, fix, "invalid-value")]);
  }
  return features.reduce((catalog, [key, exported]) => {
    const result = withFeature(catalog, key, exported);
    if (!Array.isArray(result)) return result;
    throw new ProblemsError(
      result.map((problem) => ({
        ...problem,
        place: namedBy.place,
        path: namedBy.path ?? [],
        cause: `${displayPath(file)} exports ${formatPath(problem.path)}. ${problem.cause}`,
      })),
    );
  }, known);
}
