/** `${vars.x}` and `${cluster.name}` in the settings of a cluster that has `vars`. */
import { isPlainObject, type Path, type PlainObject, suggest, valueAt } from "../../components/common";
import type { Included } from "./included";
import { Fault, Filled, Respelt } from "./marks";

const PLACEHOLDER = /\$\{((?:vars|cluster)\.[^}]*)\}/g;

/** These decide what is filled in. */
const UNFILLED = ["vars", "profiles"];

export function hasPlaceholder(value: unknown): boolean {
  return typeof value === "string" && value.search(PLACEHOLDER) >= 0;
}

export function isVars([top, , key, ...rest]: Path): boolean {
  return (top === "clusters" || top === "profiles") && key === "vars" && rest.length === 0;
}

/** A spreadsheet's headings come in any case, and a cluster's `vars` must merge over them. */
export function inLowerCase(vars: PlainObject): PlainObject {
  return Object.fromEntries(Object.entries(vars).map(([name, value]) => [name.toLowerCase(), value]));
}

function textOf(value: unknown): string | undefined {
  if (value instanceof Respelt) return value.typed;
  return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
}

/** One cluster's. */
export class Variables {
  /** By lower-case name. */
  private readonly values = new Map<string, string>();

  constructor(
    private readonly cluster: string,
    vars: PlainObject,
    private readonly included?: Included,
  ) {
    for (const [name, value] of Object.entries(vars)) {
      const text = textOf(value);
      if (text !== undefined) this.values.set(name.toLowerCase(), text);
    }
  }

  /** What is filled in is not searched again. */
  fill(text: string): string | Fault {
    let fault: Fault | undefined;
    const filled = text.replace(PLACEHOLDER, (_, reference: string) => {
      const value = reference === "cluster.name" ? this.cluster : this.valueOf(reference);
      if (value instanceof Fault) fault ??= value;
      return String(value);
    });
    return fault ?? filled;
  }

  /** A profile's keys, or the cluster's own. */
  fillPart(part: PlainObject): PlainObject {
    return {
      ...this.fillMap(part),
      ...Object.fromEntries(UNFILLED.filter((key) => key in part).map((key) => [key, part[key]])),
    };
  }

  /** `path` with each key as `data` has it before it is filled in. */
  asWritten(data: unknown, path: Path): Path {
    let node = data;
    return path.map((step) => {
      const keys = isPlainObject(node) && !Object.hasOwn(node, step) ? Object.keys(node) : [];
      const key = keys.find((each) => hasPlaceholder(each) && this.fill(each) === step) ?? step;
      node = valueAt(node, [key]);
      return key;
    });
  }

  private valueOf(reference: string): string | Fault {
    const [, scope, name = ""] = /^(\w+)\.(.*)$/s.exec(reference) ?? [];
    if (scope === "cluster")
      return new Fault(`There is no \${${reference}}.`, `Write \${cluster.name}.`, "unknown-name");
    const cause = `Cluster ${this.cluster} has no value for \${${reference}}.`;
    const near = suggest(name, this.values.keys(), "");
    const fix = near.startsWith("Did")
      ? near
      : `Fill in its column ${name}, or set it under vars. An empty cell sets nothing.`;
    return this.values.get(name.toLowerCase()) ?? new Fault(cause, fix, "unknown-name");
  }

  private fillValue(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.fillValue(item));
    if (isPlainObject(value)) return this.fillMap(value);
    // The text of a file stays as it is.
    if (typeof value !== "string" || !hasPlaceholder(value) || this.included?.has(value)) return value;
    const text = this.fill(value);
    return text instanceof Fault ? text : Filled.from(text);
  }

  private fillMap(map: PlainObject): PlainObject {
    const entries = new Map<string, unknown>();
    for (const [written, value] of Object.entries(map)) {
      const key = hasPlaceholder(written) ? this.fill(written) : written;
      if (key instanceof Fault) entries.set(written, key);
      else if (key === "__proto__" && key !== written)
        entries.set(written, new Fault("JavaScript cannot hold a key of this name.", "Rename it.", "invalid-value"));
      else if (entries.has(key))
        entries.set(
          key,
          new Fault("Once filled in, this key is in its map twice.", "Join the two, or remove one.", "duplicate"),
        );
      else entries.set(key, this.fillValue(value));
    }
    return Object.fromEntries(entries);
  }
}
