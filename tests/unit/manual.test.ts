import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import GithubSlugger from "github-slugger";
import { parse, stringify } from "yaml";
import { ERRORS } from "../../components/common";
import { planFile } from "../../fleet/plan";
import { blocksOf, PAGES, tokensOf } from "../support/manual";
import { folderWith, ROOT } from "../support/offline";

/** The files that examples name, and the names of their secrets. */
const FIXTURES = join(ROOT, "tests/fixtures/manual");
const SECRETS = readFileSync(join(FIXTURES, "secrets.txt"), "utf8").trim().split("\n");

function linksOf(page) {
  const inline = tokensOf(page).flatMap(({ children }) => children ?? []);
  return inline.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
}

function anchorsOf(page) {
  const [slugger, tokens] = [new GithubSlugger(), tokensOf(page)];
  const headings = tokens.filter((_, index) => tokens[index - 1]?.type === "heading_open");
  return headings.map(({ children }) => slugger.slug(children.map(({ content }) => content).join("")));
}

describe("the manual's links", () => {
  for (const page of PAGES) {
    it(`lead somewhere from ${page}`, () => {
      const links = linksOf(page);
      assert.ok(links.length > 0);
      const broken = links.filter((link) => {
        if (link.startsWith("https://")) return !URL.canParse(link);
        const [path, anchor] = link.split("#");
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
      });
      assert.deepEqual(broken, []);
    });
  }

  it("lead from the README to every page", () => {
    assert.deepEqual(
      PAGES.filter((page) => page !== "README.md" && !linksOf("README.md").includes(page)),
      [],
    );
  });
});

// An example with `config:` is a whole stack file. One that starts with a `flotilla:` key adds to the examples before
// it on its page, or else to Pulumi.dev.yaml. A manifest is checked as one of that fleet's objects.
describe("the manual's YAML", () => {
  const pages = PAGES.filter((page) => blocksOf(page).some(({ language }) => language === "yaml"));

  for (const page of pages) {
    it(`passes check in ${page}, with no warning`, async () => {
      const blocks = blocksOf(page);
      const files = blocks.flatMap(({ file, text, language }) => (file && language !== "diff" ? [[file, text]] : []));
      const folder = folderWith({ "Pulumi.yaml": "name: manual\nruntime: nodejs\n", ...Object.fromEntries(files) });
      cpSync(FIXTURES, folder, { recursive: true });

      let layers = [join(ROOT, "Pulumi.dev.yaml")];
      for (const { text, line } of blocks.filter(({ language }) => language === "yaml")) {
        const [data, layer] = [parse(text), join(folder, `line-${line}.yaml`)];
        let asFile = data.config ? text : `config:\n${text.replace(/^/gm, "  ")}`;
        if (data.kind) {
          const objects = { example: data };
          asFile = stringify({ config: { "flotilla:clusters": { hub: { objects } } } });
        }
        writeFileSync(layer, asFile);
        const all = data.config ? [layer] : [...layers, layer];
        if (!data.kind) layers = all;
        const config = {
          "flotilla:extends": all.map((each) => relative(folder, each)),
          "flotilla:secrets": Object.fromEntries(SECRETS.map((name) => [name, { secure: "v1:x" }])),
        };
        writeFileSync(join(folder, "Pulumi.manual.yaml"), stringify({ config }));
        const plan = await planFile(join(folder, "Pulumi.manual.yaml"));
        // The pages say how to pin these images, which have no fixed tag.
        assert.deepEqual(plan.format(plan.warnings.filter(({ code }) => code !== "moving-tag")), []);
      }
    });
  }

  it("is never in a block that these tests pass over", () => {
    assert.ok(pages.length > 15);
    const known = ["yaml", "sh", "console", "text", "ts", "ini", "csv", "diff", "markdown", "mermaid"];
    const unknown = PAGES.flatMap((page) =>
      blocksOf(page).flatMap(({ language, line }) => (known.includes(language) ? [] : `${page}:${line}`)),
    );
    assert.deepEqual(unknown, []);
  });
});

describe("the page on troubleshooting", () => {
  it("has a row for every error's code", () => {
    const page = readFileSync(join(ROOT, "docs/troubleshooting.md"), "utf8");
    assert.deepEqual(
      Object.keys(ERRORS).filter((code) => !page.includes(`\n| \`${code}\` |`)),
      [],
    );
  });
});
