/** A patch as text: pasted from a kustomization, or read by `fromFile`. */
import { parseAllDocuments, type ScalarTag } from "yaml";
import { z } from "zod";
import { refusal } from "../schema";

/** Kustomize reads `0644` as octal, like YAML 1.1, but `yes` as text, like 1.2. */
const OCTAL: ScalarTag = {
  tag: "tag:yaml.org,2002:int",
  default: true,
  test: /^0[0-7]+$/,
  resolve: (digits) => Number.parseInt(digits, 8),
};

/** No message quotes the text, since `fromFile` may have named the wrong file. */
function read(text: string, context: z.RefinementCtx): unknown {
  const refuse = (cause: string, fix: string): never => {
    context.addIssue({ code: "custom", message: refusal(cause, fix) });
    return z.NEVER;
  };
  const documents = parseAllDocuments(text, { merge: true, customTags: (tags) => [OCTAL, ...tags] });
  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault) return refuse(`Line ${fault.linePos?.[0].line} of this text is not valid YAML.`, "Mend that line.");
  let values: unknown[];
  try {
    values = documents.map((document) => document.toJS()).filter((value) => value !== null);
    // Throws on an alias inside its own anchor.
    JSON.stringify(values);
  } catch {
    return refuse("This text has a YAML alias that cannot be followed.", "Write the value in its place.");
  }
  if (values.length > 1) return refuse("This text has several YAML documents.", "Make each a patch of its own.");
  if (typeof values[0] === "object") return values[0];
  return refuse("This text holds no patch.", "Write the patch itself here, or name its file with { fromFile: FILE }.");
}

export function orYamlText<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema>, z.input<Schema> | string> {
  return z.union([schema, z.string().transform(read).pipe(schema)]);
}
