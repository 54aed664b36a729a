import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse, stringify } from "yaml";
import type { Project } from "../fleet/stack/project";
import { readJson, replaceLink, writeJson, writePrivate } from "./system/files";
import { run } from "./system/processes";
import { programOf } from "./tools/cache";
import { kubernetes } from "./tools/kubernetes";
import { ENVIRONMENT_FILE, type PulumiInstall } from "./tools/pulumi";

/** In a clone, the folder of Flotilla's own Pulumi.yaml. The installed package has none. */
export const PROJECT = join(__dirname, "..");

/** What a shell needs so that plain `pulumi` and `kubectl` act on a sandbox. */
export interface Environment {
  readonly stackFile: string;
  readonly bin: string;
  /** `null` unsets. */
  readonly variables: Readonly<Record<string, string | null>>;
}

interface StackFile {
  readonly config?: { readonly "flotilla:secrets"?: Readonly<Record<string, unknown>> };
}

export function environmentOf(folder: string): Environment | undefined {
  return readJson(join(folder, ENVIRONMENT_FILE));
}

/** Pulumi's side of a sandbox: a home, a file backend, a passphrase, and a stack file that extends the user's. */
export class Workspace {
  readonly overlayFile: string;
  readonly stateFile: string;
  private readonly passphraseFile: string;

  constructor(
    private readonly folder: string,
    private readonly stack: string,
    private readonly project: Project,
  ) {
    this.overlayFile = join(folder, `Pulumi.${stack}.yaml`);
    this.stateFile = join(folder, ".pulumi", "stacks", project.name, `${stack}.json`);
    this.passphraseFile = join(folder, "passphrase");
  }

  /** This process's environment, pointed at the sandbox. */
  get env(): NodeJS.ProcessEnv {
    const { bin, variables } = environmentOf(this.folder) ?? {};
    const merged = { ...process.env, ...variables, PATH: [bin, process.env.PATH].join(delimiter) };
    return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
  }

  /** Creates the stack, unless it exists. */
  async prepare(pulumi: PulumiInstall, stackFile: string, kubeconfig: string): Promise<void> {
    const [bin, home] = [join(this.folder, "bin"), join(this.folder, "pulumi-home")];
    replaceLink(pulumi.program, join(bin, "pulumi"));
    replaceLink(programOf(kubernetes, "kubectl"), join(bin, "kubectl"));
    replaceLink(pulumi.plugins, join(home, "plugins"));
    if (!existsSync(this.passphraseFile)) writePrivate(this.passphraseFile, randomBytes(24).toString("hex"));
    const variables = {
      KUBECONFIG: kubeconfig,
      KUBECACHEDIR: join(this.folder, "kubectl-cache"),
      PULUMI_HOME: home,
      // Otherwise Pulumi rewrites a side file in place at each step. A kill can leave that empty, and the state unreadable.
      PULUMI_BACKEND_URL: `${pathToFileURL(this.folder).href}?metadata=skip`,
      PULUMI_STACK: this.stack,
      PULUMI_OPTION_CONFIG_FILE: this.overlayFile,
      PULUMI_CONFIG_PASSPHRASE: null,
      PULUMI_CONFIG_PASSPHRASE_FILE: this.passphraseFile,
      PULUMI_SKIP_UPDATE_CHECK: "true",
      ...pulumi.env,
    };
    writeJson(join(this.folder, ENVIRONMENT_FILE), { stackFile, bin, variables } satisfies Environment);
    if (!existsSync(this.stateFile)) await this.createStack();
  }

  /** Rewrites the overlay. Its salt and secrets stay, and each of `secretNames` that it lacks gets a random value. */
  async writeOverlay(stackFile: string, clusters: object, secretNames: readonly string[]): Promise<void> {
    const before: StackFile = parse(readFileSync(this.overlayFile, "utf8"));
    const secrets = before.config?.["flotilla:secrets"];
    const config = { "flotilla:extends": [stackFile], "flotilla:clusters": clusters, "flotilla:secrets": secrets };
    writePrivate(this.overlayFile, stringify({ ...before, config }, { version: "1.1", lineWidth: 0 }));
    for (const name of secretNames) {
      if (!secrets?.[name]) await this.setSecret(name, randomBytes(16).toString("hex"));
    }
  }

  async setSecret(name: string, value: string): Promise<void> {
    const argv = ["pulumi", "config", "set", "--secret", "--path", `flotilla:secrets[${JSON.stringify(name)}]`];
    await run(argv, { cwd: this.project.folder, env: this.env, input: value });
  }

  /** `stack init` writes its salt beside Pulumi.yaml, so it runs in a project of the same name in our folder. */
  private async createStack(): Promise<void> {
    const standIn = join(this.folder, "Pulumi.yaml");
    writePrivate(standIn, stringify({ name: this.project.name, runtime: "nodejs" }, { version: "1.1" }));
    try {
      await run(["pulumi", "stack", "init", this.stack, "--non-interactive"], { cwd: this.folder, env: this.env });
    } finally {
      rmSync(standIn);
    }
  }
}
