import assert from "node:assert/strict";
import { GATES } from "../../../cli/review/gates";
import { planOf } from "../../support/offline";
import { reportBetween } from "../review/fleet";
import { object, RBAC, stackWith } from "./support";

const role = (rule, metadata = {}) =>
  object(RBAC, "ClusterRole", "mine", {
    metadata,
    rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"], ...rule }],
  });

const binding = (name, ...groups) =>
  object(RBAC, "ClusterRoleBinding", "team", {
    roleRef: { kind: "ClusterRole", name },
    subjects: groups.map((group) => ({ kind: "Group", name: group })),
  });

async function review(before, after) {
  return reportBetween((await planOf(stackWith(before))).recording, (await planOf(stackWith(after))).recording);
}

describe("a review of a user's roles and bindings", () => {
  it("leads with a new binding to cluster-admin", async () => {
    const report = await review({}, { team: binding("cluster-admin", "team-a") });
    assert.deepEqual(report.access, [
      {
        cluster: "a",
        object: "ClusterRoleBinding team",
        grants: ["ClusterRole cluster-admin to Group team-a"],
        revokes: [],
        alarms: ["gives full control"],
      },
    ]);
    assert.equal(report.verdict, "1 far-reaching grant, 1 new object on 1 cluster");
    assert.deepEqual([GATES.grant(report), GATES.admin(report)], [true, true]);
  });

  const all = role({ apiGroups: ["*"], resources: ["*"], verbs: ["*"] });
  const cases = [
    [
      "one more subject",
      { team: binding("cluster-admin", "a") },
      { team: binding("cluster-admin", "a", "b") },
      ["gives full control"],
    ],
    [
      "one subject less",
      { team: binding("cluster-admin", "a", "b") },
      { team: binding("cluster-admin", "a") },
      undefined,
    ],
    ["a binding to a role of wildcards", { all }, { all, team: binding("mine", "a") }, ["gives full control"]],
    [
      "a role that may impersonate",
      { mine: role({}) },
      { mine: role({ verbs: ["impersonate"] }) },
      ["lets its holders gain further rights"],
    ],
    ["a binding for every login", {}, { team: binding("view", "system:authenticated") }, ["is for everybody"]],
    ["an ordinary binding", {}, { team: binding("view", "a") }, undefined],
  ];
  for (const [title, before, after, alarms] of cases) {
    it(`${alarms ? "flags" : "only lists"} ${title}`, async () => {
      const report = await review(before, after);
      assert.deepEqual(
        [report.access.map((each) => each.alarms), GATES.admin(report)],
        [[alarms], alarms !== undefined],
      );
    });
  }

  it("sees rights that pass by aggregation", async () => {
    const labels = { "rbac.authorization.k8s.io/aggregate-to-view": "true" };
    const { access } = await review({ mine: role({}) }, { mine: role({}, { labels }) });
    assert.deepEqual(access[0].grants, ["get on pods to ClusterRole view"]);
  });
});
