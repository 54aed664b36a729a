import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compareOffline } from "../../../cli/review/compare/offline";
import { planFile } from "../../../fleet/plan";
import { readProject } from "../../../fleet/stack/project";
import { sourcesFromEngine, sourcesFromFile } from "../../../fleet/stack/sources";
import { flotilla, folderWith, ROOT } from "../../support/offline";
import { assertProblems, read, STACK, withCluster } from "./support";

const PROJECT = "name: acme\nruntime: nodejs\nstackConfigDir: config\n";
const EXTENDS = "config:\n  flotilla:extends: [base.yaml]\n";
const ENGINE_EXTENDS = { "flotilla:extends": '["base.yaml"]' };
const engine = (config) => (file: string) => sourcesFromEngine("test", file, config, []);

describe("the Pulumi project", () => {
  it("is the nearest one, whose extension the stack files share", () => {
    const folder = folderWith({ "Pulumi.yml": PROJECT, "a/b/x": "" });
    const project = readProject(join(folder, "a", "b"));
    assert.deepEqual([project.name, project.stackFile("dev")], ["acme", join(folder, "config", "Pulumi.dev.yml")]);
  });

  it("names the stack's project, and takes keys without a prefix", () => {
    const result = read({ "Pulumi.yaml": PROJECT, [STACK]: `${withCluster()}  protect: true\n` });
    assert.deepEqual([result.stack.project, result.stack.protect], ["acme", false]);
    assertProblems(result, /^warning: \S+:5:12 protect\n.*Write flotilla:protect/);
  });
});

describe("stackConfigDir", () => {
  const files = { "Pulumi.yaml": PROJECT, [`config/${STACK}`]: EXTENDS };
  const own = { "config/base.yaml": withCluster("wave: 2") };
  const old = { "base.yaml": withCluster("wave: 3") };

  it("is where --stack looks, also from a folder below", () => {
    const folder = folderWith({ ...files, ...own, "docs/x": "" });
    for (const cwd of [folder, join(folder, "docs")]) {
      const { stdout, stderr } = flotilla(["explain", "a", "--stack", "org/acme/test"], { cwd });
      assert.match(stdout, /^wave: 2 +# \S*config\/base.yaml:5$/m, stderr);
    }
  });

  it("is where the program looks", () => {
    const script = `require(${JSON.stringify(join(ROOT, "fleet", "engine"))}).readStack()
      .then(({ stack }) => console.log(stack.project, stack.clusters[0].wave))`;
    const env = {
      PULUMI_NODEJS_PROJECT: "acme",
      PULUMI_NODEJS_STACK: "test",
      PULUMI_CONFIG: JSON.stringify(ENGINE_EXTENDS),
    };
    const args = ["--require", join(ROOT, "bin", "load-typescript.js"), "--eval", script];
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: folderWith({ ...files, ...own }), env });
    assert.equal(String(stdout), "acme 2\n", String(stderr));
  });

  for (const [name, sourcesOf] of Object.entries({ offline: sourcesFromFile, online: engine(ENGINE_EXTENDS) })) {
    it(`warns of a file in the project's folder, ${name}`, () => {
      const inConfig = (file: string) => sourcesOf(join(dirname(file), "config", STACK));
      const [both, alone] = [read({ ...files, ...own, ...old }, inConfig), read({ ...files, ...old }, inConfig)];
      assert.deepEqual([both.cluster.wave, alone.cluster.wave], [2, 3]);
      assertProblems(both, /^warning: \S+:2:22 extends\[0\]\n.*config\/base.yaml is read/);
      assertProblems(alone, /^warning: .*base.yaml in the project's folder is read instead/);
    });
  }

  it("is read at the base of a review, which may have had none", async () => {
    const cwd = folderWith({ "Pulumi.yaml": "name: acme\n", [STACK]: withCluster("devicePlugin: {}") });
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd });
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "--no-gpg-sign", "--message", "Start");
    writeFileSync(join(cwd, "Pulumi.yaml"), PROJECT);
    mkdirSync(join(cwd, "config"));
    renameSync(join(cwd, STACK), join(cwd, "config", STACK));
    const { before, after, errors } = await compareOffline(join(cwd, "config", STACK), "HEAD");
    assert.deepEqual(errors, []);
    assert.deepEqual(before.resources, JSON.parse(JSON.stringify(after.resources)));
  });
});

describe("a relative path that the stack's file does not hold", () => {
  const base = { "base.yaml": withCluster() };

  it("is refused, with the way to name another file", () => {
    assertProblems(read(base, engine(ENGINE_EXTENDS)), /^extends\[0\]\n.*does not exist.*PULUMI_OPTION_CONFIG_FILE/);
    assertProblems(read({ ...base, [STACK]: withCluster() }, engine(ENGINE_EXTENDS)), /does not hold this value/);
    const clusters = JSON.stringify({ a: { context: "a", tlsServerName: { fromFile: "base.yaml" } } });
    assertProblems(
      read({ ...base, [STACK]: withCluster() }, engine({ "flotilla:clusters": clusters })),
      /clusters.a.tlsServerName\n.*does not hold this value/,
    );
  });

  it("may be made absolute", () => {
    const config = { "flotilla:extends": JSON.stringify([join(folderWith(base), "base.yaml")]) };
    assertProblems(read({}, engine(config)));
  });
});

describe("a secret that Pulumi ESC may supply", () => {
  const planWith = (top: string, name = "gpu") =>
    planFile(join(folderWith({ [STACK]: `${top}\n${withCluster(`kubeconfig: { secret: ${name} }`)}` }), STACK));

  it("is a warning offline", async () => {
    const { warnings } = await planWith("environment: [shared]");
    assert.match(warnings.at(-1).cause, /Pulumi ESC must supply it/);
  });

  it("is refused without an environment, or if it is no name", async () => {
    for (const top of ["", "environment:", "environment: []"]) await assert.rejects(planWith(top), /names no entry/);
    await assert.rejects(planWith("environment: [shared]", "aHVudGVyMg=="), /names no entry/);
  });
});
