/** The files that nova reads: nova.conf, which holds no credential, and one snippet for each account. */
import { uniqueBy } from "../common";
import type { Settings } from "./args";
import type { Backend, Tls } from "./backend-args";
import { type Conf, findEntry } from "./conf";
import { keptConf } from "./conf-kept";
import { DEFAULT_LOCK_PATH } from "./conf-paths";
import { textOf, withVariablesFilled } from "./conf-variables";
import { DEFAULTS } from "./defaults";
import { nameOf, type Setting, setting, writeIni } from "./ini";

/** The settings that may be Outputs, once they are known. */
export interface Addresses {
  readonly databaseHost?: string;
  readonly brokerHosts?: readonly string[];
  readonly managementUrl?: string;
  readonly authUrl: string;
  readonly endpoint?: string;
}

interface Login {
  readonly user: string;
  readonly password: string;
}

interface TlsFiles {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export function tlsFolder(backend: Backend): string {
  return `/etc/nova/tls/${backend}`;
}

export function tlsFiles(backend: Backend, tls: Tls | undefined): TlsFiles {
  const folder = tlsFolder(backend);
  const client = tls?.clientSecret === undefined ? {} : { cert: `${folder}/tls.crt`, key: `${folder}/tls.key` };
  return tls ? { ca: `${folder}/ca.crt`, ...client } : {};
}

export function hostAndPort(host: string, port: number): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export function databasePort({ database }: Settings): number {
  return database.port ?? DEFAULTS.databasePort;
}

function databaseServer(settings: Settings, { databaseHost = "" }: Addresses): string {
  return hostAndPort(databaseHost, databasePort(settings));
}

function brokers({ messaging: { port, tls } }: Settings, { brokerHosts = [] }: Addresses): string[] {
  return brokerHosts.map((host) => hostAndPort(host, port ?? DEFAULTS.brokerPort[tls ? "tls" : "plain"]));
}

function percentEncoded(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Both parts of the login must have passed `faultOfLogin`. */
export function accountSnippet(backend: Backend, settings: Settings, addresses: Addresses, login: Login): string {
  if (backend === "placement")
    return writeIni([setting("placement", "username", login.user), setting("placement", "password", login.password)]);
  const userInfo = `${percentEncoded(login.user)}:${percentEncoded(login.password)}`;
  if (backend === "messaging") {
    // Each broker in the URL needs the login, or nova logs in to it as guest.
    const hosts = brokers(settings, addresses).map((broker) => `${userInfo}@${broker}`);
    const url = `rabbit://${hosts.join(",")}/${percentEncoded(settings.messaging.vhost ?? "")}`;
    return writeIni([setting("DEFAULT", "transport_url", url)]);
  }
  const server = `mysql+pymysql://${userInfo}@${databaseServer(settings, addresses)}`;
  return writeIni([
    setting("api_database", "connection", `${server}/${settings.database.apiName}`),
    setting("database", "connection", `${server}/${settings.database.name}`),
  ]);
}

/** Parameters outside the URL also reach the URLs that we do not write: an `existingSecret`'s and the cells'. */
function databaseTls({ database }: Settings, conf: Conf): Setting[] {
  if (!database.tls) return [];
  const ours = Object.entries(tlsFiles("database", database.tls)).map(([part, file]) => `ssl_${part}=${file}`);
  return ["api_database", "database"].map((section) => {
    const theirs = textOf(conf, findEntry(conf, `${section}.connection_parameters`));
    return setting(section, "connection_parameters", [...(theirs ? [theirs] : []), ...ours].join("&"));
  });
}

function messagingTls({ messaging: { tls } }: Settings): Setting[] {
  const files = Object.entries(tlsFiles("messaging", tls));
  return [
    setting("oslo_messaging_rabbit", "ssl", tls && true),
    ...files.map(([part, file]) => setting("oslo_messaging_rabbit", `ssl_${part}_file`, file)),
  ];
}

/**
 * Without it, any certificate from the authority passes for the broker's. With several brokers it breaks failover:
 * kombu checks each against the name of the first that it tried. A driver that lacks the option ignores it.
 */
function brokerNameCheck({ messaging: { tls, hosts } }: Settings): Setting {
  const verifies = tls && hosts?.length === 1 ? true : undefined;
  return setting("oslo_messaging_rabbit", "ssl_enforce_hostname_verification", verifies);
}

function placementSettings({ placement }: Settings, { authUrl, endpoint }: Addresses): Setting[] {
  const { ca, cert, key } = tlsFiles("placement", placement.tls);
  return Object.entries({
    auth_type: "password",
    auth_url: authUrl,
    endpoint_override: endpoint,
    region_name: placement.region,
    project_name: placement.project,
    project_domain_name: placement.projectDomain,
    user_domain_name: placement.userDomain,
    cafile: ca,
    certfile: cert,
    keyfile: key,
  }).map(([option, value]) => setting("placement", option, value));
}

/** A URL is as secret as its password, so its other parts are repeated here, where a diff shows them. */
function addressComments(settings: Settings, addresses: Addresses): string {
  const { database, messaging } = settings;
  return [
    "# The accounts are in nova.conf.d.\n",
    addresses.databaseHost &&
      `# Databases: ${database.apiName} and ${database.name} on ${databaseServer(settings, addresses)}\n`,
    addresses.brokerHosts && `# Virtual host: ${messaging.vhost} on ${brokers(settings, addresses).join(", ")}\n`,
  ].join("");
}

export function novaConf(settings: Settings, addresses: Addresses): string {
  const conf = keptConf(settings);
  const all = [
    // Left alone, nova forks a worker for each CPU of the node, whatever the pod's share.
    setting("scheduler", "workers", 1),
    setting("oslo_concurrency", "lock_path", DEFAULT_LOCK_PATH),
    brokerNameCheck(settings),
    ...withVariablesFilled(conf),
    ...databaseTls(settings, conf),
    ...messagingTls(settings),
    ...placementSettings(settings, addresses),
  ];
  return `${addressComments(settings, addresses)}\n${writeIni(uniqueBy(all, nameOf))}`;
}
