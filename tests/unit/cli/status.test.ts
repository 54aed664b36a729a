import assert from "node:assert/strict";
import { faultOf, reasonOf } from "../../../cli/status/health";

const object = (status, rest = {}) => ({
  metadata: { generation: 2 },
  status: { observedGeneration: 2, ...status },
  ...rest,
});
const condition = (type, status, message?) => object({ conditions: [{ type, status, message }] });
const daemons = (numberAvailable, updatedNumberScheduled) =>
  object({ desiredNumberScheduled: 3, numberAvailable, updatedNumberScheduled });

describe("an object's health", () => {
  for (const [kind, live, fault, excused] of [
    ["DaemonSet", daemons(3, 3), undefined],
    ["DaemonSet", daemons(2, 3), "has 2 of 3 pods available"],
    ["DaemonSet", daemons(3, 1), "has 1 of 3 pods updated"],
    ["DaemonSet", daemons(2, 2), undefined, 1],
    ["Deployment", object({}, { spec: { replicas: 1 } }), "has 0 of 1 pods available"],
    ["Deployment", object({ observedGeneration: 1 }), "has a change that its controller has not seen"],
    ["ClusterQueue", condition("Active", "False", "flavor a is missing"), "is not Active: flavor a is missing"],
    ["MultiKueueCluster", condition("Active", "True"), undefined],
    ["Job", condition("Failed", "True", "backoff limit"), "is not Complete: backoff limit"],
    ["ConfigMap", { metadata: { deletionTimestamp: "now" } }, "is being deleted"],
  ]) {
    it(`${kind} ${fault ?? "works"}`, () => assert.equal(faultOf(kind, live, excused), fault));
  }

  it("gives the scheduler's or the kubelet's reason for a pod", () => {
    assert.equal(reasonOf(condition("PodScheduled", "False", "0/3 nodes are available")), "0/3 nodes are available");
    const containerStatuses = [
      { name: "a", ready: true },
      { name: "b", ready: false, state: { waiting: { reason: "ImagePullBackOff" } } },
    ];
    assert.equal(reasonOf(object({ containerStatuses })), "container b: ImagePullBackOff");
  });
});
