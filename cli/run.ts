import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { UserError } from "../components/common";

/** Returns the program's output. If it fails, the error is `failure` followed by its standard error. */
export async function run(
  failure: string,
  argv: readonly string[],
  cwd?: string,
  env?: NodeJS.ProcessEnv,
): Promise<string> {
  const [program = "", ...args] = argv;
  try {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Number.POSITIVE_INFINITY };
    return (await promisify(execFile)(program, args, options)).stdout.trimEnd();
  } catch (cause) {
    const { code, stderr = "" } = cause as { code?: unknown; stderr?: string };
    throw new UserError(`${failure}\n\n${code === "ENOENT" ? `${program} is not on PATH.` : stderr}`.trimEnd());
  }
}
