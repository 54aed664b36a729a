import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  error,
  isPlainObject,
  mapValues,
  type Path,
  type PlainObject,
  type Problem,
  valueAt,
  warning,
} from "../../components/common";
import { displayPath, NAMESPACE, readStackFile, type StackFile } from "./file";
import { decode, type Layer, ownKeys, readLayers } from "./layers";
import { ENGINE_BYTES, engineBytes } from "./limits";
import { BLANK, Respelt } from "./marks";
import { readProject } from "./project";
import { DATE } from "./scalars";
import { checkSecrets, holdsCiphertext, secretTags } from "./secrets";

export { decode, type Layer };

/** All that a stack's settings are merged from. */
export interface Sources {
  readonly stackName: string;
  /** The Pulumi project's name. By default "flotilla". */
  readonly project?: string;
  /** From the least specific to the stack's own. */
  readonly layers: readonly Layer[];
  /** For each entry of `flotilla:secrets`, a tag that changes with its ciphertext. */
  readonly secrets: Readonly<Record<string, string>>;
  readonly problems: readonly Problem[];
}

const SECRETS = `${NAMESPACE}:secrets`;
const NEARLY_FULL = 0.9;

export function stackNameOf(file: string): string {
  return basename(file).replace(/^Pulumi\.(?=.+\.)|\.ya?ml$/gi, "");
}

function checkSize(path: string, { config }: StackFile): Problem[] {
  const bytes = engineBytes(config);
  if (bytes <= ENGINE_BYTES * NEARLY_FULL) return [];
  const size = `The config of this file takes ${Math.ceil(bytes / 1024)} KiB`;
  const cause = `${size}. Past ${ENGINE_BYTES / 1024} KiB, Pulumi fails with "argument list too long".`;
  const fix = `Move clusters to a file that ${NAMESPACE}:extends lists, which Pulumi need not carry, and kubeconfigs to files.`;
  // A file of another name may be meant to be extended.
  const fails = bytes > ENGINE_BYTES && basename(path).startsWith("Pulumi.");
  return [(fails ? error : warning)([], cause, fix)];
}

function checkEnvironment(path: string, { usesEnvironment }: StackFile): Problem[] {
  const cause = `${displayPath(resolve(path))} has environment:, and offline commands cannot see Pulumi ESC.`;
  return usesEnvironment ? [warning([], cause, "Values from there are missing here. pulumi preview sees them.")] : [];
}

/** Offline: the file is the truth. */
export function sourcesFromFile(path: string, stackName = stackNameOf(path)): Sources {
  const file = readStackFile(resolve(path));
  const { layers, problems } = readLayers(path, file.config, file.placeOf);
  const secrets = decode(file.config[SECRETS]);
  return {
    stackName,
    project: readProject(dirname(path)).name,
    layers,
    secrets: secretTags(secrets),
    problems: [...problems, ...checkSecrets(secrets), ...checkSize(path, file), ...checkEnvironment(path, file)],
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

/** Under Pulumi: the engine's values are the truth, and the file only locates those that it agrees on. */
export function sourcesFromEngine(
  stackName: string,
  path: string,
  engineConfig: PlainObject,
  secretKeys: readonly string[],
  project?: string,
): Sources {
  const file = existsSync(path) ? readStackFile(resolve(path)) : undefined;
  const config = mapValues(engineConfig, (value, key) => {
    const written = decode(file?.config[key]);
    if (key === SECRETS || !secretKeys.includes(key)) return withMarks(decode(value), written);
    // The engine has decrypted a secret somewhere in here, which no message may quote. The ciphertext is refused instead.
    return holdsCiphertext(written) ? written : { secure: "" };
  });
  const [inFile, inEngine] = [ownKeys(file?.config ?? {}), ownKeys(config)];
  const agrees = (at: Path): boolean =>
    at[0] === "secrets" || isDeepStrictEqual(valueAt(inFile, at), valueAt(inEngine, at));
  const { layers, problems } = readLayers(path, config, (at) => (agrees(at) ? file?.placeOf(at) : undefined));
  const secrets = mapValues(secretTags(inEngine.secrets), () => "engine");
  return { stackName, project, layers, secrets, problems: [...problems, ...checkSecrets(inFile.secrets)] };
}
