/** What stands at the top of a report, about the code that made it. */
import type { Report } from "../report";
import type { Section } from "./layout";
import { code } from "./text";

const SHOWN_BYTES = 1000;

/** As many as fit, since this text is never left out. */
function partsList(parts: readonly string[]): string {
  const names = parts.map(code);
  const fits = (_: string, index: number): boolean =>
    index === 0 || Buffer.byteLength(names.slice(0, index + 1).join()) <= SHOWN_BYTES;
  const shown = names.slice(0, 20).filter(fits);
  return `${shown.join(", ")}${shown.length < names.length ? ` and ${names.length - shown.length} more` : ""}`;
}

export function programNotes({ programChanges, versions }: Report): string[] {
  const unseen = [
    `> **This review cannot see all that will happen.** The project's program differs in ${partsList(programChanges)}.`,
    "An offline review does not run it. Read that change yourself, or run `flotilla review --live`.",
  ];
  const upgrade =
    versions &&
    `Flotilla goes from ${code(versions.before)} to ${code(versions.after)}. Each side was recorded by its own version.`;
  return [...(programChanges.length > 0 ? [unseen.join(" ")] : []), ...(upgrade ? [upgrade] : [])];
}

export function othersSection({ others }: Report): Section {
  return {
    title: "Other resources",
    lead: "These are no Kubernetes objects. `pulumi preview --diff` shows their details.\n",
    items: others.map(({ action, type, resource }) => `- **${action}** ${code(resource)} (${code(type)})`),
  };
}
