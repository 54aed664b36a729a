import assert from "node:assert/strict";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { describeObject } from "../../fleet/recording/recording";
import { installCrds, isCrd } from "../../sandbox/cluster/apis";
import type { Kube } from "../support/kube";
import { startClusters, type TestClusters } from "../support/live";
import { ROOT, yamlFilesIn } from "../support/offline";

describe("a real API server, with strict field validation", () => {
  // Kubernetes reads YAML 1.1.
  const rendered = Object.entries(yamlFilesIn(join(ROOT, "tests", "golden")));
  const files = rendered
    .filter(([name]) => !name.endsWith("_values.yaml"))
    .map(([name, text]) => ({
      name,
      objects: parseAllDocuments(text, { version: "1.1" }).map((document) => document.toJS()),
    }));
  const all = files.flatMap(({ objects }) => objects);
  let clusters: TestClusters;
  let kube: Kube;
  const validate = (object) => kube.apply(object, { dryRun: true });

  before(async () => {
    const namespaces = [...new Set(all.flatMap(({ metadata }) => metadata.namespace ?? []))];
    clusters = await startClusters({ a: { kueue: true, crds: ["ocm"], namespaces } });
    kube = clusters.kube("a");
    await installCrds(kube.client, all.filter(isCrd));
  });
  after(() => clusters?.stop());

  for (const stack of ["dev", "staging", "prod"]) {
    it(`accepts every object in the golden files of ${stack}`, async () => {
      const objects = files.filter(({ name }) => name.startsWith(`${stack}/`)).flatMap((file) => file.objects);
      assert.ok(objects.some(isCrd));
      const refusals = [];
      for (const object of objects) {
        await validate(object).catch(({ message }) => refusals.push(`${describeObject(object)}: ${message}`));
      }
      assert.deepEqual(refusals, []);
    });
  }

  it("refuses a CRD that has Pulumi's spelling of x-kubernetes-preserve-unknown-fields", async () => {
    const key = "x-kubernetes-preserve-unknown-fields";
    const text = all
      .filter(isCrd)
      .map((crd) => JSON.stringify(crd))
      .find((each) => each.includes(key));
    const misspelt = JSON.parse(text.replaceAll(key, "x_kubernetes_preserve_unknown_fields"));
    await assert.rejects(validate(misspelt), /x_kubernetes_preserve_unknown_fields/);
  });

  for (const kind of ["DaemonSet", "Peer", "ClusterQueue", "Placement"]) {
    it(`refuses a ${kind} with an unknown field`, async () => {
      const object = all.find((each) => each.kind === kind);
      await assert.rejects(validate({ ...object, spec: { ...object.spec, misspelt: true } }), /misspelt/);
    });
  }
});
