/** Files in MLSysOps's own formats, which users give as a map or as the file's text. */
import { parseAllDocuments } from "yaml";
import { z } from "zod";
import {
  canonical,
  error,
  isPlainObject,
  type Parsed,
  type Path,
  type Problem,
  parse,
  toYaml,
  under,
  valueAt,
} from "../common";

/** Only the outer form. `readPasted` checks the rest, so that a map and text get the same messages. */
export const pasted = z.union([z.record(z.string(), z.unknown()), z.string()]);

export type Pasted = z.output<typeof pasted>;

/** The agents read YAML 1.1, in which `on` and `no` are not text. */
const DIALECT = { version: "1.1" } as const;

export function agentYaml(data: unknown): string {
  return toYaml(canonical(data), { ...DIALECT, aliasDuplicateObjects: false });
}

/** For text that was meant as a file's path. */
export const USE_FROM_FILE = "Give a file as { fromFile: PATH }, or paste its content.";

function readText(text: string): { data?: unknown; problem?: Problem } {
  try {
    const documents = parseAllDocuments(text, DIALECT);
    const [fault] = documents.flatMap(({ errors }) => errors);
    if (fault) throw fault;
    // As in the stack file, a key with no value is left out.
    const contents = documents.map((document) => document.toJS({ reviver: (_, value) => value ?? undefined }));
    const [data = {}, ...others] = contents.filter((content) => content !== undefined);
    if (others.length > 0)
      return { problem: error("unreadable-file", [], "This holds several documents.", "Keep one.") };
    if (isPlainObject(data)) return { data };
    return { problem: error("wrong-type", [], "This text holds no YAML map.", USE_FROM_FILE) };
  } catch (fault) {
    // The rest of the message quotes the file.
    const [reason] = (fault as Error).message.split(":\n");
    return { problem: error("unreadable-file", [], `This is not valid YAML: ${reason}.`, "Correct the text.") };
  }
}

/** Problems have paths that start at `source`. A lone `wrapper` key around the content is optional. */
export function readPasted<T>(schema: z.ZodType<T>, source: Pasted, wrapper?: string): Parsed<T> & { prefix: Path } {
  const { data, problem } = typeof source === "string" ? readText(source) : { data: source, problem: undefined };
  if (problem) return { value: undefined, problems: [problem], dropped: [], prefix: [] };
  const prefix = wrapper !== undefined && Object.keys(data ?? {}).join() === wrapper ? [wrapper] : [];
  const parsed = parse(schema, valueAt(data, prefix));
  return { ...parsed, problems: under(prefix, parsed.problems), prefix };
}
