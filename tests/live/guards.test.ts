import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { run } from "../../sandbox/system/processes";
import { kubeconfigOf, Loopback } from "../support/api-servers";
import { type Live, startLive } from "../support/live";
import { folderWith, ROOT } from "../support/offline";
import { passwordsOf } from "../support/secrets";
import { PROMPT, startWays, WAY_NAMES } from "../support/ways-to-connect";

const site = (context, n, rest = {}) => ({
  context,
  network: { podCidr: `10.${n}0.0.0/16`, serviceCidr: `10.${n}1.0.0/16`, wireguardCidr: `10.4.${n}.0/24` },
  nodes: { n1: { labels: { gpu: "yes" } } },
  kilo: { distribution: "k3s", cni: "flannel", gateway: { node: "n1", endpoint: `198.51.100.${n}:51820` } },
  ...rest,
});
const UP = ["up", "--yes", "--skip-preview"];
const WITHOUT_EDGE = ["--exclude", "**::edge/**"];

describe("the guards", () => {
  let live: Live;
  const loopback = new Loopback();
  const edgeKubeconfig = join(folderWith(), "config");
  const clusters = {
    hub: site("hub", 1, { role: "hub" }),
    edge: site("edge", 2, { kubeconfig: { path: edgeKubeconfig } }),
  };
  /** What answers at the edge's address, and whether the preflight gets through to it. */
  const edge = { is: "edge", hidden: false, port: 0 };

  /** Bypasses the sandbox, which would start a cluster for each entry. */
  const write = (entries = clusters, protect = false) =>
    writeFileSync(
      live.stackFile,
      JSON.stringify({ config: { "flotilla:protect": protect, "flotilla:clusters": entries } }),
    );
  const uidOf = async (cluster) => (await live.kube(cluster).get("v1", "Namespace", "kube-system")).metadata.uid;
  const daemonSets = (cluster) => live.kube(cluster).list("apps/v1", "DaemonSet");
  const teamOn = async (cluster) => (await daemonSets(cluster))[0].metadata.labels.team;
  const keyOn = async (cluster) => (await live.kube(cluster).get("v1", "Secret", "kilo-gateway", "kube-system")).data;
  const edgeInState = () =>
    JSON.parse(live.state())
      .checkpoint.latest.resources.filter(({ urn }) => /::edge\/(?!fence)/.test(urn))
      .map(({ urn, modified, inputs }) => [urn, modified, inputs?.metadata])
      .sort();

  /** Only Go offers HTTP/2 in its first packet. So a hidden edge is down for the preflight, and up for the provider. */
  function relay(socket) {
    socket.once("data", (hello) => {
      if (edge.hidden && !hello.includes("\x02h2\x08http/1.1")) return socket.destroy();
      const upstream = connect(Number(new URL(live.access(edge.is).server).port), "127.0.0.1");
      upstream.on("error", () => socket.destroy()).write(hello);
      socket
        .on("close", () => upstream.destroy())
        .pipe(upstream)
        .pipe(socket);
    });
  }

  function installEdgeOn(cluster) {
    edge.is = cluster;
    const { ca, token } = live.access(cluster);
    const address = { server: `https://127.0.0.1:${edge.port}`, "certificate-authority-data": btoa(ca) };
    writeFileSync(edgeKubeconfig, JSON.stringify(kubeconfigOf("edge", address, { token })));
  }

  async function refused(args, options?) {
    const { code, output } = await live.pulumi(args, options);
    assert.notEqual(code, 0, output);
    return output;
  }

  /** Another program, which runs these sources. */
  function project(name, program) {
    const folder = folderWith({
      "Pulumi.yaml": `name: ${name}\nmain: index.js\nruntime: { name: nodejs, options: { typescript: false } }\n`,
      "package.json": "{}",
      "index.js": `require(${JSON.stringify(join(ROOT, "bin", "load-typescript.js"))});
        const { readStack, checkClusters, Fleet } = require(${JSON.stringify(join(ROOT, "fleet", "index.ts"))});
        module.exports = async () => { const plan = await readStack(); ${program} };`,
    });
    symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
    return folder;
  }

  before(async () => {
    const bare = (context, { network }) => ({ context, network, nodes: { n1: {} } });
    const all = {
      hub: bare("hub", clusters.hub),
      edge: bare("edge", clusters.edge),
      reimaged: bare("reimaged", clusters.edge),
    };
    live = await startLive({ "flotilla:clusters": all }, { redirect: false });
    edge.port = await loopback.listen(createServer(relay));
    installEdgeOn("edge");
  });
  after(async () => {
    await live?.stop();
    loopback.close();
  });

  it("connect in each way that kubectl does, show a plugin's prompt, and stop at a wrong uid", async () => {
    const { env, clusters: ways } = await startWays(loopback);
    for (const { context, kubeconfig, uid } of Object.values(ways)) {
      const flags = ["--kubeconfig", kubeconfig.path, "--context", context, "--output", "jsonpath={.metadata.uid}"];
      assert.equal(
        await run(["kubectl", "get", "namespace", "kube-system", ...flags], { env: { ...live.env, ...env } }),
        uid,
      );
    }
    write(Object.fromEntries(WAY_NAMES.map((name) => [name, { ...ways[name], uid: randomUUID() }])));
    const output = await refused(UP, { env });
    assert.ok(output.includes(PROMPT), output);
    for (const name of WAY_NAMES)
      assert.ok(output.includes(`Context ${name} leads to a cluster whose uid is ${ways[name].uid}`), name);
  });

  it("remember each cluster's uid from the first up", async () => {
    write();
    await live.up();
    const { hub, edge } = (await live.outputs()).clusters;
    assert.deepEqual([hub.uid, edge.uid], [await uidOf("hub"), await uidOf("edge")]);
  });

  it("write nothing anywhere when a cluster wakes up after the preflight", async () => {
    edge.hidden = true;
    for (const cluster of Object.values(clusters)) cluster.workloadDefaults = { labels: { team: "new" } };
    write();
    await run(["kubectl", "--kubeconfig", edgeKubeconfig, "--context", "edge", "get", "nodes"], { env: live.env });
    const before = edgeInState();
    for (const args of [["preview"], UP, [...UP, "--continue-on-error"]]) {
      const output = await refused(args);
      assert.match(output, /error: .*Cluster edge is unreachable: .* add: --exclude '\*\*::edge\/\*\*'$/m);
      assert.doesNotMatch(output, /^\s+at .*\.[jt]s/m);
    }
    assert.deepEqual([await teamOn("hub"), await teamOn("edge"), edgeInState()], [undefined, undefined, before]);
  });

  it("write nothing there when only a part of it is left out", async () => {
    for (const flags of [
      ["--exclude", "**::edge/fence", "--exclude", "**::hub/**"],
      ["--target", "**::edge/kilo/**"],
    ]) {
      assert.match(await refused([...UP, ...flags]), /The preflight could not see this cluster/);
      assert.equal(await teamOn("edge"), undefined);
    }
  });

  it("let a live review skip it, and say so at the top", async () => {
    const { code, stdout, output } = await live.flotilla(["review", "--live", "--refresh", "--fail-on", "drift"]);
    assert.equal(code, 0, output);
    const top = stdout.split("\n").slice(0, 10).join("\n");
    assert.match(top, /^## Stack `test`: 1 cluster skipped; otherwise 2 restarts, 2 updates on 1 of 2 clusters/);
    assert.match(top, /Cluster edge is unreachable.*--exclude '\*\*::edge\/\*\*'/);
    assert.doesNotMatch(output, /DELETE_UNREACHABLE/);
  });

  it("go on without it when it is excluded, and leave its state and uid as they were", async () => {
    const before = edgeInState();
    await live.up(WITHOUT_EDGE);
    assert.deepEqual([await teamOn("hub"), await teamOn("edge"), edgeInState()], ["new", undefined, before]);
    assert.doesNotMatch(live.state(), /could not see/);
    assert.equal((await live.outputs()).clusters.edge.uid, await uidOf("edge"));
    edge.hidden = false;
  });

  it("refuse a rebuilt cluster, and then restore it with the same WireGuard key", async () => {
    const peer = async () => (await live.kube("hub").get("kilo.squat.ai/v1alpha1", "Peer", "edge")).spec;
    write(clusters, true);
    await live.up();
    const before = [await keyOn("edge"), await peer(), await passwordsOf(live)];
    await live.stopApiServer("edge");
    installEdgeOn("reimaged");
    // Twice, because a failed run must not forget.
    await refused(UP);
    const [, uid, command] = /At the last up it was .*\s+.* set uid: (\S+) and run: pulumi (.*)/.exec(
      await refused(UP),
    );
    assert.equal(uid, await uidOf("reimaged"));

    clusters.edge.uid = uid;
    write(clusters, true);
    for (const args of [["preview"], UP]) assert.match(await refused(args), /Cluster edge was rebuilt/);
    assert.equal((await live.outputs()).clusters.edge.uid === uid, false);

    const { code, output } = await live.pulumi([...command.split(" "), "--yes"]);
    assert.equal(code, 0, output);
    assert.deepEqual([await keyOn("reimaged"), await peer(), await passwordsOf(live)], before);
    assert.doesNotMatch(live.state(), /edge\/fence/);
    assert.equal((await live.flotilla(["status", "--stack", "test"])).code, 0);
    delete clusters.edge.uid;
    write(clusters, true);
    assert.deepEqual((await live.preview()).changes, []);
  });

  it("warn of an entry that is removed without being retired", async () => {
    write({ hub: clusters.hub });
    assert.match((await live.pulumi(["preview"])).output, /Cluster edge has left the stack without being retired/);
    write();
  });

  it("print an unexpected error with its trace, and without a secret", async () => {
    await live.setSecret("word", "opensesame");
    const cwd = project("flotilla", `throw Object.assign(new TypeError("No opensesame here"), { token: "hunter2" });`);
    const output = await refused(["preview"], { cwd });
    assert.match(output, /Unexpected TypeError: No \[hidden\] here\s+at /);
    assert.doesNotMatch(output, /opensesame|hunter2/);
  });

  it("tell apart stacks of one name in two projects, in both directions", async () => {
    const cwd = project("other", `return new Fleet("fleet", await checkClusters(plan)).outputs;`);
    const other = { cwd, env: { PULUMI_OPTION_CONFIG_FILE: join(cwd, "Pulumi.test.yaml") } };
    await live.pulumi(["stack", "init", "test"], other);
    const salt = readFileSync(other.env.PULUMI_OPTION_CONFIG_FILE, "utf8");
    const describeHub = (hub) =>
      writeFileSync(
        other.env.PULUMI_OPTION_CONFIG_FILE,
        `${salt}config: ${JSON.stringify({ "flotilla:clusters": { hub } })}\n`,
      );

    describeHub(clusters.hub);
    assert.match(await refused(UP, other), /leads to cluster hub of stack test in project flotilla/);
    describeHub({ ...clusters.hub, uid: await uidOf("hub") });
    assert.match(
      await refused(UP, other),
      /DaemonSet kube-system\/kilo: made by cluster hub of stack test in project flotilla/,
    );

    const adopted = await live.flotilla(["adopt", "hub", "--stack", "test", "--from-stack", "test", "--yes"], other);
    assert.equal(adopted.code, 0, adopted.output);
    assert.match(await refused(UP), /leads to cluster hub of stack test in project other/);
  });
});
