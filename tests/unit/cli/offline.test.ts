import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { IMAGES } from "../../../components/common";
import { flotilla, folderWith, ROOT, stackFileText, yamlFilesIn } from "../../support/offline";

const DEV = join(ROOT, "Pulumi.dev.yaml");

function projectWith(config, files = {}) {
  return folderWith({ "Pulumi.dev.yaml": stackFileText(config), ...files });
}

describe("flotilla", () => {
  it("prints the package's version", () => {
    const { status, stdout } = flotilla(["--version"]);
    assert.deepEqual([status, stdout], [0, `${require("../../../package.json").version}\n`]);
  });

  it("says what to run in a clone that has no packages yet", () => {
    const cwd = folderWith({ "flotilla/bin/flotilla.js": readFileSync(join(ROOT, "bin/flotilla.js")) });
    const { status, stderr } = spawnSync(process.execPath, ["flotilla/bin/flotilla.js", "check"], {
      cwd,
      encoding: "utf8",
    });
    assert.equal(status, 1);
    assert.match(stderr, /^Flotilla's dependencies are not installed\. In \S+flotilla, run: npm ci\n$/);
  });
});

describe("flotilla check", () => {
  it("tells a workload that fits no node from a cluster that lists none", () => {
    const devicePlugin = { nodeSelector: { gpu: "yes" } };
    const clusters = { a: { context: "a", devicePlugin }, b: { context: "b", devicePlugin, nodes: { n: {} } } };
    const { stdout } = flotilla(["check"], { cwd: folderWith({ "Pulumi.dev.yaml": stackFileText({ clusters }) }) });
    assert.match(stdout, /^a .*\n.*\(the stack lists no nodes here\)\n\nb .*\n.* no declared node$/m);
  });

  it("shows where each workload lands, with no tool on the PATH", () => {
    const { status, stdout } = flotilla(["check"], { env: { PATH: "" } });
    assert.equal(status, 0);
    assert.match(stdout, /DaemonSet \S+\/nvidia-device-plugin +node-1\n/);
    assert.match(stdout, /DaemonSet \S+-gpu-feature-discovery +node-1, node-2\n/);
  });

  it("exits 1 on problems and 2 on wrong usage, and says so on standard error", () => {
    const missing = flotilla(["check", "--stack", "nowhere"]);
    assert.deepEqual([missing.status, missing.stdout], [1, ""]);
    assert.match(missing.stderr, /Pulumi\.nowhere\.yaml does not exist/);
    assert.equal(flotilla(["check", "--stack", "dev", "--file", DEV]).status, 2);
  });
});

describe("flotilla render", () => {
  it("writes the same bytes each time, with Secrets as text that holds placeholders", () => {
    const [first, second] = [folderWith(), folderWith()].map((out) => {
      assert.equal(flotilla(["render", "--out", out]).status, 0);
      return yamlFilesIn(out);
    });
    assert.deepEqual(first, second);
    assert.match(first["edge-west/node-agent.yaml"], /stringData:\n(.*\n)*.*placeholder~edge-west~redis~1/);
  });

  it("keeps text as text, removes its own stale files, and never touches another's", () => {
    const labels = { on: "yes", version: "1.10", octal: "010", day: "2025-01-01" };
    const cwd = projectWith(
      { clusters: { a: { context: "a", nodes: { n1: { labels } } }, b: { context: "b", nodes: { n1: {} } } } },
      { "out/a/mine.yaml": "mine" },
    );
    flotilla(["render", "--out", "out"], { cwd });
    assert.deepEqual(
      parseAllDocuments(yamlFilesIn(join(cwd, "out"))["a/nodes.yaml"], { version: "1.1" })[0].toJS().metadata.labels,
      labels,
    );

    writeFileSync(
      join(cwd, "Pulumi.dev.yaml"),
      stackFileText({ clusters: { a: { context: "a", nodes: { n1: {} } } } }),
    );
    flotilla(["render", "--out", "out"], { cwd });
    assert.deepEqual(
      [Object.keys(yamlFilesIn(join(cwd, "out"))), existsSync(join(cwd, "out", "b"))],
      [["a/mine.yaml", "a/nodes.yaml"], false],
    );

    writeFileSync(join(cwd, "out", "a", "nodes.yaml"), "edited");
    assert.match(
      flotilla(["render", "--out", "out"], { cwd }).stderr,
      /nodes\.yaml was not written by flotilla render/,
    );
    assert.equal(yamlFilesIn(join(cwd, "out"))["a/nodes.yaml"], "edited");
  });
});

describe("an air gap", () => {
  it("moves every image with one registry, and flotilla images lists exactly those", () => {
    // Userspace WireGuard, Kilo as the CNI and the add-on's controller bring the images and init containers that dev lacks.
    const clusters = {
      "gpu-east": { kilo: { cni: "kilo", wireguard: "userspace" } },
      "edge-west": { apiServer: null, tlsServerName: null },
    };
    const cwd = projectWith({
      extends: [DEV],
      kueue: { mode: "ocm" },
      clusters,
      images: { registry: "mirror.example.com/all" },
    });
    const { stdout, stderr } = flotilla(["images"], { cwd });
    const listed = stdout.trim().split("\n");
    assert.equal(listed.length, Object.keys(IMAGES).length, stderr);
    assert.deepEqual(
      listed.filter((image) => !image.startsWith("mirror.example.com/all/")),
      [],
    );

    flotilla(["render", "--out", "out"], { cwd });
    const rendered = Object.values(yamlFilesIn(join(cwd, "out")))
      .join("")
      .matchAll(/^[ -]+image: "?([^"\n]+)/gm);
    // Kueue's own image is a value of its chart.
    const inChart = listed.filter((image) => image.includes("/kueue/kueue:"));
    assert.deepEqual([...new Set(Array.from(rendered, ([, image]) => image)), ...inChart].sort(), listed);
  });
});
