import type { CST } from "yaml";
import { error, type Problem } from "../../components/common";
import { warning } from "../warnings";

/** What Pulumi's YAML library takes, once for each captured name. */
const ACCEPTED = /^%(?:(YAML)[ \t]+1\.1|TAG[ \t]+(!(?:[\w-]*!)?)[ \t]+[\w;/?:@&=+$,.!~*'()[\]%-]+)$/;

export const REMOVE_DIRECTIVE = "Delete each line that starts with %.";

/** Lines such as `%YAML 1.2`. Pulumi parses only those of the stack's own file that stand before the offset `until`. */
export function checkDirectives(
  directives: readonly CST.Directive[],
  until: number,
  placeAt: (offset: number) => string,
): Problem[] {
  const seen = new Set<string>();
  return directives.map(({ source, offset }) => {
    const name = ACCEPTED.exec(source)?.slice(1).join();
    const refused = offset < until && (name === undefined || seen.has(name));
    if (name) seen.add(name);
    const problem = refused
      ? error("unreadable-file", [], "Pulumi refuses a file with this YAML directive.", REMOVE_DIRECTIVE)
      : warning("yaml-directive", [], "This YAML directive has no effect on how values are read.", REMOVE_DIRECTIVE);
    return { ...problem, place: placeAt(offset) };
  });
}
