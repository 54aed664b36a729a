export function code(text: string): string {
  return `\`${text}\``;
}

/** Outside code spans, `<` would start an HTML tag and `*` an emphasis. */
function cell(text: string): string {
  return text
    .replace(/`[^`]*`|[<*]/g, (match) => (match.length > 1 ? match : `\\${match}`))
    .replaceAll("|", "\\|")
    .replaceAll("\n", " ");
}

export function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.map(cell).join(" | ")} |`;
  return [line(heading), `|${"---|".repeat(heading.length)}`, ...rows.map(line)].join("\n");
}

/** A link to a heading of the same page, by the anchor that GitHub gives it. */
export function link(text: string, heading: string): string {
  return `[${text}](#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-")})`;
}
