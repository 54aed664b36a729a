import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectFiles } from "../../cli/new/files";
import { planFile } from "../../fleet/plan";
import { folderWith, manifests, ROOT, stackFileText } from "../support/offline";

const EXAMPLE = join(ROOT, "examples", "project");

const hasAll = (labels, wanted) => Object.entries(wanted).every(([key, value]) => labels[key] === value);

/** The first container of the pods that a monitor reaches by way of its Service, and the port that it scrapes. */
function scrapedBy(recording, monitorName) {
  const monitor = manifests(recording, "ServiceMonitor").find(({ metadata }) => metadata.name === monitorName);
  const beside = (kind) =>
    manifests(recording, kind).filter(({ metadata }) => metadata.namespace === monitor.metadata.namespace);
  const { spec } = beside("Service").find(({ metadata }) => hasAll(metadata.labels, monitor.spec.selector.matchLabels));
  const { port, targetPort = port } = spec.ports.find(({ name }) => name === monitor.spec.endpoints[0].port);
  const pods = [...beside("DaemonSet"), ...beside("Deployment")].map(({ spec }) => spec.template);
  return { targetPort, pod: pods.find(({ metadata }) => hasAll(metadata.labels, spec.selector))?.spec };
}

describe("examples/project", () => {
  it("is what flotilla new writes, but for its stack file, the workflows and the tarball", () => {
    const dependency = { spec: "file:vendor/flotilla.tgz", files: {} };
    const files = projectFiles(ROOT, { name: "project", stack: "dev", clusters: [], dependency });
    for (const path of Object.keys(files).filter((each) => !/^(\.github\/|Pulumi\.dev)/.test(each))) {
      assert.equal(readFileSync(join(EXAMPLE, path), "utf8"), files[path], path);
    }
  });

  it("passes, and its monitors reach Kilo's port and the node exporter's", async () => {
    const { recording, warnings } = await planFile(join(EXAMPLE, "Pulumi.dev.yaml"));
    assert.deepEqual(warnings, []);
    const { targetPort, pod } = scrapedBy(recording, "kilo");
    assert.ok(pod.containers[0].ports.some(({ name }) => name === targetPort));
    assert.equal(scrapedBy(recording, "node-exporter").targetPort, 9200);
  });

  it("has a monitor that reaches Node Feature Discovery", async () => {
    const clusters = { a: { context: "a", profiles: ["nfd-metrics"], nodeFeatureDiscovery: {} } };
    const text = stackFileText({ extends: [join(EXAMPLE, "monitoring.yaml")], clusters });
    const { recording } = await planFile(join(folderWith({ "stack.yaml": text }), "stack.yaml"));
    const { targetPort, pod } = scrapedBy(recording, "nfd");
    assert.ok(pod.containers[0].ports.some(({ name }) => name === targetPort));
  });

  it("has a monitor that reaches the Kueue add-on's controller on prod's hub", async () => {
    const text = stackFileText({
      extends: [join(ROOT, "Pulumi.prod.yaml"), join(EXAMPLE, "monitoring.yaml")],
      clusters: { hub: { profiles: ["datacenter", "kueue-addon-metrics"] } },
    });
    const { recording } = await planFile(join(folderWith({ "stack.yaml": text }), "stack.yaml"));
    const { targetPort, pod } = scrapedBy(recording, "kueue-addon");
    assert.equal(targetPort, pod.containers[0].readinessProbe.httpGet.port);
    const binding = manifests(recording, "ClusterRoleBinding").find(({ roleRef }) => /delegator/.test(roleRef.name));
    assert.equal(binding.subjects[0].name, pod.serviceAccountName);
  });
});
