/** Files in MLSysOps's own formats, which users give as a map or as the file's text. */
import { parseDocument, stringify } from "yaml";
import { z } from "zod";
import { canonical, error, isPlainObject, type Parsed, type Path, parse, under } from "../common";

/** Only the outer form. `readPasted` checks the rest, so that a map and text get the same messages. */
export const pasted = z.union([z.record(z.string(), z.unknown()), z.string()]);

export type Pasted = z.output<typeof pasted>;

/** The agents read YAML 1.1, in which `on` and `no` are not text. */
const DIALECT = { version: "1.1" } as const;

export function agentYaml(data: unknown): string {
  return stringify(canonical(data), { ...DIALECT, aliasDuplicateObjects: false });
}

/** Problems have paths that start at `source`. A lone `wrapper` key around the content is optional. */
export function readPasted<T>(schema: z.ZodType<T>, source: Pasted, wrapper?: string): Parsed<T> {
  let data: unknown = source;
  if (typeof source === "string") {
    const document = parseDocument(source, DIALECT);
    const [fault] = document.errors;
    if (fault) {
      // The rest of the message quotes the file.
      const cause = `This is not valid YAML: ${fault.message.split(":\n")[0]}.`;
      return { value: undefined, problems: [error([], cause, "Mend that line of the text.")], dropped: [] };
    }
    // As in the stack file, a key with no value is left out.
    data = document.toJS({ reviver: (_, value) => value ?? undefined }) ?? {};
  }
  const wrapped = wrapper !== undefined && isPlainObject(data) && Object.keys(data).join() === wrapper;
  const prefix: Path = wrapped ? [wrapper] : [];
  const parsed = parse(schema, wrapped ? (data as Record<string, unknown>)[wrapper] : data);
  return { ...parsed, problems: under(prefix, parsed.problems) };
}
