/** The one way to connect: a kubeconfig, read as kubectl reads it. */
import { Agent } from "node:http";
import { Agent as HttpsAgent, type RequestOptions } from "node:https";
import { HttpProxyAgent, HttpsProxyAgent } from "hpagent";
import { systemCertsAsync } from "system-ca";
import type { PlainObject } from "../../components/common";
import { ConnectionError, FETCH_CREDENTIALS } from "./failures";
import { type ClusterEntry, EXEC_EXTENSION, entriesOf, singleContext, type UserEntry } from "./kubeconfig";
import { runPlugin } from "./plugin";
import { proxyFor } from "./proxy";

export interface Connection {
  readonly server: string;
  readonly options: RequestOptions;
  /** Names the proxy in a message, without its login. Empty for a direct connection. */
  readonly route: string;
  /** When a plugin's credentials run out, in milliseconds since 1970. */
  readonly expires: number;
}

/** Which certificates are accepted, of the server and of a proxy. */
interface Trust {
  readonly ca?: string[];
  readonly rejectUnauthorized: boolean;
  readonly allowPartialTrustChain?: boolean;
}

const MOST_SOCKETS = 6;

/** Without a scheme, kubectl takes an address for plain HTTP. */
function urlOf(address: string, what: string): URL {
  const text = address.includes("://") ? address : `http://${address}`;
  if (URL.canParse(text)) return new URL(text);
  throw new ConnectionError(`${what} is not a URL`, "Write it as https://host:port.");
}

function impersonation(user: UserEntry): Record<string, string | string[]> {
  const extras = Object.entries(user["as-user-extra"] ?? {}).map(([key, values]) => [
    `Impersonate-Extra-${encodeURIComponent(key)}`,
    values,
  ]);
  const named = {
    "Impersonate-User": user.as,
    "Impersonate-Uid": user["as-uid"],
    "Impersonate-Group": user["as-groups"],
  };
  return Object.fromEntries([...Object.entries(named), ...extras].filter(([, value]) => value?.length));
}

/** The kubeconfig's user, with the credentials that its plugin returns. Fixed credentials win over a plugin. */
async function loggedIn({ extensions, ...cluster }: ClusterEntry, { exec, ...user }: UserEntry) {
  if (!exec || user.token || user.username || user["client-certificate-data"]) return { user };
  const config = extensions?.find(({ name }) => name === EXEC_EXTENSION)?.extension;
  const { token, clientCertificateData, clientKeyData, expirationTimestamp } = await runPlugin(exec, {
    ...cluster,
    config,
  });
  const [certificate, key] = [clientCertificateData, clientKeyData].map((pem) => pem && btoa(pem));
  return { user: { token, "client-certificate-data": certificate, "client-key-data": key }, expirationTimestamp };
}

/** Node trusts its own list of authorities, and kubectl the system's. */
async function systemAuthorities(): Promise<string> {
  const certificates = await systemCertsAsync().catch(({ code }: NodeJS.ErrnoException) => {
    const reason = `its kubeconfig names no certificate authority, and the system's cannot be read (${code})`;
    throw new ConnectionError(reason, "Add certificate-authority to the cluster in the kubeconfig.");
  });
  return certificates.join("\n");
}

function decoded(data: unknown): Buffer | undefined {
  return data ? Buffer.from(String(data), "base64") : undefined;
}

/** The header for a login by `auth-provider`, which plugins have replaced. Only the client library knows those. */
async function fromAuthProvider(cluster: ClusterEntry, user: PlainObject): Promise<RequestOptions["headers"]> {
  // Loaded only here, because that takes half a second.
  const { KubeConfig } = await import("@kubernetes/client-node");
  const [config, options] = [new KubeConfig(), {} as RequestOptions];
  try {
    config.loadFromString(JSON.stringify(singleContext(cluster, user)));
    await config.applyToHTTPSOptions(options);
    return options.headers;
  } catch {
    // The cause may quote the credentials.
    throw new ConnectionError("its kubeconfig gave no credentials", FETCH_CREDENTIALS);
  }
}

async function loginOf(cluster: ClusterEntry, user: PlainObject): Promise<RequestOptions> {
  const bearer = user.token ? { Authorization: `Bearer ${user.token}` } : {};
  return {
    cert: decoded(user["client-certificate-data"]),
    key: decoded(user["client-key-data"]),
    auth: user.username ? `${user.username}:${user.password}` : undefined,
    headers: user["auth-provider"] ? await fromAuthProvider(cluster, user) : bearer,
  };
}

async function trustIn(cluster: ClusterEntry): Promise<Trust> {
  if (cluster["insecure-skip-tls-verify"] === true) return { rejectUnauthorized: false };
  const ca = decoded(cluster["certificate-authority-data"])?.toString() ?? (await systemAuthorities());
  return { ca: [ca], rejectUnauthorized: true, allowPartialTrustChain: true };
}

async function agentFor(server: URL, proxy: URL | undefined, trust: Trust, timeout: number): Promise<Agent> {
  const [isPlain, options] = [server.protocol === "http:", { keepAlive: true, maxSockets: MOST_SOCKETS, timeout }];
  if (!proxy) return new (isPlain ? Agent : HttpsAgent)(options);
  if (proxy.protocol.startsWith("socks")) {
    const { SocksProxyAgent } = await import("socks-proxy-agent");
    // kubectl lets a SOCKS proxy resolve the name.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"), options);
  }
  return new (isPlain ? HttpProxyAgent : HttpsProxyAgent)({ ...options, proxy, proxyRequestOptions: trust });
}

/** The connection for a kubeconfig with a single context. Throws a `ConnectionError` if that cannot work. */
export async function connectionTo(kubeconfig: string, timeoutSeconds: number): Promise<Connection> {
  const { cluster, user: written } = entriesOf(kubeconfig);
  const server = urlOf(cluster.server, "the server in its kubeconfig");
  const isPlain = server.protocol === "http:";
  const proxyText = cluster["proxy-url"] || proxyFor(server);
  const proxy = proxyText ? urlOf(proxyText, "its proxy's address") : undefined;
  // Credentials never go over plain HTTP.
  const { user, expirationTimestamp } = isPlain ? { user: {} } : await loggedIn(cluster, written);
  const [login, trust] = [
    await loginOf(cluster, user),
    isPlain ? { rejectUnauthorized: false } : await trustIn(cluster),
  ];
  const [timeout, servername] = [timeoutSeconds * 1000, cluster["tls-server-name"]];
  return {
    server: server.href.replace(/\/$/, ""),
    options: {
      ...login,
      ...trust,
      ...(servername && { servername }),
      timeout,
      agent: await agentFor(server, proxy, trust, timeout),
      headers: { ...login.headers, ...impersonation(written) },
    },
    route: proxy ? ` through the proxy ${proxy.host}` : "",
    expires: expirationTimestamp ? Date.parse(expirationTimestamp) : Number.POSITIVE_INFINITY,
  };
}
