import assert from "node:assert/strict";
import { manifests, planOf } from "../../support/offline";
import { workload } from "../objects/support";

function planWith(devicePlugin, cluster = {}) {
  const a = { context: "a", devicePlugin: { nodeSelector: { gpu: "yes" }, ...devicePlugin }, ...cluster };
  return planOf({ clusters: { a } });
}

const classesRequiredBy = ({ requirements }) =>
  requirements.a.filter(({ type, kind }) => type === "object" && kind === "RuntimeClass");

describe("the device plugin's RuntimeClass", () => {
  for (const [runtimeClassName, name] of [
    [undefined, "nvidia"],
    ["nvidia-cdi", "nvidia-cdi"],
  ]) {
    it(`is made as ${name}, before the pods that run in it`, async () => {
      const objects = { web: workload("Deployment", "default/web", { runtimeClassName: name }) };
      const plan = await planWith({ createRuntimeClass: true, runtimeClassName }, { objects });
      const [{ metadata, handler }] = manifests(plan.recording, "RuntimeClass");
      assert.deepEqual([metadata.name, handler, classesRequiredBy(plan)], [name, name, []]);
      const pods = plan.recording.resources.filter(
        ({ inputs }) => inputs.spec?.template?.spec.runtimeClassName === name,
      );
      assert.deepEqual(
        pods.map(({ options }) => options.dependsOn.includes("a/device-plugin/runtime-class")),
        [true, true],
      );
    });
  }

  it("is required otherwise, and the fix names the key", async () => {
    const plan = await planWith({ runtimeClassName: "nvidia" });
    assert.deepEqual(manifests(plan.recording, "RuntimeClass"), []);
    assert.match(classesRequiredBy(plan)[0].fix, /devicePlugin\.createRuntimeClass: true/);
  });
});
