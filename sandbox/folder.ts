import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../components/common";
import { findProjectFile, type Project, readProject } from "../fleet/stack/project";
import { withLock } from "./system/lock";
import { logToStderr as log } from "./tools/cache";
import { PROJECT } from "./workspace";

/** The project that `pulumi` would run from here. Outside any, a clone's command takes the clone. */
function currentProject(): Project {
  if (findProjectFile(process.cwd())) return readProject();
  if (existsSync(join(PROJECT, "Pulumi.yaml"))) return readProject(PROJECT);
  throw new UserError(
    "A sandbox belongs to a project, and there is no Pulumi.yaml in this folder or above it.\n" +
      "  Go to your project, or make one with: flotilla new DIR",
  );
}

/** A project's `.sandbox`, which holds a folder for each stack's sandbox. */
export class SandboxFolder {
  readonly path: string;
  private readonly lock: string;

  constructor(readonly project: Project = currentProject()) {
    this.path = join(project.folder, ".sandbox");
    this.lock = join(this.path, ".lock");
    // What is in here gets deleted. The lock is made first and stays, so a folder without it is somebody else's.
    if (existsSync(this.path) && readdirSync(this.path).length > 0 && !existsSync(this.lock)) {
      throw new UserError(`${this.path} was not made by Flotilla, which keeps its sandboxes there.\n  Rename it.`);
    }
  }

  /** The folder of each sandbox, running or not. */
  list(): string[] {
    const entries = existsSync(this.path) ? readdirSync(this.path, { withFileTypes: true }) : [];
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(this.path, name));
  }

  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const onWait = (): void => log("Waiting for another `flotilla sandbox` command to end.");
    return withLock(this.lock, onWait, () => {
      // Credentials go in here, and the project's own .gitignore may not know of it.
      writeFileSync(join(this.path, ".gitignore"), "*\n");
      return work();
    });
  }
}
