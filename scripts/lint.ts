import { join } from "node:path";
import { run, runVisibly } from "../sandbox/system/processes";
import { installCondaPrograms } from "../sandbox/tools/conda";
import { PROJECT } from "../sandbox/workspace";
import { main as lintWorkflows } from "./lint-workflows";

async function trackedFiles(...patterns: string[]): Promise<string[]> {
  return (await run(["git", "ls-files", "--", ...patterns], { cwd: PROJECT })).trim().split("\n");
}

async function lintGo(): Promise<number> {
  const unformatted = await run(["gofmt", "-l", ...(await trackedFiles("*.go"))], { cwd: PROJECT });
  if (unformatted !== "") console.error(`Run gofmt -w on:\n${unformatted}`);
  return unformatted === "" ? 0 : 1;
}

/** `npm run lint`: each language's linter and formatter on all code, tests too. */
export async function main(): Promise<number> {
  const bin = await installCondaPrograms(["ruff=0.16.9", "shellcheck=0.11.0"]);
  const commands = [
    [process.execPath, require.resolve("@biomejs/biome/bin/biome"), "check", "--error-on-warnings"],
    [join(bin, "ruff"), "check"],
    [join(bin, "ruff"), "format", "--check", ...(await trackedFiles("*.py"))],
    [join(bin, "shellcheck"), ...(await trackedFiles("*.sh", ".ci/run"))],
  ];
  const codes: number[] = [];
  for (const argv of commands) codes.push(await runVisibly(argv, { cwd: PROJECT }));
  return Math.max(...codes, await lintGo(), await lintWorkflows());
}
