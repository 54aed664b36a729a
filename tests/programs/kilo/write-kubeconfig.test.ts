import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { KiloMesh } from "../../../components";
import { folderWith, manifest, recordComponent } from "../../support/offline";
import { Pod } from "../../support/pod";

const ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

describe("the kubeconfig that Kilo writes at start", () => {
  async function written(files, serviceHost = "10.43.0.1") {
    const recording = await recordComponent(() => new KiloMesh("a/kilo", { distribution: "k3s", granularity: "full" }));
    const { spec } = manifest(recording, "DaemonSet", "kilo").spec.template;
    const pod = new Pod(spec, { volumes: { "node-kubeconfig": folderWith(files) } });
    const env = { KUBERNETES_SERVICE_HOST: serviceHost, KUBERNETES_SERVICE_PORT: "443" };
    const { status, output } = await pod.run("write-kubeconfig", { env });
    assert.equal(status, 0, output);
    const config = parse(readFileSync(join(pod.volumePath("kubeconfig"), "kubeconfig"), "utf8"));
    const { context } = config.contexts.find(({ name }) => name === config["current-context"]);
    const { cluster } = config.clusters.find(({ name }) => name === context.cluster);
    assert.deepEqual(config.users.find(({ name }) => name === context.user).user, { tokenFile: `${ACCOUNT}/token` });
    assert.equal(cluster["certificate-authority"], `${ACCOUNT}/ca.crt`);
    return cluster.server;
  }

  it("has the kubelet's address, and the service account's credentials", async () => {
    const kubelet = (server) => ({
      "kubelet.kubeconfig": `clusters:\n- cluster:\n    server: ${server}\n  name: local\nusers:\n- user:\n    client-key: /a.key\n`,
    });
    assert.equal(await written(kubelet("https://127.0.0.1:6444")), "https://127.0.0.1:6444");
    assert.equal(await written(kubelet('"https://[::1]:6444"')), "https://[::1]:6444");
  });

  it("has the Service's address on a node that keeps its files elsewhere", async () => {
    assert.equal(await written({}), "https://10.43.0.1:443");
    assert.equal(await written({}, "fd00::1"), "https://[fd00::1]:443");
  });
});
