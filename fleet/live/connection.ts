/** The one way to connect: the Kubernetes client library, and what kubectl does that it does not. */
import type { RequestOptions } from "node:https";
import { systemCertsAsync } from "system-ca";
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
  return btoa(certificates.join("\n"));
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
  const isUnverified = isPlain || cluster["insecure-skip-tls-verify"] === true;
  const completed = {
    ...cluster,
    server: server.href,
    "insecure-skip-tls-verify": isUnverified,
    "certificate-authority-data":
      cluster["certificate-authority-data"] || (isUnverified ? "" : await systemAuthorities()),
    // kubectl lets a SOCKS proxy resolve the name.
    "proxy-url": proxy?.href.replace(/^socks5:/, "socks5h:"),
  };

  // Loaded only here, because that takes most of a second.
  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  const timeout = timeoutSeconds * 1000;
  const options: RequestOptions = { timeout, rejectUnauthorized: true, allowPartialTrustChain: true };
  try {
    config.loadFromString(JSON.stringify(singleContext(completed, user)));
    await config.applyToHTTPSOptions(options);
  } catch {
    // The cause may quote the credentials.
    throw new ConnectionError("its kubeconfig gave no credentials", FETCH_CREDENTIALS);
  }
  const { ca, rejectUnauthorized, allowPartialTrustChain } = options;
  const proxyRequestOptions = { ca, rejectUnauthorized, allowPartialTrustChain };
  Object.assign(options.agent ?? {}, { keepAlive: true, maxSockets: MOST_SOCKETS, timeout, proxyRequestOptions });
  return {
    server: server.href.replace(/\/$/, ""),
    options: { ...options, headers: { ...options.headers, ...impersonation(written) } },
    route: proxy ? ` through the proxy ${proxy.host}` : "",
    expires: expirationTimestamp ? Date.parse(expirationTimestamp) : Number.POSITIVE_INFINITY,
  };
}
