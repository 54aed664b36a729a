import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { UserError } from "../../../components/common";
import type { Recording } from "../../../fleet/recording/recording";
import { run } from "../../../fleet/run";
import { readProject } from "../../../fleet/stack/project";
import { stackNameOf } from "../../../fleet/stack/sources";
import { changedParts, programOf } from "../program";
import { isOutside } from "../program/packages";
import { recorderFor } from "./base-flotilla";
import { type Base, emptyRecording } from "./comparison";
import { parseRecording } from "./recording-json";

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

/** The stack's file within the checkout, where `stackConfigDir` may differ, and the folder from which to read it. */
function stackIn(tree: string, repository: string, file: string): { oldFile: string; oldFolder: string } {
  const [stack, project] = [stackNameOf(file), readProject(dirname(file))];
  const samePlace = join(tree, relative(repository, file));
  const oldProject = readProject(join(tree, relative(repository, project.folder)));
  if (isOutside(relative(tree, oldProject.folder))) return { oldFile: samePlace, oldFolder: dirname(samePlace) };
  const oldFile = project.stackFile(stack) === file ? oldProject.stackFile(stack) : samePlace;
  return { oldFile, oldFolder: oldProject.folder };
}

/**
 * Records a stack file as it was at a git ref, with the code of that ref. A ref without it has an empty fleet.
 * `complete` runs while the ref's files are there.
 */
export async function recordAtRef(
  file: string,
  ref: string,
  complete = async (recording: Recording, _folder: string) => recording,
): Promise<Base> {
  const newFile = join(realpathSync(dirname(resolve(file))), basename(file));
  const { commit, repository } = await findCommit(ref, dirname(newFile));
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "flotilla-review-")));
  try {
    const tree = join(scratch, "tree");
    await checkOut(repository, commit, join(scratch, "index"), tree);
    const { oldFile, oldFolder } = stackIn(tree, repository, newFile);
    const project = readProject(dirname(newFile)).folder;
    // A stack file outside any project borrows that of the working folder, which the ref says nothing about.
    const folder = isOutside(relative(repository, project)) ? dirname(newFile) : project;
    const program = await programOf(folder, newFile, repository);
    if (!existsSync(oldFile)) {
      const warnings = [`${ref} has no ${basename(file)}, so the stack is compared with an empty fleet.`];
      return {
        recording: emptyRecording(stackNameOf(file)),
        warnings,
        programChanges: changedParts(undefined, program),
      };
    }
    const programChanges = changedParts(await programOf(oldFolder, oldFile, tree), program);
    const { command, ...notes } = await recorderFor({ ref, repository, tree }, folder, oldFolder);
    const record = [process.execPath, command, "record", `--file=${relative(oldFolder, oldFile)}`];
    const text = await run(`The stack cannot be recorded as it is at ${ref}.`, record, oldFolder);
    const recording = await complete(parseRecording(text, `The output of ${ref}`), oldFolder);
    return { recording, programChanges, ...notes };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
