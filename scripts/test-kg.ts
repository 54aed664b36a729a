import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../components/common";
import { runVisibly } from "../sandbox/system/processes";
import { installTools, logToStderr } from "../sandbox/tools/cache";
import { kubernetes, kwok } from "../sandbox/tools/kubernetes";
import { choosePulumi } from "../sandbox/tools/pulumi";
import { PROJECT } from "../sandbox/workspace";

/** `kg` rewrites routes and firewall rules, so the whole suite, API servers included, gets a network with no way out. */
const ISOLATED = ["unshare", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "sh"];

/** Runs Kilo's real agent from the applied pods. The arguments are for mocha. */
export async function main(args: readonly string[]): Promise<number> {
  const kg = process.env.FLOTILLA_KG;
  if (!kg || !existsSync(kg)) {
    const cause = kg ? `FLOTILLA_KG names ${kg}, which does not exist.` : "FLOTILLA_KG is not set.";
    throw new UserError(`${cause} Set it to the path of Kilo's kg binary; see docs/kilo.md.`);
  }
  if (process.getuid?.() !== 0) throw new UserError("This suite makes network namespaces. Run it as root.");

  const pulumi = await choosePulumi(logToStderr);
  await installTools([...pulumi.tools, kubernetes, kwok]);
  console.log("Running kg for a hub and a spoke behind NAT, which takes about 5 min.");
  const mocha = [process.execPath, require.resolve("mocha/bin/mocha.js"), "--timeout", "15m", "--slow", "5m", "--bail"];
  const env = { ...process.env, FLOTILLA_KG: resolve(kg) };
  return runVisibly([...ISOLATED, ...mocha, "tests/kg/*.test.ts", ...args], { cwd: PROJECT, env });
}
