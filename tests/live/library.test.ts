/** Flotilla as a dependency of examples/library. The packages come from npm's cache, or else from its registry. */
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { run, start } from "../../sandbox/system/processes";
import { eventually, type Live, startLive } from "../support/live";
import { folderWith, ROOT } from "../support/offline";

const NAMESPACE = "nvidia-device-plugin";
const NAME = "nvidia-device-plugin";
const DEV = join(ROOT, "Pulumi.dev.yaml");

// As in a user's shell, and not inside `npm test` or a git hook.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix|GIT_(DIR|INDEX))/.test(name),
  ),
);
Object.assign(env, { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" });

/** A repository of the working tree as it is, committed or not. */
async function snapshot() {
  const folder = folderWith();
  const files = await run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.split("\0").filter((each) => each && existsSync(join(ROOT, each)))) {
    cpSync(join(ROOT, file), join(folder, file));
  }
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "--no-verify", "--message=Snapshot"]]) {
    await run([...git, ...args], { cwd: folder, env });
  }
  return `git+${pathToFileURL(folder)}`;
}

async function pack() {
  const folder = folderWith();
  await run(["npm", "pack", "--pack-destination", folder], { cwd: ROOT, env });
  return join(folder, readdirSync(folder)[0]);
}

async function exampleWith(source) {
  const project = folderWith();
  cpSync(join(ROOT, "examples", "library"), project, {
    recursive: true,
    filter: (path) => !path.endsWith("node_modules"),
  });
  await run(["npm", "install", await source], { cwd: project, env });
  return project;
}

const installed = (project, args) =>
  start([join(project, "node_modules", ".bin", "flotilla"), ...args], { cwd: project, env }).done;

describe("as a library", () => {
  let live: Live;
  let fromTarball;
  let fromGit;
  before(async () => {
    const nodePools = { gpus: { labels: { accelerator: "nvidia" } } };
    const starting = startLive({ "flotilla:clusters": { gpu: { context: "gpu", nodePools } } }).then((it) => {
      live = it;
    });
    [fromTarball, fromGit] = await Promise.all([exampleWith(pack()), exampleWith(snapshot()), starting]);
  });
  after(() => live?.stop());

  // The projects are the user's, so the sandbox's own stack file has no part in them.
  const inProject = (cwd, more = {}) => ({ cwd, env: { PULUMI_OPTION_CONFIG_FILE: undefined, ...more } });
  const UNCHECKED = { PULUMI_NODEJS_TRANSPILE_ONLY: "true" };
  const podsOf = () => live.kube("gpu").list("v1", "Pod", NAMESPACE);

  it("previews a whole fleet from the export flotilla/fleet, types checked", async () => {
    const project = join(fromGit, "fleet");
    mkdirSync(project);
    const program = readFileSync(join(ROOT, "index.ts"), "utf8").replaceAll('"./fleet', '"flotilla/fleet');
    writeFileSync(join(project, "index.ts"), program);
    writeFileSync(join(project, "Pulumi.yaml"), "name: flotilla\nruntime: nodejs\n");
    for (const file of ["package.json", "tsconfig.json"]) cpSync(join(fromGit, file), join(project, file));
    const { steps } = await live.preview([], { cwd: project });
    assert.ok(steps.some(({ name }) => name === "gpu/cluster"));
  });

  it("deploys a component from the tarball with the user's own provider, types checked", async () => {
    const { code, output } = await live.pulumi(["stack", "init", "test"], inProject(fromTarball));
    assert.equal(code, 0, output);
    await live.up(["--config", "context=gpu"], inProject(fromTarball));
    assert.deepEqual(
      (await podsOf()).map(({ spec }) => spec.nodeName),
      ["gpus-pool"],
    );
  });

  it("gives the same objects from a git URL", async () => {
    cpSync(join(fromTarball, "Pulumi.test.yaml"), join(fromGit, "Pulumi.test.yaml"));
    const { steps, changes } = await live.preview([], inProject(fromGit, UNCHECKED));
    assert.ok(steps.some(({ name }) => name === "gpus/plugin"));
    assert.deepEqual(changes, []);
  });

  it("rolls the pods and keeps the DaemonSet, although that provider replaces a changed ConfigMap", async () => {
    const kube = live.kube("gpu");
    const [set, [pod]] = [await kube.get("apps/v1", "DaemonSet", NAME, NAMESPACE), await podsOf()];
    const { changes } = await live.up(["--config", "replicas=8"], inProject(fromTarball, UNCHECKED));
    const stepsOf = (child) => changes.filter(({ name }) => name === `gpus/${child}`).map(({ op }) => op);
    assert.ok(stepsOf("configs").includes("replace"));
    assert.deepEqual(stepsOf("plugin"), ["update"]);
    assert.match((await kube.get("v1", "ConfigMap", `${NAME}-configs`, NAMESPACE)).data.shared, /replicas: 8/);
    assert.equal((await kube.get("apps/v1", "DaemonSet", NAME, NAMESPACE)).metadata.uid, set.metadata.uid);
    await eventually(async () => {
      const pods = await podsOf();
      return pods.length === 1 && pods[0].metadata.uid !== pod.metadata.uid;
    });
  });

  it("runs flotilla, which records every component and its scripts as the clone does", async () => {
    const expected = await live.flotilla(["record", "--file", DEV]);
    assert.equal(expected.code, 0, expected.output);
    for (const project of [fromTarball, fromGit]) {
      const { stdout, stderr } = await installed(project, ["record", "--file", DEV]);
      assert.ok(stdout === expected.stdout, stderr);
    }
  });

  it("says that the sandbox needs a clone", async () => {
    const { code, stderr } = await installed(fromTarball, ["sandbox", "up", "--file", DEV]);
    assert.equal(code, 1);
    assert.match(stderr, /^The sandbox runs only in a clone/);
  });

  it("shares the project's Pulumi packages", () => {
    const manifest = JSON.parse(readFileSync(join(fromTarball, "node_modules", "flotilla", "package.json"), "utf8"));
    const ofPulumi = (packages) => Object.keys(packages).filter((name) => name.startsWith("@pulumi/"));
    assert.deepEqual([ofPulumi(manifest.dependencies), ofPulumi(manifest.peerDependencies).length], [[], 3]);
  });
});
