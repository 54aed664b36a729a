import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compareOffline } from "../../../cli/review/compare/offline";
import { gateFailure } from "../../../cli/review/gates";
import { LEAST_MAX_BYTES, toMarkdown } from "../../../cli/review/markdown";
import { changedParts, programFor } from "../../../cli/review/program";
import { buildReport } from "../../../cli/review/report";
import { flotilla, folderWith, ROOT, stackFileText } from "../../support/offline";
import { object, recordingOf, reportBetween } from "./fleet";
import { repositoryWith } from "./repository";

const STACK = stackFileText({ clusters: { a: { context: "a" } } });
const PLAIN = 'import { Fleet } from "flotilla/fleet";\nexport = () => new Fleet();\n';
const lock = (packages) =>
  JSON.stringify({
    lockfileVersion: 3,
    packages: Object.fromEntries(Object.entries(packages).map(([name, entry]) => [`node_modules/${name}`, entry])),
  });
const LOCKED = {
  rbac: { version: "1", dependencies: { deep: "*" } },
  deep: { version: "1" },
  linter: { version: "1" },
  "@pulumi/kubernetes": { version: "1" },
};
const PROJECT = {
  "Pulumi.yaml": "name: mine\nmain: index.ts\nruntime: { name: nodejs, options: { nodeargs: -r ./hook.js } }\n",
  "Pulumi.dev.yaml": STACK,
  "package-lock.json": lock(LOCKED),
  "hook.js": "",
  "index.ts": PLAIN,
};
const CUSTOM = {
  ...PROJECT,
  "index.ts": `import "./lib/extra";\n${PLAIN}`,
  "lib/extra.ts": 'import { bind } from "rbac/sub";\nbind("teams/*.yaml");\n',
  "teams/a.yaml": "view",
};

async function changes(before, edits) {
  const [old, fresh] = [before, { ...before, ...edits }].map((files) => join(folderWith(files), "Pulumi.dev.yaml"));
  return changedParts(await programFor(old), await programFor(fresh));
}

describe("a project's program", () => {
  const ownKey = { "Pulumi.dev.yaml": `${STACK}  mine:admins: [a]\n` };
  for (const [title, before, edits, expected] of [
    ["its main file", PROJECT, { "index.ts": `${PLAIN}more();` }, ["index.ts"]],
    ["a file that it imports", CUSTOM, { "lib/extra.ts": `${CUSTOM["lib/extra.ts"]}more();` }, ["lib/extra.ts"]],
    ["a file that it names", CUSTOM, { "teams/a.yaml": "admin", "teams/b.yaml": "" }, ["teams/a.yaml", "teams/b.yaml"]],
    ["a file that Node loads first", PROJECT, { "hook.js": "more();" }, ["hook.js"]],
    [
      "another main file",
      PROJECT,
      { "Pulumi.yaml": PROJECT["Pulumi.yaml"].replace("index", "other"), "other.ts": PLAIN },
      ["index.ts", "main in Pulumi.yaml", "other.ts"],
    ],
    [
      "the project's config",
      PROJECT,
      { "Pulumi.yaml": `${PROJECT["Pulumi.yaml"]}config: { a: 1 }` },
      ["config in Pulumi.yaml"],
    ],
    ["a key of its own in the stack file", CUSTOM, ownKey, ["mine:admins in the stack file"]],
    [
      "what a package brings",
      CUSTOM,
      { "package-lock.json": lock({ ...LOCKED, deep: { version: "2" } }) },
      ["package rbac"],
    ],
    [
      "a provider",
      PROJECT,
      { "package-lock.json": lock({ ...LOCKED, "@pulumi/kubernetes": { version: "2" } }) },
      ["package @pulumi/kubernetes"],
    ],
    ["an import that leads nowhere", { ...PROJECT, "index.ts": 'import "./gone";' }, {}, ["the program's imports"]],
  ]) {
    it(`has changed with ${title}`, async () => assert.deepEqual(await changes(before, edits), expected));
  }

  it("has not changed with comments, line endings, other files, or keys and packages that it cannot read", async () => {
    const edits = {
      ...ownKey,
      "index.ts": `\ufeff// Why.\n${PLAIN}`.replaceAll("\n", "\r\n"),
      "Pulumi.yaml": `${PROJECT["Pulumi.yaml"]}description: More\n`,
      "features/beacon.ts": "export {};",
      "package-lock.json": lock({ ...LOCKED, linter: { version: "2" }, rbac: { version: "2" } }),
    };
    assert.deepEqual(await changes(PROJECT, edits), []);
  });

  it("ends, in a fork, where Flotilla's own code starts", async () => {
    const { custom, parts } = await programFor(join(ROOT, "Pulumi.dev.yaml"));
    assert.deepEqual([custom, Object.keys(parts).filter((part) => !part.includes(" "))], [false, ["index.ts"]]);
  });
});

describe("a review after the program has changed", function () {
  this.timeout(180_000);

  it("says so first, never says no changes, and fails every gate", () => {
    const { folder, commit } = repositoryWith(PROJECT);
    commit("base");
    writeFileSync(join(folder, "index.ts"), `${PLAIN}bindToClusterAdmin();`);
    const { status, stdout, stderr } = flotilla(["review", "--base=base", "--fail-on=delete"], { cwd: folder });
    assert.match(
      stdout,
      /^## Stack `dev`: the program has changed, with unknown effects\n\n> .* differs in `index.ts`/,
    );
    assert.doesNotMatch(stdout, /no changes/);
    assert.deepEqual([status, /cannot rule that out/.test(stderr)], [1, true]);
  });

  it("knows it from a recording, and doubts an older recording only for a custom program", async () => {
    const [plain, custom] = [PROJECT, CUSTOM].map((files) => join(folderWith(files), "Pulumi.dev.yaml"));
    const { program, ...older } = JSON.parse(flotilla(["record", "--file", plain]).stdout);
    const saved = folderWith({ "new.json": JSON.stringify({ ...older, program }), "old.json": JSON.stringify(older) });
    const report = async (file, base) => buildReport(await compareOffline(file, join(saved, base)));
    assert.equal((await report(plain, "new.json")).verdict, "no changes");
    assert.ok((await report(custom, "new.json")).programChanges.includes("lib/extra.ts"));
    assert.match((await report(plain, "old.json")).warnings[0], /does not say what the project's program was/);
    assert.ok((await report(custom, "old.json")).programChanges.includes("index.ts"));
    assert.ok((await compareOffline(custom, plain)).programChanges.includes("index.ts"));
  });

  it("fits its size however many files have changed, and fails nothing without a gate", () => {
    const programChanges = Array.from({ length: 5000 }, (_, index) => `${"é".repeat(300)}${index}`);
    const report = reportBetween(recordingOf(), recordingOf(), { programChanges });
    assert.ok(Buffer.byteLength(toMarkdown(report, LEAST_MAX_BYTES)) <= LEAST_MAX_BYTES);
    assert.equal(gateFailure(report, []), undefined);
  });
});

describe("a review of resources that are no Kubernetes objects", () => {
  it("lists and gates them, but not their components", () => {
    const of = (type, name, parent) => ({ ...object("ConfigMap", {}), type, name, parent, inputs: {} });
    const before = recordingOf(
      of("kubernetes:yaml/v2:ConfigFile", "a/group"),
      of("aws:s3:Bucket", "a/logs", "a/group"),
    );
    const report = reportBetween(before, { ...before, resources: [] });
    assert.deepEqual(report.others, [{ action: "delete", type: "aws:s3:Bucket", resource: "a/logs" }]);
    assert.equal(report.verdict, "1 change outside Kubernetes");
    assert.match(gateFailure(report, ["delete"]), /--fail-on delete\.$/);
    assert.match(toMarkdown(report), /\*\*delete\*\* `a\/logs`/);
  });
});

describe("a review in a project that depends on Flotilla", function () {
  this.timeout(180_000);
  const env = { ...process.env, npm_config_offline: "true", npm_config_audit: "false", npm_config_cache: folderWith() };
  const npm = (cwd, ...args) => execFileSync("npm", [...args, "--loglevel=error"], { cwd, env });
  let folder;

  function review(base, command = join(folder, "node_modules", "flotilla")) {
    const args = [join(command, "bin", "flotilla.js"), "review", "--json", `--base=${base}`];
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: folder, env, encoding: "utf8" });
    return { status, ...JSON.parse(stdout) };
  }

  /** A package that needs no registry. */
  function depend(version, files) {
    const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    const source = folderWith({
      "package/package.json": JSON.stringify({ name: "flotilla", version, exports }),
      ...files,
    });
    rmSync(join(folder, "vendor"), { recursive: true, force: true });
    mkdirSync(join(folder, "vendor"));
    execFileSync("tar", ["-czf", join(folder, "vendor", `flotilla-${version}.tgz`), "-C", source, "package"]);
    writeFileSync(
      join(folder, "package.json"),
      JSON.stringify({ dependencies: { flotilla: `file:vendor/flotilla-${version}.tgz` } }),
    );
    npm(folder, "install");
  }

  before(() => {
    const { "package-lock.json": _, ...files } = PROJECT;
    const repository = repositoryWith(files);
    folder = repository.folder;
    const old = {
      version: 1,
      stack: "dev",
      resources: [],
      clusters: [{ id: "a", name: "a", role: "spoke", context: "by-the-old-one" }],
    };
    depend("1.0.0", { "package/bin/flotilla.js": `console.log(${JSON.stringify(JSON.stringify(old))})` });
    repository.commit("old");
    rmSync(join(folder, "vendor"), { recursive: true });
    repository.commit("without-tarball");
    rmSync(join(folder, "package-lock.json"));
    repository.commit("without-lock");
    depend("2.0.0", {});
    repository.commit("same");
    // The new version is this clone, in the place where npm has put the package.
    const installed = join(folder, "node_modules", "flotilla");
    for (const name of ["bin", "cli", "components", "fleet", "sandbox"])
      cpSync(join(ROOT, name), join(installed, name), { recursive: true });
    symlinkSync(dirname(dirname(require.resolve("esbuild/package.json"))), join(installed, "node_modules"));
  });

  it("records each side with its own version, and says so", () => {
    const report = review("old");
    assert.deepEqual([report.errors, report.programChanges], [[], []]);
    assert.equal(report.clusters[0].before.context, "by-the-old-one");
    assert.match(
      toMarkdown(report),
      /Flotilla goes from `1.0.0 \(flotilla-1.0.0.tgz, \w+\)` to `2.0.0 .*its own version/,
    );
  });

  it("has nothing to say if the version is the same", () => {
    const { verdict, warnings, versions } = review("same");
    assert.deepEqual([verdict, warnings, versions], ["no changes", [], undefined]);
  });

  it("fails if either side's version is not to be had", () => {
    rmSync(env.npm_config_cache, { recursive: true });
    for (const [{ status, errors }, message] of [
      [review("without-tarball"), /its packages cannot be installed/],
      [review("without-lock"), /no package-lock.json there says which/],
      [review("old", ROOT), /not the one that is running/],
    ]) {
      assert.equal(status, 1);
      assert.match(errors[0], message);
    }
  });
});
