import assert from "node:assert/strict";
import { formatPath } from "../../../components/common";
import { checkKueue } from "../../../fleet/features/kueue/check";
import { checkDrained } from "../../../fleet/features/kueue/check-drained";
import { retiredSettings } from "../../../fleet/features/kueue/members";
import { manifests, planOf } from "../../support/offline";
import { fleet, numbered } from "./stacks";

const ORIGIN = "kueue.x-k8s.io/multikueue-origin";

function workload(name, { queue = "batch", kind = "Job", labels = {}, ...status } = {}) {
  return {
    kind: "Workload",
    metadata: { name: `wl-${name}`, namespace: "team-a", labels, ownerReferences: [{ kind, name, controller: true }] },
    status: { admission: { clusterQueue: queue }, ...status },
  };
}

/** A job that the hub has sent to east, as each end has it. */
const sent = (name, rest = {}) => ({
  hub: workload(name, { clusterName: "east", ...rest }),
  east: workload(name, { labels: { [ORIGIN]: "multikueue" }, ...rest }),
});

/** Each cluster's objects once `config` is deployed, with those that OCM's controllers would add. */
async function deployed(config, jobs) {
  const { recording } = await planOf(config);
  const on = (id) => [
    ...["ClusterQueue", "MultiKueueConfig"].flatMap((kind) => manifests(recording, kind, id)),
    ...manifests(recording, "AddOnTemplate")
      .filter(({ metadata }) => metadata.name.endsWith(`-${id}`))
      .flatMap(({ spec }) => spec.agentSpec.workload.manifests),
    ...manifests(recording, "Placement", id).map(({ metadata, spec }) => {
      const [expression] = spec.predicates[0].requiredClusterSelector.celSelector.celExpressions;
      return { kind: "MultiKueueConfig", metadata, spec: { clusters: JSON.parse(expression.split(" in ")[1]) } };
    }),
    ...jobs.flatMap((job) => job[id] ?? []),
  ];
  return { hub: on("hub"), east: on("east"), west: on("west") };
}

function clientOf(objects, asked) {
  const ofKind = (kind) => {
    asked.push(kind);
    return objects.filter((each) => each.kind === kind);
  };
  return {
    get: async ({ kind, name }) => ofKind(kind).find(({ metadata }) => metadata.name === name),
    async list({ kind }, { labelSelector } = {}) {
      const [key, value] = labelSelector?.split("=") ?? [];
      return ofKind(kind).filter(
        ({ metadata: { labels } }) => !key || (key in labels && labels[key] === (value ?? labels[key])),
      );
    },
  };
}

async function ask(stack, clusters) {
  const asked = [];
  const problems = {};
  for (const cluster of stack.clusters.filter(({ retire }) => retire !== "dead")) {
    const found = await checkDrained(stack, cluster, clientOf(clusters[cluster.context], asked));
    if (found.length > 0) problems[cluster.context] = found;
  }
  const places = Object.entries(problems).flatMap(([end, found]) =>
    found.map(({ severity, path }) => `${end}: ${severity} at ${formatPath(path)}`),
  );
  return { problems, places, asked };
}

async function change(before, after, jobs = [sent("long")]) {
  return ask((await planOf(after)).stack, await deployed(before, jobs));
}

const fromBothEnds = (path) => [`east: error at ${path}`, `hub: error at ${path}`];
const eastQuotas = (quotas) => ({ east: { kueue: { quotas } } });
const RETIRED = { east: { retire: true } };

describe("a change under a job that runs on a spoke", () => {
  for (const mode of ["direct", "ocm"]) {
    describe(`in mode ${mode}`, () => {
      const before = fleet({ mode });
      const to = (clusters, kueue = {}) => fleet({ mode, ...kueue }, clusters);

      for (const [what, after, places] of [
        ["retire: true", to(RETIRED), fromBothEnds("clusters.east.retire")],
        ["kueue: false", to({ east: { kueue: false } }), fromBothEnds("clusters.east.kueue")],
        ["dropping its quota in that queue", to(eastQuotas({ batch: null })), fromBothEnds("clusters.east.kueue")],
        ["removing the entry", to({ east: null }), ["hub: error at clusters"]],
        ["a new id", to({ east: { id: "orient" } }), ["hub: error at clusters"]],
      ]) {
        it(`refuses ${what}`, async () => assert.deepEqual((await change(before, after)).places, places));
      }

      for (const [what, after] of [
        ["no change", before],
        ["a lower quota", to(eastQuotas({ batch: { cpu: { cpu: 0 } } }))],
        ["a hold", to({ east: { kueue: { stopPolicy: "Hold" } } })],
        ["dropping its quota in another queue", to(eastQuotas({ training: null }))],
        ["a new name with the old id", to({ east: null, orient: { ...before.clusters.east, id: "east" } })],
        ["dropping the queue's last quota", to({ ...eastQuotas({ batch: null }), west: { kueue: null } })],
        ["retiring the hub", to({ hub: { retire: true } })],
        ["mode local, where the hub's queues go", to({}, { mode: "local" })],
      ]) {
        it(`accepts ${what}, and lists no Workloads`, async () => {
          const { places, asked } = await change(before, after);
          assert.deepEqual([places, asked.includes("Workload")], [[], false]);
        });
      }

      const finished = { conditions: [{ type: "Finished", status: "True" }] };
      for (const [what, after, jobs] of [
        ["retire: dead", to({ east: { retire: "dead" } })],
        ["retiring another spoke", to({ west: { retire: true } })],
        ["retiring it after the job's end", to(RETIRED), [sent("done", finished)]],
        [
          "retiring it while a job waits",
          to(RETIRED),
          [{ ...sent("w", { admission: undefined }), hub: workload("w") }],
        ],
        ["retiring it under a job of its own", to(RETIRED), [{ east: workload("own") }]],
        ["retiring it under a job of somebody else's queue", to(RETIRED), [sent("other", { queue: "theirs" })]],
        ["retiring a queue's only spoke", to(RETIRED), [sent("alone", { queue: "training" })]],
      ]) {
        it(`accepts ${what}`, async () => assert.deepEqual((await change(before, after, jobs)).places, []));
      }
    });
  }

  it("asks nothing in a stack without Kueue", async () => {
    const after = fleet({}, { east: { kueue: null }, west: { kueue: null } });
    assert.deepEqual((await change(fleet(), { clusters: after.clusters })).asked, []);
  });

  for (const owner of ["stack", "project"]) {
    it(`leaves alone another ${owner}'s queue of the same name`, async () => {
      const clusters = await deployed(fleet(), [sent("long")]);
      for (const { metadata } of [...clusters.hub, ...clusters.east])
        metadata.annotations = { ...metadata.annotations, [`flotilla/${owner}`]: "other" };
      assert.deepEqual((await ask((await planOf(fleet({}, RETIRED))).stack, clusters)).places, []);
    });
  }

  it("reads the hub's jobs where it cannot tell which spokes a queue has", async () => {
    const clusters = await deployed(fleet(), [sent("long")]);
    clusters.hub = clusters.hub.filter(({ kind }) => kind !== "MultiKueueConfig");
    const { stack } = await planOf(fleet({}, { east: null }));
    assert.deepEqual((await ask(stack, clusters)).places, ["hub: error at clusters"]);
  });

  it("names ten jobs, counts the rest and says how to drain, alike from both ends", async () => {
    const jobs = numbered("job-", 12).map((name) => sent(name));
    const { hub, east } = (await change(fleet(), fleet({}, RETIRED), jobs)).problems;
    assert.deepEqual(hub, east);
    const [first, ...lines] = hub[0].cause.split("\n");
    assert.match(first, /^Spoke east would leave a queue in which it runs 12 jobs\./);
    assert.deepEqual([lines.length, lines[0], lines[10]], [11, "  Job team-a/job-0, in queue batch", "  and 2 more"]);
    assert.match(
      hub[0].fix,
      /set kueue\.stopPolicy of east to Hold and run pulumi up.*\n.*HoldAndDrain.*\n.*retire: dead/,
    );
  });

  it("refuses a hub that would start the pods itself, and warns of a Job that it would lose", async () => {
    const after = fleet({ mode: "local" }, { hub: { kueue: { quotas: { batch: { cpu: { cpu: 1 } } } } } });
    const jobs = [sent("bare", { kind: "Pod" }), sent("long"), sent("other", { kind: "Pod", queue: "training" })];
    const { problems, places } = await change(fleet(), after, jobs);
    assert.deepEqual(places, ["hub: error at clusters.hub.kueue.quotas", "hub: warning at clusters.hub.kueue.quotas"]);
    assert.deepEqual(
      problems.hub.map(({ cause }) => cause.split("\n").slice(1)),
      [["  Pod team-a/bare, in queue batch"], ["  Job team-a/long, in queue batch"]],
    );
  });

  describe("that has joined OCM under another name", () => {
    const joinedAs = (managedCluster) => fleet({ mode: "ocm" }, { east: { kueue: { managedCluster } } });
    const jobs = [{ hub: workload("long", { clusterName: "east-prod" }) }];

    it("refuses a change of that name", async () => {
      const { places } = await change(joinedAs("east-prod"), joinedAs("east-new"), jobs);
      assert.deepEqual(places, ["hub: error at clusters"]);
    });

    it("accepts retire: dead", async () => {
      const { stack } = await planOf(joinedAs("east-prod"));
      const retire = (cluster) => ({ ...cluster, retire: "dead", kueue: retiredSettings(cluster) });
      const after = { ...stack, clusters: stack.clusters.map((each) => (each.name === "east" ? retire(each) : each)) };
      assert.deepEqual((await ask(after, await deployed(joinedAs("east-prod"), jobs))).places, []);
      assert.doesNotMatch(
        JSON.stringify(checkKueue(after, { gpus: () => undefined, mesh: { isBehindNat: () => false } })),
        /"clusters"/,
      );
    });
  });
});
