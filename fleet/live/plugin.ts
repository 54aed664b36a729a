/** Runs credential plugins as kubectl does. The client library hides their prompts and sets no KUBERNETES_EXEC_INFO. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { isatty } from "node:tty";
import { parseDocument } from "yaml";
import { z } from "zod";
import type { PlainObject } from "../../components/common";
import { ConnectionError } from "./failures";

/** Enough for a login in a browser. */
const LOGIN_SECONDS = 180;

export const pluginSchema = z.looseObject({
  apiVersion: z.string().nullish(),
  command: z.string(),
  args: z.array(z.coerce.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string().default("") })).nullish(),
  installHint: z.string().nullish(),
  interactiveMode: z.string().nullish(),
  provideClusterInfo: z.boolean().nullish(),
});

const credentialsSchema = z
  .object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  })
  .refine(({ token, clientCertificateData, clientKeyData }) => token || (clientCertificateData && clientKeyData));

type Plugin = z.output<typeof pluginSchema>;
type Credentials = z.output<typeof credentialsSchema>;

function failure({ command }: Plugin, fault: string, fix?: string | null): ConnectionError {
  const usualFix = "Run a kubectl command with this context, and log in if it asks you to.";
  return new ConnectionError(`its credential plugin ${command} ${fault}`, fix?.trim() || usualFix);
}

/** Returns the plugin's standard output, which no message may quote. Its prompts go to standard error. */
async function run(plugin: Plugin, info: string, interactive: boolean, seconds: number): Promise<string> {
  const own = Object.fromEntries((plugin.env ?? []).map(({ name, value }) => [name, value]));
  const child = spawn(plugin.command, plugin.args ?? [], {
    env: { ...process.env, ...own, KUBERNETES_EXEC_INFO: info },
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    signal: AbortSignal.timeout(seconds * 1000),
    killSignal: "SIGKILL",
  });
  const [[code, signal], output] = await Promise.all([once(child, "close"), text(child.stdout)]).catch(
    ({ code }: NodeJS.ErrnoException) => {
      child.stdout.destroy();
      if (code === "ABORT_ERR") throw failure(plugin, `did not finish in ${seconds} s`);
      if (code !== "ENOENT") throw failure(plugin, `cannot be started (${code})`, "Check that it is executable.");
      throw failure(plugin, "is not installed", plugin.installHint || "Install it, and put it on PATH.");
    },
  );
  if (code !== 0) throw failure(plugin, `ended with ${signal ?? `exit code ${code}`}`);
  return output;
}

function credentialsIn(output: string, plugin: Plugin): Credentials {
  const document = parseDocument(output);
  const answer = z
    .object({ apiVersion: z.string().nullish(), status: credentialsSchema })
    .safeParse(document.errors.length === 0 && document.toJS()).data;
  if (!answer) throw failure(plugin, "printed no ExecCredential with a token or a certificate");
  if (answer.apiVersion === plugin.apiVersion) return answer.status;
  const fix = "Upgrade the plugin, or fetch the cluster's credentials again.";
  throw failure(plugin, `does not answer in ${plugin.apiVersion}, which the kubeconfig asks for`, fix);
}

const running = new Map<string, Promise<Credentials>>();
let terminalIsFree: Promise<unknown> = Promise.resolve();

/** Clusters that share a login share one run, and plugins take turns at the terminal. */
export function runPlugin(plugin: Plugin, cluster: PlainObject, seconds = LOGIN_SECONDS): Promise<Credentials> {
  const interactive = plugin.interactiveMode !== "Never" && isatty(0);
  if (plugin.interactiveMode === "Always" && !interactive) {
    const fix = "Pulumi gives it none. Log in beforehand, and set interactiveMode: IfAvailable in the kubeconfig.";
    return Promise.reject(failure(plugin, "needs a terminal", fix));
  }
  const spec = { interactive, cluster: plugin.provideClusterInfo ? cluster : undefined };
  const info = JSON.stringify({ kind: "ExecCredential", apiVersion: plugin.apiVersion, spec });
  const key = JSON.stringify([plugin, info]);
  const start = async (): Promise<Credentials> => credentialsIn(await run(plugin, info, interactive, seconds), plugin);
  const credentials =
    running.get(key) ?? (interactive ? terminalIsFree.then(start) : start()).finally(() => running.delete(key));
  running.set(key, credentials);
  if (interactive) terminalIsFree = Promise.allSettled([terminalIsFree, credentials]);
  return credentials;
}
