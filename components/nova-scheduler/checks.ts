import { error, FIRST_GENERATION, type Path, type Problem, type Problems, valueAt } from "../common";
import type { Settings } from "./args";
import { type Account, BACKENDS, type Backend, isGenerated } from "./backend-args";
import { checkImage } from "./check-image";
import { checkConf } from "./conf-checks";
import { DEFAULTS } from "./defaults";
import { faultOfText } from "./ini";
import { warning } from "./warnings";

/** Why nova could not log in with this user name or password, in words that do not quote it. */
export function faultOfLogin(backend: Backend, text: string): string | undefined {
  if (text === "") return "is empty";
  if (backend === "messaging" && text.includes("/"))
    return "holds a slash, which nova's RabbitMQ driver cannot pass on";
  // PyMySQL sends a password as Latin-1, whatever the server has stored.
  if (backend === "database" && /\P{ASCII}/u.test(text))
    return "holds a character outside ASCII, which nova's database driver cannot pass on";
  return faultOfText(text);
}

/** What the password's key is called where the settings were written. */
type PasswordKey = "password" | "passwordFrom";

function checkMode(backend: Backend, account: Account, passwordKey: PasswordKey): Problem[] {
  const path = [backend, "account"];
  const { existingSecret, user, password, adminSecret } = account;
  const modes = [existingSecret, user ?? password, adminSecret, account.export || undefined];
  const given = modes.filter((mode) => mode !== undefined).length;
  const choices = `existingSecret, user with ${passwordKey}, adminSecret or export: true`;
  if (given === 0)
    return [error("missing-key", path, "This does not say where the account comes from.", `Give ${choices}.`)];
  if (given > 1)
    return [
      error("conflict", path, "An account has one source.", `Keep one of ${choices}. null removes an inherited key.`),
    ];
  if ((user === undefined) === (password === undefined)) return [];
  return [
    error(
      "missing-key",
      path,
      `user and ${passwordKey} go together.`,
      `Add ${user === undefined ? "user" : passwordKey}.`,
    ),
  ];
}

function checkLogin(backend: Backend, account: Account): Problem[] {
  return (["user", "password"] as const).flatMap((key) => {
    const text = account[key];
    const fault = typeof text === "string" && faultOfLogin(backend, text);
    return fault
      ? [error("invalid-value", [backend, "account", key], `This ${fault}.`, `Give the account another ${key}.`)]
      : [];
  });
}

interface Use {
  readonly applies: (account: Account) => boolean;
  /** Completes "This does nothing ...". */
  readonly otherwise: string;
  readonly required?: Partial<Record<Backend, readonly string[]>>;
  readonly optional?: Partial<Record<Backend | "account", readonly string[]>>;
}

/** The keys that only some kinds of account use. */
const USES: readonly Use[] = [
  {
    applies: ({ existingSecret }) => existingSecret === undefined,
    otherwise: "beside existingSecret, whose snippet holds the whole address",
    required: { database: ["host", "apiName", "name"], messaging: ["hosts", "vhost"] },
    optional: { database: ["port"], messaging: ["port"] },
  },
  {
    applies: ({ existingSecret }) => existingSecret !== undefined,
    otherwise: "without existingSecret",
    optional: { account: ["key"] },
  },
  {
    applies: isGenerated,
    otherwise: "unless the account is generated, by adminSecret or export",
    required: { database: ["cell0Name"] },
    optional: { database: ["cellNames"], placement: ["roles"] },
  },
  {
    applies: ({ adminSecret }) => adminSecret !== undefined,
    otherwise: "without adminSecret",
    optional: {
      account: ["adminKeys", "keepPrevious"],
      messaging: ["managementUrl"],
      placement: ["adminProject", "adminDomain"],
    },
  },
];

function checkUse(settings: Settings, backend: Backend, { applies, otherwise, required, optional }: Use): Problem[] {
  const isGiven = (path: Path): boolean => valueAt(settings, path) !== undefined;
  const needed = (required?.[backend] ?? []).map((key) => [backend, key]);
  if (applies(settings[backend].account))
    return needed
      .filter((path) => !isGiven(path))
      .map((path) => error("missing-key", path, "This is required for this kind of account, and missing.", "Add it."));
  return [
    ...needed,
    ...(optional?.[backend] ?? []).map((key) => [backend, key]),
    ...(optional?.account ?? []).map((key) => [backend, "account", key]),
  ]
    .filter(isGiven)
    .map((path) =>
      error("no-effect", path, `This does nothing ${otherwise}.`, "Remove it. null removes an inherited key."),
    );
}

function checkBackend(settings: Settings, backend: Backend, passwordKey: PasswordKey): Problem[] {
  const { account } = settings[backend];
  const mode = checkMode(backend, account, passwordKey);
  if (mode.length > 0) return mode;
  const problems = [...checkLogin(backend, account), ...USES.flatMap((use) => checkUse(settings, backend, use))];
  if (isGenerated(account) || settings.generations[backend] === FIRST_GENERATION) return problems;
  return [
    ...problems,
    error("no-effect", ["generations", backend], "Only a generated account has generations.", "Remove this key."),
  ];
}

/** Python's URL parser takes the last host of a URL for the one in brackets, if there are any. */
function checkBrokerHosts({ messaging: { hosts = [] } }: Settings): Problem[] {
  const kinds = new Set(hosts.filter((host) => typeof host === "string").map((host) => host.includes(":")));
  if (kinds.size < 2) return [];
  const cause = "These mix IPv6 addresses with other hosts, which nova cannot parse in one URL.";
  return [error("invalid-value", ["messaging", "hosts"], cause, "Give each server by its name.")];
}

function* checkAddresses({ database, messaging, placement }: Settings): Problems {
  const isPlainHttp = (url: unknown): boolean => typeof url === "string" && url.startsWith("http:");
  const clear = (path: Path): Problem =>
    warning(
      "nova-plain-http",
      path,
      "tls is set, but this address is http, so credentials travel unencrypted.",
      "Use its https address.",
    );
  if (database.name !== undefined && database.name === database.apiName) {
    const cause = "This is the API database too, and their tables differ.";
    yield error("conflict", ["database", "name"], cause, "Name the cell's database.");
  }
  if (placement.tls && isPlainHttp(placement.authUrl)) yield clear(["placement", "authUrl"]);
  if (placement.tls && isPlainHttp(placement.endpoint)) yield clear(["placement", "endpoint"]);
  if (messaging.tls && isPlainHttp(messaging.managementUrl)) yield clear(["messaging", "managementUrl"]);
}

function* checkSnippets({ snippets }: Settings): Problems {
  for (const [index, { secret, configMap }] of snippets.entries()) {
    const kind = secret === undefined ? "missing-key" : "conflict";
    if ((secret === undefined) === (configMap === undefined))
      yield error(kind, ["snippets", index], "A snippet has one source.", "Give either secret or configMap.");
  }
}

function* checkRollout({ kind, replicas, rollout, antiAffinity, probes }: Settings): Problems {
  const keys = ["maxSurge", "maxUnavailable"] as const;
  if (kind === "StatefulSet") {
    for (const key of keys.filter((each) => rollout[each] !== undefined))
      yield error("no-effect", ["rollout", key], "A StatefulSet replaces its pods one at a time.", "Remove this key.");
    if (replicas === 1)
      yield warning(
        "nova-rollout-gap",
        ["replicas"],
        "A StatefulSet of one pod has a gap at each rollout.",
        "Use 2 or more.",
      );
  } else if (keys.every((key) => Number.parseInt(String(rollout[key] ?? DEFAULTS[key]), 10) === 0)) {
    yield error("conflict", ["rollout"], "With no surge and no pod unavailable, no pod can be replaced.", "Raise one.");
  }
  if (antiAffinity.weight !== undefined && antiAffinity.type !== "preferred")
    yield error("no-effect", ["antiAffinity", "weight"], "Only the type preferred has a weight.", "Remove this key.");
  if (!probes.readiness.enabled && !probes.startup.enabled) {
    const cause = "A rollout will stop the old pods before a new one answers.";
    yield warning("nova-rollout-unchecked", ["probes"], cause, "Enable readiness or startup.");
  }
}

function* checkBudget({ disruptionBudget: { enabled, maxUnavailable } }: Settings): Problems {
  if (!enabled || Number.parseInt(String(maxUnavailable), 10) > 0) return;
  const cause = "No ready pod may be evicted, so a drain of its node never ends.";
  yield warning("nova-blocks-drains", ["disruptionBudget", "maxUnavailable"], cause, "Use 1 or more.");
}

function* checkJobs(settings: Settings): Problems {
  const hasJobs = BACKENDS.some((backend) => settings[backend].account.adminSecret !== undefined);
  if (hasJobs || Object.keys(settings.jobs ?? {}).length === 0) return;
  const cause = "No account has an adminSecret, so there is no Job to take these options.";
  yield warning("nova-unused-setting", ["jobs"], cause, "Remove this key.");
}

export function checkNovaScheduler(settings: Settings, passwordKey: PasswordKey = "password"): Problem[] {
  return [
    ...BACKENDS.flatMap((backend) => checkBackend(settings, backend, passwordKey)),
    ...checkBrokerHosts(settings),
    ...checkAddresses(settings),
    ...checkSnippets(settings),
    ...checkRollout(settings),
    ...checkBudget(settings),
    ...checkJobs(settings),
    ...checkImage(settings),
    ...checkConf(settings),
  ];
}
