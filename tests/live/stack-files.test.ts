/** `flotilla check` and the real engine must make the same of every stack file. */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { planFile } from "../../fleet/plan";
import { readStackFile } from "../../fleet/stack/file";
import { ENGINE_BYTES, engineBytes } from "../../fleet/stack/limits";
import { type Live, startLive } from "../support/live";

const cluster = (...lines: string[]) =>
  `config:\n  flotilla:clusters:\n    a:\n      context: a\n${lines.map((line) => `      ${line}\n`).join("")}`;

/** The engine indents what a program prints. */
const flat = (text: string) => text.replace(/\s+/g, " ").trim();

describe("stack files under the real engine", () => {
  let live: Live;
  let salt: string;
  let file: string;

  before(async () => {
    live = await startLive({ "flotilla:clusters": { a: { context: "a", nodes: { one: {}, two: {} } } } });
    salt = `encryptionsalt: ${parse(readFileSync(live.overlayFile, "utf8")).encryptionsalt}\n`;
    file = live.overlayFile;
  });
  after(() => live?.stop());

  /** The salt goes last, so that line numbers are those of `text`. */
  const write = (text: string, encode = (all: string): string | Buffer => all) =>
    writeFileSync(file, encode(text + salt));
  const refusal = () =>
    planFile(file).then(
      () => assert.fail("check passed"),
      (error) => error.message,
    );

  async function assertSameRefusal(...patterns: RegExp[]) {
    const [message, { code, output, changes }] = [await refusal(), await live.pulumi(["preview"])];
    for (const pattern of patterns) assert.match(message, pattern);
    assert.notEqual(code, 0);
    assert.ok(flat(output).includes(flat(message)), `check:\n${message}\n\npreview:\n${output}`);
    assert.doesNotMatch(output, /^\s+at .*:\d+/m);
    assert.deepEqual(
      changes.filter(({ type }) => type !== "pulumi:pulumi:Stack"),
      [],
    );
    return output;
  }

  it("gives three mistakes at once, with file, line and fix", async () => {
    write(cluster("rol: hub", "network: { podCidr: 10.0.0.0/33 }", "kubeconfig: { secret: gone }"));
    await assertSameRefusal(
      /has 3 problems\. Nothing was changed/,
      /Pulumi.test.yaml:5:12 clusters.a.rol\n.*\n {2}Did you mean "role"/,
      /Pulumi.test.yaml:6:27 clusters.a.network.podCidr\n.*\n {2}\w/,
      /Pulumi.test.yaml:7:29 clusters.a.kubeconfig.secret\n.*\n {2}Add it with/,
    );
    const { code, stderr } = await live.flotilla(["check", "--file", file]);
    assert.deepEqual([code, stderr.trim()], [1, await refusal()]);
  });

  it("refuses each ambiguous value in the same words", async () => {
    const typed =
      "1.0 1.10 2025.1 010 089 0x10 0o7 0b1 1e3 1_000 +1 .5 True 9007199254740993 2025-01-02 2025-01-02T03:04:05Z".split(
        " ",
      );
    const labels = typed.map((text, index) => `      l${index}: ${text}`);
    write(
      cluster(
        "retire: yes",
        "apiServre: null",
        "nodes:",
        "  __proto__: {}",
        "  two:",
        "  one:",
        "    labels:",
        ...labels,
      ),
    );
    await assertSameRefusal(new RegExp(`has ${typed.length + 3} problems`), /warning: .*nodes.two/);
  });

  it("refuses a secret among the settings, and does not show it", async () => {
    write(cluster());
    await live.pulumi(["config", "set", "--secret", "--path", "flotilla:clusters.a.role", "hunter2"]);
    assert.doesNotMatch(await assertSameRefusal(/clusters.a.role\n.*is a secret/), /hunter2/);
  });

  it("refuses what only the engine would read: UTF-16, and a second document", async () => {
    write(cluster(), (all) => Buffer.from(`\uFEFF${all}`, "utf16le"));
    await assertSameRefusal(/is not UTF-8 text/);
    write(cluster(), (all) => `${all}---\nconfig: {}\n`);
    await assertSameRefusal(/second document/);
  });

  it("names a loop of extends", async () => {
    write(`${cluster()}  flotilla:extends: [Pulumi.test.yaml]\n`);
    await assertSameRefusal(/in a loop/);
  });

  const unreadable = {
    "a key twice": [cluster("context: b"), /twice/, /already defined/],
    "a tab": [`${cluster()}\twave: 1\n`, /a tab indents/, /tab character|cannot start any token/],
    "an alias of itself": [cluster("nodes: &n { n: *n }"), /no finished anchor/, /contains itself/],
    "YAML 1.2": [`%YAML 1.2\n---\n${cluster()}`, /refuses a file with this YAML directive/, /incompatible YAML/],
    "an unknown directive": [`%FOO\n---\n${cluster()}`, /refuses a file with this YAML directive/, /unknown directive/],
    infinity: [cluster("wave: .inf"), /infinite/, /unsupported value/],
    "a question mark between braces": [cluster("kubeconfig: { path: a?b }"), /without quotes/, /did not find expected/],
  };
  for (const [name, [text, ours, theirs]] of Object.entries(unreadable)) {
    it(`refuses ${name}, as the engine does before the program starts`, async () => {
      write(text);
      assert.match(await refusal(), ours);
      assert.match((await live.pulumi(["preview"])).output, theirs);
    });
  }

  it("draws the line of 128 KiB where the engine does", async () => {
    const writeSized = (bytes: number) => {
      const padded = (length: number) => `${cluster()}  other:padding: { text: '<é "x">${"x".repeat(length)}' }\n`;
      write(padded(0));
      write(padded(bytes - engineBytes(readStackFile(file).config)));
    };
    writeSized(ENGINE_BYTES);
    await planFile(file);
    await live.preview();
    writeSized(ENGINE_BYTES + 20);
    assert.match(await refusal(), /Past 128 KiB.*\n.*flotilla:extends/);
    assert.match((await live.pulumi(["preview"])).output, /argument list too long/);
  });

  it("deploys an untidy file as check reads it, also once pulumi config set has rewritten it", async () => {
    writeFileSync(
      join(live.folder, "base.yaml"),
      `${cluster("nodes: { one: { labels: { gone: x, kept: x } } }", "devicePlugin: {}")}    b: { context: b }\n  flotilla:images: { registry: m.example }\n`,
    );
    const text = `# Saved on Windows.
x-labels: &labels { count: 8, flag: true, word: yes, switch: on, version: "1.10", constructor: c }
${cluster(
  "wave: 2.0 # only a number will do",
  "profiles: []",
  "network: {}",
  "devicePlugin: False",
  "nodes:",
  "  one:",
  "    labels: { <<: *labels, count: 9, gone: null }",
  "  two:",
  "    labels: *labels",
  "    annotations:",
  "      note: |",
  "        café",
  "        two",
)}    b: ~
  flotilla:images: null
  extends: [base.yaml]
`;
    const shared = { count: "8", flag: "true", word: "yes", switch: "on", version: "1.10", constructor: "c" };
    const assertBothHave = async (expected) => {
      const { stack, warnings } = await planFile(file);
      assert.deepEqual([warnings, stack.images], [[], {}]);
      for (const [name, labels] of Object.entries(expected)) {
        const { metadata } = await live.kube("a").get("v1", "Node", name);
        assert.deepEqual(
          Object.fromEntries(Object.entries(metadata.labels).filter(([key]) => !key.includes("/") && key !== "type")),
          labels,
        );
        assert.deepEqual(stack.clusters[0].nodes[name].labels, labels);
        if (name === "two") assert.equal(metadata.annotations.note, "café\ntwo\n");
      }
    };

    write(text, (all) => `\uFEFF${all.replaceAll("\n", "\r\n")}`);
    const first = await live.up();
    assert.deepEqual(
      first.changes
        .filter(({ type }) => type.startsWith("kubernetes:"))
        .map(({ name }) => name)
        .sort(),
      ["a/nodes/one", "a/nodes/two"],
    );
    await assertBothHave({ one: { ...shared, count: "9", kept: "x" }, two: shared });

    const set = { digits: "12", zeros: "010", fraction: "1.20", truth: "true", date: "2025-01-02" };
    const assignments = Object.entries(set).flatMap(([key, value]) => [
      "--plaintext",
      `flotilla:clusters.a.nodes.two.labels.${key}=${value}`,
    ]);
    assert.equal((await live.pulumi(["config", "set-all", "--path", ...assignments])).code, 0);
    assert.equal((await live.pulumi(["config", "set", "flotilla:protect", "false"])).code, 0);
    assert.deepEqual(
      (await live.up()).changes.map(({ op, name }) => `${op} ${name}`),
      ["update a/nodes/two"],
    );
    await assertBothHave({ one: { ...shared, count: "9", kept: "x" }, two: { ...shared, ...set } });
  });
});
