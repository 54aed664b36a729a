import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { headline } from "../../../fleet/fence";
import { findAccess } from "../../../fleet/live/access";
import { KubeClient } from "../../../fleet/live/client";
import { connectionTo } from "../../../fleet/live/connection";
import { uidOf } from "../../../fleet/live/identity";
import { accessTo, parseKubeconfig, singleContext } from "../../../fleet/live/kubeconfig";
import { runPlugin } from "../../../fleet/live/plugin";
import { preflight } from "../../../fleet/live/preflight";
import { proxyFor } from "../../../fleet/live/proxy";
import { certificate, everyOther, kubeconfigOf, Loopback, only, plugin } from "../../support/api-servers";
import { folderWith, planOf } from "../../support/offline";
import { startWays, WAY_NAMES } from "../../support/ways-to-connect";

async function preflightOf(entry) {
  const plan = await planOf({ clusters: { site: entry } });
  const { access, problems } = await findAccess(plan.stack.clusters, {});
  assert.deepEqual(problems, []);
  return preflight(plan, access);
}

describe("connecting", () => {
  const loopback = new Loopback();
  const ambient = { ...process.env };
  let ways, root, tls;

  before(async () => {
    ways = await startWays(loopback);
    Object.assign(process.env, ways.env, { QUIET: "1" });
    root = await certificate("root");
    tls = await certificate("api", root, ["127.0.0.1"]);
  });
  after(() => {
    loopback.close();
    for (const name of Object.keys(process.env)) if (!(name in ambient)) delete process.env[name];
    Object.assign(process.env, ambient);
  });

  for (const name of WAY_NAMES) {
    it(`by ${name} passes the right cluster, and refuses a wrong uid`, async () => {
      const entry = ways.clusters[name];
      const right = await preflightOf(entry);
      assert.deepEqual([right.unseen, right.problems, right.seen[0]?.uid], [[], [], entry.uid]);
      const { problems } = await preflightOf({ ...entry, uid: randomUUID() });
      assert.deepEqual(
        problems.map(({ severity, path }) => `${severity} ${path.join(".")}`),
        ["error clusters.site.uid"],
      );
    });
  }

  async function kubeconfigFor({ gate, cluster = {}, user = { token: "hunter2" }, port }) {
    const server = `https://127.0.0.1:${port ?? (await loopback.api({ tls, gate })).port}`;
    return kubeconfigOf("c", { server, "certificate-authority-data": btoa(root.cert), ...cluster }, user);
  }

  async function outcomeOf(way) {
    const path = join(folderWith({ config: JSON.stringify(await kubeconfigFor(way)) }), "config");
    return preflightOf({ context: "c", kubeconfig: { path }, requestTimeoutSeconds: way.seconds ?? 15 });
  }

  const answering = (status, body, headers = {}) => ({
    gate: (_, response) => response.writeHead(status, headers).end(body),
  });
  const silent = () => loopback.listen(createServer());
  const closedPort = async () => {
    const other = new Loopback();
    return other.listen(createServer()).finally(() => other.close());
  };

  const FAILURES = {
    "a closed port": [async () => ({ port: await closedPort() }), /is unreachable: connect ECONNREFUSED/],
    "a silent port": [async () => ({ port: await silent(), seconds: 1 }), /is unreachable: no answer in 1 s/],
    "a silent API": [() => ({ gate: () => true, seconds: 1 }), /is unreachable: no answer in 1 s/],
    "an answer that stalls": [
      () => ({ gate: (_, response) => response.writeHead(200).write("{") || true, seconds: 1 }),
      /is unreachable: no answer in 1 s/,
    ],
    "another CA": [
      async () => ({ cluster: { "certificate-authority-data": btoa((await certificate("other")).cert) } }),
      /cannot be checked: its certificate is not trusted/,
    ],
    "another name": [() => ({ cluster: { "tls-server-name": "other" } }), /certificate is not trusted.*altnames/],
    "a server without TLS": [async () => ({ port: (await loopback.api({})).port }), /the TLS handshake failed/],
    "a damaged key": [
      () => ({ user: { "client-certificate-data": btoa(tls.cert), "client-key-data": btoa("hunter2") } }),
      /holds a damaged certificate, key or token/,
    ],
    "a token with a line break": [
      () => ({ user: { token: "hunter2\nx" } }),
      /holds a damaged certificate, key or token/,
    ],
    "an address that is no URL": [() => ({ cluster: { server: "https://hunter2 :x" } }), /server .* is not a URL/],
    "rejected credentials": [() => answering(401), /does not accept the credentials/],
    "missing rights": [
      () => answering(403, JSON.stringify({ kind: "Status", message: "ada may not" })),
      /refused a request \(ada may not\)\.[\s\S]*Use credentials that may read/,
    ],
    "a lasting 503": [() => answering(503, "hunter2", { "retry-after": "0" }), /keeps answering with status 503\./],
    "a 429 that asks for too long a wait": [
      () => answering(429, "", { "retry-after": "3600" }),
      /keeps answering with status 429\.(?![\s\S]*credentials)/,
    ],
    "a login page": [() => answering(200, "<html>hunter2"), /not a Kubernetes API \(its answer is not JSON\)/],
    "a redirect": [() => answering(302, "", { location: "/login" }), /not a Kubernetes API \(it redirects/],
    "a web server": [() => answering(404, "<html>"), /not a Kubernetes API \(it has no namespace kube-system\)/],
    "another JSON API": [() => answering(200, "{}"), /not a Kubernetes API/],
    "a proxy that wants a login": [
      async () => ({
        cluster: { "proxy-url": `http://a:hunter2@127.0.0.1:${await loopback.proxy({ login: "b:c" })}` },
      }),
      /the tunnel through the proxy 127\.0\.0\.1:\d+ was refused with status 407/,
    ],
    "a silent proxy": [
      async () => ({ cluster: { "proxy-url": `http://127.0.0.1:${await silent()}` }, seconds: 1 }),
      /is unreachable: .* through the proxy/,
    ],
    "a silent SOCKS proxy": [
      async () => ({ cluster: { "proxy-url": `socks5://127.0.0.1:${await silent()}` }, seconds: 1 }),
      /is unreachable: .* through the proxy/,
    ],
    "a missing plugin": [
      () => ({ user: plugin("", { command: "no-such-plugin", installHint: "Run: brew install it" }) }),
      /plugin no-such-plugin is not installed[\s\S]*brew install it/,
    ],
    "a plugin that fails": [() => ({ user: plugin('console.log("hunter2"); process.exit(3)') }), /exit code 3/],
    "a plugin that prints something else": [
      () => ({ user: plugin('console.log("{hunter2")') }),
      /printed no ExecCredential/,
    ],
    "a plugin of another version": [
      () => ({ user: plugin('info.apiVersion = "v0"; give({ token: "hunter2" })') }),
      /does not answer in client\.authentication\.k8s\.io\/v1/,
    ],
  };

  for (const [name, [describeWay, pattern]] of Object.entries(FAILURES)) {
    it(`leaves a cluster behind ${name} unseen, with the cause and the flag on one line`, async () => {
      const { seen, unseen } = await outcomeOf(await describeWay());
      assert.deepEqual([seen, unseen.length], [[], 1]);
      assert.match(headline(unseen), /^Cluster site .*\. To go on without it, add: --exclude '\*\*::site\/\*\*'$/);
      const text = `${headline(unseen)}\n${unseen[0].fix}`;
      assert.match(text, pattern);
      assert.doesNotMatch(text, /hunter2/);
    });
  }

  it("tries a read again after a 500 that names no wait, and after a dropped connection", async () => {
    const allows = everyOther();
    const dropping = (request) => !allows(request) && request.socket.destroy();
    for (const gate of [only(everyOther(), 500), dropping]) assert.deepEqual((await outcomeOf({ gate })).unseen, []);
  });

  async function clientFor(way) {
    return new KubeClient(accessTo("c", [parseKubeconfig(await kubeconfigFor(way), "it")]).kubeconfig);
  }

  it("does not repeat a write that may have happened", async () => {
    let deletions = 0;
    const client = await clientFor({ gate: only(({ method }) => method !== "DELETE" || !++deletions, 500) });
    await assert.rejects(client.delete({ apiVersion: "v1", kind: "Namespace", name: "a" }), /status 500/);
    assert.equal(deletions, 1);
  });

  it("runs a plugin once for clusters that share it, and again once its credentials have run out", async () => {
    const runsWith = async (expirationTimestamp, use) => {
      const log = join(folderWith(), "runs");
      const script = `require("fs").appendFileSync(${JSON.stringify(log)}, "x");
        give(${JSON.stringify({ token: "t", expirationTimestamp })})`;
      await use([await clientFor({ user: plugin(script) }), await clientFor({ user: plugin(script) })]);
      return readFileSync(log, "utf8").length;
    };
    assert.equal(await runsWith("2999-01-01T00:00:00Z", (clients) => Promise.all(clients.map(uidOf))), 1);
    assert.equal(await runsWith("2001-01-01T00:00:00Z", ([one]) => one.version().then(() => one.version())), 2);
  });

  it("ends a plugin that never finishes", async () => {
    await assert.rejects(runPlugin(plugin("setInterval(() => {}, 1000)").exec, {}, 0.2), /did not finish in 0\.2 s/);
  });
});

describe("the proxy variables", () => {
  const CASES = [
    ["https://a.example", "", true],
    ["https://a.example", "*", false],
    ["https://a.example", "b.example, A.example", false],
    ["https://x.a.example", "a.example", false],
    ["https://xa.example", "a.example", true],
    ["https://a.example", ".a.example", true],
    ["https://x.a.example", "*.a.example", false],
    ["https://a.example", "a.example:443", false],
    ["https://a.example:6443", "a.example:443", true],
    ["https://10.1.2.3:6443", "fd00::/8,10.0.0.0/8", false],
    ["https://11.1.2.3:6443", "10.0.0.0/8,2.3", true],
    ["https://10.1.2.3:6443", "10.1.2.3", false],
    ["https://[fd00::1]:6443", "[fd00:0::1]:6443", false],
    ["https://localhost:6443", "", false],
    ["https://127.0.0.2", "", false],
    ["https://[::1]", "", false],
    ["http://a.example", "", false],
  ];
  for (const [server, exempt, isProxied] of CASES) {
    it(`send ${server} ${isProxied ? "through the proxy" : "directly"} with no_proxy "${exempt}"`, () => {
      const env = { https_proxy: "proxy:3128", no_proxy: exempt };
      assert.equal(proxyFor(new URL(server), env), isProxied ? "proxy:3128" : undefined);
    });
  }
});

describe("a login by auth-provider", () => {
  const headersFor = async (config) => {
    const user = { "auth-provider": { name: "gcp", config } };
    const kubeconfig = singleContext({ server: "https://cluster.invalid", "insecure-skip-tls-verify": true }, user);
    return (await connectionTo(JSON.stringify(kubeconfig), 1)).options.headers;
  };

  it("sends its token, and quotes nothing if it has none that is valid", async () => {
    assert.deepEqual(await headersFor({ "access-token": "right" }), { Authorization: "Bearer right" });
    await assert.rejects(headersFor({ "access-token": "old", expiry: "2001-01-01" }), /gave no credentials/);
  });
});
