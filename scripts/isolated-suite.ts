/** The suites that run a program which the user supplies, as root and in a network of their own. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../components/common";
import { runVisibly } from "../sandbox/system/processes";
import type { Tool } from "../sandbox/tools/cache";
import { PROJECT } from "../sandbox/workspace";
import { installSandbox } from "./test-tools";

/** The programs change routes and listen on every address, so the API servers too get a network with no way out. */
const ISOLATED = ["unshare", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"];

export interface IsolatedSuite {
  /** The variable with the path of what the user supplies. */
  readonly variable: string;
  /** Completes "Set it to the path of ...". */
  readonly supplied: string;
  readonly tools?: readonly Tool[];
  readonly announcement: string;
  readonly files: string;
}

/** The arguments are for mocha. */
export async function runIsolated(suite: IsolatedSuite, args: readonly string[]): Promise<number> {
  const { variable, supplied, tools = [], announcement, files } = suite;
  const path = process.env[variable];
  if (!path || !existsSync(path)) {
    const cause = path ? `${variable} names ${path}, which does not exist.` : `${variable} is not set.`;
    throw new UserError(`${cause} Set it to the path of ${supplied}.`);
  }
  if (process.getuid?.() !== 0) throw new UserError("This suite makes network namespaces. Run it as root.");

  await installSandbox(tools);
  console.log(announcement);
  const mocha = [process.execPath, require.resolve("mocha/bin/mocha.js"), "--timeout", "15m", "--slow", "5m", "--bail"];
  const env = { ...process.env, [variable]: resolve(path) };
  return runVisibly([...ISOLATED, ...mocha, files, ...args], { cwd: PROJECT, env });
}
