import assert from "node:assert/strict";
import { join } from "node:path";
import { formatPath } from "../../../components/common";
import { findAccess } from "../../../fleet/live/access";
import { preflight } from "../../../fleet/live/preflight";
import { certificate, kubeconfigOf, Loopback } from "../../support/api-servers";
import { folderWith, planOf } from "../../support/offline";

const KINDS = {
  v1: { Namespace: false, Node: false, ConfigMap: true, ServiceAccount: true },
  "apps/v1": { DaemonSet: true },
  "apiextensions.k8s.io/v1": { CustomResourceDefinition: false },
  "rbac.authorization.k8s.io/v1": { ClusterRole: false, ClusterRoleBinding: false },
  "scheduling.k8s.io/v1": { PriorityClass: false },
};

/** A gate that serves these objects, each alone and in its kind's list. It ignores selectors. */
function serving(objects) {
  const documents = {};
  for (const [apiVersion, kinds] of Object.entries(KINDS)) {
    const root = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    const resources = Object.entries(kinds).map(([kind, namespaced]) => ({
      kind,
      namespaced,
      name: `${kind.toLowerCase()}s`,
    }));
    documents[root] = { resources };
    for (const { kind, name } of resources) {
      const items = objects.filter((object) => object.kind === kind);
      documents[`${root}/${name}`] = { items };
      for (const item of items) {
        const { namespace } = item.metadata;
        documents[`${root}${namespace ? `/namespaces/${namespace}` : ""}/${name}/${item.metadata.name}`] = item;
      }
    }
  }
  return ({ url }, response) => {
    const found = documents[url.split("?")[0]];
    return Boolean(found && response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(found)));
  };
}

describe("Kilo's preflight", () => {
  const loopback = new Loopback();
  let root, tls;
  before(async () => {
    root = await certificate("root");
    tls = await certificate("api", root, ["127.0.0.1"]);
  });
  after(() => loopback.close());

  const node = (name, metadata = {}, spec: object = { podCIDR: "10.42.0.0/24" }) => ({
    kind: "Node",
    metadata: { name, ...metadata },
    spec,
  });
  const flannel = (backend) => ({ annotations: { "flannel.alpha.coreos.com/backend-type": backend } });
  const cilium = (data) => ({ kind: "ConfigMap", metadata: { name: "cilium-config", namespace: "kube-system" }, data });

  /** Each problem of a k3s cluster that declares the node edge-1, as one line. */
  async function found(kilo, objects, nodes: object = { "edge-1": {} }) {
    const gate = serving([{ kind: "PriorityClass", metadata: { name: "system-node-critical" } }, ...objects]);
    const { port } = await loopback.api({ tls, gate });
    const server = { server: `https://127.0.0.1:${port}`, "certificate-authority-data": btoa(root.cert) };
    const path = join(folderWith({ config: JSON.stringify(kubeconfigOf("edge", server, { token: "t" })) }), "config");
    const edge = { context: "edge", kubeconfig: { path }, nodes, kilo: { distribution: "k3s", ...kilo } };
    const plan = await planOf({ clusters: { edge } });
    const { problems, unseen } = await preflight(plan, (await findAccess(plan.stack.clusters, {})).access);
    assert.deepEqual(unseen, []);
    return problems
      .map(({ severity, path, cause, fix }) => `${severity} ${formatPath(path.slice(2))}: ${cause} ${fix}`)
      .join("\n");
  }

  it("refuses a declared node without a pod range, whatever the CNI", async () => {
    for (const cni of ["flannel", "cilium", "kilo"]) {
      const config = cilium({ ipam: "kubernetes" });
      assert.equal(await found({ cni }, [config, node("edge-1")]), "");
      assert.match(
        await found({ cni }, [config, node("edge-1", {}, {})]),
        /^error nodes\.edge-1: .* has no spec\.podCIDR.*--allocate-node-cidrs.*$/,
      );
    }
  });

  it("warns of undeclared nodes that Kilo cannot serve, and refuses if none has a pod range", async () => {
    const rangeless = [node("b", {}, {}), node("c", {}, {})];
    assert.match(
      await found({}, [node("edge-1"), ...rangeless]),
      /^warning kilo: .*Node b \(and 1 more node\) has no spec.*$/,
    );
    assert.match(await found({}, rangeless, {}), /^error kilo: .*has no spec\.podCIDR.*$/);
    assert.match(
      await found({}, [node("b", flannel("host-gw"))], {}),
      /^warning kilo: .*Node b runs Flannel's host-gw.*$/,
    );
    assert.equal(await found({}, [node("edge-1"), node("b", { labels: { "kubernetes.io/os": "windows" } }, {})]), "");
  });

  it("refuses a Cilium that hands out ranges of its own, and says when it cannot tell", async () => {
    for (const data of [{ ipam: "cluster-pool" }, {}])
      assert.match(
        await found({ cni: "cilium" }, [node("edge-1"), cilium(data)]),
        /^error kilo\.cni: .*ipam mode cluster-pool.*ipam\.mode=kubernetes.*$/,
      );
    assert.match(await found({ cni: "cilium" }, [node("edge-1")]), /^warning kilo\.cni: .*cilium-config is missing.*$/);
  });

  it("warns that k3s still runs Flannel where Kilo is the pod network", async () => {
    const nodes = [node("edge-1", flannel("vxlan"))];
    assert.match(
      await found({ cni: "kilo" }, nodes),
      /^warning kilo\.cni: .*k3s still runs Flannel.*--flannel-backend=none.*--context edge .*$/,
    );
    assert.equal(await found({}, nodes), "");
  });

  it("warns of the Service where only the live labels show several locations", async () => {
    const nodes = [node("edge-1"), node("b", { labels: { "topology.kubernetes.io/region": "van" } })];
    assert.match(await found({}, nodes), /^warning kilo: .*in 2 locations.*inClusterConfig: false.*$/);
    for (const inClusterConfig of [true, false]) assert.equal(await found({ inClusterConfig }, nodes), "");
  });

  it("announces a move to another namespace", async () => {
    const annotations = { "flotilla/stack": "test", "flotilla/cluster": "edge" };
    const spec = { template: { spec: { containers: [{ image: "squat/kilo:0.7.0" }] } } };
    const objects = [
      node("edge-1"),
      { kind: "DaemonSet", metadata: { name: "kilo", namespace: "kube-system", annotations }, spec },
    ];
    assert.match(
      await found({ namespace: "mesh" }, objects),
      /^warning kilo\.namespace: .*from kube-system to mesh.*$/,
    );
    assert.equal(await found({}, objects), "");
  });
});
