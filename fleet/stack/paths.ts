/** Where the paths in `extends` and `fromFile` lead. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import type { Path, Problem } from "../../components/common";
import { warning } from "../warnings";
import { Fault } from "./marks";
import type { Project } from "./project";
import { displayPath } from "./text";

/** `at` is the key that holds the path `written`. */
export type Finder = (written: string, at: Path) => { file: string | Fault; problems?: Problem[] };

export function beside(file: string): Finder {
  return (written) => ({ file: resolve(dirname(file), written) });
}

/** Under `stackConfigDir`, paths once started at the project's folder, and a stack may still rely on that. */
export function besideStack(stackFile: string, stack: string, project: Project): Finder {
  if (project.stackFile(stack) !== stackFile) return beside(stackFile);
  return (written, at) => {
    const [file, old] = [resolve(dirname(stackFile), written), resolve(project.folder, written)];
    if (file === old || !existsSync(old)) return { file };
    const [name, oldName] = [file, old].map(displayPath);
    if (existsSync(file)) {
      const cause = `This path starts at the stack's file, so ${name} is read. Earlier releases deployed ${oldName}.`;
      return {
        file,
        problems: [warning("ambiguous-path", at, cause, "Check that this is the one you mean, and rename the other.")],
      };
    }
    const cause = `${name} does not exist, so ${oldName} in the project's folder is read instead.`;
    return {
      file: old,
      problems: [warning("ambiguous-path", at, cause, "Write the path so that it starts at the stack's file.")],
    };
  };
}

/** Pulumi does not tell a program which file its config came from, so a value that `stackFile` lacks has no folder. */
export function onlyIfHeld(stackFile: string, holds: (at: Path) => boolean, find: Finder): Finder {
  const unknown = new Fault(
    `This path is relative to the file that names it, and ${displayPath(stackFile)} ${existsSync(stackFile) ? "does not hold this value" : "does not exist"}.`,
    "In place of --config-file, set PULUMI_OPTION_CONFIG_FILE. Otherwise move the key to the stack's file, or write an absolute path.",
  );
  return (written, at) => (isAbsolute(written) || holds(at) ? find(written, at) : { file: unknown });
}
