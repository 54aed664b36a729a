/** The Jobs that create a generated account before the rollout, and retire its predecessors after it. */
import type * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { job, type Metadata, type Scope, type Workload, waitAnnotations } from "../common";
import { grantsOf, secretName, secretSuffix } from "./accounts";
import type { Settings } from "./args";
import { adminKeys, type Backend } from "./backend-args";
import { type Addresses, databasePort, hostAndPort, tlsFiles } from "./config";
import {
  baseVolumes,
  labelsOf,
  type Mounted,
  mountedAt,
  novaContainer,
  novaPod,
  PRIVATE_MODE,
  runScript,
  tlsVolumes,
} from "./pod-parts";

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
  return brokerHosts.map((host) =>
    tls ? `https://${hostAndPort(host, 15671)}` : `http://${hostAndPort(host, 15672)}`,
  );
}

function backendFlags(settings: Settings, backend: Backend, addresses: Addresses): Flags {
  const grants = grantsOf(settings, backend);
  if (backend === "database") return { host: addresses.databaseHost, port: databasePort(settings), database: grants };
  if (backend === "messaging") return { url: managementUrls(settings, addresses), vhost: grants };
  const { placement } = settings;
  return {
    "auth-url": addresses.authUrl,
    "admin-project": placement.adminProject ?? "admin",
    "admin-domain": placement.adminDomain ?? "Default",
    "user-domain": placement.userDomain,
    project: placement.project,
    "project-domain": placement.projectDomain,
    role: grants,
  };
}

function keepsPrevious(settings: Settings, backend: Backend): boolean {
  return settings[backend].account.keepPrevious ?? true;
}

/** While the previous account is kept, the third generation is the first with one to spare. */
export function needsJob(settings: Settings, backend: Backend, action: Action): boolean {
  if (settings[backend].account.adminSecret === undefined) return false;
  return action === "create" || !keepsPrevious(settings, backend) || settings.generations[backend] > 2;
}

export function jobSuffix(settings: Settings, backend: Backend, action: Action): string {
  return `${action}-${secretSuffix(settings, backend)}`;
}

function loginVolume(name: string, secret: string, keys: { username: string; password: string }): Mounted {
  const items = Object.entries(keys).map(([path, key]) => ({ key, path }));
  return mountedAt(`/etc/flotilla/${name}`, { name, secret: { secretName: secret, items, defaultMode: PRIVATE_MODE } });
}

/** Pulumi's own limit. */
const DEFAULT_TIMEOUT_SECONDS = 600;

function waitLonger({ readiness }: Settings, seconds: number): Record<string, string> {
  const timeoutSeconds = (readiness.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) + seconds;
  return waitAnnotations({ ...readiness, timeoutSeconds }, "Job");
}

export interface AccountJob {
  readonly backend: Backend;
  readonly action: Action;
  readonly addresses: pulumi.Output<Addresses>;
  readonly annotations: Workload["annotations"];
}

export function accountJob(
  scope: Scope,
  settings: Settings,
  { backend, action, addresses, annotations }: AccountJob,
): k8s.batch.v1.JobArgs {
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
    command: runScript(`${backend}_account.py`),
    args,
  };
  const { metadata, spec } = job(
    scope,
    {
      name: `${settings.name}-${jobSuffix(settings, backend, action)}`,
      namespace: settings.namespace,
      selector: labelsOf(settings, `${backend}-account`),
      annotations,
      options: [{ ...settings, resources: undefined }, settings.jobs],
      pod: { ...novaPod(settings, volumes), restartPolicy: "Never", containers: [container] },
    },
    // No time to live: a Job that went away would be drift, and run again at the next refresh and up.
    { backoffLimit: 4 },
  );
  const own = metadata as Metadata;
  const waiting = {
    // A failed Job never runs again by itself, so the next up must replace it.
    "pulumi.com/replaceUnready": "true",
    ...(action === "retire" ? waitLonger(settings, retirement.after) : {}),
  };
  return { metadata: { ...own, annotations: { ...own.annotations, ...waiting } }, spec };
}
