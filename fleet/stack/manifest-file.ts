/** A file of Kubernetes manifests, read as kubectl reads it. No message quotes it, since it may hold a Secret. */
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from "yaml";
import { ANY, matches, type Path } from "../../components/common";
import { Fault } from "./marks";
import { readKubernetesScalar } from "./scalars";
import { syntaxFault } from "./syntax";

const MOST_ALIASES = 10_000;

const TAGGED = new Fault(
  "This has a YAML tag, and only !!str is supported.",
  "Remove the tag, or quote a value that starts with !.",
);

const BAD_ALIAS = new Fault(
  "An alias in this document has no finished anchor before it, or its aliases expand to too much.",
  "Put each whole anchored value above its aliases, in the same document. Quote a value that starts with *.",
);

/** True for the places whose `fromFile` names such a file, and may have other keys beside it. */
export function holdsManifests(path: Path): boolean {
  return ["clusters", "profiles"].some((top) => matches(path, [top, ANY, "objects", ANY]));
}

function plainData(document: Document): unknown {
  visit(document, {
    Scalar(_, node) {
      if (node.type === "PLAIN" && !node.tag && typeof node.value === "string")
        node.value = readKubernetesScalar(node.value);
    },
    Alias(_, alias, ancestors) {
      const anchored = alias.resolve(document);
      if (anchored && ancestors.includes(anchored)) throw new ReferenceError("An alias stands within its anchor.");
    },
  });
  return document.toJS({ maxAliasCount: MOST_ALIASES });
}

/** The node to point at for a step into `node`, and the value there. */
function childOf(node: unknown, step: string | number): [shown: unknown, value: unknown] {
  if (isSeq(node)) return [node.items[Number(step)], node.items[Number(step)]];
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
  return [isScalar(pair?.value) ? pair.value : pair?.key, pair?.value];
}

export class ManifestFile {
  /** Without the empty ones. */
  readonly documents: unknown[] = [];
  /** What keeps the file from being read. */
  fault?: { readonly place: string; readonly fault: Fault };
  private readonly nodes: unknown[] = [];
  private readonly lines = new LineCounter();

  /** `name` is the file's, as it is shown. */
  constructor(
    readonly name: string,
    text: string,
  ) {
    const options = { schema: "failsafe", merge: true, lineCounter: this.lines, logLevel: "error" } as const;
    for (const document of parseAllDocuments(text, { ...options, prettyErrors: false })) {
      const [broken] = document.errors;
      const tagged = document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
      if (broken) this.refuse(broken.pos[0], syntaxFault(broken.code));
      else if (tagged) this.refuse(tagged.pos[0], TAGGED);
      else this.add(document);
    }
  }

  /** `file:line:column` of a value, or of the nearest one above it. `path` starts with a document's index. */
  placeOf([index, ...steps]: Path): string {
    let node = this.nodes[Number(index)];
    let shown = node;
    for (const step of steps) {
      const [child, value] = childOf(node, step);
      if (!isNode(child)) break;
      [shown, node] = [child, value];
    }
    return this.placeAt((isNode(shown) && shown.range?.[0]) || 0);
  }

  toJSON(): string {
    return this.name;
  }

  private add(document: Document.Parsed): void {
    try {
      const data = plainData(document);
      if (data === null) return;
      this.documents.push(data);
      this.nodes.push(document.contents);
    } catch {
      // The library throws for an alias that it cannot expand, and for a merge key whose alias is no map.
      this.refuse(document.range[0], BAD_ALIAS);
    }
  }

  private refuse(offset: number, fault: Fault): void {
    this.fault ??= { place: this.placeAt(offset), fault };
  }

  private placeAt(offset: number): string {
    const { line, col } = this.lines.linePos(offset);
    return `${this.name}:${line}:${col}`;
  }
}
