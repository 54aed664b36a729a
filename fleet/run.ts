import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { UserError } from "../components/common";

/** Returns the program's output. If it fails, the error is `failure` followed by its standard error. */
export async function run(
  failure: string,
  argv: readonly string[],
  cwd?: string,
  env?: NodeJS.ProcessEnv,
  input?: string,
): Promise<string> {
  const [program = "", ...args] = argv;
  try {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Number.POSITIVE_INFINITY };
    const running = promisify(execFile)(program, args, options);
    // A program that ends early has its own error to give.
    if (input !== undefined) running.child.stdin?.on("error", () => {}).end(input);
    return (await running).stdout.trimEnd();
  } catch (cause) {
    const { code, stderr = "" } = cause as { code?: unknown; stderr?: string };
    throw new UserError(`${failure}\n\n${code === "ENOENT" ? `${program} is not on PATH.` : stderr}`.trimEnd());
  }
}
