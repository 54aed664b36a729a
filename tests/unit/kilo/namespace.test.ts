import assert from "node:assert/strict";
import { kiloRequirements } from "../../../components";
import { hub } from "../../support/mesh";
import { manifest, manifests, planOf } from "../../support/offline";
import { findings, lone } from "./cases";

describe("Kilo in a namespace of its own", () => {
  const everything = { cni: "kilo", wireguard: "mixed", metrics: { podMonitor: {} } };
  const recordingOf = async (kilo) => (await planOf({ clusters: { hub: hub(kilo) } })).recording;
  const ofKilo = ({ resources }) => resources.filter(({ name }) => name.startsWith("hub/kilo/"));

  it("puts all its objects there, after a privileged namespace that is kept", async () => {
    const recording = await recordingOf({ ...everything, namespace: "mesh-system" });
    const { labels } = manifest(recording, "Namespace", "mesh-system").metadata;
    assert.equal(labels["pod-security.kubernetes.io/enforce"], "privileged");
    assert.doesNotMatch(JSON.stringify(ofKilo(recording).map(({ inputs }) => inputs)), /kube-system|kube-proxy/);
    assert.equal(manifest(recording, "ClusterRoleBinding", "kilo").subjects[0].namespace, "mesh-system");
    for (const { inputs, options } of ofKilo(recording)) {
      if (inputs.kind === "Namespace") assert(options.retainOnDelete);
      else if (inputs.kind === "DaemonSet") assert(options.deleteBeforeReplace);
      else if (inputs.metadata?.namespace) assert(options.dependsOn.includes("hub/kilo/namespace"), inputs.kind);
    }
  });

  it("keeps every logical name, and the inputs of the gateway's key", async () => {
    const [before, after] = [
      ofKilo(await recordingOf(everything)),
      ofKilo(await recordingOf({ ...everything, namespace: "mesh" })),
    ];
    const names = (resources) => resources.map(({ name }) => name).sort();
    assert.deepEqual(names(after), [...names(before), "hub/kilo/namespace"].sort());
    const [old, moved] = [before, after].map((each) => each.find(({ name }) => name.endsWith("gateway-key")).inputs);
    assert.deepEqual(moved, old);
  });

  it("runs beside Cilium there, with nothing to warn of", async () => {
    const { recording, warnings } = await planOf({ clusters: lone({ cni: "cilium", namespace: "mesh-system" }) });
    assert.deepEqual(warnings, []);
    for (const kind of ["DaemonSet", "ServiceAccount"])
      assert.equal(manifest(recording, kind, "kilo").metadata.namespace, "mesh-system");
  });

  it("requires a namespace that it does not make to admit privileged pods", async () => {
    for (const kilo of [{ namespace: "mesh", createNamespace: false }, { namespace: "default" }]) {
      assert.deepEqual(manifests(await recordingOf(kilo), "Namespace"), []);
      const [{ name, inspect }] = kiloRequirements(kilo);
      const enforcing = (level) => inspect({ metadata: { labels: { "pod-security.kubernetes.io/enforce": level } } });
      assert.deepEqual(
        [name, enforcing("privileged"), enforcing("baseline")],
        [kilo.namespace, undefined, "enforces the Pod Security level baseline"],
      );
    }
    assert.deepEqual(await findings(lone({ createNamespace: true })), ["error no-effect lone.kilo.createNamespace"]);
  });

  it("looks for pull secrets there", async () => {
    const { requirements } = await planOf({
      clusters: lone({ namespace: "mesh" }, { images: { pullSecrets: ["login"] } }),
    });
    assert.equal(requirements.lone.find(({ name }) => name === "login").namespace, "mesh");
  });
});
