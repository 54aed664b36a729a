import assert from "node:assert/strict";
import { join } from "node:path";
import { planFile } from "../../fleet/plan";
import { type Live, startLive } from "../support/live";
import { ROOT } from "../support/offline";

for (const name of ["staging", "prod"]) {
  describe(`the ${name} stack`, () => {
    const file = join(ROOT, `Pulumi.${name}.yaml`);
    let live: Live;
    before(async () => {
      live = await startLive(file, { name });
    });
    after(() => live?.stop());

    it("deploys every object that the offline commands show, and its workloads become ready", async () => {
      const { changes } = await live.up();
      const plan = await planFile(file);
      const objects = plan.stack.clusters.flatMap((cluster) => plan.objectsOf(cluster));
      const created = changes.filter(({ op, type }) => op === "create" && type.startsWith("kubernetes:"));
      assert.deepEqual(created.map((step) => step.name).sort(), objects.map((object) => object.name).sort());

      const scheduler = await live.kube("hub").get("apps/v1", "Deployment", "nova-scheduler", "openstack");
      assert.equal(scheduler.status.readyReplicas, plan.stack.hub.novaScheduler.replicas);
      const plugin = await live
        .kube("gpu-east")
        .get("apps/v1", "DaemonSet", "nvidia-device-plugin", "nvidia-device-plugin");
      assert.equal(plugin.status.numberReady, name === "prod" ? 2 : 1);
    });
  });
}
