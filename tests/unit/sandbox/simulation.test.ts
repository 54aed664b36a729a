import assert from "node:assert/strict";
import fc from "fast-check";
import ipaddr from "ipaddr.js";
import { nodeAddresses } from "../../../sandbox/cluster/addresses";
import { openCrd } from "../../../sandbox/cluster/apis";
import { simulatedNodes } from "../../../sandbox/cluster/nodes";
import { requiredObjects, standInFor } from "../../../sandbox/cluster/stand-ins";
import { sandboxNameOf } from "../../../sandbox/commands";
import { contextsOf, redirect } from "../../../sandbox/overlay";

const seeded = { seed: 1, numRuns: 200 };

describe("simulated nodes", () => {
  const nodesOf = (cluster) => Object.fromEntries(simulatedNodes({ requirements: [], ...cluster }));
  const taints = [{ key: "nvidia.com/gpu", effect: "NoSchedule" }];

  it("leave a declared node's labels to Flotilla, except those that a kubelet sets", () => {
    const labels = { accelerator: "nvidia", "kubernetes.io/arch": "arm64" };
    const kubelets = { "kubernetes.io/hostname": "a", "kubernetes.io/os": "linux", "kubernetes.io/arch": "arm64" };
    assert.deepEqual(nodesOf({ nodes: { a: { labels, taints } } }), { a: { labels: kubelets, taints } });
  });

  it("stand for a pool with its labels and taints, under a free and valid name", () => {
    const nodes = nodesOf({ nodes: { "big-gpu-pool": {} }, nodePools: { Big_GPU: { labels: { a: "b" }, taints } } });
    assert.deepEqual(Object.keys(nodes), ["big-gpu-pool", "big-gpu-pool-1"]);
    assert.equal(nodes["big-gpu-pool-1"].labels.a, "b");
    assert.deepEqual(nodes["big-gpu-pool-1"].taints, taints);
  });

  it("number one in a cluster that declares none", () => {
    assert.deepEqual(Object.keys(nodesOf({})), ["node-1"]);
  });

  it("get distinct pod ranges and addresses inside the cluster's own", () => {
    const cidr = (max) => fc.tuple(fc.ipV4(), fc.integer({ min: 8, max })).map((parts) => parts.join("/"));
    const inside = (address, range) => ipaddr.parse(address.split("/")[0]).match(ipaddr.parseCIDR(range));
    const property = fc.property(cidr(24), cidr(27), (podCidr, nodeCidr) => {
      const all = Array.from({ length: 16 }, (_, index) => nodeAddresses({ podCidr, nodeCidrs: [nodeCidr] }, index));
      assert.ok(all.every((node) => inside(node.podCidr, podCidr) && inside(node.ip, nodeCidr)));
      assert.equal(new Set(all.map((node) => node.ip)).size, 16);
      assert.ok(all.every((a) => all.every((b) => a === b || !inside(a.podCidr, b.podCidr))));
    });
    fc.assert(property, seeded);
  });

  it("fall back on IPv4 in a cluster that has only IPv6", () => {
    assert.equal(nodeAddresses({ podCidr: "fd00::/48" }, 1).podCidr, "10.244.1.0/24");
  });
});

describe("stand-ins", () => {
  const secret = { type: "object", apiVersion: "v1", kind: "Secret", name: "db", namespace: "a" };

  it("hold every key that anybody requires, with random text where none is given", () => {
    const [merged, ...others] = requiredObjects([
      { ...secret, keys: ["user", "ca"], standIn: { stringData: { user: "root" }, data: { ca: "eA==" } } },
      { ...secret, keys: ["password"] },
    ]);
    const { stringData, data } = standInFor(merged);
    assert.deepEqual([others, data, Object.keys(stringData).sort()], [[], { ca: "eA==" }, ["password", "user"]]);
    assert.equal(stringData.user, "root");
    assert.notEqual(stringData.password, standInFor(merged).stringData.password);
  });

  it("are not made for an object that need not exist", () => {
    assert.deepEqual(requiredObjects([{ ...secret, ifPresent: true }]), []);
  });

  it("keep their identity beside the metadata that a requirement gives", () => {
    const { metadata } = standInFor({ ...secret, standIn: { metadata: { labels: { a: "b" } } } });
    assert.deepEqual(metadata, { name: "db", namespace: "a", labels: { a: "b" } });
  });

  it("name an open CRD by the usual plural", () => {
    const nameOf = (kind) => openCrd({ apiVersion: "example.com/v1", kind }, []).metadata.name.split(".")[0];
    assert.deepEqual(["Peer", "Policy", "Gateway", "Class"].map(nameOf), ["peers", "policies", "gateways", "classes"]);
  });
});

describe("the overlay", () => {
  const here = { kubeconfig: "/sandbox/kubeconfig", context: "a", server: "https://127.0.0.1:20000" };

  it("changes only the kubeconfig of a cluster that names nothing else", () => {
    assert.deepEqual(redirect({ context: "a" }, here), { kubeconfig: { path: here.kubeconfig } });
  });

  it("leaves nothing that points at the real cluster", () => {
    const real = { apiServer: "https://api.example.com", tlsServerName: "api.example.com", uid: "1234" };
    assert.deepEqual(redirect({ context: "default", kubeconfig: { stack: "s", output: "o" }, ...real }, here), {
      kubeconfig: { path: here.kubeconfig, stack: null, output: null },
      context: "a",
      apiServer: here.server,
      tlsServerName: "kubernetes",
      uid: null,
    });
  });

  it("gives each cluster a context of its own, and keeps those that already are", () => {
    const property = fc.property(fc.array(fc.constantFrom("a", "b", "a-1", "a-2", "a-1-1")), (names) => {
      const contexts = [...contextsOf(names.map((context, id) => ({ id: String(id), context }))).values()];
      assert.equal(new Set(contexts).size, names.length);
      assert.ok(names.every((name) => contexts[names.indexOf(name)] === name));
    });
    fc.assert(property, seeded);
  });
});

describe("a sandbox's name", () => {
  it("is the stack's, and never leads out of the sandboxes' folder", () => {
    const names = ["prod.eu-1", "..", ".", "", "my stack", "--help"].map(sandboxNameOf);
    assert.deepEqual(names, ["prod.eu-1", "_.", "_", "_", "my_stack", "_-help"]);
  });
});
