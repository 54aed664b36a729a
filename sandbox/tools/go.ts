import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../system/processes";
import type { Tool } from "./cache";

/** Halves the time to compile, for programs whose own speed hardly matters here. */
export const UNOPTIMIZED = "-gcflags=all=-N -l -dwarf=false";

export interface GoProgram {
  readonly name: string;
  /** A folder of sandbox/go, whose go.mod pins the version. */
  readonly module: string;
  readonly package: string;
  readonly seconds: number;
  readonly flags?: readonly string[];
  /** `variable=value`, for the linker to set. */
  readonly stamp?: string;
}

/** Where and how to run a Go tool inside one of our modules. */
export function inModule(module: string): { cwd: string; env: NodeJS.ProcessEnv } {
  return { cwd: join(__dirname, "..", "go", module), env: { ...process.env, CGO_ENABLED: "0", GOWORK: "off" } };
}

function sourcesOf(module: string): string[] {
  const { cwd } = inModule(module);
  return readdirSync(cwd, { recursive: true, encoding: "utf8" })
    .filter((file) => /\.(go|mod|sum)$/.test(file))
    .sort()
    .map((file) => readFileSync(join(cwd, file), "utf8"));
}

/** A program built from source. Go's own cache keeps each compiled package, so an interrupted build resumes. */
export function goTool(program: GoProgram): Tool {
  const linkerFlags = `-ldflags=-s -w${program.stamp ? ` -X ${program.stamp}` : ""}`;
  const args = ["-buildvcs=false", ...(program.flags ?? []), linkerFlags, program.package];
  return {
    name: program.name,
    inputs: [...args, ...sourcesOf(program.module)],
    seconds: program.seconds,
    prerequisite: "go",
    lane: `go-${program.module}`,
    async install(folder, signal) {
      const output = join(folder, "bin", program.name);
      await run(["go", "build", "-o", output, ...args], { ...inModule(program.module), signal });
    },
  };
}
