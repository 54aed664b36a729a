import { isDeepStrictEqual } from "node:util";
import type { LinkChange, LinkEnd } from "../findings/links";
import type { Report } from "../report";
import type { Section } from "./layout";
import { code, fenced, shortList } from "./text";

function describeEnd({ ranges, endpoint }: LinkEnd): string {
  return `${endpoint ? `at ${code(endpoint)}` : "behind NAT"}, advertising ${shortList(ranges)}`;
}

function describeLink({ change, ends }: LinkChange): string {
  const details = ends.flatMap(({ cluster, before, after }) => {
    if (!after || isDeepStrictEqual(before, after)) return [];
    return `  - ${code(cluster)} is ${describeEnd(after)}${before ? ` (was ${describeEnd(before)})` : ""}`;
  });
  const verb = { added: "New link", removed: "**Removed link**", changed: "Changed link" }[change];
  return [`- ${verb} ${ends.map(({ cluster }) => code(cluster)).join(" ↔ ")}`, ...details].join("\n");
}

export function meshSection({ links, diagram = "" }: Report): Section {
  const removedFirst = links.toSorted((a, b) => Number(b.change === "removed") - Number(a.change === "removed"));
  return { title: "Mesh", lead: `${fenced("mermaid", diagram)}\n`, items: removedFirst.map(describeLink) };
}
