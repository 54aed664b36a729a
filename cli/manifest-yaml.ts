/** Writes a manifest as YAML. Between clusters most fields repeat, so each distinct one is written only once. */
import { stringify } from "yaml";
import { isPlainObject, memoized, sortedEntries } from "../components/common";

// Kubernetes reads YAML 1.1, in which an unquoted `on` is a boolean.
export const FORMAT = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false, sortMapEntries: true } as const;

const INDENT = "  ";

/** What differs between clusters in only some of its fields. These names need no quotes. */
const DIVIDED = new Set(["metadata", "spec", "template", "data", "containers", "initContainers"]);

/** The library indents the field, since a block of text cannot simply be shifted. */
const wholeField = memoized((depth: number, key: string, value: unknown): string => {
  let nested: object = { [key]: value };
  for (let level = 0; level < depth; level++) nested = { above: nested };
  return stringify(nested, FORMAT).split("\n").slice(depth).join("\n");
});

function itemsOf(list: readonly unknown[], depth: number): string {
  const items = list.map((item) => fieldsOf(item, depth + 1));
  const dash = `${INDENT.repeat(depth)}- `;
  return items.includes("") ? "" : items.map((item) => dash + item.slice(dash.length)).join("");
}

/** Nothing for a value that has no fields. */
function fieldsOf(map: unknown, depth: number): string {
  const write = ([key, value]: [string, unknown]): string => {
    const inner = DIVIDED.has(key) && (Array.isArray(value) ? itemsOf(value, depth + 1) : fieldsOf(value, depth + 1));
    return inner ? `${INDENT.repeat(depth)}${key}:\n${inner}` : wholeField(depth, key, value);
  };
  return isPlainObject(map) ? sortedEntries(map).map(write).join("") : "";
}

export function manifestYaml(manifest: object): string {
  return fieldsOf(manifest, 0) || stringify(manifest, FORMAT);
}
