import assert from "node:assert/strict";
import { LIMITS } from "../../../fleet/stack/limits";
import { sourcesFromEngine } from "../../../fleet/stack/sources";
import { assertRefused, problemsOf } from "../../support/offline";
import { assertProblems, read, STACK, withCluster } from "./support";

const EXTENDS = "config:\n  flotilla:extends: [base.yaml]\n";
const extended = (base: string) => ({ "base.yaml": base, [STACK]: EXTENDS });
const engine = (config) => (file: string) => sourcesFromEngine("test", file, config, []);
const ONE_CLUSTER = { "flotilla:clusters": '{"a":{"context":"a"}}' };
const NOVA = {
  namespace: "n",
  release: "2025.1",
  database: { account: {} },
  messaging: { account: {} },
  placement: { authUrl: "http://k", account: {} },
};

describe("a key with nothing after its colon", () => {
  const blanks = {
    "clusters.a.uid": withCluster("uid:"),
    "clusters.a.wave": withCluster("wave: #2"),
    "clusters.a.devicePlugin.nodeSelector.gpu": withCluster("devicePlugin: { nodeSelector: { gpu: , site: e } }"),
    "clusters.a.nodes.n.labels.gpu": withCluster("nodes: { n: { labels: { gpu } } }"),
    "clusters.a.nodes.n.taints[0].value": withCluster(
      "nodes: { n: { taints: [{ key: k, effect: NoSchedule, value: }] } }",
    ),
    "profiles.used.uid": `${withCluster("profiles: [used]")}  flotilla:profiles: { used: { uid: } }\n`,
    "profiles.spare.uid": `${withCluster()}  flotilla:profiles: { spare: { uid: } }\n`,
    "secrets.db": `${withCluster()}  flotilla:secrets: { db: }\n`,
    ...Object.fromEntries(
      ["extends", "secrets", "profiles", "images", "protect"].map((key) => [
        key,
        `${withCluster()}  flotilla:${key}:\n`,
      ]),
    ),
  };
  for (const [path, text] of Object.entries(blanks)) {
    it(`warns once of ${path}, in a stack's file and in an extended one`, () => {
      const rest = `:\\d+:\\d+ ${path.replace(/[[\]]/g, "\\$&")}\n  This has no value`;
      assertProblems(read(text), new RegExp(`^warning: Pulumi.test.yaml${rest}`));
      assertProblems(read(extended(text)), new RegExp(`^warning: base.yaml${rest}`));
    });
  }

  it("still sets nothing", () => {
    const { cluster } = read(withCluster("uid:", "devicePlugin: { nodeSelector: { gpu: , site: e } }"));
    assert.deepEqual([cluster.uid, cluster.devicePlugin.nodeSelector], [undefined, { site: "e" }]);
  });

  it("gives the same warnings under the engine", () => {
    const text = `${withCluster("uid:")}  flotilla:extends:\n`;
    const config = { "flotilla:clusters": '{"a":{"context":"a","uid":null}}', "flotilla:extends": "" };
    assertProblems(read(text, engine(config)), /:5:7 clusters.a.uid/, /:6:3 extends/);
  });

  it("is told where it hides a base's values from a later file", () => {
    const files = {
      "base.yaml": withCluster("network: { podCidr: 10.0.0.0/16 }"),
      "middle.yaml": withCluster("network:"),
      [STACK]: `${withCluster("network: {}")}  flotilla:extends: [base.yaml, middle.yaml]\n`,
    };
    assertProblems(read(files), /^warning: middle.yaml:5:7 clusters.a.network/);
  });

  it("is told once for an anchor, and for an empty config:", () => {
    const clusters = "{ a: { <<: *x, context: a }, b: { <<: *x, context: b } }";
    assertProblems(read(`x: &x { uid: }\nconfig:\n  flotilla:clusters: ${clusters}\n`), /^warning: \S+:1:9 /);
    const files = { "base.yaml": "config:\n", [STACK]: `${withCluster()}  flotilla:extends: [base.yaml]\n` };
    assertProblems(read(files), /^warning: base.yaml:1:1 config\n/);
  });

  it("is left to Pulumi in another program's key", () => assertProblems(read(`${withCluster()}  aws:region:\n`)));
});

describe("a cluster at the wrong indentation", () => {
  const edge = (indent: number) => `${" ".repeat(indent)}edge:\n${" ".repeat(indent + 2)}context: edge\n`;
  const cases = {
    "beside config:": [edge(0), /^warning: \S+:5:1 edge\n.*outside config:/],
    "beside config:, made of an alias": ["x: &x { context: e }\nedge: *x\n", /^warning: \S+:6:1 edge\n/],
    "among anchors": [`x:\n  one: &one {}\n${edge(2)}`, /^warning: \S+:5:1 x\n/],
    "under config:": [edge(2), /"edge" is not a known key/],
    "in another cluster": [edge(6), /"edge" is not a known key/],
    "among the profiles": [`  flotilla:profiles:\n${edge(4)}`, /^warning: \S+:6:5 profiles.edge\n.*No cluster lists/],
    "in an unused profile": [`  flotilla:profiles:\n    p:\n${edge(6)}`, /^warning: \S+:7:7 profiles.p.edge\n/],
    "under another program's key": [`  pulumi:tags:\n${edge(4)}`, /^warning: \S+:6:5 .*looks like a cluster/],
  };
  for (const [name, [more, pattern]] of Object.entries(cases)) {
    it(`is told ${name}`, () => {
      assertProblems(read(withCluster() + more), pattern);
      assertProblems(read(extended(withCluster() + more), engine({ "flotilla:extends": '["base.yaml"]' })), pattern);
    });
  }

  it("is told under the engine, which never hands it over", () => {
    assertProblems(read(withCluster() + edge(0), engine(ONE_CLUSTER)), /^warning: \S+:5:1 edge\n/);
  });

  it("is told among an extended file's secrets", () => {
    assertProblems(read(extended(`${withCluster()}  flotilla:secrets:\n${edge(4)}`)), /looks like a cluster/);
  });

  it("is told in nova's sections", async () => {
    const novaScheduler = { ...NOVA, conf: { edge: { context: "edge" } } };
    const problems = await problemsOf({ clusters: { a: { context: "a", novaScheduler } } });
    const found = problems.filter(({ text }) => /looks like a cluster/.test(text));
    assert.deepEqual(
      found.map(({ severity, path }) => [severity, path]),
      [["warning", "clusters.a.novaScheduler.conf.edge"]],
    );
  });

  it("is not seen in anchors, Pulumi's own keys or a spare profile", () => {
    const top = "a: &a 1\nb: { c: &c {}, d: [&d x] }\nsecretsprovider: p\nencryptedkey: k\nencryptionsalt: s\n";
    const spare = "  flotilla:profiles: { p: { devicePlugin: False, nodes: { n: { labels: { context: x } } } } }\n";
    assertProblems(read(`${top}${withCluster()}${spare}  kubernetes:context: x\n`));
  });
});

describe("an object that two components declare", () => {
  const described = {
    context: "a",
    images: { overrides: { nodeAgent: { tag: "v1" }, clusterAgent: { tag: "v1" } } },
    nodes: { n: { description: { continuum_layer: "edge", environment: { os: "ubuntu" }, hardware: { memory: 8 } } } },
  };
  const twice = async (config) =>
    (await problemsOf(config))
      .filter(({ text }) => /twice/.test(text))
      .map(({ severity, cause }) => [severity, cause.split(". ")[0]]);

  it("is a warning, which existingNamespaces ends", async () => {
    const stack = (more) => ({
      kueue: { mode: "local", flavors: { f: {} }, queues: { q: { namespaces: ["mlsysops"], flavors: ["f"] } } },
      clusters: { a: { ...described, kueue: { quotas: { q: { f: { cpu: 1, memory: "1Gi" } } }, ...more } } },
    });
    assert.deepEqual(await twice(stack({})), [
      ["warning", "Namespace mlsysops is declared twice, by kueue and by nodeAgent"],
    ]);
    assert.deepEqual(await problemsOf(stack({ existingNamespaces: ["mlsysops"] })), []);
  });

  it("is refused if Kubernetes would refuse the second", async () => {
    const helmRelease = { name: "r", fullnameOverride: "mlsysops-node-agent" };
    const devicePlugin = { namespace: "mlsysops-framework", helmRelease };
    await assertRefused(
      { clusters: { a: { ...described, devicePlugin } } },
      "clusters.a.nodeAgent",
      /DaemonSet .* twice.*selector/,
    );
  });

  it("is not one on each of two clusters", async () => {
    const clusters = { a: { context: "a", devicePlugin: {} }, b: { context: "b", devicePlugin: {} } };
    assert.deepEqual(await twice({ clusters }), []);
  });
});

describe("a % directive", () => {
  const under = (lines: string) => `${lines}\n---\n${withCluster()}`;
  const TAG = "%TAG !e! tag:example.com,2000:";

  for (const line of ["%YAML 1.2", "%YAML 1.0", "%YAML 2.0 # new", "%FOO bar", "%TAG e tag:x"]) {
    it(`${line} is refused where Pulumi would read it, and a warning elsewhere`, () => {
      assertProblems(read(under(line)), /^Pulumi.test.yaml:1:1\n.*Pulumi refuses/);
      assertProblems(read(extended(under(line))), /^warning: base.yaml:1:1\n.*no effect/);
    });
  }

  for (const line of ["%YAML 1.1", "%YAML 1.1 # old", TAG]) {
    it(`${line} is a warning, as Pulumi takes it once`, () => {
      assertProblems(read(under(line)), /^warning: .*no effect/);
      assertProblems(read(under(line), engine(ONE_CLUSTER)), /^warning: .*no effect/);
      assertProblems(read(under(`${line}\n${line}`)), /^warning/, /^Pulumi.test.yaml:2:1\n.*Pulumi refuses/);
    });
  }

  it("is named where it breaks the YAML", () => {
    for (const text of [`%YAML 1.1\n${withCluster()}`, under("%YAML"), `---\n%YAML 1.1\n${withCluster()}`]) {
      assertProblems(read(text), /directive.*starts with %/);
    }
  });
});

describe("git's conflict markers", () => {
  const conflict = (ours: string, theirs: string) => `<<<<<<< HEAD\n${ours}\n=======\n${theirs}\n>>>>>>> main\n`;
  const broken = withCluster() + conflict("      wave: 1", "      wave: 2");
  const noted = withCluster("nodes: { n: { annotations: { note: { fromFile: note.txt } } } }");

  it("are named in each file that they break", () => {
    assertProblems(read(broken), /^Pulumi.test.yaml:5:1\n.*conflict markers/);
    assertProblems(read(extended(broken)), /^base.yaml:5:1\n.*conflict markers/);
    assertProblems(read(`${withCluster()}=======\n`), /^Pulumi.test.yaml:5:1\n.*conflict markers/);
    const project = `name: a\n${conflict("main: a", "main: b")}`;
    assertProblems(read({ "Pulumi.yaml": project, [STACK]: withCluster() }), /^Pulumi.yaml:2:1\n.*conflict markers/);
  });

  it("are a warning in text that is deployed as it is", () => {
    const note = `title\n${conflict("a", "b")}`;
    const result = read({ [STACK]: noted, "note.txt": note });
    assertProblems(result, /^warning: note.txt:2:1\n.*conflict markers/);
    assert.equal(result.cluster.nodes.n.annotations.note, note);
    const block = withCluster("nodes:", "  n:", "    annotations:", "      note: |", "        <<<<<<< HEAD");
    assertProblems(read(block), /^warning: Pulumi.test.yaml:9:1\n.*conflict markers/);
  });

  it("are not seen in an underlined heading", () => {
    assertProblems(read({ [STACK]: noted, "note.txt": "Heading\n=======\n" }));
  });
});

describe("limits across a stack's files", () => {
  it("takes a chain of extends up to the limit", () => {
    const chain = (length: number) => ({
      ...Object.fromEntries(
        Array.from({ length }, (_, n) => [n ? `${n}.yaml` : STACK, `config: { extends: [${n + 1}.yaml] }`]),
      ),
      [`${length}.yaml`]: withCluster(),
    });
    assertProblems(read(chain(LIMITS.extends)));
    assertProblems(read(chain(LIMITS.extends + 1)), /^100.yaml:1:\d+ extends\[0\]\n.*limit of 100 files/);
  });

  it("counts a file's values before it parses them", () => {
    // A parser would stop at the tab.
    for (const items of ["-\n".repeat(LIMITS.values + 1), `[${"{a},".repeat(LIMITS.values / 2)}]`]) {
      assertProblems(read(`\tx:\n${items}`), /larger than the limit of 2,000,000 values/);
    }
  });

  it("stops at the file that passes the limit, also through JSON text", () => {
    const half = `config:\n  flotilla:x: '[${"1,".repeat(LIMITS.values / 2)}1]'\n`;
    const files = { [STACK]: "config: { extends: [a.yaml, b.yaml, gone.yaml] }", "a.yaml": half, "b.yaml": half };
    assertProblems(read(files), /^b.yaml\n.*Together.*2,000,000 values/);
    assertProblems(read(`config:\n  flotilla:x: '${"[".repeat(200)}${"]".repeat(200)}'\n`), /limit of 100 levels/);
  });
});
