/**
 * The real ejabberd, Redis and SPADE, given what `pulumi up` applied. All share one network namespace that has only
 * loopback, so every agent comes from one address and nothing gets out. The tests follow one cluster's life in order.
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installTools } from "../../../sandbox/tools/cache";
import { eventually, type Live, startLive, temporaryFolder } from "../../support/live";
import { lookupIn, Pod, Process } from "../../support/pod";
import { AGENT_IMAGE, EJABBERD_IMAGE, spade } from "./images";

const NAMESPACE = "mlsysops-framework";
const DOMAIN = `mlsysops-xmpp.${NAMESPACE}.svc.cluster.local`;
const NETNS = `flotilla-agents-${process.pid}`;
const description = { continuum_layer: "edge", environment: {}, hardware: {} };

function stack(names, rotate = {}) {
  const nodes = Object.fromEntries(names.map((name) => [name, { description }]));
  return { "flotilla:clusters": { edge: { context: "edge", nodes, rotate } } };
}

const NODES = ["edge-1", "edge-2.example.org", "007"];

describe("the node agents' programs", function () {
  this.timeout(900_000);
  this.bail(true);
  const volume = temporaryFolder();
  const pods: Pod[] = [];
  let live: Live;
  let dns: Process;
  let applied;
  let xmpp;
  let redis;
  let clusterAgent;
  let nodeAgent;

  /** Everything as it is on the cluster now, so that a pod made from it keeps its passwords after a rotation. */
  async function apply(config?) {
    if (config) await live.setConfig(config);
    await live.up();
    const list = ["get", "--namespace", NAMESPACE, "--output=json", "sts,deploy,ds,cm,secret"];
    const lookup = lookupIn(JSON.parse(await live.kubectl("edge", list)).items);
    const secret = (name, key) => atob(lookup("Secret", name).data[key]);
    return {
      lookup,
      passwords: {
        node: secret("mlsysops-xmpp", "node-password"),
        cluster: secret("mlsysops-xmpp", "cluster-password"),
        redis: secret("mlsysops-redis", "password"),
      },
      pod(kind, name, options = {}) {
        const pod = new Pod(lookup(kind, name).spec.template.spec, { lookup, netns: NETNS, ...options });
        pods.push(pod);
        return pod;
      },
    };
  }

  const nodePod = (nodeName, from = applied) => from.pod("DaemonSet", "mlsysops-node-agent", { nodeName });
  const passes = async (pod, container, kind) => (await pod.probe(container, kind)).status === 0;

  async function succeed(running) {
    const { status, output, stdout } = await running;
    assert.equal(status, 0, output);
    return stdout;
  }

  async function launchXmpp() {
    await xmpp?.pod.stop();
    const podName = `xmpp-${pods.length}`;
    const pod = applied.pod("StatefulSet", "mlsysops-xmpp", { podName, volumes: { data: volume } });
    await succeed(pod.run("certificate", AGENT_IMAGE));
    xmpp = { pod, main: await pod.start("ejabberd", EJABBERD_IMAGE) };
  }

  async function startXmpp() {
    await launchXmpp();
    await xmpp.main.waitFor(/Ready for agents/, 300);
    for (const kind of ["startup", "readiness", "liveness"]) await succeed(xmpp.pod.probe("ejabberd", kind));
  }

  async function startRedis() {
    await redis?.stop();
    redis = applied.pod("Deployment", "mlsysops-redis");
    await (await redis.start("redis")).waitFor(/Ready to accept/);
    await succeed(redis.probe("redis", "readiness"));
  }

  async function startAgent(pod, container) {
    const main = await pod.start(container, AGENT_IMAGE);
    await eventually(async () => assert(await passes(pod, container, "startup"), main.output));
    return { pod, main };
  }

  async function startClusterAgent() {
    await clusterAgent?.pod.stop();
    clusterAgent = await startAgent(applied.pod("Deployment", "mlsysops-cluster-agent"), "cluster-agent");
  }

  /** Each attempt is [user, password, "login", "register" or "subscribe"]. */
  async function logIn(...attempts) {
    const command = ["python3", "/workdir/login.py", ...attempts.flat()];
    return (await succeed(nodePod("edge-1").exec("wait", command, AGENT_IMAGE))).trim().split("\n");
  }

  async function redisAnswer(password) {
    return (await redis.exec("redis", ["env", `REDISCLI_AUTH=${password}`, "redis-cli", "ping"])).stdout.trim();
  }

  /** A stale agent gets there first, and registers as every agent does. */
  async function assertOnlyNewPasswordsWork(old) {
    const { node, cluster } = applied.passwords;
    const stale = [...NODES.map((name) => [name, old.node, "register"]), ["edge", old.cluster, "register"]];
    const current = [...NODES.map((name) => [name, node, "login"]), ["edge", cluster, "login"]];
    assert.deepEqual(await logIn(...stale, ...current), [...stale.map(() => "refused"), ...current.map(() => "in")]);
  }

  function certificate() {
    return new X509Certificate(readFileSync(join(xmpp.pod.volumePath("run"), "server.pem")));
  }

  before(async () => {
    await installTools([spade]);
    execFileSync("ip", ["netns", "add", NETNS]);
    execFileSync("ip", ["-netns", NETNS, "link", "set", "lo", "up"]);
    dns = new Process([
      ...["nsenter", `--net=/run/netns/${NETNS}`, "unshare", "--pid", "--kill-child"],
      ...["dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--local=/#/"],
      ...["xmpp", "redis"].map((name) => `--host-record=mlsysops-${name}.${NAMESPACE}.svc.cluster.local,127.0.0.1`),
      `--srv-host=_xmpp-client._tcp.${DOMAIN},${DOMAIN},5222`,
    ]);
    await dns.waitFor(/started/);
    live = await startLive(stack(NODES.slice(0, 1)));
    applied = await apply();
  });

  after(async () => {
    await Promise.all([...pods.map((pod) => pod.stop()), dns?.stop(), live?.stop()]);
    execFileSync("ip", ["netns", "delete", NETNS]);
  });

  it("waits for Redis, then for ejabberd, then until the cluster agent answers", async () => {
    const wait = await nodePod("edge-1").start("wait", AGENT_IMAGE);
    await wait.waitFor(/Waiting for Redis/);
    await startRedis();
    await wait.waitFor(/Waiting for the XMPP server/);
    await startXmpp();
    await wait.waitFor(/Waiting for the cluster agent edge@.*does not answer/);
    assert(wait.running);
    await startClusterAgent();
    assert.match(await succeed(wait.exited), /edge-1@.* can start/);
    assert.match(await succeed(redis.exec("redis", ["redis-cli", "hkeys", "cluster_agents"])), /^edge-1@/m);
  });

  it("says why a labelled node without a description cannot start", async () => {
    const { status, output } = await nodePod("stray").run("wait", AGENT_IMAGE);
    assert.equal(status, 1);
    assert.match(output, /stray has no description/);
  });

  it("starts a node agent that is healthy, hides its password and cannot find upstream's host", async () => {
    nodeAgent = await startAgent(nodePod("edge-1"), "node-agent");
    assert.match(nodeAgent.main.output, /'n_pass': '\[hidden\]'/);
    assert(!nodeAgent.main.output.includes(applied.passwords.node));
    const address = await succeed(nodeAgent.pod.exec("node-agent", ["getent", "hosts", "karmada.mlsysops.eu"]));
    assert.match(address, /^127\.0\.0\.1 /);
  });

  // https://github.com/javipalanca/spade/issues/66
  it("offers STARTTLS with its own certificate, and listens for nothing else", async () => {
    const connect = ["s_client", "-connect", "127.0.0.1:5222", "-starttls", "xmpp", "-xmpphost", DOMAIN];
    const served = new X509Certificate(await succeed(xmpp.pod.exec("ejabberd", ["openssl", ...connect])));
    assert.equal(served.fingerprint256, certificate().fingerprint256);
    assert.equal(served.checkHost(DOMAIN), DOMAIN);
    const sockets = await succeed(xmpp.pod.exec("ejabberd", ["ss", "--no-header", "-ltnp"]));
    const open = sockets.split("\n").filter((line) => /beam|epmd/.test(line) && !/127\.0\.0\.1:|\[::1\]:/.test(line));
    assert.deepEqual(
      open.map((line) => line.split(/\s+/)[3]),
      ["0.0.0.0:5222"],
    );
  });

  // https://github.com/processone/ejabberd/issues/3744
  it("refuses wrong passwords and undeclared names, and bans nobody for them", async () => {
    const wrong = Array.from({ length: 21 }, () => ["edge-1", "wrong", "login"]);
    const others = [
      ["edge", applied.passwords.node, "register"],
      ["admin", "anything", "register"],
    ];
    const answers = await logIn(...wrong, ...others, ["edge-1", applied.passwords.node, "login"]);
    assert.deepEqual(answers, [...Array(23).fill("refused"), "in"]);
    assert.match(await redisAnswer("wrong"), /NOAUTH/);
  });

  it("fails every probe once ejabberd is gone, and ends on SIGTERM", async () => {
    await succeed(xmpp.main.stop("SIGTERM", 120));
    assert(!(await passes(xmpp.pod, "ejabberd", "liveness")));
    for (const [{ pod, main }, container] of [
      [nodeAgent, "node-agent"],
      [clusterAgent, "cluster-agent"],
    ]) {
      await eventually(async () => assert.match((await pod.probe(container, "liveness")).output, /cut off/));
      assert(main.running && !(await passes(pod, container, "readiness")));
    }
    assert.equal((await clusterAgent.main.stop("SIGTERM")).status, 143);
  });

  // https://github.com/rroemhild/docker-ejabberd/issues/169
  it("keeps its accounts in a pod with another host name, and the agent comes back by itself", async () => {
    const before = certificate();
    applied = await apply(stack(NODES));
    await startXmpp();
    assert.doesNotMatch(xmpp.main.output, /anew/);
    assert.notEqual(certificate().fingerprint256, before.fingerprint256);
    await eventually(() => passes(nodeAgent.pod, "node-agent", "liveness"));
    await nodeAgent.pod.stop();
  });

  // https://github.com/processone/ejabberd/issues/3316 and https://github.com/processone/ejabberd/issues/3897
  it("lets two new nodes register from one address", async () => {
    const attempts = (how) => NODES.slice(1).map((name) => [name, applied.passwords.node, how]);
    const answers = await logIn(...attempts("login"), ...attempts("register"));
    assert.deepEqual(answers, ["refused", "refused", "in", "in"]);
  });

  it("takes only the new password after rotate.redis", async () => {
    const old = applied.passwords;
    applied = await apply(stack(NODES, { redis: 2 }));
    await startRedis();
    assert.equal(await redisAnswer(applied.passwords.redis), "PONG");
    assert.match(await redisAnswer(old.redis), /NOAUTH/);
    assert.equal(applied.passwords.node, old.node);
  });

  it("takes only the new passwords after rotate.xmpp, also if the server is killed while it starts", async () => {
    const old = applied.passwords;
    applied = await apply(stack(NODES, { redis: 2, xmpp: 2 }));
    await launchXmpp();
    const has = (file) => existsSync(join(volume, "accounts", file));
    while (has("fingerprint") || !has("schema.DAT")) await sleep(10);
    await startXmpp();
    assert.match(xmpp.main.output, /anew/);
    await assertOnlyNewPasswordsWork(old);
  });

  it("takes the new passwords on the kept volume after destroy and up", async () => {
    const old = applied.passwords;
    await live.destroy();
    applied = await apply();
    await startRedis();
    await startXmpp();
    await assertOnlyNewPasswordsWork(old);
    await startClusterAgent();
    nodeAgent = await startAgent(nodePod("007"), "node-agent");
  });

  it("restarts only the agent whose own description has changed", async () => {
    const template = () => applied.lookup("DaemonSet", "mlsysops-node-agent").spec.template;
    const before = template();
    const lookup = (kind, name) => applied.lookup(kind, name);
    const [changed, other] = await Promise.all(
      NODES.slice(0, 2).map((nodeName) =>
        startAgent(applied.pod("DaemonSet", "mlsysops-node-agent", { nodeName, lookup }), "node-agent"),
      ),
    );
    const config = stack(NODES, { redis: 2, xmpp: 2 });
    config["flotilla:clusters"].edge.nodes["edge-1"] = { description: { ...description, mobile: true } };
    applied = await apply(config);
    assert.deepEqual(template(), before);
    for (const { pod } of [other, changed]) await pod.renewFiles("node-agent");
    assert.match(await succeed(changed.main.exited), /description has changed/);
    await startAgent(changed.pod, "node-agent");
    assert(other.main.running && (await passes(other.pod, "node-agent", "liveness")));
  });

  it("fails the cluster agent's probe once a moment without Redis has ended its answers", async () => {
    await redis.stop();
    assert(!(await passes(redis, "redis", "liveness")));
    await logIn(["edge-1", applied.passwords.node, "subscribe"]);
    const probe = () => clusterAgent.pod.probe("cluster-agent", "liveness");
    await eventually(async () => assert.match((await probe()).output, /Answer has crashed/));
  });
});
