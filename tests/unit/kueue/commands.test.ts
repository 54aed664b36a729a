// The live tests run `queues` and `why` whole. These are the cases that a sandbox does not give.
import assert from "node:assert/strict";
import { usageOf, usageTable } from "../../../cli/batch/usage";
import { reasonIn } from "../../../cli/batch/why/waiting";
import { flotilla } from "../../support/offline";

describe("flotilla why", () => {
  const short = (resource, flavor, amount) =>
    `insufficient unused quota for ${resource} in flavor ${flavor}, ${amount} more needed`;
  const beyond = (flavor) =>
    `insufficient quota for cpu in flavor ${flavor}, previously considered podsets requests (0) + current podset request (9) > maximum capacity (8)`;

  // biome-ignore format: a table
  const CASES = [
    [[short("cpu", "a", "500m"), short("memory", "a", "1Gi"), short("cpu", "b.c", 2)], "it lacks 500m of cpu and 1Gi of memory in flavor a, or 2 of cpu in flavor b.c", false],
    [[beyond("a"), short("cpu", "b", 1)], "it lacks 1 of cpu in flavor b", false],
    [[beyond("a"), short("memory", "a", "1Gi")], "it asks for more than its queue can ever give, which is 8 of cpu in flavor a", true],
    [[beyond("a"), 'no topology domains at level: rack'], `${beyond("a")}, no topology domains at level: rack`, false],
    [["resource example.com/fpga unavailable in ClusterQueue"], "its queue has no quota of example.com/fpga", true],
    [[`${short("cpu", "a", 1)}. Pending the preemption of 2 workload(s)`], "it starts once 2 preempted jobs have stopped", false],
    [["flavor a doesn't match node affinity"], "flavor a doesn't match node affinity", false],
  ];
  for (const [reasons, text, isTooLarge] of CASES) {
    it(`puts Kueue's message as "${text.slice(0, 60)}"`, () => {
      const reason = reasonIn(`couldn't assign flavors to pod set main: ${reasons.join(", ")}`);
      assert.deepEqual([reason.text, Boolean(reason.isTooLarge)], [text, isTooLarge]);
    });
  }

  it("says how to name a job, and why each cluster could not be asked", () => {
    const [unnamed, unreached] = ["train", "team-a/train"].map((job) => flotilla(["why", job]));
    assert.deepEqual([unnamed.status, unreached.status], [2, 1]);
    assert.match(unnamed.stderr, /NAMESPACE\/JOB/);
    assert.match(unreached.stderr, /^Found no job team-a\/train\.\n {2}hub: it could not be asked: /);
  });
});

describe("flotilla queues", () => {
  it("draws a bar for each quota, and leaves out those that only fill a group", () => {
    const quotas = [
      ["cpu", "100", "1"],
      ["memory", "1Gi", "1023Mi"],
      ["a.b/c", "0", "2"],
      ["a.b/d", "4", "0"],
      ["pods", "1G", "3"],
    ];
    const resources = [
      ...quotas.map(([name, nominalQuota]) => ({ name, nominalQuota })),
      { name: "a.b/e", nominalQuota: "0", borrowingLimit: "0" },
    ];
    const used = quotas.map(([name, quota, total]) => ({ name, total, borrowed: quota === "0" ? total : "0" }));
    const status = {
      flavorsReservation: [{ name: "f", resources: used }],
      pendingWorkloads: 2,
      reservingWorkloads: 4,
      admittedWorkloads: 3,
    };
    const spec = { cohortName: "all", stopPolicy: "Hold", resourceGroups: [{ flavors: [{ name: "f", resources }] }] };
    assert.deepEqual(usageTable([usageOf("east", { metadata: { name: "q" }, spec, status })]).split("\n"), [
      "QUEUE  CLUSTER      RUNNING  WAITING  FLAVOR  RESOURCE               USED    QUOTA  BORROWED",
      "q      east (held)  3        3        f       cpu       █░░░░░░░░░   1       100",
      "                                              memory    █████████░   1023Mi  1Gi",
      "                                              a.b/c     ██████████+  2       0      2",
      "                                              a.b/d     ░░░░░░░░░░   0       4",
    ]);
  });
});
