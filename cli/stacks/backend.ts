/** A fleet's Pulumi stacks, through the user's own CLI and login. */
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Stack as Handle, PulumiCommand } from "@pulumi/pulumi/automation";
import { parse, stringify } from "yaml";
import { type PlainObject, UserError } from "../../components/common";
import type { Section } from "../../fleet/groups";
import type { Stack } from "../../fleet/model";
import { fileOfGroup } from "../../fleet/stack/group-files";
import { findProjectFile, readProject } from "../../fleet/stack/project";
import { States } from "../../fleet/states";
import { fleetFileFor, prefixOf } from "../live-stack";
import type { StackOptions } from "../stack-option";

type Named = Pick<Section, "name" | "group">;

export interface Update {
  readonly kind: string;
  readonly result: string;
  readonly message?: string;
}

function settingsIn(file: string | undefined): PlainObject {
  return (file && parse(readFileSync(file, "utf8"), { schema: "failsafe", uniqueKeys: false })) || {};
}

export class Backend extends States {
  readonly fleetFile: string;
  private command?: Promise<PulumiCommand>;

  constructor(
    private readonly fleet: Stack,
    options: StackOptions,
  ) {
    super(fleet.folder, prefixOf(options));
    this.fleetFile = resolve(fleetFileFor(options));
  }

  configFileOf({ group }: Named): string {
    return fileOfGroup(this.fleetFile, group);
  }

  /** A new stack encrypts as the fleet's own does. */
  async create(stack: Named): Promise<void> {
    const { secretsprovider } = settingsIn(this.fleetFile);
    const args = [
      "stack",
      "init",
      this.prefix + stack.name,
      "--no-select",
      ...(secretsprovider ? [`--secrets-provider=${secretsprovider}`] : []),
    ];
    if (this.isUsualFile(stack)) return void (await this.pulumi(args));
    // `stack init` writes a file beside Pulumi.yaml whatever it is told, so it runs in a project of the same name.
    const cwd = mkdtempSync(join(tmpdir(), "flotilla-"));
    try {
      const { backend } = settingsIn(findProjectFile(this.folder));
      writeFileSync(join(cwd, "Pulumi.yaml"), stringify({ name: this.fleet.project, runtime: "nodejs", backend }));
      await this.pulumi(args, { cwd });
      const [written, own] = [join(cwd, `Pulumi.${stack.name}.yaml`), this.configFileOf(stack)];
      if (existsSync(written) && !existsSync(own)) copyFileSync(written, own);
    } finally {
      rmSync(cwd, { recursive: true });
    }
  }

  /** Of any kind, a refresh or a destroy too. */
  async lastUpdate(stack: string): Promise<Update | undefined> {
    const history = await this.pulumi(["stack", "history", "--json", "--page-size=1", "--stack", this.prefix + stack]);
    return JSON.parse(history)?.[0];
  }

  async open(stack: Named): Promise<Handle> {
    // Only these commands pay for loading it.
    const { LocalWorkspace, PulumiCommand, Stack } = await import("@pulumi/pulumi/automation/index.js");
    this.command ??= PulumiCommand.get().catch((cause: Error) => {
      throw new UserError(`pulumi cannot be used: ${cause.message.split("\n")[0]}\n  Put it on PATH.`);
    });
    const envVars: Record<string, string> = this.isUsualFile(stack)
      ? {}
      : { PULUMI_OPTION_CONFIG_FILE: this.configFileOf(stack) };
    const workspace = await LocalWorkspace.create({ workDir: this.folder, pulumiCommand: await this.command, envVars });
    // Every command names its stack. Selecting one would change which stack the user's next plain `pulumi up` acts on.
    workspace.selectStack = async (): Promise<void> => {};
    return Stack.select(this.prefix + stack.name, workspace);
  }

  private isUsualFile(stack: Named): boolean {
    return readProject(this.folder).stackFile(stack.name) === this.configFileOf(stack);
  }
}
