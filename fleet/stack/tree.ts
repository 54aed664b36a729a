import {
  type Alias,
  type CST,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { conflictError } from "./conflicts";
import { LIMITS, MOST_VALUES } from "./limits";
import { BLANK, Fault } from "./marks";
import { INFINITE, readScalar } from "./scalars";
import { NO_BREAK_SPACE, parseSyntax, TOO_DEEP } from "./syntax";
import { displayPath, fatal } from "./text";

/** A YAML value with aliases and merge keys resolved. What an alias repeats is shared, not copied. */
export interface Tree {
  /** Plain data, with marks. */
  readonly value: unknown;
  /** The place to report: a scalar's own, or that of the key of a map or list. */
  readonly offset: number;
  /** By key or index. */
  readonly children?: ReadonlyMap<string, Tree>;
  readonly depth: number;
}

export interface TreeFile {
  readonly root: Tree;
  /** The top-level keys that hold anchors and nothing else. */
  readonly anchorKeys: readonly string[];
  readonly directives: readonly CST.Directive[];
  placeAt(offset: number): string;
}

interface Size {
  values: number;
  bytes: number;
}

const MERGE_KEY = "<<";
const STRING_TAG = "tag:yaml.org,2002:str";
const MOST_FAULTS = 20;

function collection(value: unknown, offset: number, children: ReadonlyMap<string, Tree>): Tree {
  let deepest = 0;
  for (const child of children.values()) deepest = Math.max(deepest, child.depth);
  return { value, offset, children, depth: deepest + 1 };
}

function isMapTree({ children, value }: Tree): boolean {
  return children !== undefined && !Array.isArray(value);
}

/** One pass over a document. The library's own conversion is quadratic in aliases, and keeps no places. */
class TreeBuilder {
  readonly faults: [place: string, fault: Fault][] = [];
  private readonly anchors = new Map<string, { tree: Tree; size: Size }>();
  private readonly total: Size = { values: 0, bytes: 0 };

  constructor(private readonly placeAt: (offset: number) => string) {}

  build(node: ParsedNode | null, inFlow = false): Tree {
    if (node === null) return { value: BLANK, offset: 0, depth: 0 };
    if (isAlias(node)) return this.alias(node);
    const [offset] = node.range;
    const before = { ...this.total };
    this.grow(offset, { values: 1, bytes: isScalar(node) ? node.source.length : 0 });
    if (node.tag && !(node.tag === STRING_TAG && isScalar(node))) {
      this.refuse(
        offset,
        "This has a YAML tag, and only !!str is supported.",
        "Remove the tag, or quote a value that starts with !.",
      );
    }
    if (node.anchor) this.anchors.delete(node.anchor);
    let tree: Tree;
    if (isScalar(node)) tree = this.scalar(node, inFlow);
    else if (isMap(node)) tree = this.map(node);
    else {
      const items = node.items.map((item) => this.build(item, node.flow));
      const values = items.map(({ value }) => value);
      tree = collection(values, offset, new Map(items.map((item, index) => [String(index), item])));
    }
    if (tree.depth > LIMITS.depth) throw fatal([this.placeAt(offset), TOO_DEEP]);
    if (node.anchor) this.remember(node.anchor, tree, before);
    return tree;
  }

  private refuse(offset: number, cause: string, fix: string): void {
    if (this.faults.length < MOST_FAULTS) this.faults.push([this.placeAt(offset), new Fault(cause, fix)]);
  }

  private grow(offset: number, { values, bytes }: Size): void {
    this.total.values += values;
    this.total.bytes += bytes;
    if (this.total.values <= LIMITS.values && this.total.bytes <= LIMITS.bytes) return;
    const limit = `${MOST_VALUES} or ${LIMITS.bytes / 2 ** 20} MiB`;
    const cause = `With its aliases expanded, the file is past the limit of ${limit}.`;
    throw fatal([
      this.placeAt(offset),
      new Fault(cause, "Look for aliases of values that hold aliases themselves.", "too-large"),
    ]);
  }

  private remember(anchor: string, tree: Tree, before: Size): void {
    if (!/^[\w-]+$/.test(anchor)) {
      this.refuse(
        tree.offset,
        "Pulumi cannot read this anchor's name.",
        "Use letters, digits, hyphens and underscores.",
      );
    }
    const size = { values: this.total.values - before.values, bytes: this.total.bytes - before.bytes };
    this.anchors.set(anchor, { tree, size });
  }

  private alias({ source, range: [offset] }: Alias.Parsed): Tree {
    const anchor = this.anchors.get(source);
    if (!anchor) {
      const fix = "Put the whole anchored value above it, in the same file. Quote a value that starts with *.";
      throw fatal([this.placeAt(offset), new Fault("This alias has no finished anchor before it.", fix)]);
    }
    this.grow(offset, anchor.size);
    return anchor.tree;
  }

  private scalar({ source, type, tag, range: [offset] }: Scalar.Parsed, inFlow: boolean): Tree {
    const value = type === "PLAIN" && !tag ? readScalar(source) : source;
    if (value === INFINITE) this.refuse(offset, INFINITE.cause, INFINITE.fix);
    if (type === "PLAIN" && inFlow && /\?|^:/.test(source)) {
      this.refuse(offset, "Between brackets or braces, Pulumi cannot read this without quotes.", "Put it in quotes.");
    }
    return { value, offset, depth: 0 };
  }

  private key(node: ParsedNode | null, offset: number, inFlow?: boolean): string | undefined {
    const { value } = this.build(node, inFlow);
    if (typeof value === "string" && value.includes(NO_BREAK_SPACE)) {
      this.refuse(offset, "This key holds a no-break space, or is indented with one.", "Type a plain space there.");
    }
    if (typeof value === "string" || typeof value === "boolean" || Number.isInteger(value)) return String(value);
    this.refuse(offset, "YAML does not read this key as the text that was typed.", "Put it in quotes.");
    return undefined;
  }

  private map(node: YAMLMap.Parsed): Tree {
    const children = new Map<string, Tree>();
    const offsets = new Map<string, number>();
    for (const pair of node.items) {
      const [offset] = (pair.key ?? node).range;
      const key = this.key(pair.key, offset, node.flow);
      const child = this.build(pair.value, node.flow);
      if (key === undefined) continue;
      const first = offsets.get(key);
      if (first !== undefined) {
        const fix = key === MERGE_KEY ? "Merge several maps as <<: [*first, *second]." : "Join the two, or remove one.";
        this.refuse(offset, `This key is in its map twice. The first is at ${this.placeAt(first)}.`, fix);
      }
      offsets.set(key, offset);
      children.set(key, child.children || child.value === BLANK ? { ...child, offset } : child);
    }
    this.merge(children);
    return collection(
      Object.fromEntries(Array.from(children, ([key, { value }]) => [key, value])),
      node.range[0],
      children,
    );
  }

  /** A map's own keys win, then the first map merged. Unlike `extends`, this goes one level deep. */
  private merge(children: Map<string, Tree>): void {
    const merged = children.get(MERGE_KEY);
    if (!merged) return;
    children.delete(MERGE_KEY);
    const bases = Array.isArray(merged.value) ? [...(merged.children?.values() ?? [])] : [merged];
    if (!bases.every(isMapTree)) this.refuse(merged.offset, "Only maps can be merged.", "Write it as <<: *anchor.");
    for (const base of bases) {
      for (const [key, child] of base.children ?? []) if (!children.has(key)) children.set(key, child);
    }
  }
}

function holdsOnlyAnchors(node: unknown): boolean {
  if (isPair(node)) return holdsOnlyAnchors(node.value);
  if (isNode(node) && node.anchor) return true;
  return isCollection(node) && node.items.length > 0 && node.items.every(holdsOnlyAnchors);
}

/** Reads YAML as Pulumi does, and refuses what Pulumi would refuse or silently change. */
export function parseTree(file: string, text: string): TreeFile {
  const lines = new LineCounter();
  const name = displayPath(file);
  const placeAt = (offset: number): string => {
    const { line, col } = lines.linePos(offset);
    return `${name}:${line}:${col}`;
  };
  try {
    const { node, directives } = parseSyntax(text, lines, placeAt);
    const builder = new TreeBuilder(placeAt);
    const root = builder.build(node);
    if (builder.faults.length > 0) throw fatal(...builder.faults);
    const anchorKeys = isMap(node) ? node.items.filter(holdsOnlyAnchors).map(({ key }) => String(key)) : [];
    return { root, anchorKeys, directives, placeAt };
  } catch (cause) {
    throw conflictError(file, text) ?? cause;
  }
}
