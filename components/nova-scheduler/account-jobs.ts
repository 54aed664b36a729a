/** The Jobs that create a generated account before the rollout, and retire its predecessors after it. */
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import {
  job,
  type Mounted,
  mounted,
  PULUMI_TIMEOUT_SECONDS,
  type Scope,
  type Workload,
  waitAnnotations,
} from "../common";
import { grantsOf, rotationOf, secretName, secretSuffix } from "./accounts";
import type { Settings } from "./args";
import { adminKeys, type Backend } from "./backend-args";
import { type Addresses, databasePort, hostAndPort, tlsFiles } from "./config";
import { DEFAULTS } from "./defaults";
import { baseVolumes, labelsOf, novaContainer, novaPod, PRIVATE_MODE, runScript, tlsVolumes, UTF8 } from "./pod-parts";

export type Action = "create" | "retire";

type Flags = Readonly<Record<string, string | number | readonly string[] | undefined>>;

/** The kubelet expands `$(NAME)` in arguments, and reads `$$` as `$`. */
function commandLine(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([flag, values]) =>
    [values ?? []].flat().map((value) => `--${flag}=${String(value).replaceAll("$", () => "$$")}`),
  );
}

function managementUrls({ messaging: { tls } }: Settings, { managementUrl, brokerHosts = [] }: Addresses): string[] {
  if (managementUrl !== undefined) return [managementUrl];
  const port = DEFAULTS.managementPort[tls ? "tls" : "plain"];
  return brokerHosts.map((host) => `${tls ? "https" : "http"}://${hostAndPort(host, port)}`);
}

function backendFlags(settings: Settings, backend: Backend, addresses: Addresses): Flags {
  const grants = grantsOf(settings, backend);
  if (backend === "database") return { host: addresses.databaseHost, port: databasePort(settings), database: grants };
  if (backend === "messaging") return { url: managementUrls(settings, addresses), vhost: grants };
  const { placement } = settings;
  return {
    "auth-url": addresses.authUrl,
    "admin-project": placement.adminProject ?? DEFAULTS.adminProject,
    "admin-domain": placement.adminDomain ?? DEFAULTS.adminDomain,
    "user-domain": placement.userDomain,
    project: placement.project,
    "project-domain": placement.projectDomain,
    role: grants,
  };
}

function keepsPrevious(settings: Settings, backend: Backend): boolean {
  return settings[backend].account.keepPrevious ?? DEFAULTS.keepPrevious;
}

/** With `keepPrevious`, there is no account to retire before the third generation. */
export function needsJob(settings: Settings, backend: Backend, action: Action): boolean {
  if (settings[backend].account.adminSecret === undefined) return false;
  return action === "create" || !keepsPrevious(settings, backend) || rotationOf(settings, backend).generation > 2;
}

export function jobSuffix(settings: Settings, backend: Backend, action: Action): string {
  return `${action}-${secretSuffix(settings, backend)}`;
}

function loginVolume(name: string, secret: string, keys: { username: string; password: string }): Mounted {
  const items = Object.entries(keys).map(([path, key]) => ({ key, path }));
  const volume = { name, secret: { secretName: secret, items, defaultMode: PRIVATE_MODE } };
  return mounted(volume, `/etc/flotilla/${name}`, true);
}

function waitLonger({ readiness }: Settings, seconds: number): Record<string, string> {
  const timeoutSeconds = (readiness.timeoutSeconds ?? PULUMI_TIMEOUT_SECONDS) + seconds;
  return waitAnnotations({ ...readiness, timeoutSeconds }, "Job");
}

interface AccountJob {
  readonly backend: Backend;
  readonly action: Action;
  readonly addresses: pulumi.Output<Addresses>;
  readonly annotations: Workload["annotations"];
}

export function accountJob(scope: Scope, settings: Settings, request: AccountJob): k8s.batch.v1.JobArgs {
  const { backend, action, addresses, annotations } = request;
  const { account, tls } = settings[backend];
  const volumes = [
    ...baseVolumes(settings),
    loginVolume("admin", account.adminSecret ?? "", adminKeys(account)),
    loginVolume("account", secretName(settings, backend), { username: "username", password: "password" }),
    ...tlsVolumes(settings, backend),
  ];
  const retirement = {
    keep: keepsPrevious(settings, backend) ? "previous" : "none",
    // A rollout counts as done while the old pods still finish their requests.
    after: settings.terminationGracePeriodSeconds,
  };
  const args = addresses.apply((known) => [
    action,
    ...commandLine({
      ...backendFlags(settings, backend, known),
      ...tlsFiles(backend, tls),
      ...(action === "retire" ? retirement : {}),
    }),
  ]);
  const container = {
    name: action,
    ...novaContainer(scope, settings, volumes),
    // A Job's program runs once, so a cache of bytecode would save nothing.
    env: [UTF8],
    command: runScript(`${backend}_account.py`),
    args,
  };
  const workload: Workload = {
    name: `${settings.name}-${jobSuffix(settings, backend, action)}`,
    namespace: settings.namespace,
    selector: labelsOf(settings, `${backend}-account`),
    annotations,
    ownAnnotations: {
      // A failed Job never runs again by itself, so the next up must replace it.
      "pulumi.com/replaceUnready": "true",
      ...(action === "retire" ? waitLonger(settings, retirement.after) : {}),
    },
    options: [{ ...settings, resources: undefined }, settings.jobs],
    pod: { ...novaPod(settings, volumes), restartPolicy: "Never", containers: [container] },
  };
  // No time to live: Pulumi would find the Job missing at the next refresh, and run it again.
  return job(scope, workload, { backoffLimit: 4 });
}
