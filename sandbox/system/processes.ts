import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { UserError } from "../../components/common";

export interface ProcessOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

export interface Tethered {
  readonly child: ChildProcess;
  /** Lets the process outlive this one, for as long as the file `lease` exists. */
  release(lease: string): Promise<void>;
}

const TETHER = join(__dirname, "tether.sh");

type Stream = "ignore" | "inherit" | "pipe" | number;

/** Starts a program in a session of its own. It and its descendants end when this process does, in whatever way. */
export function spawnTethered(
  argv: readonly string[],
  stdio: readonly [Stream, Stream, Stream],
  { cwd, env }: ProcessOptions = {},
): Tethered {
  const child = spawn("/bin/sh", [TETHER, ...argv], { cwd, env, detached: true, stdio: [...stdio, "pipe"] });
  const tether = child.stdio[3] as Socket;
  tether.unref();
  // The other end closes when the process group is killed, which is no error.
  tether.on("error", () => tether.destroy());
  child.once("exit", () => tether.destroy());
  return { child, release: (lease) => new Promise((resolve) => tether.write(`${lease}\n`, () => resolve())) };
}

/** The exit code as a shell reports it, once the child's output has been read. */
export async function exitCodeOf(child: ChildProcess): Promise<number> {
  const [code, signal] = (await once(child, "close")) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

export interface Outcome {
  readonly code: number;
  /** Both streams, in the order of their arrival. */
  readonly output: string;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions extends ProcessOptions {
  readonly input?: string;
  readonly signal?: AbortSignal;
}

export interface Running {
  readonly child: ChildProcess;
  readonly outputSoFar: () => string;
  readonly done: Promise<Outcome>;
}

/** Starts a program and collects what it prints. */
export function start(argv: readonly string[], options: RunOptions = {}): Running {
  options.signal?.throwIfAborted();
  const { child } = spawnTethered(argv, [options.input === undefined ? "ignore" : "pipe", "pipe", "pipe"], options);
  const text = { output: "", stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.setEncoding("utf8").on("data", (chunk: string) => {
      text[stream] += chunk;
      text.output += chunk;
    });
  }
  // A program that fails before it reads its input says so by its exit code.
  child.stdin?.on("error", () => child.stdin?.destroy()).end(options.input);
  options.signal?.addEventListener("abort", () => child.kill("SIGKILL"));
  return { child, outputSoFar: () => text.output, done: exitCodeOf(child).then((code) => ({ code, ...text })) };
}

/** Runs a program that must succeed, and returns its standard output. */
export async function run(argv: readonly string[], options: RunOptions = {}): Promise<string> {
  const { code, output, stdout } = await start(argv, options).done;
  if (code !== 0) throw new UserError(`\`${argv.join(" ")}\` exited with ${code}:\n${lastLines(output)}`);
  return stdout;
}

export interface VisibleOptions extends ProcessOptions {
  /** Lines of standard output to leave out. */
  readonly hide?: RegExp;
}

/** Runs a program on our terminal, and passes Ctrl-C on so that it can shut down cleanly. */
export async function runVisibly(argv: readonly string[], options: VisibleOptions = {}): Promise<number> {
  const { hide } = options;
  const { child } = spawnTethered(argv, ["ignore", hide ? "pipe" : "inherit", "inherit"], options);
  if (child.stdout) createInterface(child.stdout).on("line", (line) => hide?.test(line) || console.log(line));
  let interrupted = false;
  const interrupt = (): void => {
    interrupted = true;
    child.kill("SIGINT");
  };
  process.on("SIGINT", interrupt);
  const code = await exitCodeOf(child);
  process.off("SIGINT", interrupt);
  if (interrupted) process.exit(128 + constants.signals.SIGINT);
  return code;
}

export function lastLines(text: string): string {
  const lines = text.trimEnd().split("\n").slice(-15);
  return lines.map((line) => `  ${line.slice(0, 400)}`).join("\n");
}
