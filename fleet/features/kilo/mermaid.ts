import type { Link } from "./links";

export type Change = "added" | "removed" | "changed";

export interface Diagram {
  /** A cluster that only a link names is drawn too. `lines` are the box's text, by default the id. */
  readonly clusters: readonly {
    readonly id: string;
    readonly lines?: readonly string[];
    readonly hub?: boolean;
    readonly change?: Change;
  }[];
  readonly links: readonly (Link & { readonly change?: Change })[];
}

const STYLES: Readonly<Record<Change, string>> = {
  added: "stroke:#2da44e,stroke-width:3px",
  removed: "stroke:#cf222e,stroke-width:3px,stroke-dasharray:5 5",
  changed: "stroke:#bf8700,stroke-width:3px",
};

/** Quoted, with an entity for each character that Mermaid, Markdown or HTML could take for markup. */
function label(lines: readonly (string | undefined)[]): string {
  const escaped = lines.flatMap(
    (line) => line?.replace(/[^A-Za-z0-9 .,:/()-]/gu, (c) => `#${c.codePointAt(0)};`) ?? [],
  );
  return `"${escaped.join("<br>")}"`;
}

/** A flowchart, without a code fence. An arrow points at each gateway that can be dialled. */
export function mermaid({ clusters, links }: Diagram): string {
  const named = links.flatMap(({ from, to }) => [{ id: from }, { id: to }]);
  const known = new Set(clusters.map(({ id }) => id));
  const boxes = new Map<string, Diagram["clusters"][number]>(
    [...clusters, ...named.filter(({ id }) => !known.has(id))].map((box) => [box.id, box]),
  );
  // A cluster may be called "end", which Mermaid reserves.
  const nodeOf = (id: string): string => `c_${id.replaceAll("-", "_")}`;
  const nodes = [...boxes.values()].flatMap(({ id, lines = [id], hub, change }) => {
    const text = label([...lines, change && `(${change})`]);
    return [
      `${nodeOf(id)}${hub ? `[[${text}]]` : `[${text}]`}`,
      ...(change ? [`style ${nodeOf(id)} ${STYLES[change]}`] : []),
    ];
  });
  const edges = links.flatMap(({ from, to, fromEndpoint, toEndpoint, change }, index) => {
    const both = fromEndpoint !== undefined && toEndpoint !== undefined;
    const backwards = both ? boxes.get(from)?.hub : toEndpoint === undefined;
    const [start, end] = backwards ? [to, from] : [from, to];
    const edge = `${nodeOf(start)} ${both ? "<-->" : "-->"}${change ? `|${label([change])}|` : ""} ${nodeOf(end)}`;
    return change ? [edge, `linkStyle ${index} ${STYLES[change]}`] : [edge];
  });
  return ["flowchart LR", ...[...nodes, ...edges].map((line) => `  ${line}`)].join("\n");
}
