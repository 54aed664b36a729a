// The university of examples/, on the real Kueue. Its jobs run until a test deletes them.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { deepMerge } from "../../components/common";
import { KUEUE_API } from "../../components/kueue";
import { clientFor, writeKubeconfig } from "../../sandbox/cluster/kubeconfig";
import { RUN_FOR } from "../../sandbox/cluster/stages";
import { jobManifest, spokeThatRan, workloadOf } from "../../sandbox/first-job";
import { eventually, type Live, startLive } from "../support/live";
import { ROOT } from "../support/offline";

const CLUSTERS = ["hub", "campus", "cloud"];
const SPOKES = ["campus", "cloud"];
const GPU = "nvidia.com/gpu";

/** tests/fixtures/kueue-setups/kueue-multikueue-topology.yaml, as a stack says it. */
const twoSidedSpoke = {
  nodes: { "placed-1": { labels: { "example.org/pool": "placed" } } },
  kueue: { quotas: { fleet: { placed: { cpu: 20, memory: "60Gi" } } } },
};
const TWO_SIDED = {
  "flotilla:kueue": {
    topologies: { "by-host": { levels: [{ nodeLabel: "kubernetes.io/hostname" }] } },
    flavors: { placed: { nodeLabels: { "example.org/pool": "placed" }, topologyName: "by-host" } },
    queues: { fleet: { namespaceSelector: {}, flavors: ["placed"] } },
    tenants: { default: { localQueues: { submit: { clusterQueue: "fleet" } } } },
  },
  "flotilla:clusters": { campus: twoSidedSpoke, cloud: twoSidedSpoke },
};

const university = parse(readFileSync(join(ROOT, "examples", "university.yaml"), "utf8")).config;

const isTrue = (object, type) =>
  object?.status?.conditions?.some((each) => each.type === type && each.status === "True");

/** `address` is `namespace/name`. */
function job(address, requests, { queue, priority, spec = {}, pod = {}, annotations = { [RUN_FOR]: "1h" } } = {}) {
  const [namespace, name] = address.split("/");
  const labels = { "kueue.x-k8s.io/queue-name": queue, "kueue.x-k8s.io/priority-class": priority };
  const base = jobManifest({ name, namespace, queue, requests });
  return deepMerge(
    { ...base, metadata: { name, namespace, labels } },
    { spec: { ...spec, template: { metadata: { annotations }, spec: pod } } },
  );
}

describe("a university's teams", () => {
  let live: Live;
  const hub = () => live.kube("hub");
  const submit = (...args) => hub().create(job(...args));
  const workload = (created) => workloadOf(hub().client, created);
  const podsOn = (cluster, { metadata }) =>
    live.kube(cluster).list("v1", "Pod", metadata.namespace, `job-name=${metadata.name}`);

  /** Waits until its pods run, and returns the cluster. */
  const runs = (created) =>
    eventually(
      async () => {
        const found = await workload(created);
        const cluster = found.status.clusterName ?? "hub";
        const pods = await podsOn(cluster, created);
        assert.ok(
          isTrue(found, "Admitted") && pods.length > 0 && pods.every(({ status }) => status.phase === "Running"),
        );
        return cluster;
      },
      { seconds: 90 },
    );

  async function why(address, flags = ["--stack", "test"]) {
    const { stdout, stderr, code } = await live.flotilla(["why", address, ...flags]);
    return code === 0 ? stdout.trim() : `${code}: ${stderr.trim()}`;
  }
  const answers = (address, pattern, flags?) =>
    eventually(async () => assert.match(await why(address, flags), pattern), { seconds: 45 });

  /** The names of the Workloads that any cluster has preempted. Events outlive them. */
  async function preempted() {
    const events = await Promise.all(CLUSTERS.map((cluster) => live.kube(cluster).list("v1", "Event")));
    const names = events
      .flat()
      .filter(({ reason }) => reason === "Preempted")
      .map(({ involvedObject }) => involvedObject.name);
    return [...new Set(names)];
  }

  /** Waits for the first preemption besides `earlier`, since its event is written later. */
  const newlyPreempted = (earlier = []) =>
    eventually(async () => {
      const names = (await preempted()).filter((name) => !earlier.includes(name));
      return names.length > 0 && names;
    });

  before(async () => {
    live = await startLive(deepMerge(university, TWO_SIDED));
    await live.up();
  });
  after(() => live?.stop());

  afterEach(async () => {
    for (const { metadata } of await hub().list("batch/v1", "Job"))
      await hub().delete("batch/v1", "Job", metadata.name, metadata.namespace);
    for (const cluster of CLUSTERS)
      await eventually(async () => assert.deepEqual(await live.kube(cluster).list(KUEUE_API, "Workload"), []));
  });

  it("has every queue Active, and nothing left to change", async () => {
    await eventually(
      async () => {
        const { code, output } = await live.flotilla(["status", "--stack", "test"]);
        assert.equal(code, 0, output);
      },
      { seconds: 60 },
    );
    await live.preview(["--refresh", "--expect-no-changes"]);
  });

  it("lends one team another's GPUs, and preempts exactly one job when the owner returns", async () => {
    const borrowers = [];
    for (const name of ["a", "b", "c", "d"]) {
      borrowers.push(await submit(`vision/${name}`, { [GPU]: "4" }));
      await runs(borrowers.at(-1));
    }
    // Kueue writes a queue's status some time after it admits a job.
    await eventually(async () => {
      const { stdout } = await live.flotilla(["queues", "--stack", "test", "--json"]);
      const usages = JSON.parse(stdout).queues.filter(({ queue }) => queue === "vision");
      assert.deepEqual(
        usages.map(({ cluster, running, resources }) => [
          cluster,
          running,
          resources.find((each) => each.resource === GPU).borrowed,
        ]),
        [
          ["hub", 4, "0"],
          ["campus", 2, "4"],
          ["cloud", 2, "4"],
        ],
      );
    });
    assert.match(
      (await live.flotilla(["queues", "--stack", "test"])).stdout,
      /nvidia\.com\/gpu +██████████\+ +8 +4 +4\n/,
    );

    await runs(await submit("language/owner", { [GPU]: "4" }));
    const [victim, ...others] = await newlyPreempted();
    assert.deepEqual(others, []);
    const name = /^job-(\w)-/.exec(victim)[1];
    await answers(
      `vision/${name}`,
      /waits in queue default\.\n {2}campus: it lacks 4 of nvidia.com\/gpu in flavor a100\.\n {2}cloud: it lacks 4 .*\n {2}Kueue has stopped it 1 time/,
    );
    for (const each of borrowers.filter(({ metadata }) => metadata.name !== name)) await runs(each);
    assert.deepEqual(await preempted(), [victim]);
  });

  it("runs a small job past one that waits on the spokes", async () => {
    for (const name of ["one", "two"]) await runs(await submit(`vision/${name}`, { [GPU]: "6" }));
    const large = await submit("vision/large", { [GPU]: "4" });
    await answers("vision/large", /campus: it lacks 2 of nvidia.com\/gpu.*\n.*cloud: it lacks 2 of/);
    const spoke = await runs(await submit("vision/small", { [GPU]: "2" }));
    assert.ok(!isTrue(await workload(large), "Admitted"));
    const logs = `kubectl --context uni-${spoke} --kubeconfig \\S+ --namespace vision logs job/small`;
    await answers("vision/small", new RegExp(`^Job vision/small runs on ${spoke}\\.\\n {2}Logs: ${logs}$`));
  });

  it("lets an urgent job displace one low job", async () => {
    // One lab fills both spokes. With a borrower from the other, the victim would depend on where each job had landed.
    for (const name of ["low-1", "low-2", "low-3", "low-4"])
      await runs(await submit(`vision/${name}`, { [GPU]: "4" }, { priority: "whenever" }));
    const settled = await preempted();
    await runs(await submit("vision/urgent", { [GPU]: "4" }, { priority: "deadline" }));
    assert.match((await newlyPreempted(settled)).join(), /^job-low-\d-\w+$/);
  });

  it("holds a job at a provisioning check on its spoke, until the autoscaler has passed it", async () => {
    const created = await submit("physics/burst", { cpu: "100" }, { queue: "burst" });
    await answers("physics/burst", /cloud: it has its quota, and waits for the check new-nodes/);
    assert.deepEqual(await podsOn("cloud", created), []);
    const request = await eventually(async () => {
      const [first] = await live.kube("cloud").list("autoscaling.x-k8s.io/v1", "ProvisioningRequest", "physics");
      return first ?? false;
    });
    assert.equal(request.spec.provisioningClassName, "best-effort-atomic-scale-up.autoscaling.x-k8s.io");
    const condition = {
      type: "Provisioned",
      status: "True",
      reason: "Provisioned",
      message: "",
      lastTransitionTime: "2026-01-01T00:00:00Z",
    };
    await live.kube("cloud").patch(
      {
        ...request,
        metadata: { ...request.metadata, resourceVersion: undefined },
        status: { conditions: [condition] },
      },
      "status",
    );
    assert.equal(await runs(created), "cloud");
  });

  it("takes a topology job through the hub, and keeps its pods in one rack", async () => {
    const annotations = { [RUN_FOR]: "1h", "kueue.x-k8s.io/podset-required-topology": "example.edu/rack" };
    const spec = { parallelism: 4, completions: 4 };
    const created = await submit("physics/mpi", { cpu: "8" }, { queue: "simulation", spec, annotations });
    assert.equal(await runs(created), "campus");
    const nodes = new Set((await podsOn("campus", created)).map((pod) => pod.spec.nodeName));
    assert.match([...nodes].join(), /^ib-\d$/);
  });

  it("runs the two-sided setup of Kueue's own manual", async () => {
    const annotations = { "kueue.x-k8s.io/podset-required-topology": "kubernetes.io/hostname" };
    const created = await submit("default/placed", { cpu: "15" }, { queue: "submit", annotations });
    assert.ok(SPOKES.includes(await spokeThatRan(hub().client, created)));
    await answers("default/placed", /^Job default\/placed has succeeded on (campus|cloud)\./);
  });

  it("runs a hub's own queue on the hub", async () => {
    assert.equal(await runs(await submit("students/homework", { cpu: "6" }, { queue: "statistics" })), "hub");
    await submit("students/next", { cpu: "6" }, { queue: "robotics" });
    await answers("students/next", /waits in queue robotics on hub\.\n {2}It lacks 4 of cpu in flavor cpu\.$/);
  });

  describe("at submission", () => {
    const container = (name, resources, rest = {}) => ({ name, image: "x", resources, ...rest });
    const gpus = (amount) => ({ limits: { [GPU]: amount } });
    const pods = (parallelism, completions = parallelism) => ({ spec: { parallelism, completions } });
    const withPod = (pod) => job("vision/x", { cpu: "1" }, { pod });
    const partial = (least) =>
      deepMerge(job("vision/x", { [GPU]: "3" }, pods(3)), {
        metadata: { annotations: { "kueue.x-k8s.io/job-min-parallelism": least } },
      });
    const verdictOn = (manifest) =>
      hub()
        .client.create(manifest, { dryRun: "All" })
        .then(
          () => "accepted",
          ({ message }) => message,
        );

    // biome-ignore format: a table
    const CASES = {
      "all that it can borrow": [job("vision/x", { [GPU]: "8", cpu: "64", memory: "256Gi" }), /^accepted$/],
      "one GPU more": [job("vision/x", { [GPU]: "9" }), /asks for 9 of nvidia.com\/gpu, and the most that one spoke can give it in queue vision is 8, on campus/],
      "too much memory": [job("vision/x", { memory: "257Gi" }), /asks for 263168Mi of memory.* is 256Gi/],
      "three pods of three": [job("vision/x", { [GPU]: "3" }, pods(3)), /asks for 9 of/],
      "fractions that add up exactly": [job("vision/x", { cpu: "100m" }, pods(640)), /^accepted$/],
      "fewer completions than pods": [job("vision/x", { [GPU]: "3" }, pods(3, 2)), /^accepted$/],
      "no pods": [job("vision/x", { [GPU]: "9" }, pods(0, 1)), /^accepted$/],
      "a smaller size that it would take": [partial("2"), /^accepted$/],
      "a limit without a request": [withPod({ containers: [container("a", gpus("5")), container("b", gpus("4"))] }), /asks for 9 of/],
      "a limit above its request": [withPod({ containers: [container("a", { requests: { cpu: "1" }, limits: { cpu: "99" } })] }), /^accepted$/],
      "an init container, which runs alone": [withPod({ containers: [container("a", gpus("8"))], initContainers: [container("b", gpus("8"))] }), /^accepted$/],
      "an init container that is too large": [withPod({ initContainers: [container("b", gpus("9"))] }), /asks for 9 of/],
      "a sidecar, which runs beside": [withPod({ containers: [container("a", gpus("8"))], initContainers: [container("b", gpus("1"), { restartPolicy: "Always" })] }), /asks for 9 of/],
      "no requests": [withPod({ containers: [container("a", undefined)] }), /^accepted$/],
      "a resource without quota": [job("vision/x", { "example.com/fpga": "1" }), /asks for example.com\/fpga, of which no spoke has quota/],
      "none of such a resource": [job("vision/x", { "example.com/fpga": "0" }), /^accepted$/],
      "a resource of another queue": [job("physics/x", { [GPU]: "1" }, { queue: "burst" }), /no spoke has quota of that in queue burst/],
      "somebody else's LocalQueue": [job("vision/x", { [GPU]: "99" }, { queue: "theirs" }), /^accepted$/],
    };

    it("refuses just the Jobs that fit on no spoke, and says why", async () => {
      for (const [what, [manifest, verdict]] of Object.entries(CASES))
        assert.match(await verdictOn(manifest), verdict, what);
    });

    it("runs the largest Job that it accepts", async () => {
      assert.ok(SPOKES.includes(await runs(await hub().create(CASES["all that it can borrow"][0]))));
    });

    it("warns of a queue or a priority that the stack does not know, and of a Job that names no queue", async () => {
      async function warningsOn(...args) {
        const { warnings } = hub().client;
        const earlier = warnings.length;
        assert.equal(await verdictOn(job(...args)), "accepted");
        return warnings.slice(earlier).join();
      }
      assert.equal(await warningsOn("vision/x", { cpu: "1" }, { priority: "deadline" }), "");
      assert.match(
        await warningsOn("physics/x", { cpu: "1" }, { queue: "brust" }),
        /no queue brust .* has: burst, simulation\./,
      );
      assert.match(
        await warningsOn("vision/x", { cpu: "1" }, { priority: "now" }),
        /no priority class now.* has: deadline, whenever\./,
      );
      assert.match(await warningsOn("physics/x", { cpu: "1" }), /names no queue, so it runs on the hub itself/);
    });
  });

  describe("a submitter", () => {
    const clients = {};
    let ownStack;

    before(async () => {
      const contexts = new Map();
      for (const cluster of CLUSTERS) {
        await live.kubectl(cluster, ["--namespace", "vision", "create", "serviceaccount", "pipeline"]);
        const token = (await live.kubectl(cluster, ["--namespace", "vision", "create", "token", "pipeline"])).trim();
        contexts.set(`uni-${cluster}`, { ...live.access(cluster), token });
        clients[cluster] = clientFor({ ...live.access(cluster), token });
      }
      const [path, file] = ["own-kubeconfig", "own-stack.yaml"].map((name) => join(live.folder, name));
      writeKubeconfig(path, contexts);
      const clusters = Object.fromEntries(CLUSTERS.map((name) => [name, { kubeconfig: { path } }]));
      writeFileSync(
        file,
        stringify(
          { config: deepMerge(university, { "flotilla:clusters": clusters }) },
          { aliasDuplicateObjects: false },
        ),
      );
      ownStack = ["--file", file];
    });
    after(() => {
      for (const client of Object.values(clients)) client.close();
    });

    const isForbidden = { status: 403 };

    it("submits, follows and cancels a job with its own credentials", async () => {
      const created = await clients.hub.create(job("vision/mine", { [GPU]: "1" }), {});
      const spoke = await runs(created);
      await answers("vision/mine", new RegExp(`runs on ${spoke}\\.\\n {2}Logs: `), ownStack);
      assert.equal(
        await live.kubectl(spoke, [
          "auth",
          "can-i",
          "get",
          "pods",
          "--subresource=log",
          "-n",
          "vision",
          "--as=system:serviceaccount:vision:pipeline",
        ]),
        "yes\n",
      );
      const printed = [];
      await eventually(async () => {
        const { stdout } = await live.flotilla(["queues", ...ownStack]);
        printed.push(stdout);
        assert.match(stdout, /^vision +hub +1 +0[\s\S]*only the queues that you may read/m);
      });
      assert.doesNotMatch(printed.join(), /language/);
      await clients.hub.delete({ apiVersion: "batch/v1", kind: "Job", ...created.metadata });
      await eventually(async () => assert.deepEqual(await podsOn(spoke, created), []));
    });

    it("is refused in another team's namespace, on a spoke, and on any queue's spec", async () => {
      await assert.rejects(clients.hub.create(job("language/theirs", { cpu: "1" }), {}), isForbidden);
      await assert.rejects(clients.campus.create(job("vision/direct", { cpu: "1" }), {}), isForbidden);
      const queues = [
        { kind: "ClusterQueue", name: "vision" },
        { kind: "LocalQueue", name: "default", namespace: "vision" },
      ];
      for (const client of Object.values(clients))
        for (const queue of queues)
          await assert.rejects(
            client.patch({ apiVersion: KUEUE_API, ...queue }, { spec: { stopPolicy: "Hold" } }),
            isForbidden,
          );
      assert.match(
        await why("language/theirs", ownStack),
        /^1: Found no job.*\n {2}hub: you may not read the jobs in language\./,
      );
    });

    it("gets no privileged pod on a spoke, and is told so", async () => {
      await clients.hub.create(job("vision/root", { cpu: "1" }, { pod: { hostPID: true } }), {});
      await answers("vision/root", /is admitted on \w+, but has no pod: .*violates PodSecurity "baseline/);
    });
  });

  describe("why", () => {
    const setStop = (cluster, stopPolicy) =>
      live
        .kube(cluster)
        .patch({ apiVersion: KUEUE_API, kind: "ClusterQueue", metadata: { name: "vision" }, spec: { stopPolicy } });

    it("names an unknown queue or priority, and a job that is not there", async () => {
      await submit("physics/lost", { cpu: "1" }, { queue: "brust" });
      await submit("vision/eager", { cpu: "1" }, { priority: "now" });
      await answers("physics/lost", /its queue brust is unknown in the namespace physics\.\n.*burst, simulation\./);
      await answers("vision/eager", /its priority class now is unknown\.\n.*deadline, whenever\./);
      assert.match(await why("vision/nothing"), /^1: Found no job vision\/nothing\./);
    });

    it("says that a job is larger than any one spoke, where no policy has refused it", async () => {
      const localQueue = {
        apiVersion: KUEUE_API,
        kind: "LocalQueue",
        metadata: { name: "theirs", namespace: "vision" },
        spec: { clusterQueue: "vision" },
      };
      for (const cluster of CLUSTERS) await live.kube(cluster).create(localQueue);
      await submit("vision/huge", { [GPU]: "10" }, { queue: "theirs" });
      await answers(
        "vision/huge",
        /is larger than any one spoke.*\n {2}campus: .* 8 of nvidia.com\/gpu in flavor a100\.\n {2}cloud: /,
      );
    });

    it("says why a pod is not scheduled", async () => {
      await submit("vision/picky", { cpu: "1" }, { pod: { nodeSelector: { disk: "none" } } });
      await answers(
        "vision/picky",
        /but does not run yet\.\n {2}1 pod is not scheduled: .*didn't match Pod's node affinity/,
      );
    });

    it("says that a queue is held, on the hub or on a spoke", async () => {
      await setStop("hub", "Hold");
      await submit("vision/held", { cpu: "1" });
      await answers(
        "vision/held",
        /waits in queue default\.\n {2}hub: the queue vision is held, by stopPolicy Hold\.$/,
      );
      for (const spoke of SPOKES) await setStop(spoke, "Hold");
      await setStop("hub", "None");
      await answers("vision/held", /campus: the queue vision is held.*\n {2}cloud: the queue vision is held/);
    });

    it("says that a spoke is disconnected", async () => {
      await live.stopApiServer("cloud");
      try {
        await submit("vision/far", { cpu: "1" });
        await answers("vision/far", /campus: the queue vision is held.*\n {2}cloud: it is disconnected from the hub: /);
        const { code, stdout } = await live.flotilla(["queues", "--stack", "test"]);
        assert.deepEqual([code, /campus \(held\)[\s\S]*cloud could not be asked/.test(stdout)], [1, true], stdout);
      } finally {
        await live.startApiServer("cloud");
      }
    });
  });
});
