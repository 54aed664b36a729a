import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { editorSchema } from "../cli/schema/editor-schema";
import { referencePage } from "./reference/page";

/** Writes the generated files under `root`, or with `check` only compares them. Returns those that were stale. */
export function generate(root: string, check: boolean): string[] {
  const files = {
    "flotilla.schema.json": editorSchema(),
    "docs/reference.md": referencePage(),
  };
  const stale = Object.entries(files).filter(([name, text]) => {
    const file = join(root, name);
    return !existsSync(file) || readFileSync(file, "utf8").replaceAll("\r\n", "\n") !== text;
  });
  if (!check) for (const [name, text] of stale) writeFileSync(join(root, name), text);
  return stale.map(([name]) => name);
}

/** `npm run generate [-- --check]` */
export async function main(args: readonly string[]): Promise<number> {
  const check = args.join() === "--check";
  if (args.length > 0 && !check) {
    console.error("Usage: npm run generate [-- --check]");
    return 2;
  }
  const stale = generate(join(__dirname, ".."), check);
  for (const name of stale) console.error(check ? `${name} is stale. Run: npm run generate` : `Wrote ${name}.`);
  return check && stale.length > 0 ? 1 : 0;
}
