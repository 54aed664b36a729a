import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import MarkdownIt from "markdown-it";
import { parse } from "yaml";
import { editorSchema } from "../../../cli/schema/editor-schema";
import { IMAGES } from "../../../components/common";
import { BUILT_IN } from "../../../fleet/stack/schema";
import { generate } from "../../../scripts/generate";
import { referencePage } from "../../../scripts/reference/page";
import { folderWith, ROOT } from "../../support/offline";

describe("the editor's JSON Schema", () => {
  let validate;
  before(() => {
    validate = new Ajv({ allowUnionTypes: true, validateFormats: false }).compile(JSON.parse(editorSchema()));
  });
  const cluster = (text: string) => `config: { flotilla:clusters: { a: { ${text} } } }`;
  const file = (name: string) => readFileSync(join(ROOT, name), "utf8");

  const accepted = {
    ...Object.fromEntries(
      [
        "Pulumi.dev.yaml",
        "Pulumi.staging.yaml",
        "Pulumi.prod.yaml",
        "stacks/base.yaml",
        "tests/unit/stack/fixtures/overlay.yaml",
      ].map((name) => [name, file(name)]),
    ),
    "part of a cluster in a profile":
      "config: { flotilla:profiles: { p: { novaScheduler: { replicas: 1 }, kilo: false } } }",
    null: cluster("role: null, nodes: { n: null }, kilo: { gateway: null }"),
    false: cluster("kilo: false, kueue: false, nodeAgent: false, devicePlugin: false, novaScheduler: false"),
    fromFile: cluster(
      "novaScheduler: { conf: { fromFile: nova.conf } }, nodeAgent: { agent: { policies: { p: { fromFile: p.py } } } }",
    ),
    "whole numbers for text": cluster(
      "nodes: { n: { labels: { a: 1, b: true } } }, kueue: { quotas: { q: { f: { cpu: 4 } } } }",
    ),
    "what Pulumi writes": `{ encryptionsalt: x, environment: [a], config: { pulumi:tags: {}, flotilla:protect: "true", flotilla:images: "", flotilla:secrets: { a: { secure: x } } } }`,
    "anchors beside config, and keys with no prefix": "{ x-site: { wave: 1 }, config: { protect: true } }",
  };
  for (const [name, text] of Object.entries(accepted)) {
    it(`accepts ${name}`, () => assert.ok(validate(parse(text)), JSON.stringify(validate.errors?.[0])));
  }

  const refused = {
    "an unknown key of the stack": "config: { flotilla:cluster: {} }",
    "an unknown key of a cluster": cluster("kilo: { gatway: {} }"),
    "a key outside config": "flotilla:protect: true",
    "a wrong choice": cluster("role: leader"),
    "a fraction for a version": cluster("novaScheduler: { release: 2025.1 }"),
    "a fraction for a label": cluster("nodes: { n: { labels: { a: 1.5 } } }"),
    "true for a component": cluster("kilo: true"),
    "false for another map": cluster("network: false"),
    "an incomplete entry of a list": cluster("nodes: { n: { taints: [{ key: k }] } }"),
    "profiles in a profile": "config: { flotilla:profiles: { p: { profiles: [q] } } }",
    "a secret in the clear": "config: { flotilla:secrets: { a: hunter2 } }",
    "a secret among the settings": cluster("context: { secure: x }"),
  };
  for (const [name, text] of Object.entries(refused))
    it(`refuses ${name}`, () => assert.equal(validate(parse(text)), false));
});

describe("the reference page", () => {
  let page: string;
  before(() => {
    page = referencePage();
  });

  it("has each key of a cluster, each image and the requirements", () => {
    for (const key of [...Object.keys(BUILT_IN.clusterSchema.shape), ...Object.keys(IMAGES)])
      assert.ok(page.includes(`\n| \`${key}\` |`), key);
    assert.match(page, /^\| `role` \| `hub`, `spoke` \| `spoke` \| \w/m);
    assert.match(page, /^\| `context` \| text \| required \|/m);
    assert.match(page, /^\| hub \| `ManagedClusterSet global` \|/m);
  });

  it("describes every key", () => {
    assert.deepEqual(page.match(/^\|.*\| {2}\|$/gm), null);
  });

  it("lists a shared shape once", () => {
    for (const key of ["pullPolicy", "volumeMounts", "tolerationSeconds"])
      assert.equal(page.split(`${key}\` |`).length, 2, key);
  });

  it("renders with no stray HTML, and links only to its own headings", () => {
    const tokens = new MarkdownIt({ html: true }).parse(page, {}).flatMap(({ children }) => children ?? []);
    assert.deepEqual(
      tokens.filter(({ type }) => type === "html_inline"),
      [],
    );
    const anchors = [...page.matchAll(/^## (.*)/gm)].map(([, text]) =>
      text.toLowerCase().replace(/[`:]/g, "").replaceAll(" ", "-"),
    );
    for (const [, target] of page.matchAll(/\]\(#(.*?)\)/g)) assert.ok(anchors.includes(target), target);
  });
});

describe("npm run generate", () => {
  it("finds a missing or edited file stale, and writes only when asked to", () => {
    const root = folderWith({ "docs/.keep": "" });
    const both = ["flotilla.schema.json", "docs/reference.md"];
    assert.deepEqual([generate(root, true), generate(root, false), generate(root, true)], [both, both, []]);
    appendFileSync(join(root, "docs/reference.md"), "edited\n");
    assert.deepEqual(generate(root, true), ["docs/reference.md"]);
  });
});
