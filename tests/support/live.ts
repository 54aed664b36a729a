/**
 * The harness of the live tests: the real Pulumi engine and providers against real API servers.
 * Run one file with `npm run test:live -- tests/live/NAME.test.ts`. FLOTILLA_TEST_VERBOSE=1 shows what happens.
 *
 *     let live: Live;
 *     before(async () => { live = await startLive({ "flotilla:clusters": { gpu: { context: "gpu" } } }); });
 *     after(() => live?.stop());
 *     it("changes nothing the second time", async () => {
 *       await live.up();
 *       assert.deepEqual((await live.up()).changes, []);
 *     });
 *
 * Each sandbox has its own folder and ports, and ends with the test process however that ends.
 * Clusters and Pulumi runs are what tests cost, so share one sandbox in a file and declare few clusters.
 *
 * startLive(config, { name = "test", provide = true, redirect = true })
 *   config                     an object of `flotilla:*` keys, or a stack file's path. In `flotilla:secrets`, text is
 *                              the secret's value, and anything else, such as `{ secure: "" }`, gets a random one
 *   provide: false             makes clusters and nodes, but nothing that components require; setConfig then also
 *                              takes a config that is invalid
 *   redirect: false            leaves `kubeconfig`, `apiServer` and `uid` as the config has them
 *   localChart: false          leaves `kueue.install` its own chart, whose pod the test must then run
 *
 *   setConfig(config, options) rewrites the stack, starts new clusters and provides new requirements
 *   setSecret(name, value)     an entry of flotilla:secrets
 *   up, preview, destroy       ([args], [options]) -> { output, steps, changes }, each step { op, type, name, urn };
 *                              they throw on failure, save state only at their end, and `up` skips its preview
 *   pulumi(args, [options])    the same result with `code`; never throws, and adds no --yes
 *   startPulumi(args, [opts])  -> { child, done, kill(signal), stepsSoFar(), outputSoFar() }, with usual checkpoints
 *     options                  { env, input, cwd }; `cwd` runs another program named flotilla on the same state
 *   flotilla(args, [options])  -> { code, output, stdout, stderr }, with the sandbox's environment
 *   outputs(), state()         the stack's outputs, secrets shown; the state file's text
 *   env, stackFile, overlayFile, folder, sandbox
 *
 * startClusters({ NAME: { kueue, crds: ["ocm", "nfd"], namespaces, requirements, nodes, nodePools, controllers } })
 *   needs no Pulumi. A cluster without nodes or `controllers` is an API server alone, which is enough for dry runs.
 *
 * Both give:
 *   kube(cluster)              get, find, delete (apiVersion, kind, name, [namespace]);
 *                              list(apiVersion, kind, [namespace], [labelSelector]); create(object);
 *                              apply(object, { dryRun, fieldManager, force }); patch(object, ["status"]);
 *                              request(method, path, [body]); client, the KubeClient behind these
 *   kubectl(cluster, args, [input])   -> standard output; throws on failure
 *   eventually(check, { seconds })    retries until `check` neither throws nor returns false
 *   access(cluster)            { server, ca, token }; the certificate covers 127.0.0.1 and `kubernetes`
 *   kubeconfig                 a path, with every cluster under the stack's context name; kubeconfigOf(cluster) has one
 *   stopApiServer, startApiServer (cluster)   setConfig leaves a stopped one stopped
 *   renewCredentials(cluster)  a new CA and token at the same address; the kubeconfigs are rewritten
 *   stop()
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { ProblemsError } from "../../components/common";
import { planFile } from "../../fleet/plan";
import { Sandbox } from "../../sandbox/sandbox";
import { type Outcome, start } from "../../sandbox/system/processes";
import { PROJECT } from "../../sandbox/workspace";
import { log, startOrStop, TestClusters, temporaryFolder } from "./clusters";
import { type PulumiOutcome, type PulumiRun, startPulumiRun } from "./pulumi-run";

export { eventually, startClusters, TestClusters, temporaryFolder } from "./clusters";
export type { PulumiOutcome, PulumiRun, Step } from "./pulumi-run";

type Config = Record<string, unknown> | string;

interface ConfigOptions {
  provide?: boolean;
  redirect?: boolean;
  localChart?: boolean;
}

interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
}

function secretsIn(config: Config): [string, unknown][] {
  return typeof config === "string" ? [] : Object.entries(config["flotilla:secrets"] ?? {});
}

export class Live extends TestClusters {
  /** The stack file as a user would have written it. */
  stackFile = "";
  private readonly runs: PulumiRun[] = [];
  private readonly secrets = new Map<string, string>();

  constructor(readonly sandbox: Sandbox) {
    super(sandbox.clusters);
  }

  get env(): NodeJS.ProcessEnv {
    return this.sandbox.workspace.env;
  }

  /** The file that Pulumi reads. It extends `stackFile`. */
  get overlayFile(): string {
    return this.sandbox.workspace.overlayFile;
  }

  async setConfig(config: Config, { provide = true, ...options }: ConfigOptions = {}): Promise<void> {
    this.stackFile = typeof config === "string" ? resolve(config) : join(this.folder, "stack.yaml");
    if (typeof config !== "string") {
      const secrets = secretsIn(config).map(([name]) => [name, { secure: "in the overlay" }]);
      const written = secrets.length > 0 ? { ...config, "flotilla:secrets": Object.fromEntries(secrets) } : config;
      writeFileSync(this.stackFile, stringify({ config: written }, { aliasDuplicateObjects: false }));
    }
    try {
      await this.sandbox.provide(this.stackFile, await planFile(this.stackFile), { requirements: provide, ...options });
    } catch (error) {
      if (provide || !(error instanceof ProblemsError)) throw error;
      await this.sandbox.workspace.writeOverlay(this.stackFile, {}, []);
    }
    for (const [name, value] of secretsIn(config)) {
      if (typeof value === "string" && this.secrets.get(name) !== value) await this.setSecret(name, value);
    }
  }

  setSecret(name: string, value: string): Promise<void> {
    this.secrets.set(name, value);
    return this.sandbox.workspace.setSecret(name, value);
  }

  startPulumi(args: string[], { cwd = PROJECT, env, input }: RunOptions = {}): PulumiRun {
    const run = startPulumiRun(args, this.folder, { cwd, env: { ...this.env, ...env }, input });
    this.runs.push(run);
    return run;
  }

  async pulumi(args: string[], options: RunOptions = {}): Promise<PulumiOutcome> {
    const disposable = { PULUMI_SKIP_CHECKPOINTS: "true", PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS: "true" };
    const outcome = await this.startPulumi(args, { ...options, env: { ...disposable, ...options.env } }).done;
    log(`$ pulumi ${args.join(" ")}\n${outcome.output}`);
    return outcome;
  }

  up(args: string[] = [], options?: RunOptions): Promise<PulumiOutcome> {
    return this.succeed(["up", "--yes", "--skip-preview", ...args], options);
  }

  preview(args: string[] = [], options?: RunOptions): Promise<PulumiOutcome> {
    return this.succeed(["preview", ...args], options);
  }

  destroy(args: string[] = [], options?: RunOptions): Promise<PulumiOutcome> {
    return this.succeed(["destroy", "--yes", "--skip-preview", ...args], options);
  }

  async outputs(): Promise<Record<string, unknown>> {
    return JSON.parse((await this.succeed(["stack", "output", "--json", "--show-secrets"])).stdout);
  }

  state(): string {
    return readFileSync(this.sandbox.workspace.stateFile, "utf8");
  }

  flotilla(args: string[], { cwd = PROJECT, env, input }: RunOptions = {}): Promise<Outcome> {
    const argv = [process.execPath, join(PROJECT, "bin", "flotilla.js"), ...args];
    return start(argv, { cwd, env: { ...this.env, ...env }, input }).done;
  }

  override async stop(): Promise<void> {
    await Promise.all(this.runs.map((run) => run.kill()));
    await super.stop();
  }

  private async succeed(args: string[], options?: RunOptions): Promise<PulumiOutcome> {
    const outcome = await this.pulumi(args, options);
    if (outcome.code !== 0) throw new Error(`pulumi ${args.join(" ")} exited with ${outcome.code}:\n${outcome.output}`);
    return outcome;
  }
}

export function startLive(config: Config, options: ConfigOptions & { name?: string } = {}): Promise<Live> {
  const live = new Live(new Sandbox(temporaryFolder(), options.name ?? "test", log));
  return startOrStop(live, () => live.setConfig(config, options));
}
