// Each way in which a kubeconfig can lead to a cluster, with a server that accepts that way and no other.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { certificate, everyOther, kubeconfigOf, type Loopback, only, plugin } from "./api-servers";
import { folderWith } from "./offline";

export const PROMPT = "Open the login page, and enter the code WXYZ";

const TOKEN = { token: "right" };
const hasToken = ({ headers }) => headers.authorization === "Bearer right";
const PLAIN = { tls: null, authority: null, gate: only((request) => !hasToken(request)) };
const HIDDEN_HOST = "cluster.invalid";

const IMPERSONATED = { as: "ada", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": { "x.io/y": ["c", "d"] } };
const impersonates = ({ headersDistinct: sent }) =>
  isDeepStrictEqual(
    ["user", "uid", "group", "extra-x.io%2fy"].map((name) => sent[`impersonate-${name}`]),
    [["ada"], ["7"], ["a", "b"], ["c", "d"]],
  );

const WAYS = {
  token: () => ({}),
  "token-file": () => ({ user: { tokenFile: "token", token: "stale" } }),
  password: () => ({
    user: { username: "ada", password: "pass:word" },
    gate: only(({ headers }) => headers.authorization === `Basic ${btoa("ada:pass:word")}`),
  }),
  "client-certificate": ({ client, mutual }) => ({
    ...mutual,
    user: { "client-certificate-data": btoa(client.cert), "client-key-data": btoa(client.key) },
  }),
  "intermediate-ca": async ({ root }) => {
    const authority = await certificate("intermediate", root);
    return { authority, tls: await certificate("api", authority, ["127.0.0.1"]) };
  },
  "system-ca": async ({ system }) => ({ authority: null, tls: await certificate("api", system, ["127.0.0.1"]) }),
  "no-verification": () => ({ authority: null, cluster: { "insecure-skip-tls-verify": true } }),
  "server-name": async ({ root }) => ({
    tls: await certificate("api", root, ["kubernetes"]),
    cluster: { "tls-server-name": "kubernetes" },
  }),
  "plain-http": () => ({ ...PLAIN, scheme: "http://" }),
  "no-scheme": () => ({ ...PLAIN, scheme: "" }),
  "path-prefix": () => ({ prefix: "/k8s/clusters/c-1" }),
  "plugin-with-cluster-info": () => ({
    cluster: {
      extensions: [
        { name: "client.authentication.k8s.io/exec", extension: { half: "ri" } },
        { name: "other", extension: { at: "noon" } },
      ],
    },
    user: plugin("if (info.spec.cluster.server) give({ token: info.spec.cluster.config.half + process.env.HALF })", {
      provideClusterInfo: true,
      env: [{ name: "HALF", value: "ght" }],
    }),
  }),
  "plugin-with-prompt": () => ({
    user: plugin(`if (!process.env.QUIET) console.error("${PROMPT}"); give({ token: "right" })`),
  }),
  "plugin-with-certificate": ({ client, mutual }) => ({
    ...mutual,
    user: plugin(`give(${JSON.stringify({ clientCertificateData: client.cert, clientKeyData: client.key })})`),
  }),
  "token-over-plugin": () => ({ user: { ...TOKEN, ...plugin("process.exit(1)") } }),
  "proxy-url": async ({ loopback }) => ({
    host: HIDDEN_HOST,
    cluster: { "proxy-url": `http://ada:p%40ss@127.0.0.1:${await loopback.proxy({ login: "ada:p@ss" })}` },
  }),
  "proxy-with-tls": async ({ loopback, tls }) => ({
    host: HIDDEN_HOST,
    cluster: { "proxy-url": `https://localhost:${await loopback.proxy({ tls })}` },
  }),
  "proxy-socks": async ({ loopback }) => ({
    host: HIDDEN_HOST,
    cluster: { "proxy-url": `socks5://127.0.0.1:${await loopback.socksProxy()}` },
  }),
  "proxy-variable": () => ({ host: HIDDEN_HOST }),
  impersonation: () => ({ user: { ...TOKEN, ...IMPERSONATED }, gate: only(impersonates, 403) }),
  "retry-after-503": () => ({ gate: only(everyOther(), 503, { "retry-after": "0" }) }),
  "retry-after-429": () => ({ gate: only(everyOther(), 429, { "retry-after": "0" }) }),
};

export const WAY_NAMES = Object.keys(WAYS);

/** Starts a server for each way. Returns the variables that some need, and each way's entry for `flotilla:clusters`. */
export async function startWays(loopback: Loopback) {
  const [root, system] = [await certificate("root"), await certificate("system")];
  const tls = await certificate("api", root, ["127.0.0.1", "localhost", HIDDEN_HOST]);
  const mutual = {
    tls: { ...tls, ca: root.cert, requestCert: true },
    gate: only(({ socket }) => socket.authorized),
  };
  const shared = { loopback, root, system, tls, mutual, client: await certificate("ada", root, []) };
  const folder = folderWith({ token: "right\n", "system.pem": system.cert });
  const clusters = {};
  for (const [name, describe] of Object.entries(WAYS)) {
    const usual = { tls, authority: root, user: TOKEN, gate: only(hasToken), scheme: "https://", host: "127.0.0.1" };
    const way = { ...usual, prefix: "", ...(await describe(shared)) };
    const { uid, port } = await loopback.api(way);
    const cluster = {
      server: `${way.scheme}${way.host}:${port}${way.prefix}`,
      ...(way.authority && { "certificate-authority-data": btoa(way.authority.cert) }),
      ...way.cluster,
    };
    const path = join(folder, `${name}.json`);
    writeFileSync(path, JSON.stringify(kubeconfigOf(name, cluster, way.user)));
    clusters[name] = { context: name, kubeconfig: { path }, uid };
  }
  const proxy = `127.0.0.1:${await loopback.proxy()}`;
  const env = { SSL_CERT_FILE: join(folder, "system.pem"), HTTPS_PROXY: proxy, NO_PROXY: "example.invalid" };
  return { env, clusters };
}
