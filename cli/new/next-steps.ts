import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { shellWord } from "../../fleet/live/requirements";
import type { NewProject } from "./files";
import { upwardsFrom } from "./folder";

/** `dir` is the folder as the user named it. */
export function nextSteps(dir: string, { name, stack, dependency }: NewProject): string {
  const folder = resolve(dir);
  const repository = upwardsFrom(folder).find((path) => existsSync(join(path, ".git")));
  const option = stack === "dev" ? "" : ` --stack ${stack}`;
  const steps = (...commands: string[]): string[] => commands.map((command) => `  ${command}`);
  return [
    `Wrote the project ${name} to ${folder}.`,
    `It depends on this Flotilla as ${dependency.spec}`,
    "",
    `Install it, then describe your fleet in Pulumi.${stack}.yaml and check that:`,
    ...steps(
      ...(folder === resolve() ? [] : [`cd ${shellWord(dir.replace(/^-/, "./-"))}`]),
      ...(repository ? [] : ["git init --initial-branch=main"]),
      "npm install",
      `npx flotilla check${option}`,
    ),
    "Try it on local clusters:",
    ...steps(`npx flotilla sandbox up${option}`),
    "Or deploy it on yours:",
    ...steps(`pulumi stack init ${stack}`, "pulumi up"),
    "",
    "Commit all of it, with the package-lock.json that npm writes. The manual is in node_modules/flotilla/docs.",
    ...(repository && repository !== folder
      ? [`The workflows expect the project at the top of its repository, but it lies inside ${repository}.`]
      : []),
  ].join("\n");
}
