import assert from "node:assert/strict";
import Big from "big.js";
import fc from "fast-check";
import { parseQuantity } from "../../../components/common";
import { spelt, total } from "../../../components/kueue/amounts";
import { manifest, manifests, planOf } from "../../support/offline";
import { amount, fleet } from "./stacks";

const specOf = async (config, queue, cluster) =>
  manifest((await planOf(config)).recording, "ClusterQueue", queue, cluster).spec;

/** Each group as lines of `flavor: resource=quota ...`. */
const outline = ({ resourceGroups }) =>
  resourceGroups.map(({ flavors }) =>
    flavors.map(
      ({ name, resources }) => `${name}: ${resources.map((each) => `${each.name}=${each.nominalQuota}`).join(" ")}`,
    ),
  );

describe("Kueue's amounts", () => {
  for (const [terms, sum] of [
    [["16", "6500m"], "22500m"],
    [["64Gi", "512Mi"], "66048Mi"],
    [["1Gi", "1G"], "2073741824"],
    [["0.1", "0.2"], "300m"],
    [["1024Mi"], "1Gi"],
    [["1e3"], "1k"],
    [["1.953125Ki"], "2k"],
    [["0Gi"], "0"],
    [["7Ei", "1"], "8070450532247928833"],
  ]) {
    it(`adds ${terms.join(" + ")} up to ${sum}`, () => assert.equal(total(terms), sum));
  }

  it("adds exactly, and spells a sum in one way", () => {
    const property = fc.property(fc.array(amount, { minLength: 1 }), (terms) => {
      const exact = terms.reduce((sum, term) => sum.plus(parseQuantity(term)), new Big(0));
      assert.ok(parseQuantity(total(terms)).eq(exact));
      assert.equal(spelt(total(terms)), total(terms));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a spoke's queue", () => {
  const withFlavors = (quotas, queue = {}) =>
    fleet(
      {
        flavors: { z: {}, m: {}, a: {}, disk: {} },
        queues: { mixed: { namespaces: ["team-a"], flavors: ["z", "disk", "m", "a"], ...queue } },
      },
      { east: { kueue: { quotas: { mixed: quotas } } } },
    );

  it("keeps the queue's order, groups flavors that share a resource even through a third, and pads with 0", async () => {
    const config = withFlavors({ a: { cpu: 1, memory: 2 }, disk: { pods: 3 }, m: { memory: 4 }, z: { cpu: 5 } });
    assert.deepEqual(outline(await specOf(config, "mixed", "east")), [
      ["z: cpu=5 memory=0", "m: cpu=0 memory=4", "a: cpu=1 memory=2"],
      ["disk: pods=3"],
    ]);
  });

  it("does not let a flavor borrow a resource that it was only padded with", async () => {
    const config = withFlavors({ z: { cpu: 1 }, a: { cpu: 1, memory: 0 } }, { cohort: "all" });
    const [z, a] = (await specOf(config, "mixed", "east")).resourceGroups[0].flavors;
    assert.deepEqual(z.resources[1], { name: "memory", nominalQuota: "0", borrowingLimit: "0" });
    assert.deepEqual(a.resources[1], { name: "memory", nominalQuota: "0" });
  });

  it("limits the pods of just the flavor that has a quota of them", async () => {
    const config = withFlavors({ z: { cpu: 1, pods: 5 }, a: { cpu: 1 } }, { cohort: "all" });
    const [, a] = (await specOf(config, "mixed", "east")).resourceGroups[0].flavors;
    assert.deepEqual(a.resources[1], { name: "pods", nominalQuota: "1G", lendingLimit: "0" });
  });

  it("admits its tenants alone", async () => {
    assert.deepEqual((await specOf(fleet(), "training", "east")).namespaceSelector.matchExpressions, [
      { key: "kubernetes.io/metadata.name", operator: "In", values: ["team-a", "team-b"] },
    ]);
  });

  it("takes the stricter of the queue's and the cluster's stop policy", async () => {
    const config = fleet(
      { queues: { training: { stopPolicy: "HoldAndDrain" } } },
      { east: { kueue: { stopPolicy: "Hold" } } },
    );
    const { recording } = await planOf(config);
    const policies = (cluster) => manifests(recording, "ClusterQueue", cluster).map(({ spec }) => spec.stopPolicy);
    assert.deepEqual(policies("east"), ["Hold", "HoldAndDrain"]);
    assert.deepEqual(policies("hub"), ["None", "HoldAndDrain"]);
  });

  it("takes names that every JavaScript object has", async () => {
    const config = fleet(
      {
        flavors: { constructor: {} },
        queues: { constructor: { namespaces: ["constructor"], flavors: ["constructor"] } },
      },
      { east: { kueue: { quotas: { constructor: { constructor: { cpu: 1 } } } } } },
    );
    assert.deepEqual(outline(await specOf(config, "constructor", "east")), [["constructor: cpu=1"]]);
  });
});

describe("the hub's queue", () => {
  // https://github.com/kubernetes-sigs/kueue/issues/16010
  it("has one flavor without labels that holds twice the sums, and dispatches only to spokes with quota", async () => {
    const { recording } = await planOf(fleet());
    assert.deepEqual(outline(manifest(recording, "ClusterQueue", "batch", "hub").spec), [
      ["multikueue: cpu=45 memory=129Gi"],
    ]);
    assert.deepEqual(manifest(recording, "ResourceFlavor", "multikueue", "hub").spec, {});
    assert.deepEqual(manifest(recording, "MultiKueueConfig", "batch").spec.clusters, ["east", "west"]);
    assert.deepEqual(manifest(recording, "MultiKueueConfig", "training").spec.clusters, ["east"]);
  });

  it("has no cohort, and preempts only within itself", async () => {
    const preemption = { withinClusterQueue: "LowerPriority", reclaimWithinCohort: "Any" };
    const spec = await specOf(
      fleet({ queues: { batch: { cohort: "all", preemption, fairSharing: { weight: 2 } } } }),
      "batch",
      "hub",
    );
    assert.deepEqual(
      [spec.cohortName, spec.fairSharing, spec.preemption],
      [undefined, undefined, { withinClusterQueue: "LowerPriority" }],
    );
  });

  it("takes its headroom from the queue, or else from the fleet", async () => {
    const config = fleet({ headroom: 3, queues: { batch: { headroom: 1.5 } } });
    assert.deepEqual(outline(await specOf(config, "batch", "hub")), [["multikueue: cpu=33750m memory=99072Mi"]]);
    assert.match(outline(await specOf(config, "training", "hub"))[0][0], /gpu=24$/);
  });

  describe("counts what the queue can reach", () => {
    const of = (cpu) => ({ cpu: { cpu } });
    // biome-ignore format: a table
    const CASES = {
      "alone": [{ own: of(4), other: of(8) }, { other: "apart" }, 4],
      "by borrowing": [{ own: of(4), other: of(8) }, {}, 12],
      "up to its borrowing limit": [{ own: of({ nominalQuota: 4, borrowingLimit: 1 }), other: of(8) }, {}, 5],
      "up to the other's lending limit": [{ own: of(4), other: of({ nominalQuota: 8, lendingLimit: 2 }) }, {}, 6],
      "whatever it lends itself": [{ own: of({ nominalQuota: 4, lendingLimit: 0 }), other: of(8) }, {}, 12],
      "from another branch of the tree": [{ own: of(4), other: of(8) }, { other: "right" }, 12],
      "from a cohort's own quota": [{ own: of(0), other: of(1) }, { cohortQuotas: { root: of(80) } }, 81],
      "up to its cohort's borrowing limit": [{ own: of(4), other: of(8) }, { other: "right", cohortQuotas: { left: of({ nominalQuota: 1, borrowingLimit: 2 }) } }, 7],
      "up to a cohort's lending limit": [{ own: of(4), other: of(8) }, { other: "right", cohortQuotas: { right: of({ nominalQuota: 3, lendingLimit: 3 }) } }, 7],
    };
    for (const [how, [quotas, { other = "left", cohortQuotas }, reach]] of Object.entries(CASES)) {
      it(how, async () => {
        const queue = (cohort) => ({ namespaces: ["team-a"], flavors: ["cpu"], cohort });
        const cohorts = { left: { parentName: "root" }, right: { parentName: "root" } };
        const config = fleet(
          { headroom: 1, cohorts, queues: { own: queue("left"), other: queue(other) } },
          { west: { kueue: { quotas, ...(cohortQuotas && { cohortQuotas }) } } },
        );
        assert.deepEqual(outline(await specOf(config, "own", "hub")), [[`multikueue: cpu=${reach}`]]);
      });
    }
  });

  // https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/pkg/scheduler/flavorassigner/flavorassigner.go
  it("limits pods only if every spoke does", async () => {
    const limited = (pods) => ({ kueue: { quotas: { batch: { cpu: { pods } } } } });
    assert.doesNotMatch(outline(await specOf(fleet({}, { west: limited(5) }), "batch", "hub"))[0][0], /pods/);
    assert.match(
      outline(await specOf(fleet({}, { west: limited(5), east: limited(7) }), "batch", "hub"))[0][0],
      /pods=24$/,
    );
  });

  it("has a flavor for each topology of its spokes, and the Topology itself", async () => {
    const topologies = { racks: { levels: [{ nodeLabel: "rack" }] } };
    const { recording } = await planOf(
      fleet({ topologies }, { east: { kueue: { flavors: { a100: { topologyName: "racks" } } } } }),
    );
    const [{ flavors }] = manifest(recording, "ClusterQueue", "training", "hub").spec.resourceGroups;
    assert.deepEqual(
      flavors.map(({ name }) => manifest(recording, "ResourceFlavor", name, "hub").spec.topologyName),
      [undefined, "racks"],
    );
    assert.deepEqual(
      ["hub", "east", "west"].map((cluster) => manifests(recording, "Topology", cluster).length),
      [1, 1, 0],
    );
  });

  it("is left out for a queue that only lends", async () => {
    const { recording } = await planOf(fleet({ queues: { batch: { namespaces: [], cohort: "all" } } }));
    assert.deepEqual(
      manifests(recording, "ClusterQueue", "hub").map(({ metadata }) => metadata.name),
      ["training"],
    );
    assert.equal(manifest(recording, "ClusterQueue", "batch", "west").spec.namespaceSelector, undefined);
  });

  it("has the LocalQueues that its spokes have", async () => {
    const { recording } = await planOf(fleet());
    const on = (cluster) =>
      manifests(recording, "LocalQueue", cluster).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    assert.deepEqual(on("hub"), ["team-a/batch", "team-a/training", "team-b/training"]);
    assert.deepEqual(on("east"), on("hub"));
    assert.deepEqual(on("west"), ["team-a/batch"]);
  });
});
