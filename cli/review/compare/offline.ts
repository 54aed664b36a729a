import { existsSync, readFileSync, statSync } from "node:fs";
import { UserError } from "../../../components/common";
import { plan } from "../../../fleet/plan";
import { type Sources, sourcesFromFile, stackNameOf } from "../../../fleet/stack/sources";
import type { ChartOpener } from "../../charts/opener";
import { changedBetween, changedParts, programFor } from "../program";
import { type Base, type Comparison, failedComparison } from "./comparison";
import { recordAtRef } from "./git-ref";
import { predictSteps } from "./predict";
import { parseRecording } from "./recording-json";

async function readRecording(base: string, file: string): Promise<Base> {
  const recording = parseRecording(readFileSync(base, "utf8"), base);
  const program = await programFor(file);
  const unknown = `${base} does not say what the project's program was. A resource that has left that program is not shown.`;
  const warnings = program && !recording.program ? [unknown] : [];
  return { recording, warnings, programChanges: changedParts(recording.program, program) };
}

/** Another stack's file is recorded under this stack's name and project, or every object's owner annotation would differ. */
async function readBaseFile(base: string, file: string, sources: Sources, charts?: ChartOpener): Promise<Base> {
  const { stackName, project, folder = "." } = sources;
  const opened = async (old: Base, at: string): Promise<Base> =>
    charts ? { ...old, recording: await charts.openBase(old.recording, at) } : old;
  if (base.endsWith(".json")) return opened(await readRecording(base, file), folder);
  try {
    const { recording, stack } = await plan({ ...sourcesFromFile(base, stackName), project });
    return opened({ recording, programChanges: await changedBetween(base, file) }, stack.folder);
  } catch (cause) {
    throw cause instanceof UserError
      ? new UserError(`The base, ${base}, cannot be recorded.\n\n${cause.message}`)
      : cause;
  }
}

/** Compares a stack file with `base`: a stack file, a recording, or else a git ref. It contacts no cluster. */
export async function compareOffline(file: string, base: string, charts?: ChartOpener): Promise<Comparison> {
  const stack = stackNameOf(file);
  try {
    const sources = sourcesFromFile(file);
    const isFile = existsSync(base) && !statSync(base).isDirectory();
    const old = await (isFile ? readBaseFile(base, file, sources, charts) : recordAtRef(file, base, charts?.openBase));
    // After the base, so that this process uses little memory while a child process records the ref.
    const head = await plan(sources, charts?.lookInside);
    const [before, after] = [old.recording, head.recording];
    const warnings = [...(old.warnings ?? []), ...(charts?.warnings ?? []), ...head.format(head.warnings)];
    const { programChanges, versions } = old;
    return {
      stack: sources.stackName,
      base,
      before,
      after,
      steps: predictSteps(before, after),
      drift: [],
      programChanges,
      versions,
      warnings,
      errors: [],
    };
  } catch (cause) {
    // Report the failure, so that it replaces the earlier report on the pull request.
    if (cause instanceof UserError) return failedComparison(stack, base, [cause.message]);
    throw cause;
  }
}
