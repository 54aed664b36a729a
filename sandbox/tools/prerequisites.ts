import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { UserError } from "../../components/common";

const GO_ARCHIVE = `go1.26.8.linux-${process.arch === "x64" ? "amd64" : process.arch}.tar.gz`;

const INSTALL_COMMANDS = {
  micromamba: ['"$SHELL" <(curl -fsSL https://micro.mamba.pm/install.sh)', 'export PATH="$HOME/.local/bin:$PATH"'],
  go: [
    `mkdir -p ~/.local && curl -fsSL https://go.dev/dl/${GO_ARCHIVE} | tar -xzC ~/.local`,
    'export PATH="$HOME/.local/go/bin:$PATH"',
  ],
  flock: ["sudo apt-get install util-linux"],
};

/** A program that the user must have before a tool can be installed. */
export type Prerequisite = keyof typeof INSTALL_COMMANDS;

export function allOnPath(program: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => resolve(folder, program)).filter((file) => existsSync(file));
}

export function requirePrograms(programs: readonly Prerequisite[]): void {
  if (process.platform !== "linux") throw new UserError("The sandbox needs Linux. Run it in WSL or a virtual machine.");
  const lines = [...new Set(programs)]
    .filter((program) => allOnPath(program).length === 0)
    .map((program) => [`${program} is needed, and is not on PATH. To install it:`, ...INSTALL_COMMANDS[program]]);
  if (lines.length > 0) throw new UserError(lines.map((each) => each.join("\n  ")).join("\n"));
}
