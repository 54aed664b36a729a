/** The README and the pages under docs/, as parsed Markdown. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { ROOT } from "./offline";

export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

export function tokensOf(page) {
  return new MarkdownIt({ html: true }).parse(readFileSync(join(ROOT, page), "utf8"), {});
}

/** A page's blocks of code. One that starts with "```yaml file=job.yaml" is that file, or an edit to it. */
export function blocksOf(page) {
  return tokensOf(page)
    .filter(({ type }) => type === "fence")
    .map(({ info, content, map }) => ({
      language: info.split(" ")[0],
      file: /\bfile=(\S+)/.exec(info)?.[1],
      text: content,
      line: map[0] + 1,
    }));
}
