/** Runs a user's module in this process, the same way under Pulumi and in a command. */
import Module from "node:module";
import type { PlainObject } from "../../components/common";

/** The one inside of Node that this leans on. Its public successor, `registerHooks`, needs Node 22.15. */
const loader = Module as unknown as { _resolveFilename(request: string, ...rest: unknown[]): string };

const PULUMI_PACKAGES = ["@pulumi/pulumi", "@pulumi/kubernetes", "@pulumi/random"];

/**
 * A module gets the Flotilla and the Pulumi packages that are running, wherever it lies. A second copy would make
 * resources that the recording does not see, and a clone has no package for `flotilla/feature` to lead to.
 */
export function importModule(file: string): PlainObject {
  const running = new Map(PULUMI_PACKAGES.map((name) => [name, require.resolve(name)]));
  running.set("flotilla/feature", require.resolve("./toolkit"));
  // A clone has loaded this already. Its place is the same from the sources and from dist/ only by the package's name.
  if (!require.extensions[".ts"]) require("flotilla/register");
  const usual = loader._resolveFilename;
  loader._resolveFilename = (request, ...rest) => running.get(request) ?? usual.call(loader, request, ...rest);
  try {
    return require(file);
  } finally {
    loader._resolveFilename = usual;
  }
}
