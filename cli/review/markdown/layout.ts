/** A part of the report whose items may be left out. */
export interface Section {
  readonly title: string;
  /** Stands before the items, as a table's head does. */
  readonly lead?: string;
  readonly items: readonly string[];
  /** The items are paragraphs or fences, and not rows or bullets. */
  readonly spaced?: boolean;
  readonly folded?: boolean;
}

const GAP = "\n\n";

export function bytes(text: string): number {
  return Buffer.byteLength(text);
}

function render({ title, lead, items, spaced, folded }: Section, shown: readonly string[]): string {
  const body = shown.length === 0 ? [] : [[...(lead ? [lead] : []), ...shown].join(spaced ? GAP : "\n")];
  const omitted = items.length - shown.length;
  const notice = omitted > 0 ? [`_${omitted} of ${items.length} left out for space. \`--json\` has all._`] : [];
  const parts = [...body, ...notice];
  return (folded ? [`<details><summary>${title}</summary>`, ...parts, "</details>"] : [`### ${title}`, ...parts]).join(
    GAP,
  );
}

/** The room that a section takes with none of its items. */
function leastRoom(section: Section): number {
  return bytes(render(section, []) + GAP);
}

export function leastRoomFor(sections: readonly Section[]): number {
  return sections.reduce((sum, section) => sum + leastRoom(section), 0);
}

/** The items that fit into `spare` bytes. One that is too large is skipped, and later ones may still fit. */
function itemsWithin({ lead = "", items }: Section, spare: number): string[] {
  let left = spare - bytes(lead + GAP);
  return items.filter((item) => {
    const size = bytes(item + GAP);
    if (size > left) return false;
    left -= size;
    return true;
  });
}

/** Renders the sections in `room` bytes. If space is short, each gets an equal share and passes on what it leaves. */
export function fitSections(sections: readonly Section[], room: number): string[] {
  const texts = new Map(sections.map((section) => [section, render(section, section.items)]));
  const need = (section: Section): number => bytes(texts.get(section) + GAP) - leastRoom(section);
  let spare = room - leastRoomFor(sections);
  for (const [index, section] of sections.toSorted((a, b) => need(a) - need(b)).entries()) {
    const share = Math.floor(spare / (sections.length - index));
    if (need(section) > share) texts.set(section, render(section, itemsWithin(section, share)));
    spare -= need(section);
  }
  return [...texts.values()];
}
