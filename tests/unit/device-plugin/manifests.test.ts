import assert from "node:assert/strict";
import { parse } from "yaml";
import { DevicePlugin } from "../../../components";
import { manifest, manifests, recordComponent } from "../../support/offline";
import { deployed, envOf, GFD, hostPaths, MPS, main, PLUGIN, sharing, sidecar, WITH_MPS } from "./support";

const NONE = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
const ADMIN = { capabilities: { add: ["SYS_ADMIN"] } };
const ALL = { privileged: true };
const KUBELET = "/var/lib/kubelet/device-plugins";

const flags = (given) => ({ configs: { a: { flags: given } } });
const termsOf = (pod) => pod.affinity?.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
const requiring = (key) => ({
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: {
      nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "Exists" }] }],
    },
  },
});

describe("device plugin: privileges and mounts", () => {
  const cases = {
    "the defaults": [{}, NONE, []],
    "time-slicing": [{ configs: { a: sharing("timeSlicing") } }, NONE, []],
    "a config that spells out the defaults": [flags({ migStrategy: "none", nvidiaDriverRoot: "/" }), NONE, []],
    "MIG in one of two configs": [{ configs: { default: {}, b: { flags: { migStrategy: "mixed" } } } }, ADMIN, []],
    "MIG for all": [{ migStrategy: "single" }, ADMIN, []],
    "volume mounts": [flags({ plugin: { deviceListStrategy: ["envvar", "volume-mounts"] } }), ADMIN, []],
    "device specs in a config": [flags({ plugin: { passDeviceSpecs: true } }), ALL, []],
    "the CPU manager": [{ compatWithCPUManager: true }, ALL, []],
    "CDI in a config": [flags({ plugin: { deviceListStrategy: "cdi-cri" } }), NONE, ["/", "/var/run/cdi"]],
    "a driver root in a config": [flags({ nvidiaDriverRoot: "/run/nvidia/driver/" }), NONE, ["/run/nvidia/driver"]],
    "a driver root for all": [{ nvidiaDriverRoot: "/" }, NONE, ["/"]],
    "an IMEX channel": [{ configs: { a: { imex: { channelIDs: [0] } } } }, NONE, ["/"]],
    MPS: [{ ...WITH_MPS, mps: { root: "/var/mps" } }, NONE, ["/var/mps", "/var/mps/shm"]],
    "a ConfigMap that cannot be seen": [{ existingConfigMap: "mine" }, ADMIN, []],
    "that ConfigMap with both strategies pinned": [
      { existingConfigMap: "mine", migStrategy: "none", deviceListStrategy: "envvar" },
      NONE,
      [],
    ],
  };
  for (const [title, [settings, securityContext, paths]] of Object.entries(cases)) {
    it(`gives the plugin just what it needs for ${title}`, async () => {
      const pod = (await deployed(settings)).pods[PLUGIN];
      assert.deepEqual(main(pod).securityContext, securityContext);
      assert.deepEqual(hostPaths(pod), [KUBELET, ...paths]);
    });
  }

  it("mounts the driver's root read-only, where the config looks for it", async () => {
    const { pods } = await deployed(flags({ plugin: { deviceListStrategy: "cdi-cri", containerDriverRoot: "/host" } }));
    assert.deepEqual(main(pods[PLUGIN]).volumeMounts[1], { name: "driver-root", mountPath: "/host", readOnly: true });
  });

  it("gives a sidecar only what it needs to signal its program", async () => {
    const { pods } = await deployed({
      gfd: {},
      plugin: { securityContext: { seLinuxOptions: { type: "spc_t" } } },
      ...flags({ migStrategy: "single" }),
    });
    assert.deepEqual(sidecar(pods[PLUGIN]).securityContext, { ...NONE, seLinuxOptions: { type: "spc_t" } });
    assert.deepEqual(sidecar(pods[GFD]).securityContext, ALL);
    assert.deepEqual(pods[GFD].initContainers[0].securityContext, NONE);
  });

  it("lets feature discovery run unprivileged on request", async () => {
    const { pods } = await deployed({ gfd: { securityContext: { privileged: false } } });
    assert.deepEqual(main(pods[GFD]).securityContext, { ...NONE, privileged: false });
  });

  it("gives a plugin without configs no token and no role", async () => {
    const { recording, pods } = await deployed({});
    assert.equal(pods[PLUGIN].automountServiceAccountToken, false);
    assert.deepEqual(
      recording.resources.flatMap(({ inputs }) => inputs.kind ?? []),
      ["Namespace", "ServiceAccount", "DaemonSet"],
    );
  });

  it("gives feature discovery the API or the folder, whichever it writes to", async () => {
    const api = await deployed({ gfd: {} });
    assert.deepEqual([hostPaths(api.pods[GFD]), manifests(api.recording, "Role").length], [["/sys"], 1]);
    const file = await deployed({ gfd: {}, ...flags({ useNodeFeatureAPI: false }) });
    assert.deepEqual(
      [hostPaths(file.pods[GFD]), manifests(file.recording, "Role").length],
      [["/etc/kubernetes/node-feature-discovery/features.d", "/sys"], 0],
    );
  });

  it("never sets hostPID beside a shared process namespace", async () => {
    const shape = async (mps) => {
      const { hostPID, shareProcessNamespace } = (await deployed({ ...WITH_MPS, mps })).pods[MPS];
      return [hostPID, shareProcessNamespace];
    };
    assert.deepEqual(await shape({}), [true, undefined]);
    assert.deepEqual(await shape({ hostPID: false }), [undefined, true]);
  });
});

describe("device plugin: settings", () => {
  it("passes each flag to the programs that read it", async () => {
    const { pods } = await deployed({
      migStrategy: "mixed",
      failOnInitError: false,
      deviceListStrategy: ["envvar", "cdi-cri"],
      cdi: { featureFlags: ["a", "b"] },
      gfd: { sleepInterval: "5m" },
    });
    const both = { MIG_STRATEGY: "mixed", FAIL_ON_INIT_ERROR: "false", NVIDIA_MIG_MONITOR_DEVICES: "all" };
    assert.deepEqual(envOf(main(pods[PLUGIN])), {
      ...both,
      DEVICE_LIST_STRATEGY: "envvar,cdi-cri",
      CDI_FEATURE_FLAGS: "a,b",
      NVIDIA_VISIBLE_DEVICES: "all",
      NVIDIA_DRIVER_CAPABILITIES: "compute,utility",
    });
    const { NODE_NAME: _node, NAMESPACE: _namespace, POD_NAME: _pod, ...rest } = envOf(main(pods[GFD]));
    assert.deepEqual(rest, { ...both, GFD_SLEEP_INTERVAL: "5m" });
  });

  it("stores a text as people save it, and the same config as a map, as the same bytes", async () => {
    const config = { flags: { failOnInitError: false }, ...sharing("timeSlicing") };
    const text =
      "\uFEFF---\r\n# ours\r\nsharing:\r\n  timeSlicing:\r\n    resources:\r\n    - {replicas: 4, name: nvidia.com/gpu}\r\n  mps:\r\nflags:\r\n  failOnInitError: no\r\n";
    const [fromMap, fromText] = [await deployed({ configs: { a: config } }), await deployed({ configs: { a: text } })];
    assert.deepEqual(fromText.recording, fromMap.recording);
    const { data } = manifest(fromMap.recording, "ConfigMap", `${PLUGIN}-configs`);
    assert.deepEqual(parse(data.a), { version: "v1", ...config });
  });

  it("rolls every DaemonSet when a config changes", async () => {
    const before = await deployed(WITH_MPS);
    const after = await deployed({ gfd: {}, configs: { shared: sharing("mps", { replicas: 8 }) } });
    for (const name of [PLUGIN, GFD, MPS]) {
      assert.notDeepEqual(after.sets[name].spec.template.metadata, before.sets[name].spec.template.metadata);
      assert.deepEqual(after.pods[name], before.pods[name]);
    }
  });

  it("labels the nodes that choose a config", async () => {
    const { recording } = await deployed(
      { configs: { default: {}, 8: {} } },
      { nodes: { n1: { devicePlugin: { config: 8 } }, n2: {} } },
    );
    assert.deepEqual(
      manifests(recording, "Node").map(({ metadata }) => metadata.labels),
      [{ "nvidia.com/device-plugin.config": "8" }, {}],
    );
  });

  it("merges selectors, affinities and tolerations for each DaemonSet", async () => {
    const { pods } = await deployed({
      ...WITH_MPS,
      nodeSelector: { accelerator: "nvidia", k: "shared", e: "shared" },
      affinity: requiring("shared"),
      runtimeClassName: "nvidia",
      plugin: { nodeSelector: { k: "own", e: "" } },
      gfd: { affinity: requiring("own") },
      mps: { tolerations: [{ key: "mps", operator: "Exists" }], hostNetwork: true },
    });
    assert.deepEqual(pods[PLUGIN].nodeSelector, { accelerator: "nvidia", k: "own", e: "" });
    assert.deepEqual(pods[GFD].nodeSelector, { accelerator: "nvidia", k: "shared", e: "shared" });
    assert.deepEqual(pods[MPS].nodeSelector, { ...pods[GFD].nodeSelector, "nvidia.com/mps.capable": "true" });
    const all = [pods[PLUGIN], pods[GFD], pods[MPS]];
    assert.deepEqual(
      all.map((pod) => [
        termsOf(pod)[0].matchExpressions[0].key,
        pod.tolerations.length,
        pod.runtimeClassName,
        pod.dnsPolicy,
      ]),
      [
        ["shared", 2, "nvidia", undefined],
        ["own", 2, "nvidia", undefined],
        ["shared", 3, "nvidia", "ClusterFirstWithHostNet"],
      ],
    );
  });

  it("keeps the default affinity only on a DaemonSet with no selector", async () => {
    const { pods } = await deployed({ plugin: { nodeSelector: { a: "b" } }, gfd: {} });
    assert.deepEqual([termsOf(pods[PLUGIN]), termsOf(pods[GFD]).length], [undefined, 5]);
  });

  it("narrows the default affinity by what the cluster asks of all workloads", async () => {
    const { pods } = await deployed({}, { workloadDefaults: { nodeSelector: { a: "b" }, affinity: requiring("all") } });
    const keys = termsOf(pods[PLUGIN]).map(({ matchExpressions }) => matchExpressions.map(({ key }) => key));
    assert.deepEqual([keys.length, keys.at(-1)], [5, ["all", "nvidia.com/gpu.present"]]);
  });

  it("does not wait for a DaemonSet that is updated on delete", async () => {
    const { sets } = await deployed({ ...WITH_MPS, mps: { updateStrategy: "OnDelete" } });
    assert.deepEqual(sets[MPS].spec.updateStrategy, { type: "OnDelete" });
    assert.deepEqual(
      [PLUGIN, MPS].map((name) => sets[name].metadata.annotations["pulumi.com/skipAwait"]),
      [undefined, "true"],
    );
  });

  it("runs feature discovery alone beside somebody else's plugin", async () => {
    assert.deepEqual(Object.keys((await deployed({ ...WITH_MPS, plugin: false })).sets), [GFD]);
  });

  it("works alone, under logical names that never change", async () => {
    const { resources } = await recordComponent(() => new DevicePlugin("gpu", WITH_MPS));
    assert.equal(resources[0].type, "flotilla:index:DevicePlugin");
    assert.equal(
      resources
        .slice(1)
        .map(({ name }) => name.replace("gpu/", ""))
        .join(" "),
      "namespace configs plugin-account gfd-account node-reader-role node-reader-binding gfd-role gfd-binding plugin gfd mps",
    );
    assert.equal(resources[1].options.retainOnDelete, true);
  });
});

describe("device plugin: taking over", () => {
  const names = [
    [{ name: "nvdp" }, "nvdp-nvidia-device-plugin"],
    [{ name: "my-nvidia-device-plugin" }, "my-nvidia-device-plugin"],
    [{ name: "nvdp", nameOverride: "gpu" }, "nvdp-gpu"],
    [{ name: "nvdp", fullnameOverride: "gpus" }, "gpus"],
  ];
  for (const [helmRelease, full] of names) {
    it(`uses the chart's names for ${JSON.stringify(helmRelease)}`, async () => {
      const { recording, sets } = await deployed({ ...WITH_MPS, helmRelease });
      assert.deepEqual(Object.keys(sets), [full, `${full}-gpu-feature-discovery`, `${full}-mps-control-daemon`]);
      manifest(recording, "ServiceAccount", `${full}-service-account`);
      manifest(recording, "ConfigMap", `${full}-configs`);
      assert.equal(manifest(recording, "ClusterRoleBinding", `${full}-role-binding`).roleRef.name, `${full}-role`);
    });
  }

  it("cuts a long name as the chart does", async () => {
    const full = "n".repeat(58);
    const { sets } = await deployed({ ...WITH_MPS, helmRelease: { name: "a", fullnameOverride: full } });
    assert.deepEqual(Object.keys(sets), [full, `${full}-gpu`, `${full}-mps`]);
  });

  it("selects by the override, and keeps the chart's labels on the pods", async () => {
    const { sets } = await deployed({ helmRelease: { name: "nvdp", selectorLabelsOverride: { app: "gpu" } } });
    const { selector, template } = sets["nvdp-nvidia-device-plugin"].spec;
    assert.deepEqual(selector.matchLabels, { app: "gpu" });
    assert.equal(template.metadata.labels["app.kubernetes.io/instance"], "nvdp");
  });

  it("stays on every node where the static manifest ran", async () => {
    const { recording, sets } = await deployed({ staticManifest: true });
    const { metadata, spec } = sets["nvidia-device-plugin-daemonset"];
    assert.deepEqual(
      [metadata.namespace, spec.selector.matchLabels, spec.template.spec.affinity, manifests(recording, "Namespace")],
      ["kube-system", { name: "nvidia-device-plugin-ds" }, undefined, []],
    );
  });
});
