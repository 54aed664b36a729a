/** A fleet with every component, and ways to review a change to it. */

import { predictSteps } from "../../../cli/review/compare/predict";
import { buildReport } from "../../../cli/review/report";
import { deepMerge } from "../../../components/common";
import { planOf } from "../../support/offline";

function network(index) {
  const [high, low] = [index >> 6, (index & 63) * 4];
  return {
    podCidr: `10.${100 + high}.${low}.0/23`,
    serviceCidr: `10.${100 + high}.${low + 2}.0/24`,
    wireguardCidr: `10.${100 + high}.${low + 3}.0/24`,
    nodeCidrs: [`172.${16 + high}.${low}.0/24`],
  };
}

function kilo(index, node) {
  const endpoint = `gateway-${index}.example.com:51820`;
  return { distribution: "kubeadm", cni: "flannel", gateway: { node, endpoint } };
}

export function spoke(name, index) {
  return {
    context: name,
    network: network(index),
    nodes: { "node-1": { labels: { gpu: "a100" } }, "node-2": { labels: { gpu: "t4" } } },
    kilo: kilo(index, "node-1"),
    devicePlugin: { nodeSelector: { gpu: "a100" } },
    kueue: { quotas: { batch: { cpu: { cpu: "16", memory: "64Gi" } } } },
  };
}

export const DESCRIPTION = {
  continuum_layer: "edge",
  environment: { node_type: "bare_metal", os: "ubuntu", container_runtime: ["containerd"] },
  hardware: { cpu: { architecture: "arm64", cores: 4 }, memory: 8 },
};

export const FLEET = {
  kueue: { mode: "direct", flavors: { cpu: {} }, queues: { batch: { namespaces: ["team-a"], flavors: ["cpu"] } } },
  clusters: {
    hub: {
      role: "hub",
      context: "hub",
      network: network(0),
      nodes: { "hub-1": { labels: { "openstack-control-plane": "enabled" } } },
      kilo: kilo(0, "hub-1"),
      novaScheduler: {
        namespace: "openstack",
        release: "2025.1",
        database: {
          host: "mariadb.openstack.svc",
          apiName: "nova_api",
          name: "nova",
          cell0Name: "nova_cell0",
          account: { adminSecret: "mariadb-admin" },
        },
        messaging: { hosts: ["rabbitmq.openstack.svc"], vhost: "nova", account: { adminSecret: "rabbitmq-admin" } },
        placement: { authUrl: "http://keystone.openstack.svc:5000/v3", account: { adminSecret: "keystone-admin" } },
      },
    },
    east: changed(spoke("east", 1), { nodes: { "node-2": { description: DESCRIPTION } } }),
  },
};

/** `null` removes, as in a stack file. */
export function changed(config, ...changes) {
  return changes.reduce((merged, change) => deepMerge(merged, change), config);
}

export function on(cluster, settings) {
  return { clusters: { [cluster]: settings } };
}

export function reportBetween(before, after, more = {}) {
  const steps = predictSteps(before, after);
  return buildReport({
    stack: "test",
    base: "main",
    before,
    after,
    steps,
    drift: [],
    warnings: [],
    errors: [],
    ...more,
  });
}

/** The offline report of `changes` to `config`. */
export async function review(config, ...changes) {
  const before = (await planOf(config)).recording;
  return reportBetween(before, (await planOf(changed(config, ...changes))).recording);
}

/** `delete east DaemonSet kube-system/kilo`, for each change with one of these actions. */
export function listed({ changes }, ...actions) {
  return changes
    .filter(({ action }) => actions.length === 0 || actions.includes(action))
    .map(({ action, cluster, object }) => `${action} ${cluster} ${object}`);
}

/** A recorded object, for what no component makes today. */
export function object(kind, body, options = {}, cluster = "a") {
  const inputs = deepMerge({ apiVersion: "v1", kind, metadata: { name: "thing" } }, body);
  return {
    type: `kubernetes:core/v1:${kind}`,
    name: `${cluster}/part/thing`,
    inputs,
    options: { dependsOn: [], ...options },
  };
}

export function recordingOf(...resources) {
  const ids = new Set(resources.map(({ name }) => name.split("/")[0]));
  return {
    version: 1,
    stack: "test",
    clusters: Array.from(ids, (id) => ({ id, name: id, role: "spoke", context: id })),
    resources,
  };
}
