import {
  error,
  isPlainObject,
  mapValues,
  nearest,
  type Path,
  type PlainObject,
  type Problem,
} from "../../components/common";
import { withModule } from "../user-features/load";
import { warning } from "../warnings";
import type { Catalog } from "./catalog";
import { checkConflicts } from "./conflicts";
import { NAMESPACE, readStackFile } from "./file";
import type { Included } from "./included";
import { readInventory } from "./inventory";
import { LIMITS, MOST_VALUES } from "./limits";
import { holdsManifests, ManifestFile } from "./manifest-file";
import { BLANK, Fault, NO_VALUE } from "./marks";
import { beside, type Finder } from "./paths";
import { DATE, REWRITTEN_DATE } from "./scalars";
import { BUILT_IN } from "./schema";
import { MISPLACED_SECRET, onlyKey } from "./secrets";
import { TOO_DEEP } from "./syntax";
import { displayPath, fatal, readText, type Where } from "./text";
import { inLowerCase, isVars } from "./variables";

/** One file's `flotilla:` keys without their prefix, less `extends`, `features`, `inventory` and `secrets`. Values may be marks. */
export interface Layer {
  readonly data: PlainObject;
  placeOf(path: Path): string | undefined;
}

/** A file's config, with the ways to locate its values and the files that they name. */
interface Source {
  readonly file: string;
  readonly config: PlainObject;
  readonly placeOf: Layer["placeOf"];
  readonly find: Finder;
}

export interface Layers {
  /** From the least specific to the stack's own. */
  readonly layers: readonly Layer[];
  readonly problems: readonly Problem[];
  readonly included?: Included;
  /** Only with `inventory`: each of its clusters' rows as `file:line`. */
  readonly rows?: ReadonlyMap<string, string>;
  /** With the features that the files list. By default, the built-in ones alone. */
  readonly catalog?: Catalog;
}

const TOO_MANY = new Fault(
  `Together, the stack's files are past the limit of ${MOST_VALUES}.`,
  "Split the fleet into several stacks.",
  "too-large",
);

const TOO_LONG = new Fault(
  `This chain of extends is longer than the limit of ${LIMITS.extends} files.`,
  "List the files side by side in one flotilla:extends.",
  "too-large",
);

const PROTOTYPE_KEY = new Fault("JavaScript cannot hold a key of this name.", "Rename it.", "invalid-value");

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
      error(
        "unknown-key",
        [key],
        `Nothing reads keys that start with "${namespace}:".`,
        `Did you mean "${NAMESPACE}:${name}"?`,
      ),
    ];
  });
}

function whereIs({ placeOf }: Source, path: Path): Where {
  return { place: placeOf(path), path };
}

/** Reads layers depth first, so that each comes after those that it extends. */
class LayerReader {
  readonly layers: Layer[] = [];
  readonly problems: Problem[] = [];
  readonly included = new Map<string, string>();
  catalog = BUILT_IN;
  /** As with any list, that of a more specific file replaces the other. */
  inventory: [file: string, namedBy: Where][] = [];
  private readonly modules = new Set<string>();
  private readonly done = new Set<string>();
  private readonly texts = new Map<string, string | Fault>();
  private readonly manifestFiles = new Map<string, ManifestFile>();
  private values = 0;

  read(source: Source, chain: readonly string[]): void {
    const own = ownKeys(source.config);
    this.inspect(source, own, []);
    // Only the stack's own secrets can be decrypted, so none is inherited.
    const { extends: _extends, features: _features, inventory, secrets: _secrets, ...data } = own;
    for (const [file, namedBy] of this.filesUnder("extends", source, "base.yaml"))
      this.extend(file, namedBy, [...chain, source.file]);
    for (const [file, namedBy] of this.filesUnder("features", source, "features/beacon.ts")) {
      if (!this.modules.has(file)) this.catalog = withModule(this.catalog, file, namedBy);
      this.modules.add(file);
    }
    if (inventory !== undefined && inventory !== BLANK)
      this.inventory = this.filesUnder("inventory", source, "sites.csv");
    this.problems.push(...misspeltNamespaces(source.config));
    this.layers.push({ data: this.expandMap(source, data, []), placeOf: source.placeOf });
  }

  /** The files that a key lists, each with the place of its entry. */
  private filesUnder(key: string, source: Source, example: string): [file: string, namedBy: Where][] {
    const written = ownKeys(source.config)[key];
    const names = written === BLANK ? [] : (written ?? []);
    if (!Array.isArray(names) || !names.every((name) => typeof name === "string")) {
      const fault = new Fault("This must be a list of files.", `Write it as [${example}].`, "wrong-type");
      throw fatal([whereIs(source, [key]), fault]);
    }
    return names.map((name, index) => {
      const [file, namedBy] = [this.find(source, name, [key, index]), whereIs(source, [key, index])];
      if (file instanceof Fault) throw fatal([namedBy, file]);
      return [file, namedBy];
    });
  }

  /** Enforces the limits across files. Warns of each key without a value, since it removes the inherited one. */
  private inspect(source: Source, value: unknown, path: Path): void {
    if (++this.values > LIMITS.values) throw fatal([displayPath(source.file), TOO_MANY]);
    if (path.length > LIMITS.depth) throw fatal([whereIs(source, path.slice(0, 1)), TOO_DEEP]);
    if (value === BLANK) {
      this.problems.push({
        ...warning("blank-value", path, NO_VALUE.cause, NO_VALUE.fix),
        place: source.placeOf(path),
      });
    }
    const parts = Array.isArray(value) ? value.entries() : isPlainObject(value) ? Object.entries(value) : [];
    for (const [step, part] of parts) this.inspect(source, part, [...path, step]);
  }

  private find({ find, placeOf }: Source, written: string, at: Path): string | Fault {
    const { file, problems = [] } = find(written, at);
    this.problems.push(...problems.map((problem) => ({ ...problem, place: placeOf(at) })));
    return file;
  }

  private extend(file: string, namedBy: Where, chain: readonly string[]): void {
    if (chain.includes(file)) {
      const loop = [...chain.slice(chain.indexOf(file)), file].map(displayPath).join(" -> ");
      throw fatal([
        namedBy,
        new Fault(`These files extend each other in a loop: ${loop}.`, "Remove one of the links.", "conflict"),
      ]);
    }
    // A base that two files share counts once, or its second copy would undo the first file's changes.
    if (this.done.has(file)) return;
    if (chain.length > LIMITS.extends) throw fatal([namedBy, TOO_LONG]);
    const { config, placeOf, problems } = readStackFile(file, { namedBy });
    for (const problem of problems) this.problems.push(problem);
    this.read({ file, config, placeOf, find: beside(file) }, chain);
    this.done.add(file);
  }

  private expandMap(source: Source, map: PlainObject, path: Path): PlainObject {
    return mapValues(map, (item, key) =>
      key === "__proto__" ? PROTOTYPE_KEY : this.expand(source, item, [...path, key]),
    );
  }

  /** Puts each file's text in place of its `fromFile`, and marks what no setting may hold. */
  private expand(source: Source, value: unknown, path: Path): unknown {
    if (typeof value === "string") return REWRITTEN_DATE.test(value) ? DATE : value;
    if (Array.isArray(value)) return value.map((item, index) => this.expand(source, item, [...path, index]));
    if (!isPlainObject(value)) return value;
    if (onlyKey(value, "secure") !== undefined) return MISPLACED_SECRET;
    if (holdsManifests(path) && typeof value.fromFile === "string") {
      const file = this.find(source, value.fromFile, [...path, "fromFile"]);
      return { ...this.expandMap(source, value, path), fromFile: file instanceof Fault ? file : this.manifests(file) };
    }
    const named = onlyKey(value, "fromFile");
    if (named === undefined) return this.expandMap(source, isVars(path) ? inLowerCase(value) : value, path);
    const file = this.find(source, named, path);
    return file instanceof Fault ? file : (this.texts.get(file) ?? this.include(file));
  }

  private manifests(file: string): ManifestFile | Fault {
    const known = this.manifestFiles.get(file);
    if (known) return known;
    const text = readText(file);
    if (text instanceof Fault) return text;
    this.problems.push(...checkConflicts(file, text));
    const read = new ManifestFile(displayPath(file), text);
    this.manifestFiles.set(file, read);
    return read;
  }

  private include(file: string): string | Fault {
    const text = readText(file);
    this.texts.set(file, text);
    if (text instanceof Fault) return text;
    if (text !== "") this.included.set(text, displayPath(file));
    this.problems.push(...checkConflicts(file, text));
    return text;
  }
}

export function readLayers(source: Source): Layers {
  const reader = new LayerReader();
  reader.read(source, []);
  const { layers, problems, included, catalog } = reader;
  const inventory = readInventory(reader.inventory);
  return {
    layers: [...inventory.layers, ...layers],
    problems: [...problems, ...inventory.problems],
    rows: reader.inventory.length > 0 ? inventory.rows : undefined,
    included,
    catalog,
  };
}
