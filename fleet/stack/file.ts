import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from "yaml";
import { isPlainObject, type Path, type PlainObject, UserError } from "../../components/common";

export const NAMESPACE = "flotilla";

/** A stack file, with the place of each value. */
export interface StackFile {
  /** Everything under `config:`, by full key. */
  readonly config: PlainObject;
  readonly usesEnvironment: boolean;
  /** `file:line:column` of the value at a path that starts with a `flotilla:` key, without that prefix. */
  placeOf(path: Path): string | undefined;
}

export function displayPath(file: string): string {
  const near = relative(process.cwd(), file);
  return near.startsWith("..") ? file : near;
}

/** Pulumi gives a key without a namespace to the project. */
function fullKey(key: string): string {
  return key.includes(":") ? key : `${NAMESPACE}:${key}`;
}

/** Finds a child, following aliases and merge keys. `at` is what a reader would call its place. */
function childOf(
  document: Document,
  parent: unknown,
  matches: (key: string) => boolean,
): { value: unknown; at: Node } | undefined {
  const node = isAlias(parent) ? parent.resolve(document) : parent;
  if (isSeq<Node>(node)) {
    const item = node.items.find((_, index) => matches(String(index)));
    return item && { value: item, at: item };
  }
  if (!isMap<Node, Node | null>(node)) return undefined;
  const own = node.items.find(({ key }) => isScalar(key) && matches(String(key.value)));
  if (own) return { value: own.value, at: isScalar(own.value) && own.value.source ? own.value : own.key };
  const merged = node.items.find(({ key }) => isScalar(key) && key.source === "<<")?.value;
  const bases = isSeq(merged) ? merged.items : [merged];
  return bases.map((base) => childOf(document, base, matches)).find(Boolean);
}

export function readText(file: string, namedBy?: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (cause) {
    const reason =
      (cause as NodeJS.ErrnoException).code === "ENOENT"
        ? "does not exist"
        : `cannot be read (${(cause as NodeJS.ErrnoException).code})`;
    const fix = namedBy
      ? "A relative path starts at the file that names it."
      : "Name a stack with --stack NAME, or a file with --file PATH.";
    throw new UserError(`${namedBy ? `${namedBy}\n  ` : ""}${displayPath(file)} ${reason}.\n  ${fix}`);
  }
}

export function readStackFile(file: string, namedBy?: string): StackFile {
  const lineCounter = new LineCounter();
  // Pretty errors quote the source, which may hold a secret.
  const document = parseDocument(readText(file, namedBy), { lineCounter, merge: true, prettyErrors: false });
  const placeAt = (offset: number): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${displayPath(file)}:${line}:${col}`;
  };
  const [broken] = document.errors;
  if (broken)
    throw new UserError(
      `${placeAt(broken.pos[0])}\n  This is not valid YAML: ${broken.message}.\n  Mend the syntax here.`,
    );
  const content: unknown = document.toJS() ?? {};
  const config = isPlainObject(content) ? (content.config ?? {}) : undefined;
  if (!isPlainObject(content) || !isPlainObject(config)) {
    throw new UserError(`${placeAt(0)}\n  This is not a stack file.\n  Put its flotilla: keys in a map under config:.`);
  }
  return {
    config: Object.fromEntries(Object.entries(config).map(([key, value]) => [fullKey(key), value])),
    usesEnvironment: "environment" in content,
    placeOf([first, ...rest]) {
      let found = childOf(document, document.contents, (key) => key === "config");
      if (first !== undefined)
        found = childOf(document, found?.value, (key) => fullKey(key) === fullKey(String(first)));
      for (const step of rest) found = childOf(document, found?.value, (key) => key === String(step));
      return found?.at.range ? placeAt(found.at.range[0]) : undefined;
    },
  };
}
