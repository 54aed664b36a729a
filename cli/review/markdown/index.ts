import type { Report } from "../report";
import { deletionsSection } from "./deletions";
import { bytes, fitSections, leastRoomFor, type Section } from "./layout";
import { othersSection, programNotes } from "./program";
import { detailSections, obstacleSections } from "./sections";
import { code } from "./text";

/** GitHub takes 65,536 characters in a comment. The rest is for what a workflow adds. */
export const DEFAULT_MAX_BYTES = 60_000;
/** Enough for every heading, and for a count of the deletions of each kind. */
export const LEAST_MAX_BYTES = 8_000;

function originOf({ base, errors, changes }: Report): string {
  if (base !== undefined) return `Offline, against ${code(base)}. No cluster was asked.`;
  const partial = errors.length > 0 && changes.length > 0;
  return `From \`pulumi preview\`, against what is deployed.${partial ? " **It failed, so what follows may be incomplete.**" : ""}`;
}

function filled(sections: readonly Section[]): Section[] {
  return sections.filter(({ items }) => items.length > 0);
}

/** The report in at most `maxBytes` bytes. Deletions get their room first, and the other sections share the rest. */
export function toMarkdown(report: Report, maxBytes = DEFAULT_MAX_BYTES): string {
  const head = [`## Stack ${code(report.stack)}: ${report.verdict}`, ...programNotes(report), originOf(report)];
  const obstacles = filled(obstacleSections(report));
  const sections = [...obstacles, ...filled([othersSection(report), ...detailSections(report)])];
  const roomAfter = (parts: readonly string[]): number => maxBytes - bytes([...parts, "", ""].join("\n\n"));
  const deletions = deletionsSection(report, roomAfter(head) - leastRoomFor(sections) - 2);
  const texts = fitSections(sections, roomAfter([...head, ...deletions]));
  return [...head, ...texts.toSpliced(obstacles.length, 0, ...deletions)].join("\n\n");
}
