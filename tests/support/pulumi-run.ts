// One run of the Pulumi CLI. live.ts documents it.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Outcome, type Running, start } from "../../sandbox/system/processes";

export interface Step {
  op: string;
  type: string;
  name: string;
  urn: string;
}

export interface PulumiOutcome extends Outcome {
  /** Every step of the engine, in order, `same` included. */
  steps: Step[];
  /** The steps other than `same` and `read`. */
  changes: Step[];
}

export interface PulumiRun extends Running {
  done: Promise<PulumiOutcome>;
  stepsSoFar(): Step[];
  /** Signals the CLI alone, as `kill` would, and waits for its end. */
  kill(signal?: NodeJS.Signals): Promise<PulumiOutcome>;
}

const ENGINE_COMMANDS = ["up", "preview", "destroy", "refresh"];

function stepsIn(eventLog: string): Step[] {
  // The last piece is empty, or a line that is still being written.
  const lines = existsSync(eventLog) ? readFileSync(eventLog, "utf8").split("\n").slice(0, -1) : [];
  // Only newer engines report their own provider.
  return lines
    .flatMap((line) => JSON.parse(line).resourcePreEvent?.metadata ?? [])
    .filter(({ type }) => type !== "pulumi:providers:pulumi")
    .map(({ op, type, urn }) => ({ op, type, name: urn.split("::").slice(3).join("::"), urn }));
}

export function startPulumiRun(
  args: string[],
  folder: string,
  options: { cwd: string; env: NodeJS.ProcessEnv; input?: string },
): PulumiRun {
  const eventLog = join(folder, `events-${randomUUID()}.json`);
  const flags = ENGINE_COMMANDS.includes(args[0]) ? ["--event-log", eventLog] : [];
  // The first variable unhides --event-log.
  const env = { PULUMI_DEBUG_COMMANDS: "true", NO_COLOR: "1", GOGC: "400", ...options.env };
  const running = start(["pulumi", "--non-interactive", ...args, ...flags], { ...options, env });
  const done = running.done.then((outcome) => {
    const steps = stepsIn(eventLog);
    return { ...outcome, steps, changes: steps.filter(({ op }) => op !== "same" && op !== "read") };
  });
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    running.child.kill(signal);
    return done;
  };
  return { ...running, done, kill, stepsSoFar: () => stepsIn(eventLog) };
}
