import assert from "node:assert/strict";
import { join } from "node:path";
import { run } from "../../sandbox/system/processes";
import { installCondaPrograms } from "../../sandbox/tools/conda";
import { type Live, startLive } from "../support/live";

const FIXTURES = join(__dirname, "..", "fixtures", "adopt");
const PLUGIN = ["apps/v1", "DaemonSet", "nvdp-nvidia-device-plugin", "gpus"];
const KILO = ["apps/v1", "DaemonSet", "kilo", "kube-system"];

function stack(helmRelease?) {
  const devicePlugin = { namespace: "gpus", helmRelease, nodeSelector: { accelerator: "nvidia" } };
  const nodes = { n1: { labels: { accelerator: "nvidia" } } };
  return {
    "flotilla:clusters": {
      site: { context: "site", nodes, devicePlugin, kilo: { distribution: "k3s", cni: "flannel" } },
    },
  };
}

describe("taking over what Helm and kubectl installed", () => {
  let live: Live;
  let helm;
  const get = (reference) => live.kube("site").get(...reference);
  const adopt = (...flags) => live.flotilla(["adopt", "site", "--stack", "test", ...flags]);
  const installed = {};

  before(async () => {
    live = await startLive(stack());
    const program = join(await installCondaPrograms(["kubernetes-helm=4.2.0"]), "helm");
    const env = {
      ...live.env,
      HELM_CACHE_HOME: live.folder,
      HELM_CONFIG_HOME: live.folder,
      HELM_DATA_HOME: live.folder,
    };
    helm = (...args) => run([program, "--namespace", "gpus", ...args], { env });
    await helm("install", "nvdp", join(FIXTURES, "chart"), "--create-namespace");
    await live.kubectl("site", ["label", "namespace", "gpus", "team=ml"]);
    await live.kubectl("site", ["label", "node", "n1", "accelerator=old"]);
    await live.kubectl("site", ["apply", "--filename", join(FIXTURES, "kilo.yaml")]);
    for (const reference of [PLUGIN, KILO]) installed[reference[2]] = await get(reference);
  });
  after(() => live?.stop());

  it("is refused by up, which names each object, its maker, and a twin under another name", async () => {
    const { code, output } = await live.pulumi(["up", "--yes", "--skip-preview"]);
    assert.notEqual(code, 0);
    assert.match(output, /DaemonSet kube-system\/kilo: made by kubectl-client-side-apply/);
    assert.match(output, /Namespace gpus: made by helm/);
    assert.match(output, /Node n1: another value of accelerator/);
    assert.match(output, /nvdp-nvidia-device-plugin, made by Helm release nvdp, runs the same program/);
    assert.match(output, /flotilla adopt site --stack test/);
    assert.equal((await get(KILO)).metadata.generation, 1);
  });

  it("changes nothing while a selector differs or a controller manages a field", async () => {
    await live.setConfig(stack({ name: "nvdp", selectorLabelsOverride: { other: "selector" } }));
    const metadata = { name: "kilo", namespace: "kube-system", labels: { "app.kubernetes.io/managed-by": "argo" } };
    await live
      .kube("site")
      .apply({ apiVersion: "v1", kind: "ServiceAccount", metadata }, { fieldManager: "argocd-controller" });
    const { code, output } = await adopt("--yes");
    assert.equal(code, 1);
    assert.match(output, /CANNOT BE ADOPTED\. Its spec\.selector differs/);
    assert.match(output, /CANNOT BE ADOPTED\. .*--from-manager argocd-controller/);
    assert.equal((await get(KILO)).metadata.annotations["flotilla/stack"], undefined);
  });

  it("first only shows what it would do", async () => {
    await live.setConfig(stack({ name: "nvdp" }));
    const { code, output } = await adopt("--from-manager", "argocd-controller");
    assert.equal(code, 0, output);
    assert.match(output, /drops spec\.template\.spec\.containers\.old-sidecar\n/);
    assert.match(output, /changes spec\.template\.spec\.containers\.kilo\.image\n/);
    assert.match(output, /ConfigMap nvdp-notes is not the stack's/);
    assert.match(output, /helm uninstall would delete the adopted objects/);
    assert.equal((await get(PLUGIN)).metadata.annotations["flotilla/stack"], undefined);
  });

  it("keeps UIDs and selectors, drops the leftovers, and removes Helm's record on request", async () => {
    const adopted = await adopt("--yes", "--from-manager", "argocd-controller");
    assert.equal(adopted.code, 0, adopted.output);
    assert.equal((await get(PLUGIN)).metadata.generation, 1, "adopt itself restarts no pod");
    assert.match(await helm("list"), /nvdp/);
    assert.equal((await adopt("--yes", "--forget-helm")).code, 0);
    assert.doesNotMatch(await helm("list"), /nvdp/);

    await live.up();
    for (const reference of [PLUGIN, KILO]) {
      const [before, { metadata, spec }] = [installed[reference[2]], await get(reference)];
      assert.deepEqual([metadata.uid, spec.selector], [before.metadata.uid, before.spec.selector]);
      assert.doesNotMatch(
        JSON.stringify([metadata.labels, metadata.annotations, spec]),
        /leftover|old-sidecar|helm\.sh|last-applied/i,
      );
    }
    assert.equal((await get(["v1", "Namespace", "gpus"])).metadata.labels.team, "ml");
    assert.equal((await get(["v1", "Node", "n1"])).metadata.labels.accelerator, "nvidia");
    assert.match((await adopt()).stdout, /Nothing on site is left to adopt/);
  });
});
