import { dirname, resolve } from "node:path";
import {
  error,
  formatPath,
  isPlainObject,
  mapValues,
  nearest,
  type Path,
  type PlainObject,
  type Problem,
} from "../../components/common";
import { NAMESPACE, readStackFile } from "./file";
import { BLANK, Fault } from "./marks";
import { DATE, REWRITTEN_DATE } from "./scalars";
import { MISPLACED_SECRET, onlyKey } from "./secrets";
import { displayPath, fatal, readText } from "./text";

/** One file's `flotilla:` keys without their prefix, less `extends` and `secrets`. Values may be marks. */
export interface Layer {
  readonly data: PlainObject;
  placeOf(path: Path): string | undefined;
}

const PROTOTYPE_KEY = new Fault("JavaScript cannot hold a key of this name.", "Rename it.");

/** Pulumi hands each key's value over as text, and `pulumi config set` stores it so. It makes "" of `null`. */
export function decode(value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (value === "") return null;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** The `flotilla:` keys, without that prefix. */
export function ownKeys(config: PlainObject): PlainObject {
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

/** Reads layers depth first, so that each comes after those that it extends. */
class LayerReader {
  readonly layers: Layer[] = [];
  readonly problems: Problem[] = [];
  private readonly done = new Set<string>();
  private readonly included = new Map<string, string | Fault>();

  read(file: string, config: PlainObject, placeOf: Layer["placeOf"], chain: readonly string[]): void {
    // Only the stack's own secrets can be decrypted, so none is inherited.
    const { extends: written, secrets: _, ...data } = ownKeys(config);
    const bases = written === BLANK ? [] : (written ?? []);
    const name = (path: Path): string => [placeOf(path), formatPath(path)].filter(Boolean).join(" ");
    if (!Array.isArray(bases) || !bases.every((base) => typeof base === "string")) {
      throw fatal([name(["extends"]), new Fault("This must be a list of files.", "Write it as [base.yaml].")]);
    }
    for (const [index, base] of bases.entries()) {
      this.extend(resolve(dirname(file), base), name(["extends", index]), [...chain, file]);
    }
    this.problems.push(...misspeltNamespaces(config));
    this.layers.push({ data: this.expandMap(data, dirname(file)), placeOf });
  }

  private extend(file: string, namedBy: string, chain: readonly string[]): void {
    if (chain.includes(file)) {
      const loop = [...chain.slice(chain.indexOf(file)), file].map(displayPath).join(" -> ");
      throw fatal([
        namedBy,
        new Fault(`These files extend each other in a loop: ${loop}.`, "Remove one of the links."),
      ]);
    }
    // A base that two files share counts once, or its second copy would undo the first file's changes.
    if (this.done.has(file)) return;
    const { config, placeOf } = readStackFile(file, namedBy);
    this.read(file, config, placeOf, chain);
    this.done.add(file);
  }

  private expandMap(map: PlainObject, folder: string): PlainObject {
    return mapValues(map, (item, key) => (key === "__proto__" ? PROTOTYPE_KEY : this.expand(item, folder)));
  }

  /** Puts each file's text in place of its `fromFile`, and marks what no setting may hold. */
  private expand(value: unknown, folder: string): unknown {
    if (typeof value === "string") return REWRITTEN_DATE.test(value) ? DATE : value;
    if (Array.isArray(value)) return value.map((item) => this.expand(item, folder));
    if (!isPlainObject(value)) return value;
    if (onlyKey(value, "secure") !== undefined) return MISPLACED_SECRET;
    const named = onlyKey(value, "fromFile");
    if (named === undefined) return this.expandMap(value, folder);
    const file = resolve(folder, named);
    if (!this.included.has(file)) this.included.set(file, readText(file));
    return this.included.get(file);
  }
}

/** The layers of `file`, whose config is given, from the least specific to its own. */
export function readLayers(
  file: string,
  config: PlainObject,
  placeOf: Layer["placeOf"],
): { layers: Layer[]; problems: Problem[] } {
  const reader = new LayerReader();
  reader.read(resolve(file), config, placeOf, []);
  return { layers: reader.layers, problems: reader.problems };
}
