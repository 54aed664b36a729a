import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { planFile } from "../../../fleet/plan";
import { imagesOf } from "../../../fleet/recording/recording";
import { ROOT } from "../../support/offline";

describe("example stacks", () => {
  it("staging and prod pass, and differ in mode and protection", async () => {
    const summary = async (name: string) => {
      const { stack } = await planFile(join(ROOT, `Pulumi.${name}.yaml`));
      return [stack.name, stack.kueue.mode, stack.protect];
    };
    assert.deepEqual(await summary("staging"), ["staging", "direct", false]);
    assert.deepEqual(await summary("prod"), ["prod", "ocm", true]);
  });

  for (const file of ["Pulumi.dev.yaml", "Pulumi.staging.yaml", "Pulumi.prod.yaml", "stacks/base.yaml"]) {
    it(`${file} names the JSON Schema, and holds no salt or ciphertext`, () => {
      const text = readFileSync(join(ROOT, file), "utf8");
      assert.match(text, /^# yaml-language-server: \$schema=\.\.?\/flotilla\.schema\.json\r?\n/);
      assert.doesNotMatch(text, /encryptionsalt|secure:/);
    });
  }

  it("an overlay changes a whole fleet in a few lines", async () => {
    const { stack, recording } = await planFile(join(__dirname, "fixtures", "overlay.yaml"));
    assert.equal(stack.hub.novaScheduler.replicas, 3);
    assert.ok(stack.clusters.every(({ apiServer, context }) => apiServer === undefined && context.startsWith("prod-")));
    assert.ok(imagesOf(recording).includes("mirror.example.com/upstream/nvcr.io/nvidia/k8s-device-plugin:v0.19.3"));
  });

  it("one cluster needs no hub, network or nodes", async () => {
    const { stack, warnings } = await planFile(join(__dirname, "fixtures", "one-cluster.yaml"));
    assert.deepEqual([stack.hub, stack.clusters.length, warnings], [undefined, 1, []]);
  });
});
