/** The YAML library is slow, and a fleet's objects are mostly alike. So it writes each distinct part only once. */
import { stringify } from "yaml";
import { isPlainObject, type PlainObject, sortedEntries } from "../components/common";

// Kubernetes reads YAML 1.1, in which an unquoted `on` is a boolean.
const FORMAT = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false, sortMapEntries: true } as const;

const written = new Map<string, string>();

function once(part: unknown, write = (): string => stringify(part, FORMAT)): string {
  const identity = JSON.stringify(part);
  const known = written.get(identity);
  if (known !== undefined) return known;
  const text = write();
  written.set(identity, text);
  return text;
}

function isFilledMap(value: unknown): value is PlainObject {
  return isPlainObject(value) && Object.keys(value).length > 0;
}

function indented(text: string): string {
  return `  ${text.replace(/\n(?=[^\n])/g, "\n  ")}`;
}

function entry([key, value]: [string, unknown]): string {
  const nested = (body: string): string => once({ [key]: {} }).replace(/ \{\}\n$/, "\n") + indented(body);
  if (isFilledMap(value)) return once({ [key]: value }, () => nested(manifestYaml(value)));
  if (!Array.isArray(value) || value.length === 0 || !value.every(isFilledMap)) return once({ [key]: value });
  return once({ [key]: value }, () =>
    nested(value.map((item) => `-${indented(manifestYaml(item)).slice(1)}`).join("")),
  );
}

/** A map of JSON values as block YAML, with sorted keys. */
export function manifestYaml(map: PlainObject): string {
  return sortedEntries(map).map(entry).join("");
}
