import type * as k8s from "@pulumi/kubernetes";
import { METRICS_PORT } from "./agents";
import type { Settings } from "./args";
import { AGENT_KEYS, AGENTS, type AgentKey, REDIS, REDIS_PORT, XMPP, XMPP_PORT } from "./names";

type Spec = k8s.types.input.networking.v1.NetworkPolicySpec;
type Egress = k8s.types.input.networking.v1.NetworkPolicyEgressRule;

/** A policy sees the API server's own port, not its Service's. These cover the common distributions. */
const API_SERVER_PORTS = [443, 6443, 8443, 16443];

/** To any address, as a resolver may be a pod or a cache on the node. */
const DNS: Egress = { ports: ["UDP", "TCP"].map((protocol) => ({ protocol, port: 53 })) };

const podsOf = (app: string) => ({ podSelector: { matchLabels: { app } } });
const tcp = (...ports: number[]) => [...new Set(ports)].map((port) => ({ protocol: "TCP", port }));

/** Whatever `rules` does not allow is refused, in both directions. */
function only(app: string, rules: Pick<Spec, "ingress" | "egress">): Spec {
  return { ...podsOf(app), policyTypes: ["Ingress", "Egress"], ...rules };
}

function serverPolicy(app: string, port: number): Spec {
  return only(app, { ingress: [{ from: AGENT_KEYS.map((key) => podsOf(AGENTS[key].app)), ports: tcp(port) }] });
}

function agentPolicy(key: AgentKey, { externalXmpp, externalRedis, telemetry, networkPolicy }: Settings): Spec {
  const anywhere = [
    ...(externalXmpp ? [XMPP_PORT] : []),
    ...(externalRedis ? [externalRedis.port] : []),
    ...(key === "clusterAgent" ? API_SERVER_PORTS : []),
    ...(telemetry ? [METRICS_PORT] : []),
    ...networkPolicy.egressPorts,
  ];
  const egress = [
    DNS,
    ...(externalXmpp ? [] : [{ to: [podsOf(XMPP)], ports: tcp(XMPP_PORT) }]),
    ...(externalRedis ? [] : [{ to: [podsOf(REDIS)], ports: tcp(REDIS_PORT) }]),
    // A rule with no ports would allow them all.
    ...(anywhere.length > 0 ? [{ ports: tcp(...anywhere) }] : []),
  ];
  return only(AGENTS[key].app, { egress });
}

/** By the name of the workload that each guards. */
export function networkPolicies(settings: Settings): Record<string, Spec> {
  if (!settings.networkPolicy.enabled) return {};
  return {
    ...Object.fromEntries(AGENT_KEYS.map((key) => [AGENTS[key].workload, agentPolicy(key, settings)])),
    ...(settings.externalXmpp ? {} : { [XMPP]: serverPolicy(XMPP, XMPP_PORT) }),
    ...(settings.externalRedis ? {} : { [REDIS]: serverPolicy(REDIS, REDIS_PORT) }),
  };
}
