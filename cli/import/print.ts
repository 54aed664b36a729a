import { Document, isCollection, isMap, isPair, stringify, visit } from "yaml";
import type { PlainObject } from "../../components/common";

const LONGEST_INLINE = 72;

/** Go reads YAML 1.1, in which `no` and `1_000` need quotes. */
const OPTIONS = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false } as const;

/** The keys down to a cluster's quotas stay on lines of their own. */
const SHALLOWEST_INLINE = 4;

/** A stack file, with the notes as comments on top. */
export function stackText(config: PlainObject, notes: readonly string[]): string {
  const document = new Document({ config }, OPTIONS);
  visit(document, (_, node, ancestors) => {
    if (!isCollection(node) || (isMap(node) && ancestors.filter(isPair).length < SHALLOWEST_INLINE)) return;
    const inline = stringify(node.toJSON(), { ...OPTIONS, collectionStyle: "flow" }).trim();
    node.flow = inline.length <= LONGEST_INLINE && !inline.includes("\n");
  });
  const comments = notes.map((note) => `# ${note.replace(/\s+/g, " ")}\n`);
  return comments.join("") + document.toString({ ...OPTIONS, directives: false }).trimEnd();
}
