import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { KiloMesh } from "../../../components";
import { folderWith, manifest, manifests, recordComponent } from "../../support/offline";
import { lookupIn, Pod } from "../../support/pod";

describe("Kilo's CNI installer", () => {
  it("leaves Kilo as the only network, keeps the other's files, and can run again", async () => {
    const recording = await recordComponent(() => new KiloMesh("a/kilo", { cni: "kilo", mtu: 1380 }));
    const config = folderWith({
      "05-other net.conflist": "other",
      "99-loopback.conf": "loopback",
      "calico-kubeconfig": "",
    });
    const bin = folderWith({ bridge: "old", flannel: "theirs" });
    const pod = new Pod(manifest(recording, "DaemonSet", "kilo").spec.template.spec, {
      lookup: lookupIn(manifests(recording, "ConfigMap")),
      volumes: { "cni-conf-dir": config, "cni-bin-dir": bin },
    });
    const image = { files: { "/opt/cni/bin/bridge": "new", "/opt/cni/bin/portmap": "new" } };
    for (const run of ["first", "second"]) {
      const { status, output } = await pod.run("install-cni", image);
      assert.equal(status, 0, `${run}: ${output}`);
      assert.deepEqual(readdirSync(config).sort(), [
        "05-other net.conflist.disabled-by-kilo",
        "10-kilo.conflist",
        "99-loopback.conf.disabled-by-kilo",
        "calico-kubeconfig",
      ]);
    }
    assert.equal(readFileSync(join(config, "05-other net.conflist.disabled-by-kilo"), "utf8"), "other");
    assert.equal(JSON.parse(readFileSync(join(config, "10-kilo.conflist"), "utf8")).plugins[0].mtu, 1380);
    assert.deepEqual(readdirSync(bin).sort(), ["bridge", "flannel", "portmap"]);
    assert.equal(readFileSync(join(bin, "bridge"), "utf8"), "new");
    assert(statSync(join(bin, "bridge")).mode & 0o100);
  });
});
