import assert from "node:assert/strict";
import { join } from "node:path";
import { stringify } from "yaml";
import { loadStack, planFile } from "../../../fleet/plan";
import { explain } from "../../../fleet/stack/explain";
import { sourcesFromFile } from "../../../fleet/stack/sources";
import { folderWith } from "../../support/offline";
import { list, object, ownObjects, problemsIn, stackFileWith, workload } from "./support";

const [ONE, TWO] = ["one", "two"].map((name) => object("v1", "ConfigMap", `team/${name}`));
const THING = "apiVersion: example.com/v1\nkind: Thing\nmetadata: { name: x, namespace: team }\n";

async function read(text, entry?) {
  return ownObjects(await planFile(stackFileWith(text, entry)));
}

describe("a file of manifests", () => {
  const bare = ({ metadata }) => ({ metadata });
  const forms = {
    "several documents, some of them empty": `---\n# none\n---\n${stringify(ONE)}---\n---\n${stringify(TWO)}...\n`,
    "a List": stringify(list(ONE, TWO)),
    "a List within a List, beside an empty one": stringify(list(list(ONE), TWO, { kind: "List", items: null })),
    "a typed list whose items have no kind": stringify({ ...list(bare(ONE), bare(TWO)), kind: "ConfigMapList" }),
    "JSON indented with tabs": JSON.stringify(list(ONE, TWO), null, "\t"),
    "what Windows saves": `\ufeff${stringify(ONE)}---\n${stringify(TWO)}`.replaceAll("\n", "\r\n"),
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`may be ${form}`, async () => {
      assert.deepEqual(Object.keys(await read(text)), ["configmap/team/one", "configmap/team/two"]);
    });
  }

  it("is read as kubectl reads it", async () => {
    const spec = `
  flags: [yes, Off, "yes", !!str no, true]
  numbers: [0644, 0x10, 1_000, 1.10, 1e3]
  texts: [2025-01-02, 2025-01-02T03:04:05Z, 12:30, 1.2.3]
  gone: ~
  empty: {}
  base: &base { a: 1 }
  merged: { <<: *base, b: 2 }`;
    const [thing] = Object.values(await read(`${THING}spec:${spec}`));
    assert.deepEqual(thing.inputs.spec, {
      flags: [true, false, "yes", "no", true],
      numbers: [420, 16, 1000, 1.1, 1000],
      texts: ["2025-01-02", "2025-01-02T03:04:05Z", "12:30", "1.2.3"],
      empty: {},
      base: { a: 1 },
      merged: { a: 1, b: 2 },
    });
  });

  const faults = [
    ["", /^Pulumi.test.yaml:6:9 mine .*mine.yaml holds no object/],
    [`${stringify(ONE)}---\n${THING}spec: [1\n`, /^mine.yaml:\d+:\d+ mine.fromFile This is not valid YAML/],
    [`${THING}${THING}`, /^mine.yaml:4:1 mine.fromFile .*in its map twice.*put --- above it/],
    [`${THING}spec: !Ref x`, /^mine.yaml:4:7 mine.fromFile This has a YAML tag/],
    [`${THING}spec: *nowhere`, /^mine.yaml:1:1 mine.fromFile An alias/],
    [`${THING}spec: &self [*self]`, /^mine.yaml:1:1 mine.fromFile An alias/],
    [`${THING}spec: { id: 12345678901234567890 }`, /^mine.yaml:4:13 mine.fromFile\[0\].spec.id .*cannot hold exactly/],
    [`${THING}spec: { __proto__: 1 }`, /mine.fromFile\[0\].spec.__proto__ Pulumi cannot hold a key/],
    [`${THING}---\n- a\n`, /^mine.yaml:5:1 mine.fromFile\[1\] This is not a Kubernetes manifest/],
    [
      stringify(list(ONE, object("v1", "ConfigMap", "bare"))),
      /^mine.yaml:11:5 mine.fromFile\[0\].items\[1\].metadata.namespace Each ConfigMap is in a namespace/,
    ],
    [
      `${THING}---\n${stringify(workload("Deployment", "team/web", {}, { volumeMounts: [{ name: "x", mountPath: "/x" }] }))}`,
      /^mine.yaml:5:1 mine.fromFile\[1\] Container main of Deployment team\/web mounts the volume "x"/,
    ],
    [`${THING}---\n${THING}`, /^mine.yaml:5:1 .*declared twice: here, and in objects.mine.fromFile\[0\]/],
  ];
  for (const [text, expected] of faults) {
    it(`gives the place of a fault: ${expected.source.replace(/\\/g, "").slice(0, 90)}`, async () => {
      const problems = await problemsIn(stackFileWith(text));
      assert.equal(problems.length, 1, problems.join("\n"));
      assert.match(problems[0], expected);
    });
  }

  it("is never quoted where it may hold a secret", async () => {
    const secret = "apiVersion: v1\nkind: Secret\nmetadata: { name: x, namespace: team }\n";
    const values = ["stringData: { a: hunter2 }", "data: hunter2", "data: { a: [hunter2] }", 'data: { a: "hunter2'];
    const others = ["data: { a: { secret: hunter2 } }", "data: { a: !hunter2 x }", "data: { a: *hunter2 }"];
    for (const text of [...[...values, ...others].map((each) => secret + each), "hunter2"]) {
      const problems = await problemsIn(stackFileWith(text));
      assert.equal(problems.length, 1, text);
      assert.doesNotMatch(problems[0], /hunter2/);
    }
  });

  it("is refused if it is missing, or has a manifest's keys beside it", async () => {
    const [missing, ...more] = await problemsIn(stackFileWith("", "{ fromFile: other.yaml, after: [] }"));
    assert.match(missing, /^Pulumi.test.yaml:6:27 mine.fromFile .*other.yaml does not exist/);
    const [both] = await problemsIn(stackFileWith(THING, "{ fromFile: mine.yaml, afer: [] }"));
    assert.match(both, /mine.afer An entry is either a file or an inline manifest/);
    assert.deepEqual(more, []);
  });

  it("is found beside the file that names it, merges with a cluster's after, and is explained by its name", async () => {
    const profiles = { base: { objects: { mine: { fromFile: "mine.yaml" }, gone: TWO } } };
    const a = { context: "a", profiles: ["base"], objects: { mine: { after: ["one"] }, one: ONE, gone: null } };
    const folder = folderWith({
      "shared/base.yaml": stringify({ config: { "flotilla:profiles": profiles } }),
      "shared/mine.yaml": THING,
      "Pulumi.test.yaml": stringify({
        config: { "flotilla:extends": ["shared/base.yaml"], "flotilla:clusters": { a } },
      }),
    });
    const file = join(folder, "Pulumi.test.yaml");
    const own = ownObjects(await planFile(file));
    assert.deepEqual(Object.keys(own), ["thing.example.com/team/x", "configmap/team/one"]);
    assert.deepEqual(own["thing.example.com/team/x"].options.dependsOn, ["a/objects/configmap/team/one"]);
    const { settings, stack } = loadStack(sourcesFromFile(file));
    const { value } = explain(settings, stack.clusters[0]).find(({ path }) => path.at(-1) === "fromFile");
    assert.match(JSON.stringify(value), /shared\/mine.yaml"$/);
  });
});

describe("an inline manifest", () => {
  const inline = (fields) => `{ apiVersion: example.com/v1, kind: Thing, metadata: { name: x }, ${fields} }`;

  it("keeps numbers and empty maps, leaves out null, and takes a value from a file", async () => {
    const spec = "spec: { mode: 0644, cpu: 0.50, any: {}, none: [], unset: null, text: { fromFile: mine.yaml } }";
    const [thing] = Object.values(await read("a: yes\n", inline(spec)));
    assert.deepEqual(thing.inputs.spec, { mode: 420, cpu: 0.5, any: {}, none: [], text: "a: yes\n" });
  });

  it("is refused once for what Pulumi would rewrite", async () => {
    const problems = await problemsIn(stackFileWith("", inline("spec: { since: 2025-01-02 }")));
    assert.equal(problems.length, 1);
    assert.match(problems[0], /mine.spec.since Pulumi reads an unquoted date/);
  });
});
