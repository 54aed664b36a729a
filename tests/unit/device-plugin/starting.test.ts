import assert from "node:assert/strict";
import { DevicePlugin } from "../../../components";
import { assertRefused, problemsOf, recordComponent } from "../../support/offline";
import { AT, deployed, GFD, main, sharing, sidecar, stackWith, WITH_MPS } from "./support";

const DEFAULTS = "clusters.gpu.workloadDefaults.securityContext";
const defaults = (securityContext) => ({ workloadDefaults: { securityContext } });
const FILE_LABELS = { configs: { a: { flags: { useNodeFeatureAPI: false } } } };
const MIXED = { migStrategy: "mixed" };

describe("device plugin: security contexts", () => {
  for (const podSecurityContext of [
    { runAsNonRoot: true },
    { runAsUser: 1000 },
    { runAsNonRoot: true, runAsUser: 7 },
  ]) {
    it(`keeps every container root under the default ${JSON.stringify(podSecurityContext)}`, async () => {
      const { pods } = await deployed(WITH_MPS, { workloadDefaults: { podSecurityContext } });
      const containers = Object.values(pods).flatMap((pod) => [...pod.initContainers, ...pod.containers]);
      assert.deepEqual(
        containers.map(({ securityContext: { runAsUser, runAsNonRoot } }) => [runAsUser, runAsNonRoot]),
        Array(10).fill([0, false]),
      );
    });
  }

  const REFUSED = {
    "a default of runAsNonRoot": [WITH_MPS, defaults({ runAsNonRoot: true }), `${DEFAULTS}.runAsNonRoot`],
    "a default user": [{}, defaults({ runAsUser: 1000 }), `${DEFAULTS}.runAsUser`],
    "its own user": [
      { securityContext: { runAsUser: 7 } },
      defaults({ runAsUser: 8 }),
      `${AT}.securityContext.runAsUser`,
    ],
    "its own pod's runAsNonRoot": [
      { plugin: { podSecurityContext: { runAsNonRoot: true } } },
      {},
      `${AT}.plugin.podSecurityContext.runAsNonRoot`,
    ],
    "feature discovery as nobody in particular": [
      { gfd: { securityContext: { runAsNonRoot: true } } },
      {},
      `${AT}.gfd.securityContext.runAsNonRoot`,
    ],
    "a user who cannot write the file of labels": [
      { ...FILE_LABELS, gfd: { securityContext: { runAsUser: 7 } } },
      {},
      `${AT}.gfd.securityContext.runAsUser`,
    ],
    "no escalation for a privileged program": [
      { gfd: {} },
      defaults({ allowPrivilegeEscalation: false }),
      `${DEFAULTS}.allowPrivilegeEscalation`,
    ],
    "an unprivileged MPS daemon": [WITH_MPS, defaults({ privileged: false }), `${DEFAULTS}.privileged`],
    "capabilities that replace SYS_ADMIN": [
      MIXED,
      defaults({ capabilities: { add: ["NET_BIND_SERVICE"] } }),
      `${DEFAULTS}.capabilities.add`,
    ],
    "dropping SYS_ADMIN": [MIXED, defaults({ capabilities: { drop: ["SYS_ADMIN"] } }), `${DEFAULTS}.capabilities.drop`],
  };
  for (const [what, [settings, cluster, path]] of Object.entries(REFUSED))
    it(`refuses ${what}`, () => assertRefused(stackWith(settings, cluster), path, /^The program/));

  const HARDENED = { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
  const ACCEPTED = {
    "hardening that leaves SYS_ADMIN": [MIXED, defaults(HARDENED)],
    "a default that it overrules": [
      { securityContext: { runAsUser: 0, runAsNonRoot: false } },
      defaults({ runAsUser: 7, runAsNonRoot: true }),
    ],
    "other capabilities, where MIG is only assumed": [
      { existingConfigMap: "mine" },
      defaults({ capabilities: { add: ["CHOWN"] } }),
    ],
  };
  for (const [what, [settings, cluster]] of Object.entries(ACCEPTED))
    it(`accepts ${what}`, async () => assert.deepEqual(await problemsOf(stackWith(settings, cluster)), []));

  it("lets feature discovery run as a user of its own, whom its sidecar can signal", async () => {
    const gfd = { securityContext: { runAsUser: 7, runAsNonRoot: true } };
    const cluster = { workloadDefaults: { podSecurityContext: { runAsNonRoot: true } } };
    const pod = (await deployed({ gfd, configs: { a: {} } }, cluster)).pods[GFD];
    const users = [pod.initContainers[0], sidecar(pod), main(pod)].map((each) => each.securityContext.runAsUser);
    assert.deepEqual(users, [0, 7, 7]);
  });

  it("refuses a default in a user's own program too", () =>
    assert.rejects(
      recordComponent(() => new DevicePlugin("a/plugin", defaults({ runAsNonRoot: true }))),
      /workloadDefaults\.securityContext\.runAsNonRoot/,
    ));
});

describe("device plugin: on k3s", () => {
  const warned = async (settings, cluster = {}) =>
    (await problemsOf(stackWith(settings, { kilo: { distribution: "k3s" }, ...cluster }))).filter(
      ({ code }) => code === "device-plugin-no-runtime-class",
    );

  it("warns of each program with no runtime class", async () => {
    const [{ severity, path, fix }] = await warned({});
    assert.deepEqual([severity, path], ["warning", `${AT}.runtimeClassName`]);
    assert.match(fix, /runtimeClassName: nvidia/);
    const [{ cause }] = await warned({ plugin: { runtimeClassName: "nvidia" }, gfd: {} });
    assert.match(cause, /runtime gpu-feature-discovery would/);
  });

  it("takes a class from any level, and needs none on kubeadm", async () => {
    assert.deepEqual(await warned({ runtimeClassName: "nvidia" }), []);
    assert.deepEqual(await warned({}, { workloadDefaults: { runtimeClassName: "nvidia" } }), []);
    assert.deepEqual(await warned({}, { kilo: {} }), []);
  });
});

describe("device plugin: MIG compute slices", () => {
  const WHY = /compute slice.*write (nvidia\.com\/mig-)?3g\.20gb/i;

  it("refuses one among the profiles", () =>
    assertRefused(stackWith({ ...MIXED, migProfiles: ["1g.5gb", "1c.3g.20gb"] }), `${AT}.migProfiles[1]`, WHY));

  it("refuses to share one", () =>
    assertRefused(
      stackWith({ ...MIXED, configs: { a: sharing("timeSlicing", { name: "mig-2c.3g.20gb" }) } }),
      `${AT}.configs.a.sharing.timeSlicing.resources[0].name`,
      WHY,
    ));

  it("refuses quota of one, whoever runs the plugin", async () => {
    const kueue = { mode: "local", flavors: { f: {} }, queues: { q: { namespaces: ["lab"], flavors: ["f"] } } };
    const cluster = { kueue: { quotas: { q: { f: { "nvidia.com/mig-1c.3g.20gb": 1 } } } } };
    const path = 'clusters.gpu.kueue.quotas.q.f["nvidia.com/mig-1c.3g.20gb"]';
    for (const settings of [MIXED, false]) await assertRefused({ kueue, ...stackWith(settings, cluster) }, path, WHY);
  });
});
