/**
 * Flotilla as a dependency: of examples/library, and of a project from `flotilla new`. They share a file because packing
 * and installing are slow. The packages come from npm's cache, or else from its registry.
 */
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { run, start } from "../../sandbox/system/processes";
import { Servers } from "../../sandbox/system/servers";
import { Loopback } from "../support/api-servers";
import { commitAll, copyWorkingTree, serveGit, USER_ENV } from "../support/git";
import { eventually, type Live, startLive } from "../support/live";
import { folderWith, ROOT } from "../support/offline";

const NAMESPACE = "nvidia-device-plugin";
const NAME = "nvidia-device-plugin";
const DEV = join(ROOT, "Pulumi.dev.yaml");

const env = {
  ...USER_ENV,
  KUBECONFIG: "/dev/null",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
};
const loopback = new Loopback();

/** A repository of the working tree as it is, committed or not. */
async function snapshot() {
  const folder = await copyWorkingTree(folderWith());
  return `${await serveGit(loopback, folder)}#${await commitAll(folder)}`;
}

async function pack() {
  const folder = folderWith();
  await run(["npm", "pack", "--pack-destination", folder], { cwd: ROOT, env });
  return join(folder, readdirSync(folder)[0]);
}

async function exampleWith(source) {
  const project = folderWith({ ".npmrc": "allow-git=root\n" });
  cpSync(join(ROOT, "examples", "library"), project, {
    recursive: true,
    filter: (path) => !path.endsWith("node_modules"),
  });
  await run(["npm", "install", await source], { cwd: project, env });
  return project;
}

function once(make) {
  let made;
  return () => (made ??= make());
}

const [tarball, gitUrl] = [once(pack), once(snapshot)];
const installedTarball = once(() => exampleWith(tarball()));

const installed = (project, args, more = {}) =>
  start([join(project, "node_modules", ".bin", "flotilla"), ...args], { cwd: project, env: { ...env, ...more } }).done;

describe("as a library", () => {
  let live: Live;
  let fromTarball;
  let fromGit;
  before(async () => {
    const nodePools = { gpus: { labels: { accelerator: "nvidia" } } };
    const starting = startLive({ "flotilla:clusters": { gpu: { context: "gpu", nodePools } } }).then((it) => {
      live = it;
    });
    [fromTarball, fromGit] = await Promise.all([installedTarball(), exampleWith(gitUrl()), starting]);
  });
  after(() => {
    loopback.close();
    return live?.stop();
  });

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

  it("passes its git URL on to a new project, whose cluster it reads from a context", async () => {
    const folder = join(folderWith(), "fleet");
    const args = ["new", folder, "--context", "gpu", "--stack", "prod"];
    const made = await installed(fromGit, args, { KUBECONFIG: live.kubeconfig });
    assert.equal(made.code, 0, made.output);
    const read = (file) => parse(readFileSync(join(folder, file), "utf8"));
    assert.equal(read("package.json").dependencies.flotilla, await gitUrl());
    const { uid } = (await live.kube("gpu").get("v1", "Namespace", "kube-system")).metadata;
    assert.equal(read("Pulumi.prod.yaml").config["flotilla:clusters"].gpu.uid, uid);
    const checked = await installed(fromGit, ["check", "--strict", "--file", join(folder, "Pulumi.prod.yaml")]);
    assert.equal(checked.code, 0, checked.output);
  });

  it("shares the project's Pulumi packages", () => {
    const manifest = JSON.parse(readFileSync(join(fromTarball, "node_modules", "flotilla", "package.json"), "utf8"));
    const ofPulumi = (packages) => Object.keys(packages).filter((name) => name.startsWith("@pulumi/"));
    assert.deepEqual([ofPulumi(manifest.dependencies), ofPulumi(manifest.peerDependencies).length], [[], 3]);
  });
});

describe("in a project from flotilla new", () => {
  const project = join(folderWith(), "Ada's 100% fleet");
  const sandbox = join(project, ".sandbox", "dev");
  const shell = (script, cwd = project) => start(["sh", "-ec", script], { cwd, env }).done;
  const IN_SANDBOX = 'eval "$(npx flotilla sandbox env)";';

  async function succeed(script, cwd?) {
    const { code, output } = await shell(script, cwd);
    assert.equal(code, 0, output);
    return output;
  }

  before(async () => {
    const { code, output } = await installed(await installedTarball(), ["new", project]);
    assert.equal(code, 0, output);
    await succeed("npm install --ignore-scripts");
    for (const name of ["Pulumi.dev.yaml", "monitoring.yaml", "features"]) {
      cpSync(join(ROOT, "examples", "project", name), join(project, name), { recursive: true });
    }
    await commitAll(project);
  });
  after(() => new Servers(sandbox).stop());

  it("commits the very tarball that made it, and the address of no registry", async () => {
    const kept = (await succeed("git ls-files vendor")).trim();
    assert.ok(readFileSync(join(project, kept)).equals(readFileSync(await tarball())));
    const { packages } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8"));
    assert.deepEqual(
      Object.values(packages).flatMap(({ resolved }) => resolved ?? []),
      [`file:${kept}`],
    );
  });

  it("passes the type check, with its feature", () => succeed("npm run typecheck"));

  it("starts a sandbox in its own folder and under its own name, with the tools that are there", async () => {
    assert.doesNotMatch(await succeed("npx flotilla sandbox up", join(project, "features")), /Setting up tools/);
    assert.ok(existsSync(join(sandbox, ".pulumi", "stacks", "ada-s-100-fleet", "dev.json")));
    assert.equal(await succeed("git status --porcelain"), "");
  });

  it("deploys its feature and its monitors, which status and adopt know as its own", async () => {
    await succeed(`${IN_SANDBOX} pulumi up --yes --skip-preview`);
    const found = await succeed(
      `${IN_SANDBOX} kubectl get rolebindings,servicemonitors --all-namespaces --output name`,
    );
    for (const name of ["team-edit", "kilo", "otel-collector", "node-exporter"])
      assert.ok(found.includes(`/${name}\n`), found);
    assert.match(await succeed(`${IN_SANDBOX} npx flotilla status`), /teams +ready, 2 objects/);
    assert.match(await succeed(`${IN_SANDBOX} npx flotilla adopt edge`), /^Nothing on edge is left to adopt/);
  });

  it("shows a change to the feature's code in a review, offline and live", async () => {
    const feature = join(project, "features", "teams.ts");
    writeFileSync(feature, readFileSync(feature, "utf8").replace('"edit"', '"cluster-admin"'));
    for (const against of ["--base HEAD", "--live"]) {
      const report = await succeed(`${IN_SANDBOX} npx --no -- flotilla review --stack dev ${against}`);
      assert.match(report, /\*\*Replace\*\* `RoleBinding vision\/team-edit`.*gives full control.*cluster-admin/s);
    }
  });

  it("deletes the sandbox again", async () => {
    await succeed("npx flotilla sandbox down");
    assert.equal(existsSync(sandbox), false);
  });
});
