import { isDeepStrictEqual } from "node:util";
import { count } from "../../../components/common";
import { type Link, linksOf } from "../../../fleet/features/kilo/links";
import { type Diagram, mermaid } from "../../../fleet/features/kilo/mermaid";
import type { Recording } from "../../../fleet/recording/recording";
import type { Comparison } from "../compare/comparison";
import type { Places } from "./places";

/** One end of a link: the ranges that it advertises, and its endpoint unless it is behind NAT. */
export interface LinkEnd {
  readonly ranges: readonly string[];
  readonly endpoint?: string;
}

export interface LinkChange {
  readonly change: "added" | "removed" | "changed";
  readonly ends: readonly { readonly cluster: string; readonly before?: LinkEnd; readonly after?: LinkEnd }[];
}

export interface MeshFindings {
  readonly links: readonly LinkChange[];
  /** In Mermaid. Only if a link changes. */
  readonly diagram?: string;
}

/** A diagram with more links than this is unreadable. */
const MOST_DRAWN = 12;

type MarkedLink = Diagram["links"][number] & { readonly before?: Link; readonly after?: Link };

function markedLinks({ before, after }: Comparison): MarkedLink[] {
  const byEnds = (recording: Recording): Map<string, Link> =>
    new Map(linksOf(recording).map((link) => [`${link.from} ${link.to}`, link]));
  const [old, fresh] = [byEnds(before), byEnds(after)];
  return Array.from(new Map([...old, ...fresh]), ([key, link]) => {
    const sides = { before: old.get(key), after: fresh.get(key) };
    if (!sides.before || !sides.after) return { ...link, ...sides, change: sides.after ? "added" : "removed" };
    return { ...link, ...sides, change: isDeepStrictEqual(sides.before, sides.after) ? undefined : "changed" };
  });
}

/** A large mesh shows its changed links alone. */
function diagramOf(links: readonly MarkedLink[], places: Places): string {
  const drawn = links.length > MOST_DRAWN ? links.filter(({ change }) => change).slice(0, MOST_DRAWN) : links;
  const clusters = [...new Set(drawn.flatMap(({ from, to }) => [from, to]))].map((id): Diagram["clusters"][number] => {
    const { name, role } = places.withId(id);
    const hub = role === "hub";
    const undrawn = hub && drawn !== links ? [`${count(links.length - drawn.length, "link")} not drawn`] : [];
    const stays = places.before.has(id) === places.after.has(id);
    return {
      id,
      hub,
      lines: [name, ...undrawn],
      change: stays ? undefined : places.after.has(id) ? "added" : "removed",
    };
  });
  return mermaid({ clusters, links: drawn });
}

export function findMeshChanges(comparison: Comparison, places: Places): MeshFindings {
  const marked = markedLinks(comparison);
  const links = marked.flatMap(({ change, before, after, ...link }): LinkChange[] => {
    const ends = (["from", "to"] as const).map((side) => {
      const endOf = (each?: Link): LinkEnd | undefined =>
        each && { ranges: each[`${side}Ranges`], endpoint: each[`${side}Endpoint`] };
      return { cluster: places.withId(link[side]).name, before: endOf(before), after: endOf(after) };
    });
    return change ? [{ change, ends }] : [];
  });
  return { links, diagram: links.length > 0 ? diagramOf(marked, places) : undefined };
}
