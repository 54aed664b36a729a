import assert from "node:assert/strict";
import { stringify } from "yaml";
import { describeRequirement, formatPath } from "../../../components/common";
import { manifests, planOf } from "../../support/offline";
import { fleet } from "./stacks";

async function required(config, cluster, what) {
  return (await planOf(config)).requirements[cluster].filter((each) => describeRequirement(each) === what);
}

describe("what Kueue's components require", () => {
  it("is a Kueue that serves v1beta2, with the command that installs one", async () => {
    const [{ reason, fix }] = await required(
      fleet({ namespace: "q" }),
      "west",
      "API ClusterQueue (kueue.x-k8s.io/v1beta2)",
    );
    assert.match(reason, /0\.16 or later/);
    // https://github.com/kubernetes-sigs/kueue/issues/6866
    assert.match(fix, /^helm upgrade --install kueue oci:.* --namespace q /m);
  });

  it("is nothing of a spoke without quota", async () => {
    assert.deepEqual((await planOf(fleet({}, { west: { kueue: false } }))).requirements.west, []);
  });

  it("is each tenant namespace of somebody else's, which they then do not make", async () => {
    const config = fleet(
      { existingNamespaces: ["team-b"], queues: { batch: { namespaces: ["team-a", "default"] } } },
      { west: { kueue: { existingNamespaces: ["team-a"] } } },
    );
    const { recording, requirements } = await planOf(config);
    const made = (cluster) => manifests(recording, "Namespace", cluster).map(({ metadata }) => metadata.name);
    const needed = (cluster) =>
      requirements[cluster]
        .filter(({ kind, name, ifPresent }) => kind === "Namespace" && name && !ifPresent)
        .map(({ name }) => name);
    assert.deepEqual([made("hub"), made("east"), made("west")], [["team-a"], ["team-a"], []]);
    assert.deepEqual(needed("hub"), ["kueue-system", "default", "team-b"]);
    assert.deepEqual(needed("west"), ["kueue-system", "default", "team-a"]);
  });

  it("points to existingNamespaces when a namespace that they would make is somebody else's", async () => {
    const [{ inspect, fix }] = await required(fleet(), "west", "Namespace team-a");
    assert.match(`${inspect({ metadata: {} })} ${fix}`, /somebody else.*existingNamespaces/);
    assert.equal(inspect(manifests((await planOf(fleet())).recording, "Namespace", "west")[0]), undefined);
  });

  it("is a flavor's Topology, where that flavor has quota", async () => {
    const config = fleet({ flavors: { a100: { topologyName: "racks" } } });
    const [{ path }] = await required(config, "east", "Topology racks");
    assert.equal(formatPath(path), "kueue.flavors.a100.topologyName");
    assert.deepEqual(await required(config, "west", "Topology racks"), []);
  });

  describe("of Kueue's own configuration", () => {
    async function faultOn(cluster, configuration) {
      const [{ inspect }] = await required(fleet(), cluster, "ConfigMap kueue-system/kueue-manager-config");
      return inspect({ data: { "controller_manager_config.yaml": stringify(configuration) } });
    }
    const enabling = (...frameworks) => ({ integrations: { frameworks } });

    // https://github.com/kubernetes-sigs/kueue/issues/3582
    it("is that the hub enables no kind of job that its spokes would refuse to show", async () => {
      const stock = enabling("batch/job", "jobset.x-k8s.io/jobset", "pod", "deployment");
      assert.equal(await faultOn("hub", stock), "also enables jobset.x-k8s.io/jobset, pod");
      assert.equal(await faultOn("west", stock), undefined);
      assert.equal(await faultOn("hub", enabling("batch/job")), undefined);
    });

    it("is that every cluster enables the stack's kinds, and the hub MultiKueue", async () => {
      assert.equal(await faultOn("west", enabling("pod")), "does not enable batch/job");
      assert.equal(await faultOn("hub", {}), "does not enable batch/job");
      assert.match(await faultOn("hub", { ...enabling("batch/job"), featureGates: { MultiKueue: false } }), /gate/);
    });
  });

  describe("in ocm mode", () => {
    const ocm = (settings) => fleet({ mode: "ocm", ocm: settings });

    it("is an accepted ManagedCluster with an address, unless the proxy reaches it", async () => {
      const [direct] = await required(ocm(), "hub", "ManagedCluster west");
      const [proxied] = await required(ocm({ clusterProxy: { url: "https://proxy" } }), "hub", "ManagedCluster west");
      assert.equal(formatPath(direct.path), "clusters.west.kueue");
      assert.match(direct.inspect({ spec: {} }), /not accepted/);
      assert.match(direct.inspect({ spec: { hubAcceptsClient: true } }), /no address/);
      assert.equal(proxied.inspect({ spec: { hubAcceptsClient: true } }), undefined);
    });

    it("is an OCM whose placements can select by name", async () => {
      const [{ inspect }] = await required(
        ocm(),
        "hub",
        "CustomResourceDefinition placements.cluster.open-cluster-management.io",
      );
      assert.match(inspect({ spec: { versions: [] } }), /too old/);
    });

    it("is the set's binding, if Flotilla is not to make it", async () => {
      const config = ocm({ clusterSet: "edge", bindClusterSet: false });
      assert.equal((await required(config, "hub", "ManagedClusterSetBinding kueue-system/edge")).length, 1);
      assert.deepEqual(manifests((await planOf(config)).recording, "ManagedClusterSetBinding"), []);
    });

    it("is that OCM overwrites no queue of somebody else's", async () => {
      const guards = await required(ocm(), "west", "ClusterQueue batch");
      assert.deepEqual(
        guards.flatMap(({ inspect }) => inspect({ metadata: {} }) ?? []),
        ["belongs to somebody else"],
      );
    });
  });
});
