import { resolve } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { type Plan, plan } from "./plan";
import { NAMESPACE } from "./stack/file";
import { describesFleet, fleetFileOf, splitStackName } from "./stack/group-files";
import { mergeLayers } from "./stack/merge";
import { type Project, readProject } from "./stack/project";
import { decode, type Sources, sourcesFromEngine, sourcesFromFile } from "./stack/sources";
import { reportUnexpectedErrors } from "./unexpected";

/** A group's own config holds only its secrets, so the settings come from the fleet's file. */
function sourcesOfGroup(own: Sources, fleet: { file: string; name: string; group: string }, project: Project): Sources {
  const sources = sourcesFromFile(fleet.file, fleet.name, project);
  const groupFile: Sources["groupFile"] = (group) => {
    const read = sources.groupFile?.(group);
    return group === fleet.group ? { problems: read?.problems ?? [], secrets: own.secrets } : read;
  };
  return { ...sources, groupFile, part: { group: fleet.group } };
}

/** Where one file serves all of a fleet's stacks, only a stack's name tells which it is. */
function partOfShared(sources: Sources): Sources {
  const { fleet = "", group } = splitStackName(sources.stackName) ?? {};
  const isGroup =
    group !== undefined &&
    mergeLayers(sources.layers, sources.included, () => false).members.some((each) => each.group === group);
  return isGroup ? { ...sources, stackName: fleet, groupFile: undefined, part: { group } } : { ...sources, part: {} };
}

/** Reads and checks the running stack's config. Throws with every problem, and registers nothing. */
export function readStack(): Promise<Plan> {
  reportUnexpectedErrors(Object.values(decode(pulumi.runtime.getConfig(`${NAMESPACE}:secrets`)) ?? {}).map(String));
  const stack = pulumi.getStack();
  const config = pulumi.runtime.allConfig();
  const project = { ...readProject(pulumi.getRootDirectory()), name: pulumi.getProject() };
  const file = resolve(process.env.PULUMI_OPTION_CONFIG_FILE || project.stackFile(stack));
  const secretKeys: string[] = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]");
  const own = sourcesFromEngine(stack, file, config, secretKeys, project);
  const fleet = describesFleet(config) ? undefined : fleetFileOf(file, stack, project);
  return plan(fleet ? sourcesOfGroup(own, fleet, project) : partOfShared(own));
}
