import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { clientFor } from "../../sandbox/cluster/kubeconfig";
import { start } from "../../sandbox/system/processes";
import { Servers } from "../../sandbox/system/servers";
import { PROJECT } from "../../sandbox/workspace";
import type { Kube } from "../support/kube";
import { eventually, startClusters, type TestClusters, temporaryFolder } from "../support/live";

const pod = (labels = {}) => ({ metadata: { labels }, spec: { containers: [{ name: "main", image: "none" }] } });

describe("a sandbox cluster", () => {
  const object = (apiVersion, kind, name, more = {}) => ({ type: "object", apiVersion, kind, name, ...more });
  const requirements = [
    object("v1", "Secret", "db", { namespace: "theirs", keys: ["password"] }),
    object("v1", "PersistentVolumeClaim", "data", { namespace: "theirs" }),
    object("apps/v1", "Deployment", "operator", { namespace: "theirs" }),
    object("node.k8s.io/v1", "RuntimeClass", "nvidia"),
    object("scheduling.k8s.io/v1", "PriorityClass", "urgent"),
    object("scheduling.k8s.io/v1", "PriorityClass", "system-node-critical"),
    object("storage.k8s.io/v1", "StorageClass", "fast"),
    object("example.k8s.io/v1", "Policy", "global"),
    { type: "api", apiVersion: "example.k8s.io/v2", kind: "Policy" },
  ];
  let clusters: TestClusters;
  let kube: Kube;

  before(async () => {
    const nodePools = { gpu: { labels: { accelerator: "nvidia" }, taints: [{ key: "gpu", effect: "NoSchedule" }] } };
    clusters = await startClusters({
      a: { nodes: { plain: {} }, nodePools, kueue: true, crds: ["nfd"], requirements },
    });
    kube = clusters.kube("a");
  });
  after(() => clusters?.stop());

  it("has a stand-in for each required object, and keeps it when asked again", async () => {
    const read = () =>
      Promise.all(requirements.slice(0, -1).map((it) => kube.get(it.apiVersion, it.kind, it.name, it.namespace)));
    const before = await read();
    await clusters.clusters.get("a").provide();
    const identity = (objects) => objects.map(({ metadata, data }) => [metadata.uid, data]);
    assert.deepEqual(identity(await read()), identity(before));
    assert.ok(before[0].data.password);
    assert.ok(await kube.client.serves({ apiVersion: "example.k8s.io/v2", kind: "Policy" }));
  });

  it("binds volumes, and schedules a StatefulSet round a pool's taint", async () => {
    const claim = (name, storageClassName) => ({
      metadata: { name },
      spec: { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "50Gi" } } },
    });
    const labels = { app: "db" };
    const volumeClaimTemplates = [claim("usual"), claim("named", "fast")];
    const spec = { replicas: 2, selector: { matchLabels: labels }, template: pod(labels), volumeClaimTemplates };
    await kube.apply({ apiVersion: "apps/v1", kind: "StatefulSet", metadata: { name: "db" }, spec });
    await eventually(async () => (await kube.get("apps/v1", "StatefulSet", "db")).status.readyReplicas === 2);
    const nodes = (await kube.list("v1", "Pod", "default", "app=db")).map(({ spec }) => spec.nodeName);
    assert.deepEqual(nodes, ["plain", "plain"]);
  });

  it("enforces RBAC and Pod Security", async () => {
    const token = (await clusters.kubectl("a", ["create", "token", "default"])).trim();
    const account = clientFor({ ...clusters.access("a"), token });
    await assert.rejects(account.list({ apiVersion: "v1", kind: "Secret" }), { status: 403 });

    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await kube.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: "strict", labels } });
    const lax = { apiVersion: "v1", kind: "Pod", ...pod(), metadata: { name: "lax", namespace: "strict" } };
    await eventually(() => assert.rejects(kube.apply(lax, { dryRun: true }), /violates PodSecurity/));
  });

  it("validates against the real CRDs", async () => {
    const rule = { apiVersion: "nfd.k8s-sigs.io/v1alpha1", kind: "NodeFeatureRule", metadata: { name: "a" } };
    await assert.rejects(kube.apply({ ...rule, spec: { ruels: [] } }), /ruels/);
  });

  it("runs a Job through the real Kueue, which also converts between its versions", async () => {
    const queueing = (kind, spec) => ({ apiVersion: "kueue.x-k8s.io/v1beta2", kind, metadata: { name: "q" }, spec });
    const flavors = [{ name: "q", resources: [{ name: "cpu", nominalQuota: "1" }] }];
    const resourceGroups = [{ coveredResources: ["cpu"], flavors }];
    await kube.apply(queueing("ResourceFlavor"));
    await kube.apply(queueing("ClusterQueue", { cohortName: "all", namespaceSelector: {}, resourceGroups }));
    const job = await kube.create({
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "work", labels: { "kueue.x-k8s.io/queue-name": "q" } },
      spec: { template: { spec: { ...pod().spec, restartPolicy: "Never" } } },
    });
    assert.equal(job.spec.suspend, true);
    await kube.apply(queueing("LocalQueue", { clusterQueue: "q" }));
    await eventually(async () => (await kube.get("batch/v1", "Job", "work")).status.succeeded === 1);
    assert.equal((await kube.get("kueue.x-k8s.io/v1beta1", "ClusterQueue", "q")).spec.cohort, "all");
  });

  it("keeps its address and objects through an outage and new credentials", async () => {
    const old = clusters.access("a");
    const uid = async () => (await kube.get("v1", "Secret", "db", "theirs")).metadata.uid;
    const before = await uid();
    await clusters.stopApiServer("a");
    await clusters.clusters.get("a").provide();
    await assert.rejects(uid(), /ECONNREFUSED/);

    await clusters.renewCredentials("a");
    assert.equal(await uid(), before);
    const now = clusters.access("a");
    assert.equal(now.server, old.server);
    await assert.rejects(clientFor(old).version(), /certificate/);
    await assert.rejects(clientFor({ ...now, token: old.token }).version(), /status 401/);
  });
});

describe("npm start and flotilla sandbox, in a copy of the project", () => {
  const root = join(temporaryFolder(), "a user's clone");
  const folder = join(root, ".sandbox/dev");
  const shell = (command) => start(["sh", "-c", command], { cwd: root });
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" });

  async function succeed(command) {
    const { code, output } = await shell(command).done;
    assert.equal(code, 0, output);
    return output;
  }

  /** Every process that works in the copy, found without the sandbox's own records. */
  const processes = () =>
    readdirSync("/proc").filter((pid) => {
      try {
        return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(root);
      } catch {
        return false;
      }
    });

  function writeStack(nodes) {
    const cluster = { context: "real", kubeconfig: { secret: "login" }, nodes };
    const config = { "flotilla:secrets": { login: { secure: "v1:x" } }, "flotilla:clusters": { only: cluster } };
    return writeFile(join(root, "Pulumi.dev.yaml"), stringify({ config }));
  }

  before(async () => {
    const wanted = /^(bin|cli|components|fleet|sandbox|scripts|index\.ts|Pulumi\.yaml|.*\.json|\.gitignore)$/;
    for (const entry of readdirSync(PROJECT).filter((name) => wanted.test(name))) {
      cpSync(join(PROJECT, entry), join(root, entry), { recursive: true });
    }
    symlinkSync(join(PROJECT, "node_modules"), join(root, "node_modules"));
    await writeStack({ first: { labels: { zone: "a" } } });
    git("init", "--quiet");
    git("add", ".");
  });
  after(() => new Servers(folder).stop());

  it("leaves no process behind when it is interrupted", async () => {
    const { child, done } = shell("exec node scripts/bootstrap.js start");
    await eventually(() => new Servers(folder).isRunning("only.kube-apiserver"));
    child.kill("SIGINT");
    assert.equal((await done).code, 130);
    await eventually(() => assert.deepEqual(processes(), []));
  });

  it("starts afresh after that, deploys, says how to go on, and changes no tracked file", async () => {
    const output = await succeed("npm start");
    assert.match(output, /describes this fleet[\s\S]*only \(\w+\)\n {2}no workload[\s\S]*Starting 1 cluster/);
    assert.match(output, /only\n {2}first {2}no pods/);
    assert.match(output, /eval "\$\(npx flotilla sandbox env\)"[\s\S]*npx flotilla sandbox down/);
    assert.equal(git("diff", "--stat") + git("ls-files", "--others", "--exclude-standard"), "");
    assert.equal(statSync(folder).mode & 0o777, 0o700);
  });

  it("listens on loopback only", () => {
    const sockets = processes().flatMap((pid) => {
      const target = (fd) => (existsSync(`/proc/${pid}/fd/${fd}`) ? readlinkSync(`/proc/${pid}/fd/${fd}`) : "");
      return existsSync(`/proc/${pid}/fd`) ? readdirSync(`/proc/${pid}/fd`).map(target) : [];
    });
    const listeners = ["/proc/net/tcp", "/proc/net/tcp6"]
      .filter((table) => existsSync(table))
      .flatMap((table) => readFileSync(table, "utf8").split("\n"))
      .map((row) => row.trim().split(/\s+/))
      .filter((row) => row[3] === "0A" && sockets.includes(`socket:[${row[9]}]`));
    assert.deepEqual([...new Set(listeners.map((row) => row[1].split(":")[0]))], ["0100007F"]);
  });

  it("provides what a changed stack needs, for plain pulumi and kubectl", async () => {
    await writeStack({ first: { labels: { zone: "a" } }, second: { labels: { zone: "a" } } });
    await succeed("node bin/flotilla.js sandbox up");
    const output = await succeed(`set -e; eval "$(node bin/flotilla.js sandbox env)"
      pulumi up --yes --skip-preview; kubectl --context real get nodes --selector zone=a --output name`);
    assert.match(output, /\+ 1 created[\s\S]*node\/first\nnode\/second\n$/);
  });

  it("leaves nothing after down, and env then says how to start", async () => {
    assert.notDeepEqual(processes(), []);
    await succeed("node bin/flotilla.js sandbox down");
    await eventually(() => assert.deepEqual(processes(), []));
    assert.equal(existsSync(folder), false);
    const { code, stdout, stderr } = await shell("node bin/flotilla.js sandbox env").done;
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /^No sandbox is running\. Start one with: npx flotilla sandbox up\n$/);
  });
});
