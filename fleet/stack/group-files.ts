/** A group's Pulumi stack has a file of its own beside the fleet's. It holds that stack's salt and secrets, and no setting. */
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { error, type PlainObject, type Problem } from "../../components/common";
import { NAMESPACE, readStackFile } from "./file";
import { ownKeys } from "./layers";
import type { Project } from "./project";
import { checkSecrets, type StackSecrets, secretTags } from "./secrets";
import { displayPath } from "./text";

const EXTENSION = /(?=\.(ya?ml|json)$)/i;

export interface GroupFile extends StackSecrets {
  readonly problems: readonly Problem[];
}

/** A stack with one of these is a fleet of its own, whatever its name. */
export function describesFleet(config: PlainObject): boolean {
  return ["clusters", "extends", "inventory"].some((key) => Object.hasOwn(config, `${NAMESPACE}:${key}`));
}

/** `prod.north` as its fleet and its group. */
export function splitStackName(stack: string): { fleet: string; group: string } | undefined {
  const [, fleet, group] = /^(.+)\.([^.]+)$/.exec(stack) ?? [];
  return fleet && group ? { fleet, group } : undefined;
}

/** The fleet's file, if `file` is a group's. A group's file need not exist. */
export function fleetFileOf(
  file: string,
  stack: string,
  project: Project,
): { file: string; name: string; group: string } | undefined {
  const { fleet = "", group = "" } = splitStackName(stack) ?? {};
  const beside = file.replace(/\.[^./\\]+(\.(ya?ml|json))$/i, "$1");
  if (!group || !basename(file).startsWith(`Pulumi.${stack}.`) || !existsSync(beside)) return undefined;
  const isFleet = existsSync(file) && describesFleet(readStackFile(file, { project: project.name }).config);
  return isFleet ? undefined : { file: beside, name: fleet, group };
}

/** A fleet's file that the environment names, or that Pulumi would not look for, also serves each group that has none. */
export function fileOfGroup(fleetFile: string, group: string | undefined): string {
  const [own, forAll] = [fleetFile.replace(EXTENSION, `.${group}`), process.env.PULUMI_OPTION_CONFIG_FILE];
  if (group === undefined || !basename(fleetFile).startsWith("Pulumi.")) return fleetFile;
  return forAll && resolve(forAll) === resolve(fleetFile) && !existsSync(own) ? fleetFile : own;
}

function readGroupFile(file: string, fleetFile: string, project: Project): GroupFile {
  if (!existsSync(file)) return { secrets: {}, problems: [] };
  const { config, placeOf, problems, usesEnvironment } = readStackFile(file, { project: project.name });
  const { secrets, ...settings } = ownKeys(config);
  const [cause, fix] = describesFleet(config)
    ? ["This file describes a fleet of its own, and has the name of a group's stack.", "Give the group another name."]
    : ["A group's file holds only its secrets.", `Move this key to ${displayPath(fleetFile)}.`];
  const own = [...Object.keys(settings).map((key) => error("conflict", [key], cause, fix)), ...checkSecrets(secrets)];
  return {
    secrets: secretTags(secrets),
    unseenSecrets: usesEnvironment,
    problems: [...problems, ...own.map((problem) => ({ ...problem, place: placeOf(problem.path) }))],
  };
}

/** Reads each once. It gives nothing for a group that the fleet's file serves. */
export function groupFilesBeside(fleetFile: string, project: Project): (group: string) => GroupFile | undefined {
  const known = new Map<string, GroupFile | undefined>();
  return (group) => {
    if (!known.has(group)) {
      const file = fileOfGroup(fleetFile, group);
      known.set(group, file === fleetFile ? undefined : readGroupFile(file, fleetFile, project));
    }
    return known.get(group);
  };
}
