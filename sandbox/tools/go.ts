import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../system/processes";
import type { Tool } from "./cache";

/** The packages in which the programs spend their time. The optimizer would double the build for the rest. */
const OPTIMIZED = [
  "std",
  "github.com/google/gnostic-models/...",
  "github.com/pulumi/pulumi/sdk/v3/go/common/...",
  "github.com/pulumi/pulumi/pkg/v3/resource/...",
  "go.yaml.in/...",
  "google.golang.org/protobuf/...",
  "gopkg.in/...",
  "k8s.io/apimachinery/...",
  "k8s.io/kube-openapi/...",
];

/** The same for every program. Go compiles a package once for all modules that use it with one version and flags. */
const COMPILER_FLAGS = [
  "-gcflags=all=-N -l -dwarf=false",
  ...OPTIMIZED.map((packages) => `-gcflags=${packages}=-dwarf=false`),
];

/** Leaves out a way of Google Cloud's storage client to connect, which is a tenth of Pulumi's CLI. */
const COMMON_FLAGS = ["-buildvcs=false", "-tags=disable_grpc_modules"];

/** The compiler collects garbage less often, within a limit on its memory. */
const COMPILER_MEMORY = { GOGC: "400", GOMEMLIMIT: "1500MiB" };

export interface GoProgram {
  readonly name: string;
  /** A folder of sandbox/go, whose go.mod pins the version. */
  readonly module: string;
  readonly package: string;
  readonly seconds: number;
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
  const args = [...COMMON_FLAGS, ...COMPILER_FLAGS, linkerFlags, program.package];
  const { cwd, env } = inModule(program.module);
  return {
    name: program.name,
    inputs: [...args, ...sourcesOf(program.module)],
    seconds: program.seconds,
    prerequisite: "go",
    lane: "go",
    async download(signal) {
      await run(["go", "list", "-deps", ...COMMON_FLAGS, program.package], { cwd, env, signal });
    },
    async install(folder, signal) {
      const output = join(folder, "bin", program.name);
      await run(["go", "build", "-o", output, ...args], { cwd, env: { ...COMPILER_MEMORY, ...env }, signal });
    },
  };
}
