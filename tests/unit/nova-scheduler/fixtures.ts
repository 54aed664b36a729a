import { NovaScheduler } from "../../../components";
import { manifest, recordComponent } from "../../support/offline";

const BASE = {
  namespace: "openstack",
  release: "2025.1",
  database: {
    host: "db",
    apiName: "nova_api",
    name: "nova",
    cell0Name: "nova_cell0",
    account: { adminSecret: "db-admin" },
  },
  messaging: { hosts: ["mq-0", "mq-1"], vhost: "nova", account: { adminSecret: "mq-admin" } },
  placement: { authUrl: "http://keystone:5000/v3", account: { existingSecret: "nova-placement" } },
  conf: { oslo_messaging_rabbit: { amqp_durable_queues: false } },
};

const defined = (map) => Object.fromEntries(Object.entries(map).filter(([, value]) => value !== undefined));

/** Valid settings with these changes. A backend's keys are merged, and `undefined` removes one. */
export function argsWith(changes = {}) {
  const backends = ["database", "messaging", "placement"].map((key) => [
    key,
    defined({ ...BASE[key], ...changes[key] }),
  ]);
  return { ...BASE, ...changes, ...Object.fromEntries(backends) };
}

export const NODES = { "hub-1": { labels: { "openstack-control-plane": "enabled" } } };

export const DIGEST = `sha256:${"a".repeat(64)}`;

/** With a pinned image, so that it has no warning. */
export function stackWith(changes = {}, cluster = {}, top = {}) {
  const images = { overrides: { novaScheduler: { digest: DIGEST } } };
  const hub = { context: "hub", nodes: NODES, images, novaScheduler: argsWith(changes), ...cluster };
  return { clusters: { hub }, ...top };
}

export function recordWith(changes = {}) {
  return recordComponent(() => new NovaScheduler("hub/nova", { ...argsWith(changes), logWarnings: false }));
}

export const templateOf = (recording) => manifest(recording, "Deployment", "nova-scheduler").spec.template;
export const confOf = (recording) => manifest(recording, "ConfigMap", "nova-scheduler-config").data["nova.conf"];

export function snippetOf(recording, backend) {
  return manifest(recording, "Secret", `nova-scheduler-${backend}`).stringData[`nova_${backend}.conf`];
}

export const PATH = "clusters.hub.novaScheduler";
