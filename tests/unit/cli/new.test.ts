/** What `flotilla new` writes and refuses. tests/live/library.test.ts installs and deploys such a project. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { clusterNames } from "../../../cli/new/clusters";
import { projectFiles, projectNameOf } from "../../../cli/new/files";
import { checkFolder, writeFiles } from "../../../cli/new/folder";
import { nextSteps } from "../../../cli/new/next-steps";
import { planFile } from "../../../fleet/plan";
import { readProject } from "../../../fleet/stack/project";
import { start } from "../../../sandbox/system/processes";
import { kubeconfigOf, Loopback } from "../../support/api-servers";
import { folderWith, ROOT } from "../../support/offline";

const dependency = { spec: "file:vendor/flotilla.tgz", files: {} };
const PROJECT = { name: "my-fleet", stack: "dev", clusters: [], dependency };
const filesOf = (changes = {}) => projectFiles(ROOT, { ...PROJECT, ...changes });
const own = (path) => readFileSync(join(ROOT, path), "utf8");

describe("a new project", () => {
  const files = filesOf();

  it("has a stack that passes without a warning, and a schema line that leads to the package's schema", async () => {
    const { stack, warnings } = await planFile(join(folderWith(files), "Pulumi.dev.yaml"));
    assert.deepEqual([stack.project, stack.clusters.length, warnings], ["my-fleet", 1, []]);
    const [, schema] = /^# yaml-language-server: \$schema=\.\/node_modules\/flotilla\/(.+)/.exec(
      files["Pulumi.dev.yaml"],
    );
    assert.ok(existsSync(join(ROOT, schema)));
  });

  it("pins the Pulumi packages that the tests run with", () => {
    const { packages } = JSON.parse(own("package-lock.json"));
    const tested = ["kubernetes", "pulumi", "random"].map((name) => [
      `@pulumi/${name}`,
      packages[`node_modules/@pulumi/${name}`].version,
    ]);
    const { dependencies } = JSON.parse(files["package.json"]);
    assert.deepEqual(dependencies, { ...Object.fromEntries(tested), flotilla: dependency.spec });
  });

  it("lets npm take a package from git only if Flotilla comes from there", () => {
    const fromGit = filesOf({ dependency: { spec: "git+https://git.example.com/flotilla.git#abc", files: {} } });
    assert.match(fromGit[".npmrc"], /^allow-git=root$/m);
    assert.doesNotMatch(files[".npmrc"], /allow-git/);
  });

  it("has workflows that use nothing which only a clone has", () => {
    const text = Object.entries(files)
      .flatMap(([path, content]) => (path.startsWith(".github/") ? content : []))
      .join("\n");
    const used = [...text.matchAll(/uses: \.\/(\S+)/g)].map(([, path]) => path);
    assert.ok(used.length > 0);
    for (const path of used) assert.ok(path in files || `${path}/action.yml` in files, path);
    assert.doesNotMatch(text, /\b(bin|scripts|sandbox|\.ci)\/|npm (run|test|start)|npx (?!--no -- flotilla )/);
  });

  const names = {
    "My Fleet's (EU) #2": "my-fleet-s-eu-2",
    Flöte: "flote",
    舰队: "fleet",
    ".hidden_": "hidden",
    2024: "2024",
    no: "no",
    null: "null-fleet",
    flotilla: "flotilla-fleet",
    Pulumi: "pulumi-fleet",
    ["x".repeat(200)]: "x".repeat(63),
  };
  for (const [folder, expected] of Object.entries(names)) {
    it(`is named ${expected} in a folder named ${folder.slice(0, 20)}`, () => {
      const written = filesOf({ name: projectNameOf(join("/home", folder)) });
      assert.equal(parse(written["Pulumi.yaml"], { version: "1.1" }).name, expected);
      assert.equal(readProject(folderWith(written)).name, expected);
    });
  }

  it("gives each context a name of its own", () => {
    const contexts = ["a@kubernetes", "b@kubernetes", "kubernetes-2", "a@kubernetes", "集群", "eks/GPU_1"];
    assert.deepEqual(
      [...clusterNames(contexts).values()],
      ["kubernetes", "kubernetes-3", "kubernetes-2", "cluster", "gpu-1"],
    );
  });

  it("is followed by steps that can be pasted", () => {
    const steps = nextSteps("-it's", { ...PROJECT, stack: "prod" });
    assert.ok(steps.includes("\n  cd './-it'\\''s'\n"), steps);
    assert.match(steps, /flotilla check --stack prod\n[\s\S]*pulumi stack init prod\n/);
    const repository = folderWith({ ".git/HEAD": "" });
    assert.doesNotMatch(nextSteps(repository, PROJECT), /git init|top of its repository/);
    assert.match(nextSteps(join(repository, "below"), PROJECT), /top of its repository/);
  });
});

describe("a new project's folder", () => {
  it("may be missing, empty, a link, or a fresh repository", () => {
    const link = join(folderWith(), "link");
    symlinkSync(folderWith(), link);
    for (const folder of [join(folderWith(), "a", "b"), folderWith(), link, folderWith({ ".git/HEAD": "" })]) {
      checkFolder(folder);
      writeFiles(folder, filesOf());
      assert.ok(existsSync(join(folder, ".github", "workflows", "review.yml")));
    }
  });

  it("is refused if it holds anything else, or is no folder", () => {
    const folder = folderWith({ ".env": "" });
    symlinkSync("nowhere", join(folder, "link"));
    assert.throws(() => checkFolder(folder), /is not empty: it has \.env/);
    for (const path of [".env", ".env/below", "link", "link/below"]) {
      assert.throws(() => checkFolder(join(folder, path)), /(\.env|link) is not a folder/);
    }
  });

  it("is left as it was if a file cannot be written", () => {
    const folder = folderWith({ theirs: "kept" });
    assert.throws(() => writeFiles(folder, { first: "", "a/b/second": "", theirs: "lost" }), { code: "EEXIST" });
    assert.deepEqual([readdirSync(folder), readFileSync(join(folder, "theirs"), "utf8")], [["theirs"], "kept"]);
  });
});

describe("flotilla new", () => {
  const loopback = new Loopback();
  after(() => loopback.close());

  it("names every context that is of no use, and writes nothing", async () => {
    const { port } = await loopback.api({});
    const kubeconfig = kubeconfigOf("one", { server: `http://127.0.0.1:${port}` }, {});
    kubeconfig.contexts.push({ ...kubeconfig.contexts[0], name: "two" });
    const cwd = folderWith({ kubeconfig: JSON.stringify(kubeconfig) });
    mkdirSync(join(cwd, "fleet"));
    const contexts = ["one", "two", "tow"].flatMap((context) => ["--context", context]);
    const argv = [process.execPath, join(ROOT, "bin", "flotilla.js"), "new", "fleet", ...contexts];
    const { code, stderr } = await start(argv, { cwd, env: { ...process.env, KUBECONFIG: "kubeconfig" } }).done;
    assert.match(stderr, /--context tow: The kubeconfig has no context[\s\S]*one and two lead to the same cluster/);
    assert.deepEqual([code, readdirSync(join(cwd, "fleet"))], [1, []]);
  });
});
