import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { parseAllDocuments } from "yaml";
import { folderWith, ROOT, stackFileText, yamlFilesIn } from "../../support/offline";

describe("a component that is one new folder and one line in the list", () => {
  let project;
  before(() => {
    project = folderWith();
    for (const name of ["bin", "cli", "components", "docs", "fleet", "sandbox", "scripts"]) {
      cpSync(join(ROOT, name), join(project, name), { recursive: true });
    }
    for (const name of ["package.json", "tsconfig.json", "Pulumi.yaml", "Pulumi.dev.yaml"]) {
      cpSync(join(ROOT, name), join(project, name));
    }
    symlinkSync(join(ROOT, "node_modules"), join(project, "node_modules"));
    cpSync(join(ROOT, "tests/fixtures/beacon"), join(project, "fleet/features/beacon"), { recursive: true });
    appendFileSync(join(project, "fleet/features/list.ts"), 'export { beacon } from "./beacon";\n');
  });

  const node = (...args) => spawnSync(process.execPath, args, { cwd: project, encoding: "utf8" });
  const stackWith = (edge, more = {}) => ({ ...more, clusters: { edge: { context: "edge", beacon: {}, ...edge } } });

  function flotilla(config, args, expectedStatus = 0) {
    writeFileSync(join(project, "Pulumi.test.yaml"), stackFileText(config));
    const { status, stdout, stderr } = node("bin/flotilla.js", ...args, "--stack", "test");
    assert.equal(status, expectedStatus, stderr);
    return status === 0 ? stdout : stderr;
  }

  function review(before, after) {
    writeFileSync(join(project, "Pulumi.base.yaml"), stackFileText(before));
    return JSON.parse(flotilla(after, ["review", "--base", "Pulumi.base.yaml", "--json"]));
  }

  it("has its keys, its rules and its credential checked", () => {
    const output = flotilla(stackWith({ beacon: { port: 80, prot: 1 } }), ["check"], 1);
    assert.match(output, /Pulumi.test.yaml:\d+:\d+ clusters.edge.beacon.port\n {2}Only root/);
    assert.match(output, /clusters.edge.beacon.prot\n.*\n.*port/);
    assert.match(flotilla(stackWith({ rotate: { baecon: 2 } }), ["check"], 1), /rotate.baecon\n.*\n.*beacon/);
  });

  it("is rendered, with a placeholder for its secret", () => {
    flotilla(stackWith({ beacon: { port: 9000 } }), ["render", "--out", "out"]);
    const objects = parseAllDocuments(yamlFilesIn(join(project, "out"))["edge/beacon.yaml"]).map((each) => each.toJS());
    const ofKind = (kind) => objects.find((each) => each.kind === kind);
    assert.deepEqual(ofKind("Deployment").spec.template.spec.containers[0].args, ["--port=9000"]);
    assert.deepEqual(ofKind("Secret").stringData, { token: "placeholder~edge~beacon~1" });
  });

  it("has its image listed and overridden, beside a component that does not know that image", () => {
    const images = { overrides: { beacon: { tag: "2" } } };
    const config = stackWith({ devicePlugin: { nodeSelector: { gpu: "yes" } } }, { images });
    assert.match(flotilla(config, ["images"]), /^registry.example.com\/beacon:2$/m);
  });

  it("is reviewed with its rotation and its restart notice", () => {
    const { rotations, restarts } = review(stackWith({}), stackWith({ rotate: { beacon: 2 } }));
    assert.deepEqual(rotations, [{ cluster: "edge", credential: "beacon", source: "generated", from: 1, to: 2 }]);
    assert.deepEqual(
      restarts.map(({ resource, interrupts }) => [resource, interrupts]),
      [["edge/beacon/deployment", "The cluster looks down for a moment."]],
    );
  });

  it("is protected, but for the password that a rotation replaces", () => {
    const { resources } = JSON.parse(flotilla(stackWith({}, { protect: true }), ["record"]));
    const own = resources.filter(({ parent }) => parent === "edge/beacon");
    assert.deepEqual(Object.fromEntries(own.map(({ name, options }) => [name, options.protect])), {
      "edge/beacon/token": false,
      "edge/beacon/secret": true,
      "edge/beacon/deployment": true,
    });
  });

  it("is in the editor's schema and in the reference", () => {
    const { status, stderr } = node(
      "--require",
      "./bin/load-typescript.js",
      "--eval",
      'require("./scripts/generate.ts").main([])',
    );
    assert.equal(status, 0, stderr);
    const schema = JSON.parse(readFileSync(join(project, "flotilla.schema.json"), "utf8"));
    const validate = new Ajv({ strict: false, logger: false }).compile(schema);
    const accepts = (edge) => validate({ config: { "flotilla:clusters": stackWith(edge).clusters } });
    const own = { beacon: { port: 9000 }, rotate: { beacon: 2 }, images: { overrides: { beacon: { tag: "2" } } } };
    assert.deepEqual([own, { beacon: false }, { beacon: { prot: 1 } }].map(accepts), [true, true, false]);
    assert.match(readFileSync(join(project, "docs/reference.md"), "utf8"), /The port that the beacon listens on/);
  });
});
