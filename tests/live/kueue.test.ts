// The real Kueue on a hub and two spokes. The tests build on each other, in order.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { parse } from "yaml";
import { KUEUE_API } from "../../components/kueue/manifests";
import { planFile } from "../../fleet/plan";
import { clientFor } from "../../sandbox/cluster/kubeconfig";
import { jobManifest, spokeThatRan, submitFirstJob, workloadOf } from "../../sandbox/first-job";
import { eventually, type Live, startLive } from "../support/live";
import { letGo, longJob, podsOf } from "../unit/kueue/long-job";

const KINDS = [
  "LocalQueue",
  "ClusterQueue",
  "ResourceFlavor",
  "AdmissionCheck",
  "MultiKueueConfig",
  "MultiKueueCluster",
];

const kueue = {
  mode: "direct",
  existingNamespaces: ["team-b"],
  flavors: { cpu: {}, spot: { tolerations: [{ key: "spot", operator: "Exists", value: "" }] } },
  queues: {
    batch: { namespaces: ["team-a"], flavors: ["cpu", "spot"], cohort: "all" },
    training: { namespaces: ["team-a", "team-b"], flavors: ["cpu"] },
    edge: { namespaces: ["team-a"], flavors: ["cpu"] },
  },
};
const clusters = {
  hub: { role: "hub", context: "hub" },
  east: {
    context: "east",
    nodes: { "east-1": {} },
    kueue: {
      quotas: {
        // Spellings that Kueue's webhook would rewrite.
        batch: { cpu: { cpu: "4.0", memory: "1024Mi" }, spot: { cpu: { nominalQuota: "0.5", lendingLimit: "0.25" } } },
        training: { cpu: { cpu: 2 } },
      },
    },
  },
  west: {
    context: "west",
    nodes: { "west-1": {} },
    kueue: { quotas: { batch: { cpu: { cpu: "3500m", memory: "1G" } }, edge: { cpu: { cpu: 2 } } } },
  },
};

const isActive = (object) => object.status?.conditions?.find(({ type }) => type === "Active")?.status === "True";

/** Forwards to a loopback port, but only once it is opened. */
async function closedGate(port) {
  const sockets = [];
  const gate = { isOpen: false, port: 0, close() {} };
  const server = createServer((socket) => {
    if (!gate.isOpen) return void socket.destroy();
    const onward = connect(port, "127.0.0.1");
    for (const each of [socket, onward]) sockets.push(each.on("error", () => each.destroy()));
    socket.pipe(onward).pipe(socket);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  gate.port = server.address().port;
  gate.close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return gate;
}

describe("Kueue in direct mode", () => {
  let live: Live;
  let gate;
  let oldToken;
  let westToken;
  let outOfSight;
  let stranded;
  let jobs = 0;
  const config = { "flotilla:kueue": kueue, "flotilla:clusters": clusters };
  const reconfigure = () => live.setConfig(config, { redirect: false, provide: false });
  const list = (cluster, kind) => live.kube(cluster).list(KUEUE_API, kind);
  const names = async (cluster, kind) => (await list(cluster, kind)).map(({ metadata }) => metadata.name);
  const submit = (queue, cpu = "100m", namespace = "team-a") =>
    live.kube("hub").create(jobManifest({ name: `job-${++jobs}`, namespace, queue, requests: { cpu } }));
  const run = async (...job) => spokeThatRan(live.kube("hub").client, await submit(...job));

  /** Submits a Job that does not end by itself, and waits until both ends know that it runs on `spoke`. */
  async function startOn(spoke, ...args) {
    const job = await live.kube("hub").create(longJob(...args));
    await eventually(async () =>
      assert.equal((await workloadOf(live.kube("hub").client, job)).status.clusterName, spoke),
    );
    await eventually(async () => (await podsOf(live.kube(spoke), job)).length === 1);
    return job;
  }

  async function finishOn(spoke, job) {
    await letGo(live.kube(spoke), job, `${spoke}-1`);
    assert.equal(await spokeThatRan(live.kube("hub").client, job), spoke);
  }

  /** A cluster's name for each pod that it has made for the Job. Events outlive the pods. */
  async function startsOf({ metadata }) {
    const starts = ["hub", "east", "west"].map(async (cluster) =>
      (await live.kube(cluster).list("v1", "Event", metadata.namespace))
        .filter(({ reason, involvedObject }) => reason === "SuccessfulCreate" && involvedObject.name === metadata.name)
        .map(() => cluster),
    );
    return (await Promise.all(starts)).flat();
  }

  /** West has less room in `batch` than east, so a Job that fills east sends the next one there. */
  async function joinWestWithJob(name) {
    const quotas = { batch: { cpu: { cpu: 3 } }, edge: { cpu: { cpu: 1 } } };
    clusters.west = { context: "west", nodes: { "west-1": {} }, kueue: { quotas } };
    await reconfigure();
    await live.up();
    const filler = await startOn("east", `before-${name}`, "batch", "3500m");
    const job = await startOn("west", name, "batch", "1");
    await finishOn("east", filler);
    return job;
  }

  async function refusal(...flags) {
    await reconfigure();
    const { code, output, changes } = await live.pulumi(["up", "--yes", "--skip-preview", ...flags]);
    assert.notEqual(code, 0, output);
    assert.deepEqual(
      changes.filter(({ type }) => type !== "pulumi:pulumi:Stack"),
      [],
    );
    return output;
  }

  async function hubsToken(spoke) {
    const secret = await live.kube("hub").get("v1", "Secret", `flotilla-multikueue-${spoke}`, "kueue-system");
    return parse(atob(secret.data.kubeconfig)).users[0].user.token;
  }

  async function statusWith(token, spoke, path) {
    const client = clientFor({ ...live.access(spoke), token });
    return client
      .request(path, {})
      .then(
        () => 200,
        ({ status, message }) => status ?? Number(/status (\d+)/.exec(message)?.[1]),
      )
      .finally(() => client.close());
  }

  before(async () => {
    live = await startLive(config, { redirect: false });
  });
  after(async () => {
    gate?.close();
    await live?.stop();
  });

  it("ends `up` with every connection and check Active, and shows no token", async () => {
    const preview = await live.preview(["--diff"]);
    const { output, changes } = await live.up(["--diff"]);
    assert.deepEqual(preview.changes.map(({ name }) => name).sort(), changes.map(({ name }) => name).sort());
    assert.deepEqual((await list("hub", "MultiKueueCluster")).map(isActive), [true, true]);
    assert.deepEqual((await list("hub", "AdmissionCheck")).map(isActive), [true, true, true]);
    const token = await hubsToken("east");
    for (const text of [output, live.state()]) assert.ok(!text.includes(token) && !text.includes(btoa(token)));
  });

  it("finds nothing to change once Kueue has worked on the objects", async () => {
    await live.preview(["--refresh", "--expect-no-changes"]);
  });

  it("runs each Job on the spoke that has quota in its queue, and on no other", async () => {
    const ran = await Promise.all([run("training"), run("edge"), run("training", "1", "team-b"), run("edge", "1")]);
    assert.deepEqual(ran, ["east", "west", "east", "west"]);
    // Events outlive the copies that the hub makes on a spoke and then removes.
    const seenOn = async (spoke) =>
      new Set(
        (await live.kube(spoke).list("v1", "Event")).flatMap((each) => each.involvedObject.name.match(/job-\d/) ?? []),
      );
    await eventually(async () => assert.deepEqual(await seenOn("east"), new Set(["job-1", "job-3"])));
    await eventually(async () => assert.deepEqual(await seenOn("west"), new Set(["job-2", "job-4"])));
  });

  it("runs the first job of `npm start`", async () => {
    const report = await submitFirstJob(live.sandbox, (await planFile(live.stackFile)).stack);
    assert.match(report, /^Job team-a\/first-job-\w+, submitted to queue batch on hub, completed on (east|west)\.$/);
  });

  it("refuses a Job that fits in the spokes' sum but on neither", async () => {
    await assert.rejects(
      submit("batch", "6"),
      /asks for 6 of cpu, and the most that one spoke can give it .* is 4, on east/,
    );
  });

  it("lets the hub see jobs on a spoke, and nothing else", async () => {
    const token = await hubsToken("east");
    const paths = ["/apis/batch/v1/jobs", "/api/v1/secrets", "/api/v1/pods", `/apis/${KUEUE_API}/clusterqueues`];
    assert.deepEqual(await Promise.all(paths.map((path) => statusWith(token, "east", path))), [200, 403, 403, 403]);
  });

  it("waits for a spoke's new address, in an `up` that also rotates a token and drops a flavor and a queue", async () => {
    [oldToken, westToken] = [await hubsToken("east"), await hubsToken("west")];
    gate = await closedGate(Number(new URL(live.access("west").server).port));
    Object.assign(clusters.west, { apiServer: `https://127.0.0.1:${gate.port}`, tlsServerName: "kubernetes" });
    clusters.east.rotate = { multikueue: 2 };
    delete clusters.east.kueue.quotas.batch.spot;
    delete clusters.west.kueue.quotas.edge;
    await reconfigure();

    const { uid } = (await live.kube("hub").get(KUEUE_API, "MultiKueueCluster", "west")).metadata;
    const up = live.up();
    const refused = eventually(async () => {
      const { metadata, status } = await live.kube("hub").get(KUEUE_API, "MultiKueueCluster", "west");
      return metadata.uid !== uid && status.conditions[0].status === "False";
    });
    assert.equal(await Promise.race([up.then(() => "ended"), refused.then(() => "waits")]), "waits");
    gate.isOpen = true;
    await up;
    assert.deepEqual((await list("hub", "MultiKueueCluster")).map(isActive), [true, true]);
  });

  it("then dispatches the next Job, and refuses the old token", async () => {
    assert.equal(await run("training"), "east");
    assert.notEqual(await hubsToken("east"), oldToken);
    assert.equal(await hubsToken("west"), westToken);
    await eventually(async () => assert.equal(await statusWith(oldToken, "east", "/apis/batch/v1/jobs"), 401));
  });

  it("leaves nothing of the dropped flavor and queue", async () => {
    assert.deepEqual(await names("east", "ResourceFlavor"), ["cpu"]);
    assert.deepEqual(await names("west", "ClusterQueue"), ["batch"]);
    assert.deepEqual(await names("hub", "ClusterQueue"), ["batch", "training"]);
    assert.deepEqual(await names("hub", "AdmissionCheck"), ["multikueue-batch", "multikueue-training"]);
  });

  it("does the hub's part while a spoke is excluded and down, even with a new queue and token for that spoke", async () => {
    gate.close();
    await eventually(async () => !isActive(await live.kube("hub").get(KUEUE_API, "MultiKueueCluster", "west")));
    clusters.west.rotate = { multikueue: 2 };
    clusters.west.kueue.quotas = { batch: { cpu: { cpu: 5 } }, edge: { cpu: { cpu: 1 } } };
    await reconfigure();
    await live.stopApiServer("west");
    const { output } = await live.up(["--exclude", "**::west/**"]);
    assert.match(output, /west is unreachable/);
    assert.deepEqual(await names("hub", "ClusterQueue"), ["batch", "edge", "training"]);
    const { spec } = await live.kube("hub").get(KUEUE_API, "ClusterQueue", "batch");
    assert.equal(
      spec.resourceGroups[0].flavors[0].resources[0].nominalQuota,
      "18",
      "east's 4 and west's 5, with headroom",
    );
    assert.equal(await run("batch"), "east");
    await live.startApiServer("west");
  });

  it("goes to mode local and drops a whole spoke in one `up`, and keeps the queues that stay", async () => {
    const uidOf = async (cluster) => (await live.kube(cluster).get(KUEUE_API, "ClusterQueue", "batch")).metadata.uid;
    const before = [await uidOf("hub"), await uidOf("east")];
    outOfSight = await startOn("east", "out-of-sight", "batch", "3600m");
    kueue.mode = "local";
    clusters.hub.kueue = { quotas: { batch: { cpu: { cpu: 1 } } } };
    delete clusters.east.rotate;
    delete clusters.west;
    await reconfigure();
    assert.match((await live.up()).output, /never learn that these have ended.*\s+Job team-a\/out-of-sight/);
    await letGo(live.kube("east"), outOfSight, "east-1");
    assert.deepEqual([await uidOf("hub"), await uidOf("east")], before);
    const left = async (cluster) => (await Promise.all(KINDS.map((kind) => names(cluster, kind)))).flat();
    assert.deepEqual(await left("hub"), ["batch", "batch", "cpu"]);
    assert.deepEqual(await left("west"), []);
    assert.equal(
      await live.kube("east").find("v1", "ServiceAccount", "flotilla-multikueue", "kueue-system"),
      undefined,
    );
    const job = await live
      .kube("east")
      .create(jobManifest({ name: "own", namespace: "team-a", queue: "batch", requests: { cpu: "1" } }));
    await eventually(async () =>
      (await workloadOf(live.kube("east").client, job)).status.conditions.some(({ type }) => type === "Finished"),
    );
  });

  it("a running job holds up a retirement and runs once", async () => {
    kueue.mode = "direct";
    delete clusters.hub.kueue;
    const job = await joinWestWithJob("long");
    // No other spoke serves this one's queue, so it cannot start again.
    const alone = await startOn("west", "alone", "edge");
    const { west } = clusters;
    const named = /Spoke west would leave a queue in which it runs 1 job\..*\s+Job team-a\/long, in queue batch\s+Take/;

    delete clusters.west;
    const output = await refusal();
    assert.match(output, named, "only the hub knows of a removed entry");

    const [, key, value] = /set kueue\.(\w+) of west to (\w+) and run pulumi up/.exec(output);
    clusters.west = { ...west, kueue: { ...west.kueue, [key]: value } };
    await reconfigure();
    await live.up();
    assert.equal(await run("batch"), "east");
    clusters.west.retire = true;
    assert.match(await refusal(), named, "a hold is not enough");
    await finishOn("west", job);

    const up = live.up();
    const deleting = eventually(async () =>
      Boolean((await live.kube("hub").get(KUEUE_API, "ClusterQueue", "edge")).metadata.deletionTimestamp),
    );
    assert.equal(await Promise.race([up.then(() => "ended"), deleting.then(() => "waits")]), "waits");
    await finishOn("west", alone);
    await up;
    assert.deepEqual([await names("west", "ClusterQueue"), await names("hub", "MultiKueueCluster")], [[], ["east"]]);
    assert.deepEqual([await startsOf(job), await startsOf(alone)], [["west"], ["west"]]);
  });

  it("has not started again the Job that it lost sight of in mode local", async () => {
    assert.equal(await spokeThatRan(live.kube("hub").client, outOfSight), "east");
    assert.deepEqual(await startsOf(outOfSight), ["east"]);
  });

  it("refuses a retirement on the spoke's word while the hub is excluded and down", async () => {
    stranded = await joinWestWithJob("stranded");
    clusters.west.retire = true;
    await live.stopApiServer("hub");
    const output = await refusal("--exclude", "**::hub/**").finally(() => live.startApiServer("hub"));
    assert.match(output, /Spoke west would leave.*\s+Job team-a\/stranded/);
  });

  it("retires that spoke as dead, and its job then does start on another", async () => {
    clusters.west.retire = "dead";
    await reconfigure();
    await live.up();
    await eventually(async () => assert.deepEqual(await startsOf(stranded), ["east", "west"]));
    await finishOn("east", stranded);
  });

  // https://github.com/kubernetes-sigs/kueue/issues/1253
  it("destroys a hub and its spoke with nothing left in Terminating, and keeps the tenants' namespaces", async () => {
    await live.destroy();
    for (const cluster of ["hub", "east"]) {
      for (const kind of KINDS) assert.deepEqual(await names(cluster, kind), [], `${kind} on ${cluster}`);
      const secrets = await live.kube(cluster).list("v1", "Secret", undefined, "app.kubernetes.io/part-of=kueue");
      assert.deepEqual(secrets, []);
      assert.equal((await live.kube(cluster).get("v1", "Namespace", "team-a")).status.phase, "Active");
    }
  });
});
