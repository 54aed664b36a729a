import assert from "node:assert/strict";
import fc from "fast-check";
import { stringify } from "yaml";
import { LIMITS } from "../../../fleet/stack/limits";
import { assertProblems, clusterOf, read, STACK, withCluster } from "./support";

const label = (typed: string) => withCluster("nodes:", `  n: { labels: { v: ${typed} } }`);
const labelOf = (typed: string) => clusterOf(label(typed)).nodes.n.labels.v;

describe("a stack file as people save it", () => {
  const clean = withCluster("nodes:", "  n:", "    annotations:", "      note: |", "        café", "        two");
  const forms = {
    CRLF: clean.replaceAll("\n", "\r\n"),
    "CR alone": clean.replaceAll("\n", "\r"),
    "a byte-order mark": `\uFEFF${clean}`,
    "document markers": `---\n${clean}...\n`,
    "an empty last document": `${clean}---\n# the end\n`,
    comments: `# top\n${clean.replace("context: a", "context:\ta\t# why")}# end`,
    "Pulumi's own keys": `encryptionsalt: v1:x\n${clean}  pulumi:tags: { team: a }\n`,
    "a key without a namespace": clean.replace("flotilla:", ""),
    "the old form of a key": clean.replace("flotilla:", "flotilla:config:"),
  };
  for (const [name, text] of Object.entries(forms)) {
    it(`reads ${name} like a clean file`, () => {
      assert.deepEqual(clusterOf(text), clusterOf(clean));
      assert.equal(clusterOf(text).nodes.n.annotations.note, "café\ntwo\n");
    });
  }

  it("merges anchors one level deep: own keys, then the first map", () => {
    const text = `x-first: &first { labels: { a: "1" }, annotations: { from: first } }
x-second: &second { annotations: { from: second }, taints: [{ key: k, effect: NoSchedule }] }
${withCluster("nodes:", "  n: { labels: { b: own }, <<: [*first, *second] }")}`;
    assert.deepEqual(clusterOf(text).nodes.n, {
      labels: { b: "own" },
      annotations: { from: "first" },
      taints: [{ key: "k", effect: "NoSchedule" }],
    });
  });

  it("takes one anchor for a thousand clusters", () => {
    const clusters = Array.from({ length: 1000 }, (_, n) => `    c${n}: { <<: *site, context: c${n} }\n`);
    const { stack, problems } = read(`x: &site { wave: 3 }\nconfig:\n  flotilla:clusters:\n${clusters.join("")}`);
    assert.deepEqual(problems, []);
    assert.equal(stack.clusters.filter(({ wave }) => wave === 3).length, 1000);
  });

  it("keeps any text that is quoted", () => {
    fc.assert(
      fc.property(fc.string({ unit: "grapheme" }), (note) => {
        const text = withCluster(
          `nodes: { n: { annotations: { note: ${stringify(note, { defaultStringType: "QUOTE_DOUBLE", lineWidth: 0 }).trim()} } } }`,
        );
        assert.equal(clusterOf(text).nodes.n.annotations.note, note);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("takes constructor as a name, and refuses __proto__", () => {
    const names = "nodes: { constructor: { labels: { constructor: a, toString: b } } }";
    assert.deepEqual(clusterOf(withCluster(names)).nodes.constructor.labels, { constructor: "a", toString: "b" });
    assertProblems(read(withCluster("constructor: 1")), /"constructor" is not a known key/);
    assertProblems(read(withCluster("profiles: [constructor]")), /no profile "constructor"/);
    assertProblems(
      read(withCluster("nodes: { __proto__: { polluted: 1 } }")),
      /:5:\d+ clusters.a.nodes.__proto__.*Rename/,
    );
    assert.equal({}.polluted, undefined);
  });
});

describe("unquoted values", () => {
  for (const typed of [
    "8",
    "0",
    "true",
    "false",
    "yes",
    "on",
    "No",
    "v1.10",
    "1.2.3",
    "1e400",
    "0x",
    "9007199254740991",
  ]) {
    it(`keeps the label ${typed} as typed`, () => assert.equal(labelOf(typed), typed));
  }

  const misread = {
    "1.0": /reads 1.0 as the number 1,.*"1.0" in quotes/,
    "1.10": /reads 1.10 as the number 1.1,/,
    "2025.1": /the number 2025.1.*quotes/,
    "010": /reads 010 as the octal number 8,/,
    "007": /reads 007 as the number 7,/,
    "089": /reads 089 as the number 89,/,
    "0x10": /the number 16,/,
    "0o10": /the number 8,/,
    "0b11": /the number 3,/,
    "1e3": /the number 1000,/,
    "1_000": /the number 1000,/,
    "+1": /the number 1,/,
    True: /reads True as true,/,
    "9007199254740993": /too large to keep all its digits/,
    "2025-01-02": /unquoted date/,
    "2025-01-02T03:04:05Z": /unquoted date/,
    "'2025-01-02 00:00:00 +0000 UTC'": /unquoted date/,
  };
  for (const [typed, cause] of Object.entries(misread)) {
    it(`refuses the label ${typed}, at its place`, () => {
      const result = read(label(typed));
      assertProblems(result, /^Pulumi.test.yaml:6:27 clusters.a.nodes.n.labels.v\n/);
      assertProblems(result, cause);
    });
  }

  it("never changes a label silently", () => {
    const typed = fc.string({ unit: fc.constantFrom(..."0019._-+exob"), minLength: 1, maxLength: 6 });
    fc.assert(
      fc.property(typed, (text) => {
        const { cluster, problems } = read(label(text));
        if (problems.length === 0) assert.equal(cluster.nodes.n.labels.v, text);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it("takes them in quotes, or with !!str", () => {
    assert.deepEqual(['"1.0"', "'010'", "!!str 1.10", '"2025-01-02"'].map(labelOf), [
      "1.0",
      "010",
      "1.10",
      "2025-01-02",
    ]);
  });

  it("takes any spelling where only a number or a boolean will do", () => {
    const cluster = clusterOf(
      withCluster("wave: 2.0", "readiness: { timeoutSeconds: 1_200, allowDeadNodes: True }", "devicePlugin: False"),
    );
    assert.deepEqual(
      [cluster.wave, cluster.readiness, cluster.devicePlugin],
      [2, { timeoutSeconds: 1200, allowDeadNodes: true, maxUnavailable: 1 }, undefined],
    );
  });

  it("takes what people paste from MLSysOps and from nova's values", () => {
    const cluster = clusterOf(
      withCluster(
        "nodes: { n: { description: { mobile: False, hardware: { cpu: { frequency: [2.40] } } } } }",
        "novaScheduler:",
        '  { namespace: n, release: "2025.1", conf: { DEFAULT: { debug: True }, upgrade_levels: { compute: 6.10 } },',
        "    database: { account: {} }, messaging: { account: {} }, placement: { authUrl: http://k, account: {} } }",
      ),
    );
    assert.deepEqual(cluster.nodes.n.description, { mobile: false, hardware: { cpu: { frequency: [2.4] } } });
    assert.deepEqual(cluster.novaScheduler.conf, { DEFAULT: { debug: "True" }, upgrade_levels: { compute: "6.10" } });
  });

  it("takes an octal number for a file's mode alone", () => {
    const volumes = "workloadDefaults: { volumes: [{ name: v, secret: { secretName: s, defaultMode: 0440 } }] }";
    assert.equal(clusterOf(withCluster(volumes)).workloadDefaults.volumes[0].secret.defaultMode, 0o440);
    assertProblems(read(withCluster("wave: 010")), /octal number 8.*Drop the leading zero/);
  });

  it("takes a whole number for a quantity, and refuses a fraction", () => {
    const cpu = (typed: string) => withCluster(`workloadDefaults: { resources: { limits: { cpu: ${typed} } } }`);
    assert.equal(clusterOf(cpu("2")).workloadDefaults.resources.limits.cpu, "2");
    assertProblems(read(cpu("0.5")), /Put it in quotes/);
  });

  it("says that yes is not a boolean", () => {
    assertProblems(read(withCluster("retire: yes")), /Write true or false: Pulumi reads yes/);
    assertProblems(read(withCluster("devicePlugin: off")), /Write \{\} to turn it on, or false/);
  });

  it("forgets a misread value that is overridden", () => {
    const files = { "base.yaml": label("1.10"), [STACK]: `${label("ok")}  flotilla:extends: [base.yaml]\n` };
    assert.equal(clusterOf(files).nodes.n.labels.v, "ok");
  });

  it("reports a misspelt key once, whatever its value", () => {
    assertProblems(read(withCluster("wav: 1.0")), /Did you mean "wave"/);
  });
});

describe("a file that cannot be read", () => {
  const cases = {
    "UTF-16": [Buffer.from(`\uFEFF${withCluster()}`, "utf16le"), /is not UTF-8 text.*Save it as UTF-8/],
    "UTF-16 with no mark": [Buffer.from(withCluster(), "utf16le"), /control character.*UTF-8/],
    "a Windows code page": [Buffer.from(`# café\n${withCluster()}`, "latin1"), /is not UTF-8 text/],
    "a tab": [`${withCluster()}\twave: 1\n`, /:5:1\n.*a tab indents.*spaces/],
    "a tab on an empty line": [`${withCluster()}\t\n      wave: 1\n`, /:5:1\n.*a tab indents/],
    "a tab after a dash": [withCluster("profiles:", "-\ta"), /:6:8\n.*a tab/],
    "an escape that only JSON has": [withCluster('apiServer: "https:\\/\\/a"'), /does not know an escape/],
    "an empty key before a brace": [withCluster("devicePlugin: {gfd:}"), /colon before this/],
    "a code fence": [`\`\`\`yaml\n${withCluster()}\`\`\`\n`, /:1:1\n.*Markdown code fence/],
    "a no-break space after a colon": [withCluster("wave:\u00a01", "id: a"), /:5:7\n.*no-break space/],
    "no-break spaces as indentation": [`${withCluster()}\u00a0\u00a0wave: 1\n`, /:5:1\n.*no-break space/],
    "a key twice": [withCluster("context: b"), /:5:7\n.*twice. The first is at Pulumi.test.yaml:4:7/],
    "a merge key twice": [withCluster("<<: {}", "<<: {}"), /:6:7\n.*\[\*first, \*second\]/],
    "one key in two spellings": [`${withCluster()}  clusters: {}\n`, /:5:3\n.*also set at Pulumi.test.yaml:2:3/],
    "a key that is read as a number": [withCluster("nodes: { 010: {} }"), /:5:16\n.*this key.*quotes/],
    "a key that is a list": [withCluster("nodes: { [a]: b }"), /this key/],
    "an unknown alias": [withCluster("nodes: *nodes"), /:5:14\n.*no finished anchor/],
    "an alias of itself": [withCluster("nodes: &n { n: *n }"), /no finished anchor/],
    "an anchor with a dot": [withCluster("nodes: &a.b {}"), /anchor's name/],
    "a merged scalar": [withCluster("<<: 1"), /Only maps/],
    "a tag": [withCluster("wave: !!float 1"), /YAML tag/],
    infinity: [withCluster("wave: .inf"), /infinite/],
    "a question mark between braces": [withCluster("kubeconfig: { path: a?b }"), /without quotes/],
    "a second document": [`${withCluster()}---\nconfig: {}\n`, /:5:1\n.*second document/],
    "a list": ["- a\n", /not a stack file/],
    "a key beside config": [`${withCluster()}flotilla:protect: true\n`, /:5:\d+\n.*outside config:/],
    "a misspelt config": [withCluster().replace("config", "Config"), /Did you mean "config"/],
    "a misspelt prefix": [`${withCluster()}  flotila:protect: true\n`, /:5:\d+ .*Did you mean "flotilla:protect"/],
    "nothing at all": ["", /clusters.*required/],
  };
  for (const [name, [text, pattern]] of Object.entries(cases)) {
    it(`names the cause for ${name}`, () => assertProblems(read(text), pattern));
  }

  it("names a file that is missing, or is a folder", () => {
    assertProblems(read({}), /Pulumi.test.yaml does not exist.*--stack NAME/);
    assertProblems(read({ [`${STACK}/inner`]: "" }), /not a regular file/);
  });

  it("quotes no source in a syntax error", () => {
    for (const value of [
      '"a" hunter2',
      "|hunter2",
      '"\\hunter2"',
      "*hunter2",
      "!hunter2",
      "@hunter2",
      "[hunter2",
      "a: hunter2",
      "] hunter2",
    ]) {
      const { problems } = read(withCluster(`apiServer: ${value}`));
      assert.match(problems[0], /^Pulumi.test.yaml:[56]:/, value);
      assert.doesNotMatch(problems.join(), /hunter/, value);
    }
  });
});

describe("limits", () => {
  it("refuses a file that is too large", () => {
    assertProblems(read(Buffer.alloc(LIMITS.bytes + 1, "#")), /limit of 16 MiB/);
  });

  it("refuses deep nesting, written out or through aliases", () => {
    const nested = (levels: number) => `${withCluster()}x: &x ${"[".repeat(levels)}${"]".repeat(levels)}\n`;
    assertProblems(read(nested(LIMITS.depth - 1)));
    assertProblems(read(nested(LIMITS.depth)), /limit of 100 levels/);
    assertProblems(read(nested(1_000_000)), /limit of 100 levels/);
    assertProblems(read(`x:\n${"- ".repeat(1_000_000)}a\n`), /limit of 100 levels/);
    const chain = Array.from({ length: 200 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]\n`);
    assertProblems(read(`a0: &a0 []\n${chain.join("")}`), /limit of 100 levels/);
  });

  it("refuses aliases that multiply values or text", () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]\n`);
    assertProblems(read(`a0: &a0 x\n${levels.join("")}`), /aliases expanded.*2,000,000 values/);
    assertProblems(read(`a: &a ${"x".repeat(100_000)}\nb: [${"*a, ".repeat(200)}]\n`), /aliases expanded/);
  });

  it("reports config that Pulumi cannot carry, unless it is in an extended file", () => {
    const sized = (kib: number) => withCluster(`nodes: { n: { annotations: { big: ${"x".repeat(kib * 1024)} } } }`);
    assertProblems(read(sized(100)));
    assertProblems(read(sized(120)), /^warning: .*takes 121 KiB/);
    assertProblems(read(sized(128)), /^Pulumi.test.yaml:1:1\n.*Past 128 KiB.*flotilla:extends/);
    assertProblems(read({ "big.yaml": sized(200), [STACK]: "config:\n  flotilla:extends: [big.yaml]\n" }));
  });
});
