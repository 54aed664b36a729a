import assert from "node:assert/strict";
import { output } from "@pulumi/pulumi";
import { parse } from "yaml";
import { KueueAddonHub, KueueAddonSpoke } from "../../../components";
import { manifest, manifests, planOf, recordComponent } from "../../support/offline";
import { fleet } from "./stacks";

const recordingOf = async (config) => (await planOf(config)).recording;
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);

function dependenciesOf({ resources }, name) {
  return resources.find((each) => each.name === name).options.dependsOn;
}

/** Asserts that each resource depends on the next, and so is deleted before it. */
function assertChain(recording, ...names) {
  for (const [index, next] of names.slice(1).entries()) {
    assert.ok(dependenciesOf(recording, names[index]).includes(next), `${names[index]} -> ${next}`);
  }
}

describe("Kueue's direct mode", () => {
  const kubeconfigOf = (recording, spoke) =>
    parse(manifest(recording, "Secret", `flotilla-multikueue-${spoke}`).stringData.kubeconfig);

  // https://github.com/kubernetes-sigs/kueue/issues/1253, https://github.com/pulumi/pulumi-kubernetes/issues/4396
  it("orders everything from the hub's queue down to the spoke's account", async () => {
    const recording = await recordingOf(fleet());
    const onHub = [
      "local-queue/team-a/batch",
      "cluster-queue/batch",
      "admission-check/batch",
      "multikueue-config/batch",
      "multikueue-cluster/west",
      "kubeconfig/west",
    ];
    assertChain(
      recording,
      ...onHub.map((child) => `hub/kueue/${child}`),
      "west/kueue/token",
      "west/kueue/service-account",
    );
    const onSpoke = ["token", "local-queue/team-a/batch", "cluster-queue/batch", "flavor/cpu"];
    assertChain(recording, ...onSpoke.map((child) => `west/kueue/${child}`));
    assertChain(recording, "west/kueue/token", "west/kueue/cluster-role-binding", "west/kueue/cluster-role");
    assertChain(recording, "hub/kueue/cluster-queue/batch", "hub/kueue/flavor/multikueue");
  });

  it("makes the token, and nothing else of the spoke's, wait for the mesh", async () => {
    const meshed = (index, gateway) => ({
      network: {
        podCidr: `10.${index}0.0.0/16`,
        serviceCidr: `10.${index}1.0.0/16`,
        wireguardCidr: `10.4.${index}.0/24`,
        nodeCidrs: [`192.168.${index}.0/24`],
      },
      nodes: { one: {} },
      kilo: { distribution: "kubeadm", cni: "flannel", gateway: { node: "one", ...gateway } },
    });
    const config = fleet(
      {},
      { hub: meshed(1, { endpoint: "198.51.100.1:51820" }), west: meshed(2, { keepalive: 25 }) },
    );
    const waiting = (await recordingOf(config)).resources.filter(
      ({ name, options }) =>
        name.startsWith("west/kueue") && options.dependsOn.some((other) => other.startsWith("hub/kilo")),
    );
    assert.deepEqual(
      waiting.map(({ name }) => name),
      ["west/kueue/token"],
    );
  });

  it("dials the kubeconfig's address unless the spoke gives another", async () => {
    const recording = await recordingOf(
      fleet({}, { west: { apiServer: "https://10.9.0.1:6443", tlsServerName: "kubernetes" } }),
    );
    assert.equal(kubeconfigOf(recording, "east").clusters[0].cluster.server, "https://east.placeholder.invalid");
    const { server, "tls-server-name": name } = kubeconfigOf(recording, "west").clusters[0].cluster;
    assert.deepEqual([server, name], ["https://10.9.0.1:6443", "kubernetes"]);
  });

  it("changes the token and the hub's kubeconfig alone when one spoke rotates", async () => {
    const before = await recordingOf(fleet());
    const after = await recordingOf(fleet({}, { west: { rotate: { multikueue: 2 } } }));
    const changed = after.resources.filter(
      (each, index) => JSON.stringify(each) !== JSON.stringify(before.resources[index]),
    );
    assert.deepEqual(
      changed.map(({ name }) => name),
      ["west/kueue/token", "hub/kueue/kubeconfig/west"],
    );
  });

  it("changes no object when a spoke is renamed and keeps its id", async () => {
    const renamed = fleet({}, { west: null, atlantic: { ...fleet().clusters.west, id: "west" } });
    const objects = async (config) =>
      Object.fromEntries((await recordingOf(config)).resources.map(({ name, inputs }) => [name, inputs]));
    assert.deepEqual(await objects(renamed), await objects(fleet()));
  });

  it("grants the hub the enabled kinds of job, and no others", async () => {
    const granted = async (kueue) =>
      manifest(await recordingOf(fleet(kueue)), "ClusterRole", "flotilla-multikueue", "west").rules.flatMap(
        ({ apiGroups, resources }) =>
          resources.filter((each) => !each.endsWith("/status")).map((each) => `${each}.${apiGroups}`),
      );
    assert.deepEqual(await granted({}), ["workloads.kueue.x-k8s.io", "jobs.batch"]);
    assert.deepEqual(await granted({ frameworks: ["ray.io/rayjob", "pod", "ray.io/raycluster"] }), [
      "workloads.kueue.x-k8s.io",
      "pods.",
      "rayclusters.ray.io",
      "rayjobs.ray.io",
    ]);
  });
});

describe("Kueue's ocm mode", () => {
  const ocm = (settings, clusters) => recordingOf(fleet({ mode: "ocm", ocm: settings }, clusters));
  const selectorOf = (recording, name) =>
    manifest(recording, "Placement", name).spec.predicates[0].requiredClusterSelector.celSelector.celExpressions[0];

  it("gives each spoke its own template, named by version, and keeps every spoke in a first placement", async () => {
    const north = {
      context: "north",
      kueue: { managedCluster: "x1", quotas: { batch: { cpu: { cpu: "6.5", memory: "0.5Gi" } } } },
    };
    const recording = await ocm({}, { north });
    assert.deepEqual(namesOf(manifests(recording, "AddOnTemplate")), [
      "kueue-addon-0.1.4-east",
      "kueue-addon-0.1.4-west",
      "kueue-addon-0.1.4-x1",
    ]);
    const { placements } = manifests(recording, "ClusterManagementAddOn")[0].spec.installStrategy;
    assert.deepEqual(
      placements.map(({ name, configs }) => [selectorOf(recording, name), configs?.[0].name]),
      [
        ['managedCluster.metadata.name in ["east","west","x1"]', undefined],
        ['managedCluster.metadata.name in ["east"]', "kueue-addon-0.1.4-east"],
        ['managedCluster.metadata.name in ["west"]', "kueue-addon-0.1.4-west"],
        ['managedCluster.metadata.name in ["x1"]', "kueue-addon-0.1.4-x1"],
      ],
    );
  });

  it("changes nothing that another spoke is given, whatever changes on one", async () => {
    const twin = { context: "north", kueue: fleet().clusters.west.kueue };
    const ofOthers = (recording) =>
      recording.resources.filter(({ name }) => /\/(template|group-placement)\/(east|west)$|\/add-on$/.test(name));
    const before = ofOthers(await ocm({}, { north: twin }));
    assert.equal(before.length, 5);
    const changes = [
      { stopPolicy: "HoldAndDrain" },
      { quotas: { batch: { cpu: { cpu: 99 } } } },
      { flavors: { cpu: { nodeLabels: { a: "b" } } } },
      { admissionChecks: { batch: ["budget"] } },
    ];
    for (const change of changes)
      assert.deepEqual(ofOthers(await ocm({}, { north: { ...twin, kueue: { ...twin.kueue, ...change } } })), before);
  });

  it("lets the work agent manage every kind that it delivers", async () => {
    const recording = await recordingOf(
      fleet({
        mode: "ocm",
        flavors: { a100: { topologyName: "racks" } },
        topologies: { racks: { levels: [{ nodeLabel: "rack" }] } },
        priorityClasses: { high: { value: 1 } },
        cohorts: { all: {} },
        admissionChecks: { nodes: { provisioningRequestConfig: { provisioningClassName: "x" } } },
        queues: { training: { cohort: "all", admissionChecks: ["nodes"] } },
      }),
    );
    const [role, ...rest] = manifest(recording, "AddOnTemplate", "kueue-addon-0.1.4-east").spec.agentSpec.workload
      .manifests;
    const kinds = rest
      .filter(({ apiVersion }) => apiVersion.startsWith("kueue."))
      .map(({ kind }) => `${kind.toLowerCase().replace(/y$/, "ie").replace(/s$/, "se")}s`);
    assert.deepEqual([...new Set(kinds)].sort(), role.rules[0].resources);
  });

  it("lets the hub update Workloads on a spoke, also when it acts there by impersonation", async () => {
    const recording = await ocm({ clusterProxy: { url: "https://proxy.example:9092", impersonation: true } });
    const payload = manifest(recording, "AddOnTemplate", "kueue-addon-0.1.4-west").spec.agentSpec.workload.manifests;
    const bindings = payload.filter(({ kind }) => kind === "ClusterRoleBinding");
    assert.deepEqual(
      bindings.flatMap(({ subjects }) =>
        subjects.map(({ name, namespace }) => [namespace, name].filter(Boolean).join("/")),
      ),
      [
        "open-cluster-management-agent-addon/multikueue",
        "cluster:hub:system:serviceaccount:open-cluster-management-addon:kueue-addon-controller-sa",
      ],
    );
    for (const { roleRef } of bindings) {
      const { rules } = payload.find(({ kind, metadata }) => kind === "ClusterRole" && metadata.name === roleRef.name);
      assert.deepEqual(rules, [
        { apiGroups: ["kueue.x-k8s.io"], resources: ["workloads"], verbs: ["patch", "update"] },
      ]);
    }
  });

  // https://github.com/open-cluster-management-io/ocm/issues/1209
  it("delivers literal queues in the tenant's namespace, and no pod or Namespace", async () => {
    const recording = await ocm();
    const payload = manifest(recording, "AddOnTemplate", "kueue-addon-0.1.4-west").spec.agentSpec.workload.manifests;
    assert.deepEqual(
      payload.map(({ kind }) => kind),
      ["ClusterRole", "ClusterRole", "ClusterRoleBinding", "ResourceFlavor", "ClusterQueue", "LocalQueue"],
    );
    assert.deepEqual(payload[4].spec, manifest(await recordingOf(fleet()), "ClusterQueue", "batch", "west").spec);
    assert.equal(payload[5].metadata.namespace, "team-a");
    assert.deepEqual(manifests(recording, "AddOnDeploymentConfig"), []);
    const onSpoke = recording.resources.filter(({ name }) => name.startsWith("west/kueue/"));
    assert.deepEqual(
      onSpoke.map(({ inputs }) => inputs.kind),
      ["Namespace"],
    );
  });

  // https://github.com/kubernetes-sigs/kueue/issues/9622
  it("makes two checks for a queue, and lists only MultiKueue's on it", async () => {
    const recording = await ocm();
    const { admissionChecks } = manifest(recording, "ClusterQueue", "training", "hub").spec.admissionChecksStrategy;
    assert.deepEqual(admissionChecks, [{ name: "multikueue-training" }]);
    const parameters = (name) => manifest(recording, "AdmissionCheck", name).spec.parameters;
    assert.deepEqual(
      [parameters("multikueue-training"), parameters("placement-training")].map(({ kind, name }) => `${kind} ${name}`),
      ["MultiKueueConfig queue-training", "Placement queue-training"],
    );
    assert.equal(selectorOf(recording, "queue-training"), 'managedCluster.metadata.name in ["east"]');
    for (const kind of ["MultiKueueConfig", "MultiKueueCluster", "Secret"])
      assert.deepEqual(manifests(recording, kind), []);
  });

  it("keeps the names of long queues' placements apart and within 63 characters", async () => {
    const [one, two] = ["1", "2"].map((end) => `${"q".repeat(62)}${end}`);
    const queue = { namespaces: ["team-a"], flavors: ["cpu"] };
    const quotas = { [one]: { cpu: { cpu: 1 } }, [two]: { cpu: { cpu: 1 } } };
    const recording = await recordingOf(
      fleet({ mode: "ocm", queues: { [one]: queue, [two]: queue } }, { west: { kueue: { quotas } } }),
    );
    const names = namesOf(manifests(recording, "Placement"));
    assert.equal(new Set(names).size, names.length);
    assert.equal(Math.max(...names.map(({ length }) => length)), 63);
  });

  it("deletes the checks while the controller still runs, and the add-on without waiting for spokes", async () => {
    const recording = await ocm();
    const chain = (...children) => assertChain(recording, ...children.map((child) => `hub/kueue/${child}`));
    chain(
      "cluster-queue/batch",
      "admission-check/batch",
      "placement-check/batch",
      "controller",
      "controller-cluster-role-binding",
      "controller-cluster-role",
    );
    chain("admission-check/batch", "add-on", "template/west");
    const { annotations } = manifests(recording, "ClusterManagementAddOn")[0].metadata;
    assert.equal(annotations["pulumi.com/deletionPropagationPolicy"], "background");
  });

  it("tells the controller of the proxy, and takes workload options", async () => {
    const podOf = async (settings) => manifests(await ocm(settings), "Deployment")[0].spec.template.spec;
    const proxyEnv = ({ containers }) =>
      containers[0].env.filter(({ name }) => name.includes("PROXY")).map(({ value }) => value);
    assert.deepEqual(proxyEnv(await podOf({})), []);
    const pod = await podOf({
      clusterProxy: { url: "https://proxy:9092", impersonation: true },
      controller: { nodeSelector: { a: "b" } },
    });
    assert.deepEqual(proxyEnv(pod), ["https://proxy:9092", "true"]);
    assert.deepEqual(pod.nodeSelector, { a: "b" });
  });
});

describe("Kueue's local mode", () => {
  it("makes the same queues, with no hub and no account", async () => {
    const local = await recordingOf(fleet({ mode: "local" }, { hub: null }));
    const direct = await recordingOf(fleet());
    assert.deepEqual(manifests(local, "ClusterQueue", "east"), manifests(direct, "ClusterQueue", "east"));
    const kinds = new Set(local.resources.flatMap(({ inputs }) => inputs.kind ?? []));
    assert.deepEqual(kinds, new Set(["Namespace", "ResourceFlavor", "ClusterQueue", "LocalQueue"]));
  });
});

describe("the Kueue components, without a fleet", () => {
  const { kueue, clusters } = fleet();
  const { quotas } = clusters.east.kueue;

  it("join up through the spoke's worker", async () => {
    const recording = await recordComponent(() => {
      const hubAccess = { apiServer: output("https://east.example") };
      const east = new KueueAddonSpoke("east", { ...kueue, quotas, hubAccess });
      new KueueAddonHub("hub", { ...kueue, spokes: { no: east.worker } });
    });
    const { clusters, users } = parse(manifest(recording, "Secret", "flotilla-multikueue-no").stringData.kubeconfig, {
      version: "1.1",
    });
    assert.deepEqual([clusters[0].name, clusters[0].cluster.server], ["no", "https://east.example"]);
    assert.match(users[0].user.token, /flotilla-multikueue-token-1/);
  });

  // https://github.com/kubernetes-sigs/kueue/pull/7439
  it("take nothing from which an unsafe kubeconfig could come, and do not print the token", () => {
    const connection = {
      apiServer: "http://east",
      token: "hunter2",
      certificateAuthorityData: "Y2E=",
      exec: { command: "hunter2" },
    };
    assert.throws(
      () => new KueueAddonHub("hub", { ...kueue, spokes: { east: { quotas, connection } } }),
      ({ message }) =>
        /connection.apiServer/.test(message) && /connection.exec/.test(message) && !/hunter2/.test(message),
    );
  });

  it("refuse direct mode without a way in, and a way in that no hub takes", () => {
    assert.throws(() => new KueueAddonSpoke("east", { ...kueue, quotas }), /hubAccess\n.*requires/);
    assert.throws(() => new KueueAddonHub("hub", { ...kueue, spokes: { east: { quotas } } }), /connection\n.*requires/);
    const hubAccess = { apiServer: "https://east" };
    assert.throws(
      () => new KueueAddonSpoke("east", { ...kueue, mode: "local", quotas, hubAccess }),
      /only in mode direct/,
    );
  });
});
