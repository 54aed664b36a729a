// What the preflight says of a Kueue that somebody else has installed, against a client that answers from a list.
import assert from "node:assert/strict";
import { stringify } from "yaml";
import { CONFIG_KEY } from "../../../components/kueue";
import { checkLiveLenders } from "../../../fleet/features/kueue/check-lenders";
import { checkLiveConfig } from "../../../fleet/features/kueue/check-live-config";
import { manifests, planOf } from "../../support/offline";
import { fleet } from "./stacks";

async function findings(kueue, name, { config = {}, args = [], objects = [] } = {}) {
  const { stack } = await planOf(fleet(kueue));
  const all = [
    { kind: "ConfigMap", metadata: { name: "kueue-manager-config" }, data: { [CONFIG_KEY]: stringify(config) } },
    { kind: "Deployment", spec: { template: { spec: { containers: [{ args }] } } } },
    ...objects,
  ];
  const client = {
    list: async ({ kind }) => all.filter((each) => each.kind === kind),
    get: async (wanted) => all.find(({ kind, metadata }) => kind === wanted.kind && metadata.name === wanted.name),
  };
  const cluster = stack.clusters.find((each) => each.name === name);
  const problems = await Promise.all([checkLiveConfig, checkLiveLenders].map((check) => check(stack, cluster, client)));
  return problems.flat().map(({ code, path }) => `${code} ${path.join(".")}`);
}

const batch = (keys) => ({ queues: { batch: keys } });
const deployed = async (kueue) => manifests((await planOf(fleet(kueue))).recording, "ClusterQueue", "west");

describe("a Kueue that somebody else has installed", () => {
  const preemption = { withinClusterQueue: "LowerPriority" };
  const GATE = "MultiKueueOrchestratedPreemption";

  it("gets a warning on hub and spoke if several spokes could preempt for one job", async () => {
    for (const cluster of ["hub", "west"])
      assert.deepEqual(await findings(batch({ preemption }), cluster), [
        "kueue-preemption-not-orchestrated kueue.queues.batch.preemption",
      ]);
    assert.deepEqual(await findings({ queues: { training: { preemption } } }, "east"), []);
    assert.deepEqual(await findings({ ...batch({ preemption }), install: {} }, "hub"), []);
  });

  it("may have its gates in the configuration or in a flag", async () => {
    const ways = [
      { config: { featureGates: { [GATE]: true } } },
      { args: [`--feature-gates=A=false,${GATE}=True`] },
      { args: ["--feature-gates", `${GATE}=true`] },
    ];
    for (const way of ways) assert.deepEqual(await findings(batch({ preemption }), "hub", way), []);
  });

  it("is refused a setting that its configuration would ignore", async () => {
    const byUse = batch({ admissionScope: { admissionMode: "UsageBasedAdmissionFairSharing" } });
    const refused = ["unmet-requirement kueue.queues.batch.admissionScope"];
    const config = { admissionFairSharing: { usageHalfLifeTime: "1h" } };
    assert.deepEqual(await findings(byUse, "hub"), refused);
    assert.deepEqual(await findings(byUse, "hub", { config }), []);
    assert.deepEqual(
      await findings(byUse, "west", { config, args: ["--feature-gates=AdmissionFairSharing=false"] }),
      refused,
    );
  });

  it("is refused a new weight, and only warned of one that is deployed", async () => {
    const weighted = batch({ cohort: "all", fairSharing: { weight: 2 } });
    const path = "kueue.queues.batch.fairSharing";
    assert.deepEqual(await findings(weighted, "west", { config: { fairSharing: { enable: false } } }), [
      `unmet-requirement ${path}`,
    ]);
    assert.deepEqual(await findings(weighted, "west", { objects: await deployed(weighted) }), [
      `kueue-weight-without-effect ${path}`,
    ]);
    assert.deepEqual(await findings(weighted, "hub"), []);
  });

  it("gets a warning where it could run more than the hub thinks", async () => {
    const config = { resources: { transformations: [{ input: "memory", strategy: "Replace" }] } };
    assert.deepEqual(await findings({}, "west", { config }), ["kueue-resources-rewritten kueue"]);
    const inTree = { ...batch({ cohort: "left" }), cohorts: { left: { parentName: "root" } } };
    const objects = [{ kind: "ClusterQueue", metadata: { name: "theirs" }, spec: { cohortName: "root" } }];
    assert.deepEqual(await findings(inTree, "west", { objects }), ["kueue-other-lender kueue.queues.batch.cohort"]);
    assert.deepEqual(await findings({ ...inTree, refuseOversizeJobs: false }, "west", { config, objects }), []);
  });
});
