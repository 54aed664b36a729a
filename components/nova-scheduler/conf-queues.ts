/** The rules of oslo.messaging's RabbitMQ driver. */
import { error, type Problems } from "../common";
import type { Settings } from "./args";
import { type Conf, findEntry } from "./conf";
import { findOn, textOf } from "./conf-variables";
import { toNumber } from "./options";
import { warning } from "./warnings";

function rabbit(key: string): string {
  return `oslo_messaging_rabbit.${key}`;
}

/** These shape the queues and exchanges. RabbitMQ refuses a client that declares a shared one in another shape. */
export const QUEUE_OPTIONS: readonly string[] = [
  "amqp_auto_delete",
  "amqp_durable_queues",
  "rabbit_ha_queues",
  "rabbit_quorum_queue",
  "rabbit_stream_fanout",
  "rabbit_transient_quorum_queue",
  "use_queue_manager",
].map(rabbit);

const TLS_VERSIONS = ["sslv23", "tlsv1", "tlsv1_1", "tlsv1_2"];

/** `NaN` if only the pod knows it, so that no comparison holds. */
function numberOf(conf: Conf, key: string, byDefault: number): number {
  const entry = findEntry(conf, rabbit(key));
  return entry ? toNumber(textOf(conf, entry)) : byDefault;
}

function* checkAnySet(conf: Conf): Problems {
  // A part of conf that could not be read may hold them.
  const isUnread = conf.problems.some(({ code }) => code === "unreadable-file");
  if (isUnread || QUEUE_OPTIONS.some((name) => findEntry(conf, name))) return;
  const cause = "conf sets no queue option. If the rest of the cloud does, RabbitMQ may refuse this scheduler.";
  const fix = [
    "Copy [oslo_messaging_rabbit] from the cloud's nova.conf. OpenStack-Helm has had two sets, each option true:",
    "  until August 2026: rabbit_ha_queues",
    "  since then: amqp_durable_queues, rabbit_transient_quorum_queue and use_queue_manager",
    "If the cloud sets none, write amqp_durable_queues: false.",
  ].join("\n");
  yield warning("nova-no-queue-options", ["conf"], cause, fix);
}

function* checkKinds(conf: Conf): Problems {
  const mirrored = findOn(conf, rabbit("rabbit_ha_queues"));
  const quorum = findOn(conf, rabbit("rabbit_quorum_queue")) ?? findOn(conf, rabbit("rabbit_transient_quorum_queue"));
  if (mirrored && quorum) {
    const cause = `rabbit_ha_queues and ${quorum.key} are both on, and a queue cannot be both.`;
    yield error("conflict", mirrored.path, cause, "Keep the one that the rest of the cloud uses.");
  }
  const streams = findOn(conf, rabbit("rabbit_stream_fanout"));
  if (!streams) return;
  const needs = [
    ...(numberOf(conf, "rabbit_qos_prefetch_count", 0) <= 0 ? ["rabbit_qos_prefetch_count above 0"] : []),
    ...(findOn(conf, rabbit("rabbit_transient_quorum_queue")) ? [] : ["rabbit_transient_quorum_queue"]),
  ];
  if (needs.length === 0) return;
  const cause = `rabbit_stream_fanout needs ${needs.join(" and ")}, or the driver stops at its first connection.`;
  yield error("missing-key", streams.path, cause, "Set these options as the rest of the cloud has them.");
}

function* checkConnections(conf: Conf, { messaging }: Settings): Problems {
  const find = (key: string) => findEntry(conf, rabbit(key));
  const pool = find("rpc_conn_pool_size") ?? find("conn_pool_min_size");
  const [most, least] = [numberOf(conf, "rpc_conn_pool_size", 30), numberOf(conf, "conn_pool_min_size", 2)];
  if (pool && most < least) {
    const cause = `rpc_conn_pool_size (${most}) is below conn_pool_min_size (${least}), and the driver would not load.`;
    yield error("conflict", pool.path, cause, "Raise the first, or lower the second.");
  }
  const rate = find("heartbeat_rate");
  if (rate && toNumber(textOf(conf, rate)) === 0) {
    const fix = "Give at least 1. To turn heartbeats off, set heartbeat_timeout_threshold to 0.";
    yield error("invalid-value", rate.path, "The driver divides by heartbeat_rate, which is 0.", fix);
  }
  const version = find("ssl_version");
  const text = textOf(conf, version);
  if (version && text && messaging.tls && !TLS_VERSIONS.includes(text.toLowerCase())) {
    const fix = "Remove it, and the newest version that both sides have is used.";
    yield error("invalid-value", version.path, `The driver knows only ${TLS_VERSIONS.join(", ")} as ssl_version.`, fix);
  }
}

/** The queue manager names each queue after these two. */
function* checkQueueNames(conf: Conf): Problems {
  if (!findOn(conf, rabbit("use_queue_manager"))) return;
  for (const [key, who] of Object.entries({ hostname: "All pods", processname: "The scheduler and its probes" })) {
    const entry = findEntry(conf, rabbit(key));
    const cause = `${who} would share this ${key}, and so could take each other's messages.`;
    if (entry && textOf(conf, entry) !== undefined)
      yield warning("nova-shared-queue-names", entry.path, cause, "Remove it.");
  }
}

export function checkQueues(conf: Conf, settings: Settings): Problems {
  return [...checkAnySet(conf), ...checkKinds(conf), ...checkConnections(conf, settings), ...checkQueueNames(conf)];
}
