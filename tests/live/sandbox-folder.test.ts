import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readProject } from "../../fleet/stack/project";
import { SandboxFolder } from "../../sandbox/folder";
import { git } from "../support/git";
import { folderWith } from "../support/offline";

describe("a project's folder of sandboxes", () => {
  const projectWith = (files = {}) => readProject(folderWith({ "Pulumi.yaml": "name: mine\n", ...files }));

  it("is kept out of git, whatever the project ignores", async () => {
    const project = projectWith();
    const dev = join(project.folder, ".sandbox", "dev");
    await new SandboxFolder(project).exclusively(async () => mkdirSync(dev));
    writeFileSync(join(dev, "kubeconfig"), "");
    await git(project.folder, "init");
    assert.equal(await git(project.folder, "status", "--porcelain"), "?? Pulumi.yaml");
    assert.deepEqual(new SandboxFolder(project).list(), [dev]);
  });

  it("is refused if it is somebody else's, since down would empty it", () => {
    assert.throws(() => new SandboxFolder(projectWith({ ".sandbox/notes/a.md": "" })), /was not made by Flotilla/);
  });
});
