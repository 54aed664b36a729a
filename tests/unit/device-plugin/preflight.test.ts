import assert from "node:assert/strict";
import { join } from "node:path";
import { formatPath } from "../../../components/common";
import { findAccess } from "../../../fleet/live/access";
import { preflight } from "../../../fleet/live/preflight";
import { certificate, kubeconfigOf, Loopback } from "../../support/api-servers";
import { folderWith, planOf } from "../../support/offline";
import { AT, stackWith, WITH_MPS } from "./support";

const SELECTED = { nodeSelector: { accelerator: "nvidia" } };
const POLICIES = "/apis/nvidia.com/v1/clusterpolicies";

const served = (...kinds) => ({ resources: kinds.map(([name, kind, namespaced]) => ({ name, kind, namespaced })) });
const NFD = { "/apis/nfd.k8s-sigs.io/v1alpha1": served(["nodefeatures", "NodeFeature", true]) };

const RBAC = ["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"];

/** What every cluster has. */
const KUBERNETES = {
  "/api/v1": served(
    ["namespaces", "Namespace", false],
    ["configmaps", "ConfigMap", true],
    ["serviceaccounts", "ServiceAccount", true],
  ),
  "/apis/apps/v1": served(["daemonsets", "DaemonSet", true]),
  "/apis/rbac.authorization.k8s.io/v1": served(...RBAC.map((kind) => [`${kind.toLowerCase()}s`, kind, false])),
  "/apis/scheduling.k8s.io/v1": served(["priorityclasses", "PriorityClass", false]),
  "/apis/scheduling.k8s.io/v1/priorityclasses/system-node-critical": { metadata: {} },
};

function withPolicies(...policies) {
  return {
    ...NFD,
    "/apis/nvidia.com/v1": served(["clusterpolicies", "ClusterPolicy", false]),
    [POLICIES]: { items: policies.map((policy) => ({ metadata: { name: "gpus" }, ...policy })) },
  };
}

function withDaemonSet(container, ownerReferences?) {
  const containers = [{ image: "nvcr.io/nvidia/k8s-device-plugin:v0.20.0", ...container }];
  const metadata = { name: "theirs", namespace: "gpu-operator", ownerReferences };
  return {
    "/apis/apps/v1/daemonsets": { items: [{ metadata, spec: { template: { spec: { containers } } } }] },
  };
}

function withConfig(text) {
  return {
    "/api/v1/namespaces/kube-system/configmaps/mine": { metadata: { name: "mine" }, data: { default: text } },
  };
}

describe("device plugin: preflight", () => {
  const loopback = new Loopback();
  let root, tls;

  before(async () => {
    root = await certificate("root");
    tls = await certificate("api", root, ["127.0.0.1"]);
  });
  after(() => loopback.close());

  /** `documents` has the cluster's answer to each path, or a status to refuse it with. */
  async function examine(settings, documents = {}) {
    const gate = ({ url }, response) => {
      const found = { ...KUBERNETES, ...documents }[url.split("?")[0]];
      if (typeof found === "number") return Boolean(response.writeHead(found).end());
      return Boolean(found && response.writeHead(200).end(JSON.stringify(found)));
    };
    const server = `https://127.0.0.1:${(await loopback.api({ tls, gate })).port}`;
    const config = kubeconfigOf("gpu", { server, "certificate-authority-data": btoa(root.cert) }, { token: "t" });
    const path = join(folderWith({ config: JSON.stringify(config) }), "config");
    const plan = await planOf(stackWith(settings, { kubeconfig: { path } }));
    return preflight(plan, (await findAccess(plan.stack.clusters, {})).access);
  }

  async function findings(settings, documents?) {
    const { problems, unseen } = await examine(settings, documents);
    assert.deepEqual(unseen, []);
    return problems.map(({ severity, path, cause, fix }) => `${severity} ${formatPath(path)} ${cause} ${fix}`);
  }

  it("suggests a Node Feature Discovery that reaches the plugin's tainted nodes", async () => {
    const own = { key: "dedicated", value: "ml", effect: "NoExecute" };
    const [finding] = await findings({ plugin: { tolerations: [own] } });
    assert.match(finding, /node-feature-discovery --version 0\.19\.0/);
    assert.deepEqual(JSON.parse(/--set-json 'worker\.tolerations=(.*)'/.exec(finding)[1]), [
      { key: "CriticalAddonsOnly", operator: "Exists" },
      { key: "nvidia.com/gpu", operator: "Exists", effect: "NoSchedule" },
      own,
    ]);
  });

  it("refuses each program that a ClusterPolicy does not turn off", async () => {
    const [plugin, gfd, ...rest] = await findings(WITH_MPS, withPolicies({ spec: { gfd: { enabled: true } } }));
    assert.match(
      plugin,
      /^error \S+devicePlugin .*ClusterPolicy gpus runs nvidia-device-plugin and mps-control-daemon/,
    );
    assert.match(plugin, /plugin: false.*--context gpu .*\{"devicePlugin":\{"enabled":false\}\}/s);
    assert.match(gfd, /^error \S+devicePlugin\.gfd .*remove gfd/);
    assert.deepEqual(rest, []);
  });

  const BESIDE = {
    "no operator": [SELECTED, {}],
    "an operator with no policy": [SELECTED, withPolicies()],
    "a policy without the plugin": [SELECTED, withPolicies({ spec: { devicePlugin: { enabled: false } } })],
    "a policy without feature discovery": [
      { plugin: false, gfd: {} },
      withPolicies({ spec: { gfd: { enabled: false } } }),
    ],
    "a policy that the operator ignores": [SELECTED, withPolicies({ spec: {}, status: { state: "ignored" } })],
    "a policy, on nodes that opt out of it": [
      { nodeSelector: { "nvidia.com/gpu.deploy.device-plugin": "false" } },
      withPolicies({ spec: {} }),
    ],
  };
  for (const [what, [settings, documents]] of Object.entries(BESIDE))
    it(`passes beside ${what}`, async () => assert.deepEqual(await findings(settings, documents), []));

  it("does not pass a cluster whose policies it may not read", async () => {
    const { seen, unseen } = await examine(SELECTED, { ...withPolicies(), [POLICIES]: 403 });
    assert.deepEqual(seen, []);
    assert.match(unseen[0].cause, /cannot be checked/);
  });

  it("advises removing a twin only if no operator would restore it", async () => {
    const owners = [{ kind: "ClusterPolicy", name: "gpus", controller: true }];
    const plugin = { name: "nvidia-device-plugin", command: ["/bin/sh", "-c"], args: ["/bin/entrypoint.sh"] };
    const [restored] = await findings(SELECTED, withDaemonSet(plugin, owners));
    assert.match(restored, /^warning .*Turn it off in ClusterPolicy gpus/);
    assert.doesNotMatch(restored, /Remove|adopt/);
    assert.match((await findings(SELECTED, withDaemonSet(plugin)))[0], /Remove it, or .* adopt it/);
    assert.deepEqual(await findings(SELECTED, withDaemonSet({ name: "gpu-feature-discovery" }, owners)), []);
  });

  const OWN_MAP = { ...SELECTED, namespace: "kube-system", existingConfigMap: "mine" };
  const shared = (key) =>
    `sharing:\n  timeSlicing:\n    resources:\n    - name: gpu\n      replicas: 2\n      ${key}:\n`;
  for (const [key, text] of Object.entries({
    timeSlicing: "version: v1\nsharing:\n  timeSlicing:\n",
    timeslicing: '{ "sharing": { "timeslicing": null } }',
    rename: shared("rename"),
    devices: shared("devices"),
  })) {
    it(`refuses a ConfigMap in which ${key} has no value`, async () => {
      const [finding] = await findings(OWN_MAP, withConfig(text));
      assert.match(finding, new RegExp(`^error ${AT}.existingConfigMap .*\\.${key}: The plugin exits`));
    });
  }

  it("passes the empty keys that the plugin takes as absent", async () => {
    const text = "flags:\n  migStrategy:\n  plugin:\nsharing:\n  mps:\nimex:\n";
    assert.deepEqual(await findings(OWN_MAP, withConfig(text)), []);
  });
});
