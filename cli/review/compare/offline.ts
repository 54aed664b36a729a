import { existsSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { UserError } from "../../../components/common";
import { plan } from "../../../fleet/plan";
import type { Recording } from "../../../fleet/recording/recording";
import { type Sources, sourcesFromFile, stackNameOf } from "../../../fleet/stack/sources";
import type { ChartOpener } from "../../charts/opener";
import { type Comparison, emptyRecording, failedComparison } from "./comparison";
import { recordAtRef } from "./git-ref";
import { predictSteps } from "./predict";
import { parseRecording } from "./recording-json";

interface Side {
  readonly recording: Recording;
  readonly warnings: readonly string[];
}

/** Another stack's file is recorded under this stack's name and project, or every object's owner annotation would differ. */
async function readBaseFile(
  base: string,
  { stackName, project, folder = "." }: Sources,
  charts?: ChartOpener,
): Promise<Side> {
  const side = async (recording: Recording, at: string): Promise<Side> => ({
    recording: (await charts?.openBase(recording, at)) ?? recording,
    warnings: [],
  });
  if (base.endsWith(".json")) return side(parseRecording(readFileSync(base, "utf8"), base), folder);
  try {
    const { recording, stack } = await plan({ ...sourcesFromFile(base, stackName), project });
    return side(recording, stack.folder);
  } catch (cause) {
    throw cause instanceof UserError
      ? new UserError(`The base, ${base}, cannot be recorded.\n\n${cause.message}`)
      : cause;
  }
}

async function readBaseRef(ref: string, file: string, stack: string, charts?: ChartOpener): Promise<Side> {
  const { recording, ownCode } = await recordAtRef(file, ref, charts?.openBase);
  if (!recording) {
    const warning = `${ref} has no ${basename(file)}, so the stack is compared with an empty fleet.`;
    return { recording: emptyRecording(stack), warnings: [warning] };
  }
  const warning = `${ref} does not hold Flotilla's code, so both sides were recorded by the installed version.`;
  return { recording, warnings: ownCode ? [] : [warning] };
}

/** Compares a stack file with `base`: a stack file, a recording, or else a git ref. It contacts no cluster. */
export async function compareOffline(file: string, base: string, charts?: ChartOpener): Promise<Comparison> {
  const stack = stackNameOf(file);
  try {
    const sources = sourcesFromFile(file);
    const isFile = existsSync(base) && !statSync(base).isDirectory();
    const old = await (isFile ? readBaseFile(base, sources, charts) : readBaseRef(base, file, stack, charts));
    // After the base, so that this process uses little memory while a child process records the ref.
    const head = await plan(sources, charts?.lookInside);
    const [before, after] = [old.recording, head.recording];
    const warnings = [...old.warnings, ...(charts?.warnings ?? []), ...head.format(head.warnings)];
    return { stack, base, before, after, steps: predictSteps(before, after), drift: [], warnings, errors: [] };
  } catch (cause) {
    // Report the failure, so that it replaces the earlier report on the pull request.
    if (cause instanceof UserError) return failedComparison(stack, base, [cause.message]);
    throw cause;
  }
}
