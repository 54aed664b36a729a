import assert from "node:assert/strict";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { DEFAULT_MAX_BYTES, LEAST_MAX_BYTES, toMarkdown } from "../../../cli/review/markdown";
import { code, fenced, row, tableHead } from "../../../cli/review/markdown/text";
import { changed, FLEET, object, on, recordingOf, reportBetween, review, spoke } from "./fleet";

const parser = new MarkdownIt({ html: true, linkify: true });

function tokensOf(markdown) {
  return parser.parse(markdown, {}).flatMap((token) => token.children ?? [token]);
}

/** The document without the contents of its code. */
function outsideCode(markdown) {
  return tokensOf(markdown).map(({ type, content, info }) =>
    ["code_inline", "fence"].includes(type) ? [type, info] : [type, content],
  );
}

const PIECES = [
  "`",
  "``",
  "```",
  "~~~",
  "|",
  "\\",
  "\\|",
  " ",
  "\n",
  "\r",
  "\n\n",
  "# ",
  "**",
  "- ",
  "@octocat",
  "&lt;",
  "x",
];
const MARKUP = [
  "</details>",
  "<img src=x>",
  "<!--",
  "[a](https://example.com)",
  "https://example.com",
  "\u001b[2J",
  "\u202e",
];
const hostile = fc
  .array(fc.constantFrom(...PIECES, ...MARKUP), { minLength: 1, maxLength: 8 })
  .map((parts) => parts.join(""));

/** A report with `text` in every place that shows a user's text. */
function reportHolding(text) {
  const side = (value) => {
    const template = { metadata: { annotations: { [`key${text}`]: value } }, spec: { containers: [] } };
    const recording = recordingOf(
      object("Deployment", { spec: { template } }),
      { ...object("Role", { metadata: { name: `role${value}` }, rules: [] }), name: "a/part/role" },
      {
        ...object("ClusterRole", { rules: [{ apiGroups: [""], resources: [`kind${value}`], verbs: ["get"] }] }),
        type: "kubernetes:rbac.authorization.k8s.io/v1:ClusterRole",
      },
    );
    return { ...recording, clusters: [{ ...recording.clusters[0], context: `context${value}` }] };
  };
  return reportBetween(side(`${text}1`), side(`${text}2`), {
    stack: text,
    base: text,
    errors: [text],
    warnings: [text],
  });
}

function fleetOf(size, objects) {
  const names = Array.from({ length: size }, (_, index) => `site-${String(index).padStart(4, "0")}`);
  const resources = names.flatMap((site) =>
    objects(site).map(([kind, name, body = {}]) => ({
      ...object(kind, { ...body, metadata: { name } }),
      name: `${site}/part/${name}`,
    })),
  );
  return {
    names,
    recording: {
      ...recordingOf(),
      clusters: names.map((id) => ({ id, name: id, role: "spoke", context: id })),
      resources,
    },
  };
}

describe("a review as Markdown", () => {
  it("puts the verdict first, then deletions, and folds the fields away last", async () => {
    const start = changed(FLEET, on("west", spoke("west", 2)));
    const markdown = toMarkdown(await review(start, on("west", null), on("hub", { rotate: { wireguard: 2 } })));
    assert.match(markdown, /^## Stack `test`: \d+ deletions, 1 replacement, 1 restart, 1 rotation, .* on 3 clusters\n/);
    assert.deepEqual(markdown.match(/(?<=^### ).*|(?<=<summary>)\w+ \w+/gm), [
      "Deleted or replaced",
      "Released",
      "Restarts",
      "Credentials",
      "Clusters",
      "Mesh",
      "Quotas",
      "Access",
      "Changed fields",
    ]);
    assert.ok(tokensOf(markdown).some(({ type, info }) => type === "fence" && info === "mermaid"));
  });

  it("shows a change that is the same on many clusters once, though their checksums differ", async () => {
    const config = (replicas) => ({
      version: "v1",
      sharing: { timeSlicing: { resources: [{ name: "nvidia.com/gpu", replicas }] } },
    });
    const plugin = (own, shared) => ({
      devicePlugin: { defaultConfig: "own", configs: { own: config(own), shared: config(shared) } },
    });
    const start = changed(FLEET, on("east", plugin(2, 4)), on("west", changed(spoke("west", 2), plugin(3, 4))));
    const markdown = toMarkdown(await review(start, on("east", plugin(2, 8)), on("west", plugin(3, 8))));
    assert.equal(markdown.match(/^`.*` on `east`, `west`$/gm).length, 2);
    assert.equal(markdown.match(/```diff/g).length, 2);
  });

  it("keeps Markdown, HTML and backticks as text, wherever they stand", () => {
    const harmless = outsideCode(toMarkdown(reportHolding("plain")));
    assert.ok(harmless.filter(([type]) => type === "table_open").length >= 2);
    fc.assert(
      fc.property(hostile, (text) => {
        const markdown = toMarkdown(reportHolding(text));
        assert.deepEqual(outsideCode(markdown), harmless);
        assert.doesNotMatch(markdown, /(?![\n\t])[\p{Cc}\p{Cf}]/u);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("shows such text unchanged, in a table and in a fence", () => {
    const printable = hostile.filter((text) => !/\p{C}/u.test(text) && text.trim() !== "");
    fc.assert(
      fc.property(printable, (text) => {
        const tokens = tokensOf(`${tableHead(["a"])}\n${row([code(text)])}\n\n${fenced("text", text)}`);
        const shown = tokens
          .filter(({ type }) => ["code_inline", "fence"].includes(type))
          .map(({ content }) => content);
        assert.deepEqual(shown, [text, `${text}\n`]);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  describe("of 1,000 clusters", () => {
    const settings = (version) => (site) => [
      ["ConfigMap", "settings", { data: { text: `${site} é ${version} `.repeat(20) } }],
    ];
    const within = (report, limit) => {
      const markdown = toMarkdown(report, limit);
      assert.ok(Buffer.byteLength(markdown) <= limit, `${Buffer.byteLength(markdown)} bytes`);
      return markdown;
    };

    it("drops diffs, and names every deletion", () => {
      const before = fleetOf(1000, (site) => [
        ...settings(1)(site),
        ["Peer", `peer-of-${site}`],
        ["Service", "shared"],
      ]);
      const markdown = within(reportBetween(before.recording, fleetOf(1000, settings(2)).recording), 65_536);
      assert.ok(before.names.every((site) => markdown.includes(`peer-of-${site}`)));
      assert.match(markdown, /\d+ of 1000 left out for space/);
    });

    it("names each removed cluster when its objects are too many to name", () => {
      const { names, recording } = fleetOf(1000, (site) => [1, 2, 3, 4].map((index) => ["Peer", `${site}-${index}`]));
      const markdown = within(reportBetween(recording, recordingOf()), DEFAULT_MAX_BYTES);
      assert.match(markdown, /\*\*Delete\*\* everything that is not retained \(4000 objects\)/);
      assert.ok(names.every((site) => markdown.includes(`\`${site}\``)));
    });

    it("counts deletions, and says so, when their names alone are too long", () => {
      const { recording } = fleetOf(1000, (site) => [1, 2, 3, 4].map((index) => ["Peer", `${site}-${index}`]));
      const markdown = within(reportBetween(recording, { ...recording, resources: [] }), LEAST_MAX_BYTES);
      assert.match(markdown, /they are counted[\s\S]*\*\*Delete\*\* `Peer`: 4000/);
    });
  });

  it("fits any limit, with every section's heading and every fold closed", async () => {
    const sites = Array.from({ length: 15 }, (_, index) => on(`site-${index}`, spoke(`site-${index}`, index + 2)));
    const report = await review(
      changed(FLEET, { protect: true }, ...sites.slice(0, 13)),
      ...sites.slice(13),
      on("east", null),
      { images: { registry: "mirror.example.com" } },
      on("hub", { rotate: { wireguard: 2 } }),
    );
    const outline = (markdown) => markdown.match(/^### .*|<\/?details>/gm);
    const whole = toMarkdown(report, Number.POSITIVE_INFINITY);
    assert.ok(whole.length > 1.5 * LEAST_MAX_BYTES, `${whole.length}`);
    assert.doesNotMatch(whole, /left out/);
    assert.match(whole, /13 links not drawn/);
    for (let limit = LEAST_MAX_BYTES; limit < whole.length + 500; limit += 97) {
      const markdown = toMarkdown(report, limit);
      assert.ok(Buffer.byteLength(markdown) <= limit, `${Buffer.byteLength(markdown)} > ${limit}`);
      assert.deepEqual(outline(markdown), outline(whole));
    }
  });
});
