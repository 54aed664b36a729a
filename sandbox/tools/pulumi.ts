import { existsSync, linkSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { version as sdkVersion } from "@pulumi/pulumi/version";
import { UserError } from "../../components/common";
import { run } from "../system/processes";
import { cacheFolder, folderOf, installTools, isInstalled, type Log, programOf, type Tool } from "./cache";
import { goTool } from "./go";
import { allOnPath } from "./prerequisites";

// These name what the modules of sandbox/go pin. The providers' versions must be those of their npm packages.
export const PULUMI_VERSION = "3.248.0";
export const PROVIDER_VERSIONS = { kubernetes: "4.25.0", random: "4.21.0" };

/** Older ones refresh what `--exclude` names, or can damage the state, with `--refresh --run-program`. */
export const OLDEST_PULUMI = "3.231.0";

/** In a sandbox's folder, beside its `bin`. */
export const ENVIRONMENT_FILE = "environment.json";

/** A Pulumi CLI, and how to run it. */
export interface PulumiInstall {
  readonly program: string;
  readonly plugins: string;
  readonly env: Readonly<Record<string, string>>;
  /** What must be installed first. */
  readonly tools: readonly Tool[];
}

function provider(name: keyof typeof PROVIDER_VERSIONS, seconds: number): [Tool, string] {
  const version = PROVIDER_VERSIONS[name];
  const stamp = `main.version=${version}`;
  const tool = goTool({ name: `pulumi-resource-${name}`, module: "pulumi", package: `./${name}`, stamp, seconds });
  return [tool, `plugins/resource-${name}-v${version}`];
}

const cli = goTool({
  name: "pulumi",
  module: "cli",
  package: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
  stamp: `github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${PULUMI_VERSION}`,
  seconds: 170,
});

const languageHost = goTool({
  name: "pulumi-language-nodejs",
  module: "language-host",
  package: "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
  seconds: 5,
});

/** Each program, and the folder in which the CLI looks for it. */
const layout: [Tool, string][] = [
  provider("kubernetes", 110),
  [cli, "bin"],
  provider("random", 35),
  [languageHost, "libexec"],
];

/** This host takes Pulumi.yaml's runtime options as flags, which the CLI no longer passes. So they are passed here. */
const HOST_WITH_OPTIONS = `#!/bin/sh
option() { sed -n "s/^ *$1: *//p" Pulumi.yaml 2>/dev/null; }
typescript=$(option typescript)
exec "\${0%/*}/../libexec/${languageHost.name}" -typescript="\${typescript:-true}" -nodeargs="$(option nodeargs)" "$@"
`;

const fromSource: Tool = {
  name: "pulumi-with-plugins",
  inputs: [...layout.flatMap(([tool, place]) => [place, ...tool.inputs]), HOST_WITH_OPTIONS],
  seconds: 1,
  madeFrom: layout.map(([tool]) => tool),
  async install(folder) {
    for (const [tool, place] of layout) {
      mkdirSync(join(folder, place), { recursive: true });
      linkSync(programOf(tool), join(folder, place, tool.name));
    }
    writeFileSync(join(folder, "bin", languageHost.name), HOST_WITH_OPTIONS, { mode: 0o755 });
  },
};

const release: Tool = {
  name: "pulumi-release",
  inputs: [sdkVersion],
  seconds: 60,
  async install(root) {
    const { PulumiCommand } = await import("@pulumi/pulumi/automation/cmd.js");
    // The SDK installs the release of its own version, which the lock file pins.
    await PulumiCommand.install({ root });
  },
};

function built(): PulumiInstall {
  return {
    program: programOf(fromSource, "pulumi"),
    plugins: join(folderOf(fromSource), "plugins"),
    env: { PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true", PULUMI_IGNORE_AMBIENT_PLUGINS: "true" },
    tools: [fromSource],
  };
}

/** An official CLI downloads its plugins. They go to the cache, so that each new sandbox finds them. */
function official(program: string): PulumiInstall {
  const plugins = join(cacheFolder(), "pulumi-plugins");
  mkdirSync(plugins, { recursive: true });
  return { program, plugins, env: {}, tools: [] };
}

async function usersOwn(log: Log): Promise<string | undefined> {
  // After `flotilla sandbox env`, the first on PATH is a sandbox's link.
  const own = allOnPath("pulumi").find((file) => !existsSync(join(dirname(file), "..", ENVIRONMENT_FILE)));
  if (!own) return undefined;
  const version = (await run([own, "version"], { env: { ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" } })).trim();
  if (version.localeCompare(`v${OLDEST_PULUMI}`, "en", { numeric: true }) >= 0) return own;
  log(`${own} is ${version}. The sandbox needs v${OLDEST_PULUMI} or later, so it uses one of its own.`);
  return undefined;
}

/** The user's own Pulumi, else the official release, else one built from source. */
export async function choosePulumi(log: Log): Promise<PulumiInstall> {
  const choice = process.env.FLOTILLA_TOOLS;
  if (choice === "source") return built();
  if (choice) throw new UserError(`FLOTILLA_TOOLS is "${choice}". Set it to "source", or unset it.`);

  const own = await usersOwn(log);
  if (own) return official(own);
  if (isInstalled(fromSource) && !isInstalled(release)) return built();
  try {
    await installTools([release], log);
    return official(programOf(release, "pulumi"));
  } catch (error) {
    log(`Pulumi's release could not be installed (${String(error).split("\n")[0]}), so it is built from source.`);
    return built();
  }
}
