import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  error,
  isError,
  isPlainObject,
  mapValues,
  type Path,
  type PlainObject,
  type Problem,
  valueAt,
} from "../../components/common";
import type { Part } from "../model";
import { warning } from "../warnings";
import { displayPath, NAMESPACE, readStackFile, type StackFile } from "./file";
import { fleetFileOf, type GroupFile, groupFilesBeside } from "./group-files";
import { decode, type Layer, type Layers, ownKeys, readLayers } from "./layers";
import { ENGINE_BYTES, engineBytes } from "./limits";
import { BLANK, Respelt } from "./marks";
import { besideStack, onlyIfHeld } from "./paths";
import { type Project, readProject } from "./project";
import { DATE } from "./scalars";
import { checkSecrets, holdsCiphertext, type StackSecrets, secretTags } from "./secrets";

export { decode, type Layer };

/** All that a stack's settings are merged from. */
export interface Sources extends Layers, StackSecrets {
  readonly stackName: string;
  /** The Pulumi project's name. By default "flotilla". */
  readonly project?: string;
  /** The project's folder. By default the working folder. */
  readonly folder?: string;
  /** Set when one Pulumi stack runs. `stackName` is always the fleet's. */
  readonly part?: Part;
  /** What a group's own file holds. Nothing if the fleet's file serves that group too. */
  readonly groupFile?: (group: string) => GroupFile | undefined;
}

/** `secrets` and `unseenSecrets` of the Pulumi stack that deploys a group, or those without one. */
export function secretsOf(sources: Sources, group: string | undefined): StackSecrets {
  return (group !== undefined && sources.groupFile?.(group)) || sources;
}

const SECRETS = `${NAMESPACE}:secrets`;
const NEARLY_FULL = 0.9;

export function stackNameOf(file: string): string {
  return basename(file).replace(/^Pulumi\.(?=.+\.)|\.(ya?ml|json)$/gi, "");
}

function checkSize(path: string, { config }: StackFile): Problem[] {
  const bytes = engineBytes(config);
  if (bytes <= ENGINE_BYTES * NEARLY_FULL) return [];
  const size = `The config of this file takes ${Math.ceil(bytes / 1024)} KiB`;
  const cause = `${size}. Past ${ENGINE_BYTES / 1024} KiB, Pulumi fails with "argument list too long".`;
  const fix = `Move clusters to a file that ${NAMESPACE}:extends lists, which Pulumi need not carry, and kubeconfigs to files.`;
  // A file of another name may be meant to be extended.
  const fails = bytes > ENGINE_BYTES && basename(path).startsWith("Pulumi.");
  return [fails ? error("too-large", [], cause, fix) : warning("config-nearly-full", [], cause, fix)];
}

function checkEnvironment(path: string, { usesEnvironment }: StackFile): Problem[] {
  const cause = `${displayPath(resolve(path))} has environment:, and offline commands cannot see Pulumi ESC.`;
  return usesEnvironment
    ? [warning("esc-not-seen", [], cause, "Values from there are missing here. pulumi preview sees them.")]
    : [];
}

/** For offline commands, which read the stack file itself. A group's file stands for its whole fleet. */
export function sourcesFromFile(
  path: string,
  stackName = stackNameOf(path),
  project = readProject(dirname(path)),
): Sources {
  const whole = resolve(path);
  const fleet = fleetFileOf(whole, stackName, project);
  if (fleet) return sourcesFromFile(fleet.file, fleet.name, project);
  const file = readStackFile(whole, { project: project.name });
  const { problems, ...layers } = readLayers({ ...file, file: whole, find: besideStack(whole, stackName, project) });
  const secrets = decode(file.config[SECRETS]);
  return {
    ...layers,
    stackName,
    project: project.name,
    folder: project.folder,
    secrets: secretTags(secrets),
    unseenSecrets: file.usesEnvironment,
    groupFile: groupFilesBeside(whole, project),
    problems: [
      ...file.problems,
      ...problems,
      ...checkSecrets(secrets),
      ...checkSize(path, file),
      ...checkEnvironment(path, file),
    ],
  };
}

/** The engine's value, with the file's marks wherever the two agree: only the file knows that 1.1 was typed as 1.10. */
function withMarks(engine: unknown, file: unknown): unknown {
  if (Array.isArray(engine)) return engine.map((item, index) => withMarks(item, valueAt(file, [index])));
  if (isPlainObject(engine)) return mapValues(engine, (item, key) => withMarks(item, valueAt(file, [key])));
  const agrees =
    (file instanceof Respelt && file.value === engine) ||
    (file === BLANK && engine === null) ||
    (file === DATE && /^\d{4}-/.test(String(engine)));
  return agrees ? file : engine;
}

/** Under Pulumi, the values come from the engine. The file only gives the places of those that it also holds. */
export function sourcesFromEngine(
  stackName: string,
  path: string,
  engineConfig: PlainObject,
  secretKeys: readonly string[],
  project: Project = readProject(dirname(path)),
): Sources {
  const whole = resolve(path);
  const file = existsSync(whole) ? readStackFile(whole, { project: project.name }) : undefined;
  const config = mapValues(engineConfig, (value, key) => {
    const written = decode(file?.config[key]);
    if (key === SECRETS || !secretKeys.includes(key)) return withMarks(decode(value), written);
    // The engine has decrypted a secret somewhere in here, which no message may quote. The ciphertext is refused instead.
    return holdsCiphertext(written) ? written : { secure: "" };
  });
  const [inFile, inEngine] = [ownKeys(file?.config ?? {}), ownKeys(config)];
  const agrees = (at: Path): boolean =>
    at[0] === "secrets" || isDeepStrictEqual(valueAt(inFile, at), valueAt(inEngine, at));
  const { problems, ...layers } = readLayers({
    file: whole,
    config,
    placeOf: (at) => (agrees(at) ? file?.placeOf(at) : undefined),
    find: onlyIfHeld(whole, agrees, besideStack(whole, stackName, project)),
  });
  // An error here says that Pulumi would refuse the file, so the engine has read another.
  const warnings = file?.problems.filter((problem) => !isError(problem)) ?? [];
  return {
    ...layers,
    stackName,
    project: project.name,
    folder: project.folder,
    secrets: mapValues(secretTags(inEngine.secrets), () => "engine"),
    groupFile: groupFilesBeside(whole, project),
    problems: [...warnings, ...problems, ...checkSecrets(inFile.secrets)],
  };
}
