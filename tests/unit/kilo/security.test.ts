import assert from "node:assert/strict";
import { findings, lone, podIn } from "./cases";

describe("Kilo under hardening", () => {
  const harmful = {
    runAsUser: 1000,
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    privileged: false,
    allowPrivilegeEscalation: false,
  };

  for (const [key, value] of Object.entries(harmful)) {
    it(`refuses ${key}: ${value} where it was written, and takes its own fix`, async () => {
      const options = { securityContext: { [key]: value } };
      assert.deepEqual(await findings(lone(options)), [`error cannot-start lone.kilo.securityContext.${key}`]);
      assert.deepEqual(await findings(lone({}, { workloadDefaults: options })), [
        `error cannot-start lone.workloadDefaults.securityContext.${key}`,
      ]);
      const exempt = { securityContext: { [key]: value === 1000 ? 0 : !value } };
      assert.deepEqual(await findings(lone(exempt, { workloadDefaults: options })), []);
    });
  }

  it("takes NET_ADMIN in place of privilege, and dropped capabilities beside it", async () => {
    const capabilities = { drop: ["ALL"], add: ["NET_ADMIN", "NET_RAW"] };
    const narrow = { privileged: false, allowPrivilegeEscalation: false, capabilities };
    for (const securityContext of [narrow, { capabilities: { drop: ["ALL"] } }])
      assert.deepEqual(await findings(lone({ securityContext })), []);
  });

  it("keeps every container root under a pod-wide user", async () => {
    const workloadDefaults = { podSecurityContext: { runAsUser: 1000, runAsNonRoot: true } };
    const pod = await podIn(lone({ cni: "kilo", wireguard: "userspace", namespace: "mesh" }, { workloadDefaults }));
    assert.deepEqual(
      [...pod.initContainers, ...pod.containers].map(({ name, securityContext }) => [
        name,
        securityContext.runAsUser,
        securityContext.runAsNonRoot,
      ]),
      ["write-kubeconfig", "install-cni", "kilo", "wireguard"].map((name) => [name, 0, false]),
    );
  });

  it("warns of a runtime with a kernel of its own", async () => {
    const under = (runtimeClassName) => findings(lone({}, { workloadDefaults: { runtimeClassName } }));
    assert.deepEqual(await under("gvisor"), ["warning kilo-sandboxed-runtime lone.workloadDefaults.runtimeClassName"]);
    assert.deepEqual(await under("nvidia"), []);
  });
});
