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
  it("has one flavor without labels that holds the sums, and dispatches only to spokes with quota", async () => {
    const { recording } = await planOf(fleet());
    assert.deepEqual(outline(manifest(recording, "ClusterQueue", "batch", "hub").spec), [
      ["multikueue: cpu=22500m memory=66048Mi"],
    ]);
    assert.deepEqual(manifest(recording, "ResourceFlavor", "multikueue", "hub").spec, {});
    assert.deepEqual(manifest(recording, "MultiKueueConfig", "batch").spec.clusters, ["east", "west"]);
    assert.deepEqual(manifest(recording, "MultiKueueConfig", "training").spec.clusters, ["east"]);
  });

  it("borrows and lends as much as its spokes together", async () => {
    const limited = (nominalQuota, borrowingLimit, lendingLimit) => ({ nominalQuota, borrowingLimit, lendingLimit });
    const config = fleet(
      { queues: { batch: { cohort: "all" } } },
      {
        east: {
          kueue: { quotas: { batch: { cpu: { cpu: limited(10, 2, 3), memory: limited("4Gi", "1Gi", "1Gi") } } } },
        },
        west: { kueue: { quotas: { batch: { cpu: { cpu: limited(5, "500m", 1), memory: "2Gi" } } } } },
      },
    );
    const spec = await specOf(config, "batch", "hub");
    assert.equal(spec.cohortName, "all");
    assert.deepEqual(spec.resourceGroups[0].flavors[0].resources, [
      { name: "cpu", nominalQuota: "15", borrowingLimit: "2500m", lendingLimit: "4" },
      { name: "memory", nominalQuota: "6Gi", lendingLimit: "3Gi" },
    ]);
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
