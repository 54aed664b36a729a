import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { UserError } from "../../../components/common";
import type { Recording } from "../../../fleet/recording/recording";
import { readProject } from "../../../fleet/stack/project";
import { stackNameOf } from "../../../fleet/stack/sources";
import { run } from "../../run";
import { parseRecording } from "./recording-json";

const PROJECT = resolve(__dirname, "..", "..", "..");
const COMMAND = join("bin", "flotilla.js");
const LOCK = "package-lock.json";

async function findCommit(ref: string, folder: string): Promise<{ commit: string; repository: string }> {
  const unknown = `--base ${ref} is neither a file nor a commit.\n  Check the spelling, or fetch it: a shallow clone lacks other branches.`;
  if (ref.startsWith("-")) throw new UserError(unknown);
  const repository = await run(unknown, ["git", "rev-parse", "--show-toplevel"], folder);
  const verify = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`];
  return { commit: await run(unknown, verify, repository), repository };
}

/** Uses a temporary git index, so that the user's index, work tree and list of worktrees stay as they are. */
async function checkOut(repository: string, commit: string, index: string, tree: string): Promise<void> {
  const failure = `Commit ${commit} cannot be checked out.`;
  const env = { GIT_INDEX_FILE: index };
  await run(failure, ["git", "read-tree", commit], repository, env);
  await run(failure, ["git", "checkout-index", "--all", `--prefix=${tree}/`], repository, env);
}

function lockOf(project: string): string | undefined {
  return existsSync(join(project, LOCK)) ? readFileSync(join(project, LOCK), "utf8") : undefined;
}

async function provideDependencies(project: string, ref: string): Promise<void> {
  if (lockOf(project) === lockOf(PROJECT)) {
    const modules = join(project, "node_modules");
    rmSync(modules, { recursive: true, force: true });
    symlinkSync(resolve(require.resolve("esbuild/package.json"), "..", ".."), modules, "junction");
    return;
  }
  const install = ["npm", "ci", "--ignore-scripts", "--omit=dev", "--prefer-offline", "--no-audit", "--no-fund"];
  await run(`${ref} has another ${LOCK}, and its packages cannot be installed.`, install, project);
}

function isOutside(path: string): boolean {
  return isAbsolute(path) || path.split(sep).includes("..");
}

/** Flotilla's own folder within the checkout, unless this repository only depends on Flotilla. */
function projectIn(tree: string, repository: string): string | undefined {
  const path = relative(repository, PROJECT);
  const outside = isOutside(path) || path.split(sep).includes("node_modules");
  return outside || !existsSync(join(tree, path, COMMAND)) ? undefined : join(tree, path);
}

/** The stack's file within the checkout, where `stackConfigDir` may differ, and the folder from which to read it. */
function stackIn(tree: string, repository: string, file: string): { oldFile: string; oldFolder: string } {
  const [stack, project] = [stackNameOf(file), readProject(dirname(file))];
  const samePlace = join(tree, relative(repository, file));
  const oldProject = readProject(join(tree, relative(repository, project.folder)));
  if (isOutside(relative(tree, oldProject.folder))) return { oldFile: samePlace, oldFolder: dirname(samePlace) };
  const oldFile = project.stackFile(stack) === file ? oldProject.stackFile(stack) : samePlace;
  return { oldFile, oldFolder: oldProject.folder };
}

export interface RecordingAtRef {
  /** Absent if the ref lacks the stack file. */
  readonly recording?: Recording;
  /** Whether the ref held the code that recorded it. */
  readonly ownCode: boolean;
}

/** Records a stack file as it was at a git ref, with the code of that ref. `complete` runs while its files are there. */
export async function recordAtRef(
  file: string,
  ref: string,
  complete = async (recording: Recording, _folder: string) => recording,
): Promise<RecordingAtRef> {
  const folder = realpathSync(dirname(resolve(file)));
  const { commit, repository } = await findCommit(ref, folder);
  const scratch = mkdtempSync(join(tmpdir(), "flotilla-review-"));
  try {
    const tree = join(scratch, "tree");
    await checkOut(repository, commit, join(scratch, "index"), tree);
    const { oldFile, oldFolder } = stackIn(tree, repository, join(folder, basename(file)));
    if (!existsSync(oldFile)) return { ownCode: false };
    const project = projectIn(tree, repository);
    if (project) await provideDependencies(project, ref);
    const flotilla = join(project ?? PROJECT, COMMAND);
    const record = [process.execPath, flotilla, "record", `--file=${relative(oldFolder, oldFile)}`];
    const text = await run(`The stack cannot be recorded as it is at ${ref}.`, record, oldFolder);
    const recording = await complete(parseRecording(text, `The output of ${ref}`), oldFolder);
    return { recording, ownCode: project !== undefined };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
