import { readdirSync } from "node:fs";
import { join } from "node:path";
import { runVisibly } from "../sandbox/system/processes";
import { installCondaPrograms } from "../sandbox/tools/conda";
import { PROJECT } from "../sandbox/workspace";

const WORKFLOWS = join(".github", "workflows");

/** `npm run lint:workflows`: actionlint, with ShellCheck for the steps' scripts. */
export async function main(): Promise<number> {
  const bin = await installCondaPrograms(["actionlint=1.7.12", "shellcheck=0.11.0"]);
  // Named one by one, because actionlint finds them itself only in a git checkout.
  const files = readdirSync(join(PROJECT, WORKFLOWS)).filter((name) => /\.ya?ml$/.test(name));
  const actionlint = [join(bin, "actionlint"), "-shellcheck", join(bin, "shellcheck")];
  return runVisibly([...actionlint, ...files.map((name) => join(WORKFLOWS, name))], { cwd: PROJECT });
}
