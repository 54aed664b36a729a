import assert from "node:assert/strict";
import { kiloRequirements } from "../../../components";
import { hub } from "../../support/mesh";

describe("Kilo's look at a live node", () => {
  const requirements = kiloRequirements({ ...hub().kilo, network: hub().network, nodes: { "hub-1": {}, "hub-2": {} } });
  const fault = (name, node) => requirements.find((each) => each.name === name).inspect(node);
  const annotated = (key, value, manager = "kubectl-annotate") => ({
    metadata: {
      annotations: { [key]: value },
      managedFields: [{ manager, fieldsV1: { "f:metadata": { "f:annotations": { [`f:${key}`]: {} } } } }],
    },
  });

  it("finds a Flannel backend that Kilo cannot use, and a wrong pod range", () => {
    assert.match(fault("hub-2", annotated("flannel.alpha.coreos.com/backend-type", "host-gw")), /host-gw/);
    assert.equal(fault("hub-2", annotated("flannel.alpha.coreos.com/backend-type", "vxlan")), undefined);
    assert.match(fault("hub-1", { spec: { podCIDR: "10.244.0.0/24" } }), /outside network\.podCidr/);
    assert.equal(fault("hub-1", { spec: { podCIDR: "10.10.3.0/24" } }), undefined);
  });

  it("finds annotations that would split the cluster or displace the gateway, unless this run removes them", () => {
    for (const [name, key, value] of [
      ["hub-2", "kilo.squat.ai/leader", "false"],
      ["hub-2", "kilo.squat.ai/force-internal-ip", "-"],
      ["hub-1", "kilo.squat.ai/location", "paris"],
      ["hub-1", "kilo.squat.ai/force-endpoint", "198.51.100.10:4500"],
    ]) {
      assert(fault(name, annotated(key, value)).includes(key));
      assert.equal(fault(name, annotated(key, value, "flotilla/hub/prod")), undefined);
    }
    assert.equal(fault("hub-1", annotated("kilo.squat.ai/leader", "true")), undefined);
    assert.equal(fault("hub-1", annotated("kilo.squat.ai/force-endpoint", "198.51.100.10:51820")), undefined);
  });
});
