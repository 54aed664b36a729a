import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { flotilla, folderWith, ROOT, stackFileText } from "../../support/offline";
import { listed } from "./fleet";
import { repositoryWith } from "./repository";

const CODE = ["bin", "cli", "components", "fleet", "sandbox", "package.json", "package-lock.json", "tsconfig.json"];
const stack = (gpu) =>
  stackFileText({ clusters: { gpu: { context: "gpu", devicePlugin: { nodeSelector: { gpu } } } } });

describe("flotilla review against a git ref", function () {
  this.timeout(180_000);

  describe("in a repository that holds Flotilla, in a subfolder", () => {
    let repository;
    let project;
    const scratch = folderWith();
    const marker = join(folderWith(), "script-ran");

    function review(base) {
      const args = [join(project, "bin", "flotilla.js"), "review", "--json", "--base", base];
      const { status, stdout } = spawnSync(process.execPath, args, {
        cwd: project,
        encoding: "utf8",
        env: { ...process.env, TMPDIR: scratch },
      });
      return { status, ...JSON.parse(stdout) };
    }

    before(() => {
      repository = repositoryWith({ "platform/README.md": "" });
      project = join(repository.folder, "platform");
      const write = (name, content) => writeFileSync(join(project, name), content);
      repository.commit("before-the-project");

      for (const name of CODE) cpSync(join(ROOT, name), join(project, name), { recursive: true });
      write("Pulumi.dev.yaml", stack("old"));
      const scripts = { postinstall: `touch ${marker}` };
      write("package.json", JSON.stringify({ name: "old", scripts }));
      write(
        "package-lock.json",
        JSON.stringify({ name: "old", lockfileVersion: 3, packages: { "": { name: "old" } } }),
      );
      const ownPackages = 'require("node:fs").existsSync("node_modules/esbuild") ? "shared" : "own"';
      write(
        "bin/flotilla.js",
        `console.log(JSON.stringify({ version: 1, stack: "dev", resources: [],
        clusters: [{ id: "gpu", name: "gpu", role: "spoke", context: ${ownPackages} }] }))`,
      );
      repository.commit("other-packages");

      for (const name of CODE) cpSync(join(ROOT, name), join(project, name), { recursive: true });
      const images = "components/common/images.ts";
      write(images, readFileSync(join(ROOT, images), "utf8").replace(/(k8s-device-plugin", tag: ")[^"]+/, "$1v0.18.0"));
      write(".gitattributes", "components export-ignore\n");
      repository.commit("older-code");

      cpSync(join(ROOT, images), join(project, images));
      write("Pulumi.dev.yaml", stack("new"));
      symlinkSync(join(ROOT, "node_modules"), join(project, "node_modules"));
    });

    it("compares the ref's code as well as its config, and leaves the repository and no folder behind", () => {
      const state = () => [repository.git("status", "--porcelain"), repository.git("worktree", "list")];
      const before = state();
      const { restarts, warnings } = review("older-code");
      assert.deepEqual(
        restarts.map(({ reasons }) => reasons),
        [["image", "nodeSelector"]],
      );
      assert.deepEqual(warnings, []);
      assert.deepEqual(state(), before);
      assert.deepEqual(
        readdirSync(scratch).filter((name) => name.startsWith("flotilla-")),
        [],
      );
    });

    it("takes a ref without the stack for an empty fleet", () => {
      const report = review("before-the-project");
      assert.equal(report.status, 0);
      assert.ok(report.changes.length > 0 && report.changes.every(({ action }) => action === "create"));
      assert.match(report.warnings[0], /has no Pulumi.dev.yaml/);
    });

    it("finds its packages where each is a link into a store, as pnpm lays them out", () => {
      const [modules, store] = [join(project, "node_modules"), join(folderWith(), "node_modules")];
      rmSync(modules);
      mkdirSync(modules);
      for (const name of readdirSync(join(ROOT, "node_modules")).filter((each) => each !== "esbuild"))
        symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
      cpSync(join(ROOT, "node_modules", "esbuild"), join(store, "esbuild"), { recursive: true, dereference: true });
      symlinkSync(join(ROOT, "node_modules", "@esbuild"), join(store, "@esbuild"));
      symlinkSync(join(store, "esbuild"), join(modules, "esbuild"));
      const { errors, restarts } = review("older-code");
      assert.deepEqual([errors, restarts.length], [[], 1]);
    });

    it("installs a ref's own packages if its lock file differs, and runs no install script", () => {
      const { errors, clusters } = review("other-packages");
      assert.deepEqual(errors, []);
      assert.equal(clusters[0].before.context, "own");
      assert.equal(existsSync(marker), false);
    });
  });

  describe("in a repository that holds only stack files", () => {
    const extending = stackFileText({ extends: ["../base.yaml"] });
    let repository;
    const review = (base) => {
      const { status, stdout } = flotilla(["review", "--json", "--file", "stacks/prod.yaml", `--base=${base}`], {
        cwd: repository.folder,
      });
      return { status, ...JSON.parse(stdout) };
    };

    before(() => {
      repository = repositoryWith({ "stacks/prod.yaml": extending });
      repository.commit("broken");
      writeFileSync(join(repository.folder, "base.yaml"), stack("old"));
      // A folder of the same name must not be taken for the base.
      repository.commit("stacks");
      writeFileSync(join(repository.folder, "base.yaml"), stack("new"));
    });

    it("reads extended files at the ref, and says whose code it used", () => {
      const report = review("stacks");
      assert.deepEqual(listed(report), ["update gpu DaemonSet nvidia-device-plugin/nvidia-device-plugin"]);
      assert.match(report.warnings[0], /recorded by the installed version/);
    });

    it("fails if the stack was invalid at the ref, since an empty base would hide deletions", () => {
      const { status, errors } = review("broken");
      assert.equal(status, 1);
      assert.match(errors[0], /cannot be recorded as it is at broken[\s\S]*base.yaml does not exist/);
    });

    for (const base of ["no-such-branch", "--index-output=written"]) {
      it(`refuses ${base}`, () => {
        const { status, errors } = review(base);
        assert.equal(status, 1);
        assert.match(errors[0], /is neither a file nor a commit/);
        assert.equal(existsSync(join(repository.folder, "written")), false);
      });
    }
  });
});
