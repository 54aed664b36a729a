import { parseArgs, type Requirement, requireData, requireNamespace, valueAt } from "../common";
import { argsSchema, type NovaSchedulerArgs, type Settings } from "./args";
import { adminKeys, BACKENDS, type Backend, snippetKey } from "./backend-args";
import { nameOf, readIni, setting, writeIni } from "./ini";

const SERVERS = { database: "database", messaging: "RabbitMQ", placement: "Keystone" } as const;

/** The options that an account's snippet must set. Without `transport_url`, nova silently tries guest on localhost. */
const ACCOUNT_OPTIONS = {
  database: [
    setting("api_database", "connection", "mysql+pymysql://USER:PASSWORD@HOST/nova_api"),
    setting("database", "connection", "mysql+pymysql://USER:PASSWORD@HOST/nova"),
  ],
  messaging: [setting("DEFAULT", "transport_url", "rabbit://USER:PASSWORD@HOST:5672/nova")],
  placement: [setting("placement", "username", "USER"), setting("placement", "password", "PASSWORD")],
};

function faultOfSnippet(text: string, backend?: Backend): string | undefined {
  if (text.startsWith("\uFEFF")) return "starts with a byte order mark, which nova cannot parse";
  const { settings, badLines } = readIni(text);
  if (badLines.length > 0) return `is not a part of a nova.conf (line ${badLines[0]})`;
  const values = new Map(settings.map((each) => [nameOf(each), each.lines.at(-1)]));
  // Another way to log in, such as an application credential, has options of its own.
  const needed =
    backend && !(backend === "placement" && values.has("placement.auth_type")) ? ACCOUNT_OPTIONS[backend] : [];
  for (const option of needed) {
    const value = values.get(nameOf(option));
    if (!value) return `does not set [${option.section}] ${option.key}`;
    if (typeof value === "object") return `has a $ in [${option.section}] ${option.key} that is not written as \\$`;
  }
  return undefined;
}

function inspectSnippet(kind: "Secret" | "ConfigMap", key: string, backend?: Backend) {
  return (object: unknown): string | undefined => {
    const data = String(valueAt(object, ["data", key]) ?? "");
    const fault = faultOfSnippet(kind === "Secret" ? Buffer.from(data, "base64").toString() : data, backend);
    return fault && `has a key ${key} that ${fault}`;
  };
}

function accountRequirements(settings: Settings, backend: Backend): Requirement[] {
  const { namespace } = settings;
  const { account } = settings[backend];
  if (account.adminSecret !== undefined) {
    const secret = { namespace, name: account.adminSecret, keys: Object.values(adminKeys(account)) };
    const reason = `a Job logs in with it to create the scheduler's ${SERVERS[backend]} account`;
    return [requireData("Secret", secret, { reason, path: [backend, "account", "adminSecret"] })];
  }
  if (account.existingSecret === undefined) return [];
  const key = snippetKey(backend, account);
  const need = {
    reason: `the scheduler reads its ${SERVERS[backend]} account from it`,
    path: [backend, "account", "existingSecret"],
    inspect: inspectSnippet("Secret", key, backend),
    standIn: { stringData: { [key]: writeIni(ACCOUNT_OPTIONS[backend]) } },
  };
  return [requireData("Secret", { namespace, name: account.existingSecret, keys: [key] }, need)];
}

function tlsRequirements(settings: Settings, backend: Backend): Requirement[] {
  const { tls } = settings[backend];
  const secret = (option: "caSecret" | "clientSecret", keys: string[], reason: string): Requirement[] => {
    const name = tls?.[option];
    const need = { reason, path: [backend, "tls", option] };
    return name === undefined ? [] : [requireData("Secret", { namespace: settings.namespace, name, keys }, need)];
  };
  return [
    ...secret("caSecret", tls ? [tls.caKey] : [], `the scheduler checks the ${SERVERS[backend]} server against it`),
    ...secret("clientSecret", ["tls.crt", "tls.key"], `the scheduler shows it to the ${SERVERS[backend]} server`),
  ];
}

function snippetRequirements({ namespace, snippets }: Settings): Requirement[] {
  return snippets.map(({ secret, configMap = "", key }, index) => {
    const kind = secret === undefined ? "ConfigMap" : "Secret";
    const need = {
      reason: "the scheduler reads a part of its configuration from it",
      path: ["snippets", index],
      inspect: inspectSnippet(kind, key),
      standIn: { [kind === "Secret" ? "stringData" : "data"]: { [key]: "[DEFAULT]\n" } },
    };
    return requireData(kind, { namespace, name: secret ?? configMap, keys: [key] }, need);
  });
}

/** What must be in the cluster beforehand. The pods themselves wait for what must be in OpenStack. */
export function novaSchedulerRequirements(args: NovaSchedulerArgs): Requirement[] {
  const settings = parseArgs("NovaScheduler", argsSchema, args);
  const reason = "the scheduler joins the OpenStack control plane there";
  return [
    requireNamespace(settings.namespace, { reason, path: ["namespace"] }),
    ...BACKENDS.flatMap((each) => [...accountRequirements(settings, each), ...tlsRequirements(settings, each)]),
    ...snippetRequirements(settings),
  ];
}
