import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import {
  checksum,
  error,
  formatPath,
  isPlainObject,
  mapValues,
  nearest,
  type Path,
  type PlainObject,
  type Problem,
  UserError,
  valueAt,
  warning,
} from "../../components/common";
import { displayPath, NAMESPACE, readStackFile, readText, type StackFile } from "./file";

/** One file's `flotilla:` keys without their prefix, less `extends` and `secrets`. */
export interface Layer {
  readonly data: PlainObject;
  placeOf(path: Path): string | undefined;
}

/** All that a stack's settings are merged from. */
export interface Sources {
  readonly stackName: string;
  /** From the least specific to the stack's own. */
  readonly layers: readonly Layer[];
  /** For each entry of `flotilla:secrets`, a tag that changes with its ciphertext. */
  readonly secrets: Readonly<Record<string, string>>;
  readonly problems: readonly Problem[];
}

/** Pulumi hands every value over as text, and `pulumi config set` stores it so. */
export function decode(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function ownKeys(config: PlainObject): PlainObject {
  const entries = Object.entries(config).filter(([key]) => key.startsWith(`${NAMESPACE}:`));
  return Object.fromEntries(entries.map(([key, value]) => [key.slice(NAMESPACE.length + 1), decode(value)]));
}

/** A slip in the prefix would otherwise read as "remove all that this key deploys". */
function misspeltNamespaces(config: PlainObject): Problem[] {
  return Object.keys(config).flatMap((key) => {
    const [namespace = "", name] = key.split(":");
    if (namespace === NAMESPACE || !nearest(namespace, [NAMESPACE])) return [];
    return [
      error([key], `Nothing reads keys that start with "${namespace}:".`, `Did you mean "${NAMESPACE}:${name}"?`),
    ];
  });
}

function onlyKey(value: unknown, key: string): string | undefined {
  const inner = isPlainObject(value) && Object.keys(value).length === 1 ? value[key] : undefined;
  return typeof inner === "string" ? inner : undefined;
}

export function misplacedSecret(path: Path): Problem {
  return error(
    path,
    "This holds a secret, but settings appear in previews and reports.",
    "Move it to flotilla:secrets, and name that entry where a key takes one.",
  );
}

/** Reads layers depth first, so that each comes after those that it extends. */
class LayerReader {
  readonly layers: Layer[] = [];
  readonly problems: Problem[] = [];
  private readonly done = new Set<string>();

  read(file: string, config: PlainObject, placeOf: Layer["placeOf"], chain: readonly string[] = []): void {
    // Only the stack's own secrets can be decrypted, so none is inherited.
    const { extends: bases = [], secrets, ...data } = ownKeys(config);
    this.problems.push(...misspeltNamespaces(config));
    const name = (path: Path): string => [placeOf(path), formatPath(path)].filter(Boolean).join(" ");
    if (!Array.isArray(bases) || !bases.every((base) => typeof base === "string")) {
      throw new UserError(`${name(["extends"])}\n  This must be a list of files.\n  Write it as [base.yaml].`);
    }
    bases.forEach((base, index) => {
      this.extend(resolve(dirname(file), base), name(["extends", index]), [...chain, file]);
    });
    const expand = (value: unknown, path: Path): unknown => {
      const included = onlyKey(value, "fromFile");
      if (included !== undefined) return readText(resolve(dirname(file), included), name(path));
      if (onlyKey(value, "secure") !== undefined) throw secretAt(name(path));
      if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index]));
      return isPlainObject(value) ? mapValues(value, (item, key) => expand(item, [...path, key])) : value;
    };

    this.layers.push({ data: mapValues(data, (value, key) => expand(value, [key])), placeOf });
  }

  private extend(file: string, namedBy: string, chain: readonly string[]): void {
    if (chain.includes(file)) {
      const loop = [...chain.slice(chain.indexOf(file)), file].map(displayPath).join(" -> ");
      throw new UserError(
        `${namedBy}\n  These files extend each other in a loop: ${loop}.\n  Remove one of the links.`,
      );
    }
    // A base that two files share counts once, or its second copy would undo the first file's changes.
    if (this.done.has(file)) return;
    const { config, placeOf } = readStackFile(file, namedBy);
    this.read(file, config, placeOf, chain);
    this.done.add(file);
  }
}

function secretAt(place: string): UserError {
  const { cause, fix } = misplacedSecret([]);
  return new UserError(`${place}\n  ${cause}\n  ${fix}`);
}

function plainSecret(name: string): Problem {
  const key = formatPath(["secrets", name]);
  return error(
    ["secrets", name],
    "This secret is not encrypted.",
    `Set it with: pulumi config set --secret --path '${NAMESPACE}:${key}'`,
  );
}

function secretEntries(config: PlainObject): PlainObject {
  const { secrets = {} } = ownKeys(config);
  if (isPlainObject(secrets) && onlyKey(secrets, "secure") === undefined) return secrets;
  throw new UserError(
    `${NAMESPACE}:secrets\n  This must be a map.\n  Set each entry with: pulumi config set --secret --path ${NAMESPACE}:secrets.NAME`,
  );
}

function plainSecrets(file: StackFile | undefined): Problem[] {
  const entries = Object.entries(secretEntries(file?.config ?? {}));
  return entries.filter(([, value]) => onlyKey(value, "secure") === undefined).map(([name]) => plainSecret(name));
}

export function stackNameOf(file: string): string {
  return basename(file).replace(/^Pulumi\.(?=.+\.)|\.ya?ml$/g, "");
}

/** Offline: the file is the truth. */
export function sourcesFromFile(path: string, stackName = stackNameOf(path)): Sources {
  const file = readStackFile(resolve(path));
  const reader = new LayerReader();
  reader.read(resolve(path), file.config, file.placeOf);
  const problems = [...reader.problems, ...plainSecrets(file)];
  if (file.usesEnvironment) {
    const cause = `${displayPath(resolve(path))} has environment:, and offline commands cannot see Pulumi ESC.`;
    problems.push(warning([], cause, "Values from there are missing here. pulumi preview sees them."));
  }
  const secrets = mapValues(secretEntries(file.config), (value) =>
    checksum(onlyKey(value, "secure") ?? "").slice(0, 8),
  );
  return { stackName, layers: reader.layers, secrets, problems };
}

/** Under Pulumi: the engine's values are the truth, and the file only locates those that it agrees on. */
export function sourcesFromEngine(
  stackName: string,
  path: string,
  config: PlainObject,
  secretKeys: readonly string[],
): Sources {
  const file = existsSync(path) ? readStackFile(resolve(path)) : undefined;
  const [inFile, inEngine] = [ownKeys(file?.config ?? {}), ownKeys(config)];
  const hidden = secretKeys.find((key) => key.startsWith(`${NAMESPACE}:`) && key !== `${NAMESPACE}:secrets`);
  if (hidden !== undefined) {
    // The file gives the exact place, if the secret is in it.
    if (file) sourcesFromFile(path);
    throw secretAt(hidden);
  }
  const agrees = (at: Path): boolean =>
    at[0] === "secrets" || checksum([valueAt(inFile, at)]) === checksum([valueAt(inEngine, at)]);
  const reader = new LayerReader();
  reader.read(resolve(path), config, (at) => (agrees(at) ? file?.placeOf(at) : undefined));
  const secrets = mapValues(secretEntries(config), () => "engine");
  return { stackName, layers: reader.layers, secrets, problems: [...reader.problems, ...plainSecrets(file)] };
}
