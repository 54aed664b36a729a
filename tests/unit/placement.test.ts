import assert from "node:assert/strict";
import { fits, placements } from "../../fleet/recording/placement";
import { problemsOf } from "../support/offline";
import { deployed, sharing, stackWith } from "./device-plugin/support";

const host = (labels = {}, taints = []) => ({ name: "n1", pool: false, labels, taints });
const requiring = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});
const expression = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });

async function placed(settings, declared) {
  const { plan, cluster } = await deployed(settings, declared);
  return placements(cluster, plan.objectsOf(cluster));
}

const namesOf = (found) => found.map(({ hosts }) => hosts.map(({ name }) => name));

describe("placement", () => {
  const terms = [
    [expression("k", "In", "a", "b"), { k: "b" }, true],
    [expression("k", "In", ""), {}, false],
    [expression("k", "NotIn", "a"), {}, true],
    [expression("k", "NotIn", "a"), { k: "a" }, false],
    [expression("k", "Exists"), { k: "" }, true],
    [expression("constructor", "Exists"), {}, false],
    [expression("k", "DoesNotExist"), { k: "" }, false],
    [expression("k", "Gt", "9"), { k: "010" }, true],
    [expression("k", "Lt", "9"), { k: "9" }, false],
    [expression("k", "Lt", "9"), { k: "" }, false],
    [expression("k", "Gt", "9007199254740992"), { k: "9007199254740993" }, true],
    [expression("k", "Gt", "1"), { k: "9223372036854775808" }, false],
    [{ matchFields: [{ key: "metadata.name", operator: "In", values: ["n1"] }] }, {}, true],
    [{}, { k: "a" }, false],
  ];
  for (const [term, labels, expected] of terms) {
    it(`${expected ? "matches" : "does not match"} ${JSON.stringify(labels)} to ${JSON.stringify(term)}`, () => {
      assert.equal(fits(requiring(term), "Deployment", host(labels)), expected);
    });
  }

  it("keeps a pod off a taint unless key, value and effect are all tolerated", () => {
    const tainted = host({}, [{ key: "k", value: "v", effect: "NoSchedule" }]);
    const passes = (toleration) => fits({ tolerations: [toleration] }, "Deployment", tainted);
    const good = [{ operator: "Exists" }, { key: "k", operator: "Exists" }, { key: "k", value: "v" }];
    const bad = [{ key: "k" }, { key: "other", operator: "Exists" }, { operator: "Exists", effect: "NoExecute" }];
    assert.deepEqual([...good, ...bad].filter(passes), good);
    assert.ok(fits({}, "Deployment", host({}, [{ key: "k", effect: "PreferNoSchedule" }])));
  });

  it("knows the tolerations that a DaemonSet's pods are given", () => {
    const tainted = (name) => host({}, [{ key: `node.kubernetes.io/${name}`, effect: "NoSchedule" }]);
    assert.ok(fits({}, "DaemonSet", tainted("unschedulable")));
    assert.ok(!fits({}, "Deployment", tainted("unschedulable")));
    assert.ok(fits({ hostNetwork: true }, "DaemonSet", tainted("network-unavailable")));
    assert.ok(!fits({}, "DaemonSet", tainted("network-unavailable")));
  });

  it("does not take a pool's name for a node's", async () => {
    const hostname = (...rest) => requiring(expression("kubernetes.io/hostname", ...rest));
    const found = await placed({ plugin: hostname("In", "a"), gfd: hostname("Exists") }, { nodePools: { a: {} } });
    assert.deepEqual(namesOf(found), [[], ["a"]]);
  });

  it("expects the MPS daemon where feature discovery runs with an MPS config", async () => {
    const node = (labels, config) => ({ labels, devicePlugin: { config } });
    const nodes = { a: node({ gpu: true }, "mps"), b: node({ gpu: true }, "default"), c: node({}, "mps") };
    const gpus = { nodeSelector: { gpu: true } };
    const found = await placed({ plugin: gpus, gfd: gpus, configs: { default: {}, mps: sharing("mps") } }, { nodes });
    assert.deepEqual(namesOf(found), [["a", "b"], ["a", "b"], ["a"]]);
  });

  it("warns of a workload with no host, and knows what keeps it off each", async () => {
    const settings = { nodeSelector: { gpu: true } };
    const declared = {
      nodes: { a: {}, b: {} },
      nodePools: { p: { labels: { gpu: true }, taints: [{ key: "k", value: "v", effect: "NoExecute" }] } },
    };
    const [{ severity, cause }] = await problemsOf(stackWith(settings, declared));
    assert.equal(severity, "warning");
    assert.match(cause, /matches no declared node or pool/);
    assert.deepEqual((await placed(settings, declared))[0].obstacles, [
      "a lacks the label gpu=true",
      "pool p has the taint k=v:NoExecute, which is not tolerated",
    ]);
    assert.match((await placed({}, declared))[0].obstacles[0], /^a does not meet .*, or nvidia.com\/gpu.present=true$/);
  });
});
