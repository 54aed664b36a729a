import { existsSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { type Document, isAlias, parseDocument } from "yaml";
import { USUAL_PROJECT } from "../../components/common";
import { conflictError } from "./conflicts";
import { Fault } from "./marks";
import { displayPath, fatal, readText } from "./text";

/** In the order in which Pulumi looks. */
const PROJECT_FILES = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"];

export interface Project {
  readonly name: string;
  readonly folder: string;
  /** Where Pulumi looks for a stack's file. */
  stackFile(stack: string): string;
}

export function findProjectFile(folder: string): string | undefined {
  const found = PROJECT_FILES.map((name) => join(folder, name)).find(existsSync);
  return found ?? (dirname(folder) === folder ? undefined : findProjectFile(dirname(folder)));
}

function readSettings(file: string): Document {
  const text = readText(file, "Pulumi needs it too.");
  if (text instanceof Fault) throw fatal([undefined, text]);
  // Not `parseTree`, whose rules for settings would refuse project files that Pulumi takes.
  const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false });
  const [broken] = document.errors;
  const conflict = broken && conflictError(file, text);
  if (conflict) throw conflict;
  // Pulumi's own parser overlooks some faults, so one counts only if it hides the name.
  if (!broken || document.has("name")) return document;
  const fault = new Fault("This is not valid YAML.", "Mend it: it names the project, and the folder of its stacks.");
  throw fatal([`${displayPath(file)}:${broken.linePos?.[0].line}`, fault]);
}

/** The nearest Pulumi project at or above `start`, else that of the working folder. */
export function readProject(start = "."): Project {
  const file = findProjectFile(resolve(start)) ?? findProjectFile(resolve());
  const settings = file ? readSettings(file) : undefined;
  const text = (key: string): string | undefined => {
    const node = settings?.get(key);
    const value = settings && isAlias(node) ? node.resolve(settings)?.toJSON() : node;
    return typeof value === "string" && !/^(|~|null)$/.test(value) ? value : undefined;
  };
  const folder = file ? dirname(file) : resolve();
  // `config` is the old name of this setting.
  const stacks = join(folder, text("stackConfigDir") ?? text("config") ?? "");
  return {
    name: text("name") ?? USUAL_PROJECT,
    folder,
    stackFile: (stack) => join(stacks, `Pulumi.${stack}${file ? extname(file) : ".yaml"}`),
  };
}
