import {
  error,
  FIRST_GENERATION,
  type Path,
  type Problem,
  type Problems,
  parseArgs,
  type Requirement,
  requireObject,
  sortedEntries,
  under,
} from "../common";
import { clusterNameOf, type NodeAgentStackArgs, nodeAgentStackSchema, rotationOf, type Settings } from "./args";
import { checkImages } from "./check-images";
import { checkOptions } from "./check-options";
import { mayWriteToNode } from "./check-start";
import { agentConfig, VITAL_BEHAVIOURS } from "./config";
import { readDescription } from "./files";
import { AGENT_KEYS, AGENTS, type AgentKey, COLLECTOR_DOMAIN, TELEMETRY_IMAGES } from "./names";
import { type Pasted, readPasted, USE_FROM_FILE } from "./pasted";
import { warning } from "./warnings";

const CONFIG_MAP_BYTES = 1024 * 1024;

/** A collector's pod is labelled `<node>-otel-collector`, and a label's value holds 63 characters. */
const LONGEST_TELEMETRY_NODE = 48;

/** The name is also that of a file, `<name>.yaml`, in a ConfigMap. */
const LONGEST_NODE = 248;

const CPU_MECHANISM = "CPUFrequencyConfigurator";

function* checkNodeName(node: string, settings: Settings): Problems {
  const longest = settings.telemetry ? LONGEST_TELEMETRY_NODE : LONGEST_NODE;
  if (node === clusterNameOf(settings)) {
    const cause = `This node and the cluster are both named "${node}", so their agents would share one XMPP account.`;
    yield error("duplicate", [], cause, "Set clusterName to another name.");
  }
  if (node.length > longest) {
    const cause = `${settings.telemetry ? "With telemetry, a" : "A"} node's name can have at most ${longest} characters.`;
    yield error("too-large", [], cause, `Rename the node${settings.telemetry ? ", or turn telemetry off" : ""}.`);
  }
}

function* checkDescription(node: string, source: Pasted, clusterName: string): Problems {
  const { value, problems, prefix } = readDescription(source);
  const { name = node, cluster_id: cluster = clusterName, network_resources: network } = value ?? {};
  yield* problems;
  if (name !== node) {
    const cause = `This describes "${name}", but is given for "${node}".`;
    yield error("conflict", [...prefix, "name"], cause, "Remove or correct it.");
  }
  if (cluster !== clusterName) {
    const cause = `The agent would report to "${cluster}", but the cluster agent is "${clusterName}".`;
    yield error("conflict", [...prefix, "cluster_id"], cause, `Remove this key, or set clusterName to "${cluster}".`);
  }
  for (const [index, { pairing_info }] of (network?.redirection_interface ?? []).entries()) {
    const path = [...prefix, "network_resources", "redirection_interface", index, "pairing_info", "net_key"];
    const cause = "This password goes into a ConfigMap, a custom resource and the cluster agent's log as plain text.";
    if (pairing_info?.net_key !== undefined)
      yield warning("node-agent-plain-password", path, cause, "Remove it unless a policy needs it.");
  }
}

function* checkConfig(key: AgentKey, settings: Settings): Problems {
  const { value, problems } = readPasted(agentConfig, settings[key].config);
  const { mechanism } = AGENTS[key];
  yield* problems;
  if (value?.mechanisms?.includes(mechanism) === false)
    yield error("invalid-value", ["mechanisms"], `The agent needs "${mechanism}".`, "Add it to this list.");
  for (const name of VITAL_BEHAVIOURS[key]) {
    if (value?.behaviours?.[name]?.enabled === false)
      yield error("cannot-start", ["behaviours", name], "Without this no agent becomes ready.", "Remove this entry.");
  }
  if (value?.node_exporter_scrape_interval !== undefined && !settings.telemetry) {
    const cause = "Without telemetry there is no node exporter to scrape.";
    yield warning("node-agent-unused-setting", ["node_exporter_scrape_interval"], cause, "Remove this key.");
  }
  if (value?.mechanisms?.includes(CPU_MECHANISM) && !mayWriteToNode(settings, key)) {
    const cause = `${CPU_MECHANISM} writes to the node's /sys, which this container may not do.`;
    const fix = `Remove it, or give ${key} a securityContext with privileged: true, runAsUser: 0 and runAsNonRoot: false.`;
    yield warning("node-agent-mechanism-unprivileged", ["mechanisms"], cause, fix);
  }
}

function checkSize(path: Path, files: Readonly<Record<string, Pasted>>): Problem[] {
  const texts = Object.entries(files).map(
    ([name, file]) => name + (typeof file === "string" ? file : JSON.stringify(file)),
  );
  if (Buffer.byteLength(texts.join("")) <= CONFIG_MAP_BYTES) return [];
  const cause = "Together these files exceed the 1 MiB that a ConfigMap holds.";
  return [error("too-large", path, cause, "Shorten or remove some.")];
}

function* checkPolicies(policies: Readonly<Record<string, string>>): Problems {
  for (const [name, text] of sortedEntries(policies))
    if (/^\S+\.py$/.test(text))
      yield error("invalid-value", [name], "This is a file's name, not Python.", USE_FROM_FILE);
  yield* checkSize([], policies);
}

function* checkTelemetry({ telemetry, podSecurity, clusterDomain }: Settings): Problems {
  if (!telemetry) return;
  yield warning(
    "node-agent-telemetry-images",
    ["telemetry"],
    `The cluster agent starts ${TELEMETRY_IMAGES.join(" and ")} by these names, so they cannot be mirrored or pinned.`,
    "Let the nodes pull them, if need be through their container runtime's own mirror settings.",
  );
  if (podSecurity !== undefined && podSecurity !== "privileged") {
    const cause = `Telemetry's node exporter is privileged, which the level "${podSecurity}" refuses.`;
    yield error("conflict", ["podSecurity"], cause, "Remove this key, or turn telemetry off.");
  }
  if (clusterDomain !== COLLECTOR_DOMAIN) {
    const cause = `The nodes' collectors look for the cluster's collector under ${COLLECTOR_DOMAIN}, which no setting changes.`;
    yield error("conflict", ["clusterDomain"], cause, "Turn telemetry off.");
  }
}

function* checkServers(settings: Settings): Problems {
  const servers = [
    ["ejabberd", "externalXmpp", "xmpp"],
    ["redis", "externalRedis", "redis"],
  ] as const;
  for (const [own, external, credential] of servers) {
    if (settings[external] === undefined) continue;
    if (settings[own] !== undefined)
      yield error("no-effect", [own], `With ${external}, this server is not deployed.`, "Remove one of the two keys.");
    if (rotationOf(settings, credential).generation !== FIRST_GENERATION) {
      const cause = "Flotilla cannot change a password on your own server, so a new one would lock the agents out.";
      yield error(
        "conflict",
        ["rotate", credential],
        cause,
        `Remove this key. Change it there, and then in ${external}.`,
      );
    }
  }
}

function* checkNetworkPolicy({ networkPolicy: { enabled, egressPorts } }: Settings): Problems {
  if (enabled || egressPorts.length === 0) return;
  const cause = "The NetworkPolicies are turned off, so the agents may dial every port.";
  yield warning("node-agent-unused-setting", ["networkPolicy", "egressPorts"], cause, "Remove this key.");
}

export function checkNodeAgentStack(settings: Settings): Problem[] {
  return [
    ...sortedEntries(settings.descriptions).flatMap(([node, source]) => [
      ...under(["descriptions", node], checkNodeName(node, settings)),
      ...under(["descriptions", node], checkDescription(node, source, clusterNameOf(settings))),
    ]),
    ...checkSize(["descriptions"], settings.descriptions),
    ...AGENT_KEYS.flatMap((key) => [
      ...under([key, "config"], checkConfig(key, settings)),
      ...under([key, "policies"], checkPolicies(settings[key].policies)),
    ]),
    ...checkImages(settings),
    ...checkNetworkPolicy(settings),
    ...checkTelemetry(settings),
    ...checkServers(settings),
    ...checkOptions(settings),
  ];
}

/** What the cluster must have. The nodes must also carry `NODE_AGENT_LABELS`. */
export function nodeAgentStackRequirements(args: NodeAgentStackArgs): Requirement[] {
  const { storage } = parseArgs("NodeAgentStack", nodeAgentStackSchema, args).ejabberd ?? {};
  if (!storage || storage.className === undefined) return [];
  const need = {
    reason: "ejabberd's volume comes from it",
    fix: "Name one of: kubectl --context CONTEXT get storageclasses",
    path: ["ejabberd", "storage", "className"],
  };
  return [requireObject("storage.k8s.io/v1", "StorageClass", storage.className, need)];
}
