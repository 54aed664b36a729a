/**
 * A recording holds what Flotilla makes of a stack file. It never runs the project's own program, which may make more.
 * So a review compares that program too, and says when it has changed.
 */
import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { parseDocument } from "yaml";
import { checksum, isPlainObject, type PlainObject, sortedEntries, valueAt } from "../../../components/common";
import type { RecordedProgram } from "../../../fleet/recording/recording";
import { NAMESPACE } from "../../../fleet/stack/file";
import { findProjectFile, readProject } from "../../../fleet/stack/project";
import { Packages } from "./packages";
import { sourcesOf } from "./sources";

/** The keys of Pulumi.yaml that change no run, or only where the stack's file is. */
const IDLE_KEYS = ["author", "description", "license", "stackConfigDir", "template", "website"];
/** They turn inputs into steps and requests, which no recording shows. */
const ENGINE_PACKAGES = ["@pulumi/kubernetes", "@pulumi/pulumi", "@pulumi/random"];
const PRELOADED = /(?:^|\s)(?:-r|--require|--import|--(?:experimental-)?loader)[= ]+["']?([^\s"']+)/g;
/** Stands for a digest that could not be made. It equals no other. */
const UNREADABLE = "unreadable";

function settingsIn(file: string): PlainObject {
  const settings = parseDocument(readFileSync(file, "utf8"), {
    schema: "failsafe",
    uniqueKeys: false,
    merge: true,
  }).toJS();
  return isPlainObject(settings) ? settings : {};
}

/** Without `main`, Pulumi runs what package.json names, or else the folder's index. */
function entriesOf(folder: string, settings: PlainObject, { manifest }: Packages): string[] {
  const named = [settings.main, valueAt(manifest, ["exports", "."]), valueAt(manifest, ["exports"])];
  const main = named.find((each) => typeof each === "string") ?? ".";
  const flags = String(valueAt(settings, ["runtime", "options", "nodeargs"]) ?? "");
  return [resolve(folder, main), ...Array.from(flags.matchAll(PRELOADED), ([, entry = ""]) => entry)];
}

/** What a program of the user's may read in the stack file, and Flotilla does not. */
function otherConfig(stackFile: string): [string, unknown][] {
  const { config } = settingsIn(stackFile);
  return sortedEntries(isPlainObject(config) ? config : {}).filter(([key]) => !key.startsWith(`${NAMESPACE}:`));
}

/** The program of the project in `folder`, as it runs that stack. No package.json above `top` counts. */
export async function programOf(folder: string, stackFile: string, top = "/"): Promise<RecordedProgram | undefined> {
  const projectFile = findProjectFile(folder);
  if (projectFile === undefined || dirname(projectFile) !== folder) return undefined;
  const [settings, packages] = [settingsIn(projectFile), new Packages(folder, top)];
  const sources = await sourcesOf(folder, entriesOf(folder, settings, packages));
  const { files = { "the program's imports": UNREADABLE }, imports = [] } = sources ?? {};
  const custom = !sources || imports.length > 0;
  const parts = [
    ...sortedEntries(files),
    ...sortedEntries(settings)
      .filter(([key]) => !IDLE_KEYS.includes(key))
      .map(([key, value]) => [`${key} in ${basename(projectFile)}`, checksum(value)]),
    ...(custom ? otherConfig(stackFile) : []).map(([key, value]) => [`${key} in the stack file`, checksum(value)]),
    ...ENGINE_PACKAGES.filter((name) => packages.has(name)).map((name) => [`package ${name}`, packages.digestOf(name)]),
    ...imports
      .filter((name) => packages.has(name))
      .map((name) => [`package ${name}`, packages.digestWithDependencies(name)]),
  ];
  return { custom, parts: Object.fromEntries(parts) };
}

/** The program of the project that a stack file belongs to. */
export function programFor(stackFile: string): Promise<RecordedProgram | undefined> {
  return programOf(readProject(dirname(stackFile)).folder, stackFile);
}

/** The parts that differ. Against a program that is not known, only a custom one counts as changed. */
export function changedParts(before: RecordedProgram | undefined, after: RecordedProgram | undefined): string[] {
  if (!before && !after?.custom) return [];
  const [old, fresh] = [before?.parts ?? {}, after?.parts ?? {}];
  return Object.keys({ ...old, ...fresh })
    .filter((part) => old[part] !== fresh[part] || fresh[part] === UNREADABLE)
    .sort();
}

/** For two stack files, which may belong to two projects. The running Flotilla records both, under one project's name. */
export async function changedBetween(oldFile: string, newFile: string): Promise<string[]> {
  const [old, fresh] = [oldFile, newFile].map((file) => new Packages(readProject(dirname(file)).folder, "/"));
  const isUpgrade =
    old?.has("flotilla") && fresh?.has("flotilla") && old.digestOf("flotilla") !== fresh.digestOf("flotilla");
  const parts = changedParts(await programFor(oldFile), await programFor(newFile));
  return [...parts.filter((part) => !part.startsWith("name in Pulumi.")), ...(isUpgrade ? ["package flotilla"] : [])];
}
