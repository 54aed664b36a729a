import assert from "node:assert/strict";
import { parse } from "yaml";
import { flotilla, folderWith, stackFileText } from "../../support/offline";
import { clusterOf } from "./support";

const cwd = folderWith({
  "note.txt": "one # not a comment\ntwo\n",
  "base.yaml": `config:
  flotilla:images: { registry: mirror.example }
  flotilla:profiles:
    gpu:
      wave: 2
      tlsServerName: old
      devicePlugin: {}
  flotilla:clusters:
    a:
      profiles: [gpu]
      context: base
      nodes:
        "1":
          labels: { version: "1.10", switch: "on" }
          annotations: { note: { fromFile: note.txt } }
          taints: [{ key: k, effect: NoSchedule }]
        bare: {}
`,
  "Pulumi.prod.yaml": `config:
  flotilla:extends: [base.yaml]
  flotilla:clusters:
    a:
      context: prod
      wave: 3
      tlsServerName: null
      devicePlugin: false
`,
  "broken.yaml": stackFileText({ clusters: { a: {} } }),
});

const explain = (...args: string[]) => flotilla(["explain", ...args], { cwd });

describe("flotilla explain", () => {
  let text: string;
  before(() => {
    const { status, stdout, stderr } = explain("a", "--stack", "prod");
    assert.equal(status, 0, stderr);
    text = stdout;
  });

  const lines = {
    "a file, and what it overrides": /^context: prod +# Pulumi.prod.yaml:5, over base.yaml:11$/m,
    "a profile": /^wave: 3 +# Pulumi.prod.yaml:6, over base.yaml:5 \(profile gpu\)$/m,
    "a default": /^role: spoke +# default$/m,
    "the stack's images": /^ {2}registry: mirror.example +# base.yaml:2$/m,
    "a removal": /^tlsServerName: null +# Pulumi.prod.yaml:7, over base.yaml:6 \(profile gpu\)$/m,
    "a component turned off": /^devicePlugin: false +# Pulumi.prod.yaml:8, over base.yaml:7/m,
    "an entry of a list": /- effect: NoSchedule +# base.yaml:16$/m,
    "an included file": /note: \| +# base.yaml:15$/m,
    "an empty map": /bare: \{\} +# base.yaml:17$/m,
  };
  for (const [name, line] of Object.entries(lines)) it(`shows ${name}`, () => assert.match(text, line));

  it("prints YAML that gives the same cluster", () => {
    const cluster = clusterOf(stackFileText({ profiles: { gpu: { devicePlugin: {} } }, clusters: { a: parse(text) } }));
    assert.deepEqual(cluster.nodes[1].labels, { switch: "on", version: "1.10" });
    assert.equal(cluster.nodes[1].annotations.note, "one # not a comment\ntwo\n");
    assert.deepEqual([cluster.wave, cluster.devicePlugin], [3, undefined]);
  });

  it("prints JSON", () => {
    const settings = JSON.parse(explain("a", "--stack", "prod", "--json").stdout);
    assert.deepEqual(
      settings.find(({ path }) => path === "wave"),
      {
        path: "wave",
        value: 3,
        origins: [
          { place: "Pulumi.prod.yaml:6:13", path: "clusters.a.wave" },
          { place: "base.yaml:5:13", path: "profiles.gpu.wave" },
        ],
      },
    );
  });

  it("refuses an unknown cluster, and a stack with problems", () => {
    assert.deepEqual(explain("b", "--stack", "prod"), {
      status: 1,
      stdout: "",
      stderr: 'Stack prod has no cluster "b".\n  Use one of: a.\n',
    });
    const { status, stderr } = explain("a", "--file", "broken.yaml");
    assert.equal(status, 1);
    assert.match(stderr, /broken.yaml:3:5 clusters.a.context/);
  });
});
