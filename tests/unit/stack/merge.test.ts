import assert from "node:assert/strict";
import { stackFileText } from "../../support/offline";
import { assertProblems, clusterOf, read, STACK, withCluster } from "./support";

const labelled = (labels, more = {}) => ({ nodes: { n: { labels } }, ...more });
const file = (cluster, more = {}) => stackFileText({ clusters: { a: { context: "a", ...cluster } }, ...more });

describe("extends", () => {
  it("merges maps and replaces lists, later files over earlier ones", () => {
    const cluster = clusterOf({
      "one.yaml": file(
        labelled({ a: "1", b: "1", c: "1" }, { network: { nodeCidrs: ["10.1.0.0/24", "10.2.0.0/24"] } }),
      ),
      "two.yaml": file(labelled({ b: "2", c: "2" })),
      [STACK]: file(labelled({ c: "3" }, { network: { nodeCidrs: ["10.3.0.0/24"] } }), {
        extends: ["one.yaml", "two.yaml"],
      }),
    });
    assert.deepEqual(cluster.nodes.n.labels, { a: "1", b: "2", c: "3" });
    assert.deepEqual(cluster.network.nodeCidrs, ["10.3.0.0/24"]);
  });

  it("counts a shared base once, and finds files from the one that names them", () => {
    const cluster = clusterOf({
      "lib/base.yaml": file({ wave: 1 }),
      "lib/left.yaml": file({ wave: 2 }, { extends: ["base.yaml"] }),
      "lib/right/right.yaml": file({}, { extends: ["../base.yaml"] }),
      [STACK]: stackFileText({ extends: ["lib/left.yaml", "lib/right/right.yaml"] }),
    });
    assert.equal(cluster.wave, 2);
  });

  it("names a loop", () => {
    const files = {
      [STACK]: file({}, { extends: ["a.yaml"] }),
      "a.yaml": stackFileText({ extends: ["b.yaml"] }),
      "b.yaml": stackFileText({ extends: ["a.yaml"] }),
    };
    assertProblems(read(files), /^b.yaml:\d+:\d+ extends\[0\]\n.*loop: a.yaml -> b.yaml -> a.yaml/);
    assertProblems(read(file({}, { extends: [STACK] })), /loop: Pulumi.test.yaml -> Pulumi.test.yaml/);
  });

  it("refuses a missing file, a file with no config, and a name that is not in a list", () => {
    assertProblems(
      read(file({}, { extends: ["gone.yaml"] })),
      /^Pulumi.test.yaml:\d+:\d+ extends\[0\]\n {2}gone.yaml does not exist/,
    );
    assertProblems(
      read({ [STACK]: file({}, { extends: ["b.yaml"] }), "b.yaml": "clusters: {}" }),
      /^b.yaml:1:1\n.*no config:/,
    );
    assertProblems(read(file({}, { extends: "base.yaml" })), /must be a list of files/);
  });
});

describe("profiles", () => {
  const profiles = { one: labelled({ a: "1", b: "1", c: "1" }), two: labelled({ b: "2", c: "2" }) };

  it("merge in order, beneath the cluster", () => {
    const cluster = clusterOf(file(labelled({ c: "3" }, { profiles: ["one", "two"] }), { profiles }));
    assert.deepEqual(cluster.nodes.n.labels, { a: "1", b: "2", c: "3" });
  });

  it("are applied once the files are merged", () => {
    const cluster = clusterOf({
      "base.yaml": file(labelled({ c: "3" }, { profiles: ["one"] }), { profiles }),
      [STACK]: stackFileText({ extends: ["base.yaml"], profiles: { one: labelled({ a: "9", c: "9" }) } }),
    });
    assert.deepEqual(cluster.nodes.n.labels, { a: "9", b: "1", c: "3" });
  });

  it("must exist, be maps, and name no profiles", () => {
    assertProblems(read(file({ profiles: ["onee"] }, { profiles })), /profiles\[0\].*Did you mean "one"/);
    assertProblems(read(file({}, { profiles: { p: [] } })), /profiles.p\n.*must be a map/);
    assertProblems(read(file({}, { profiles: { p: { profiles: [] } } })), /cannot name profiles/);
    assertProblems(read(file({ profiles: "one" }, { profiles })), /must be a list/);
  });

  it("report a mistake once, where it stands", () => {
    const clusters = Object.fromEntries(["a", "b", "c"].map((name) => [name, { context: name, profiles: ["p"] }]));
    const result = read(stackFileText({ profiles: { p: { role: "spok" } }, clusters }));
    assertProblems(result, /^Pulumi.test.yaml:4:13 profiles.p.role\n.*Did you mean "spoke"/);
  });
});

describe("null and false", () => {
  const over = (base, text) => ({ "base.yaml": base, [STACK]: `${text}  flotilla:extends: [base.yaml]\n` });

  it("null removes what a file or a profile gives, and the default returns", () => {
    const base = file(
      { profiles: ["p"], wave: 5, tlsServerName: "b" },
      { profiles: { p: { tlsServerName: "p", uid: "x" } } },
    );
    const cluster = clusterOf(over(base, withCluster("wave: null", "tlsServerName: ~", "uid: null")));
    assert.deepEqual([cluster.wave, cluster.tlsServerName, cluster.uid], [1, undefined, undefined]);
  });

  it("null removes a cluster, or a whole key however Pulumi has rewritten it", () => {
    const base = stackFileText({
      clusters: { a: { context: "a" }, b: { context: "b" } },
      images: { registry: "m.example" },
    });
    for (const nothing of ["null", '""']) {
      const { stack, problems } = read(over(base, `${withCluster()}    b: null\n  flotilla:images: ${nothing}\n`));
      assert.deepEqual([problems, stack.clusters.map(({ name }) => name), stack.images], [[], ["a"], {}]);
    }
  });

  it("false turns a component off, and a later map starts afresh", () => {
    const base = file({ devicePlugin: { namespace: "old" } });
    assert.equal(clusterOf(over(base, withCluster("devicePlugin: false"))).devicePlugin, undefined);
    const again = clusterOf({
      "base.yaml": base,
      "off.yaml": file({ devicePlugin: false }),
      [STACK]: file({ devicePlugin: {} }, { extends: ["base.yaml", "off.yaml"] }),
    });
    assert.deepEqual([typeof again.devicePlugin, again.devicePlugin.namespace], ["object", undefined]);
    assertProblems(read(withCluster("devicePlugin: true")), /Write \{\} to turn it on/);
  });

  it("a key left empty never removes", () => {
    const base = file({ devicePlugin: {} });
    assertProblems(
      read(over(base, withCluster("devicePlugin:"))),
      /^Pulumi.test.yaml:5:7 .*would remove all that it inherits/,
    );
    assertProblems(
      read(over(base, "config:\n  flotilla:clusters:\n    a:\n    # wave: 2\n")),
      /clusters.a\n.*would remove/,
    );
    const profile = `${withCluster("profiles: [p]", "devicePlugin:")}  flotilla:profiles: { p: { devicePlugin: {} } }\n`;
    assertProblems(read(profile), /would remove/);
  });

  it("one that removes nothing is harmless, unless it looks like a declaration or is misspelt", () => {
    assertProblems(read(withCluster("apiServer: null", "network: ~")));
    assertProblems(read(withCluster("devicePlugin:")), /^warning: Pulumi.test.yaml:5:7 .*Write \{\}/);
    assertProblems(read(withCluster("nodes:", "  n:")), /^warning: .*nodes.n\n/);
    assertProblems(read(`${withCluster()}    gone: null\n`), /^warning: .*clusters.gone\n/);
    assertProblems(read(withCluster("apiServre: null")), /Did you mean "apiServer"/);
  });

  it("an empty entry of a list is refused", () => {
    assertProblems(read(withCluster("network:", "  nodeCidrs:", "    -")), /nodeCidrs\[0\]\n.*is empty/);
  });
});

describe("fromFile", () => {
  it("gives the text of a file beside the one that names it", () => {
    const cluster = clusterOf({
      "lib/note.txt": "\uFEFFone\r\ntwo\r\n",
      "lib/base.yaml": withCluster("nodes: { n: { annotations: { note: { fromFile: note.txt } } } }"),
      [STACK]: stackFileText({ extends: ["lib/base.yaml"] }),
    });
    assert.equal(cluster.nodes.n.annotations.note, "one\ntwo\n");
  });

  it("reports a missing file among the other problems", () => {
    const result = read(withCluster("tlsServerName: { fromFile: gone.txt }", "wave: x"));
    assertProblems(result, /:5:7 clusters.a.tlsServerName\n {2}gone.txt does not exist/, /:6:13 clusters.a.wave/);
  });
});

describe("places", () => {
  const files = {
    "base.yaml": `x-net: &net
  podCidr: 10.1.0.0/16
config:
  flotilla:images: { registry: m.example }
  flotilla:profiles:
    p: { wave: 2, tlsServerName: p }
  flotilla:clusters:
    a:
      profiles: [p]
      context: old
      network:
        <<: *net
        nodeCidrs: [10.2.0.0/24, 10.3.0.0/24]
`,
    [STACK]: `${withCluster("tlsServerName: own", "network: { nodeCidrs: [10.4.0.0/24] }")}  flotilla:extends: [base.yaml]\n`,
  };
  const places = {
    context: "Pulumi.test.yaml:4:16",
    wave: "base.yaml:6:16",
    tlsServerName: "Pulumi.test.yaml:5:22",
    "network.podCidr": "base.yaml:2:12",
    "network.nodeCidrs.0": "Pulumi.test.yaml:6:30",
    "network.nodeCidrs.1": "Pulumi.test.yaml:6:18",
    "network.serviceCidr": "Pulumi.test.yaml:6:7",
    "images.registry": "base.yaml:4:32",
  };
  for (const [path, place] of Object.entries(places)) {
    it(`finds ${path} at ${place}`, () => assert.equal(read(files).placeOf(`clusters.a.${path}`), place));
  }
});
