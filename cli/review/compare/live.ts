import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { compareText, uniqueBy } from "../../../components/common";
import { excludePattern } from "../../../fleet/fence";
import { type Comparison, failedComparison, type Skipped } from "./comparison";
import { EngineEvents } from "./engine-events";

function previewArgs(stack: string, refresh: boolean, skipped: readonly Skipped[]): string[] {
  // Without the program, a refresh would use the credentials of the last run, which may have expired.
  const refreshing = refresh ? ["--refresh=true", "--run-program"] : ["--refresh=false"];
  const excluding = skipped.map(({ id }) => `--exclude=${excludePattern(id)}`);
  return ["preview", `--stack=${stack}`, "--json", "--non-interactive", "--color=never", ...refreshing, ...excluding];
}

function previewEnv(refresh: boolean): NodeJS.ProcessEnv {
  const { PULUMI_OPTION_SHOW_SECRETS: _, ...ambient } = process.env;
  return {
    ...ambient,
    // One event a line, so that a large fleet's preview is never in memory whole.
    PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "true",
    // A field edited by hand has a new owner. The first such conflict would end the dry run, and hide all other drift.
    ...(refresh && { PULUMI_K8S_ENABLE_PATCH_FORCE: "true" }),
  };
}

async function preview(stack: string, refresh: boolean, skipped: readonly Skipped[]): Promise<Comparison> {
  const pulumi = spawn("pulumi", previewArgs(stack, refresh, skipped), {
    env: previewEnv(refresh),
    stdio: ["ignore", "pipe", "pipe"],
  });
  try {
    await once(pulumi, "spawn");
  } catch (cause) {
    const reason = `pulumi cannot be started (${(cause as NodeJS.ErrnoException).code}).`;
    const fix = 'Put it on PATH. For a sandbox, run: eval "$(flotilla sandbox env)"';
    return failedComparison(stack, undefined, [`${reason}\n  ${fix}`]);
  }
  const ended = Promise.all([once(pulumi, "close"), text(pulumi.stderr)]);
  const events = new EngineEvents(stack);
  for await (const line of createInterface({ input: pulumi.stdout })) {
    // The CLI prints its own notices, such as a plugin's download, between the events.
    if (line.startsWith("{")) events.add(JSON.parse(line));
  }
  const [[code, signal], stderr] = await ended;
  const comparison = events.comparison();
  if (code === 0 || comparison.errors.length > 0) return comparison;
  return { ...comparison, errors: [stderr.trim() || `pulumi preview ended with ${signal ?? `exit code ${code}`}.`] };
}

/**
 * Compares the program with what is deployed, by the `pulumi` on PATH. A failure is a comparison with errors.
 * A cluster that the preflight cannot check stops the preview, so the preview is run again with it excluded.
 */
export async function compareLive(
  stack: string,
  refresh: boolean,
  known: readonly Skipped[] = [],
): Promise<Comparison> {
  const comparison = await preview(stack, refresh, known);
  const skipped = uniqueBy([...(comparison.skipped ?? []), ...known], ({ id }) => id);
  if (skipped.length > known.length) return compareLive(stack, refresh, skipped);
  return { ...comparison, skipped: skipped.sort((a, b) => compareText(a.cluster, b.cluster)) };
}
