import { join } from "node:path";
import { run } from "../system/processes";
import { folderOf, installTools, type Log, type Tool } from "./cache";

/** A package and its version, such as `etcd=3.4.16`. */
export type PinnedPackage = `${string}=${string}`;

export function condaTool(name: string, packages: readonly PinnedPackage[]): Tool {
  return {
    name,
    inputs: packages,
    seconds: 30,
    prerequisite: "micromamba",
    async install(folder, signal) {
      const from = ["--override-channels", "--channel", "conda-forge"];
      await run(["micromamba", "create", "--yes", "--quiet", "--prefix", folder, ...from, ...packages], { signal });
    },
  };
}

/** Installs conda-forge packages into the tool cache, unless they are there, and returns their `bin` folder. */
export async function installCondaPrograms(packages: readonly PinnedPackage[], log?: Log): Promise<string> {
  const tool = condaTool(packages.map((pinned) => pinned.split("=")[0]).join("+"), packages);
  await installTools([tool], log);
  return join(folderOf(tool), "bin");
}
