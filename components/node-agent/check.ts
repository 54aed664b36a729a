import {
  error,
  FIRST_GENERATION,
  IMAGES,
  isFloating,
  type Path,
  type Problem,
  type Problems,
  parseArgs,
  type Requirement,
  requireObject,
  sortedEntries,
  under,
  warning,
} from "../common";
import { clusterNameOf, type NodeAgentStackArgs, nodeAgentStackSchema, rotationOf, type Settings } from "./args";
import { checkOptions } from "./check-options";
import { agentConfig, VITAL_BEHAVIOURS } from "./config";
import { readDescription } from "./files";
import { AGENT_KEYS, AGENTS, type AgentKey, COLLECTOR_DOMAIN, TELEMETRY_IMAGES } from "./names";
import { type Pasted, readPasted, USE_FROM_FILE } from "./pasted";

const CONFIG_MAP_BYTES = 1024 * 1024;

/** A collector's pod is labelled `<node>-otel-collector`, and a label's value holds 63 characters. */
const LONGEST_TELEMETRY_NODE = 48;

/** The name is also that of a file, `<name>.yaml`, in a ConfigMap. */
const LONGEST_NODE = 248;

function* checkNodeName(node: string, settings: Settings): Problems {
  const longest = settings.telemetry ? LONGEST_TELEMETRY_NODE : LONGEST_NODE;
  if (node === clusterNameOf(settings)) {
    const cause = `This node and the cluster are both named "${node}", so their agents would share one XMPP account.`;
    yield error([], cause, "Set clusterName to another name.");
  }
  if (node.length > longest) {
    const cause = `${settings.telemetry ? "With telemetry, a" : "A"} node's name can have at most ${longest} characters.`;
    yield error([], cause, `Rename the node${settings.telemetry ? ", or turn telemetry off" : ""}.`);
  }
}

function* checkDescription(node: string, source: Pasted, clusterName: string): Problems {
  const { value, problems, prefix } = readDescription(source);
  const { name = node, cluster_id: cluster = clusterName, network_resources: network } = value ?? {};
  yield* problems;
  if (name !== node)
    yield error([...prefix, "name"], `This describes "${name}", but is given for "${node}".`, "Remove or correct it.");
  if (cluster !== clusterName) {
    const cause = `The agent would report to "${cluster}", but the cluster agent is "${clusterName}".`;
    yield error([...prefix, "cluster_id"], cause, `Remove this key, or set clusterName to "${cluster}".`);
  }
  for (const [index, { pairing_info }] of (network?.redirection_interface ?? []).entries()) {
    const path = [...prefix, "network_resources", "redirection_interface", index, "pairing_info", "net_key"];
    const cause = "This password goes into a ConfigMap, a custom resource and the cluster agent's log as plain text.";
    if (pairing_info?.net_key !== undefined) yield warning(path, cause, "Remove it unless a policy needs it.");
  }
}

function* checkConfig(key: AgentKey, source: Pasted): Problems {
  const { value, problems } = readPasted(agentConfig, source);
  const { mechanism } = AGENTS[key];
  yield* problems;
  if (value?.mechanisms?.includes(mechanism) === false)
    yield error(["mechanisms"], `The agent needs "${mechanism}".`, "Add it to this list.");
  for (const name of VITAL_BEHAVIOURS[key]) {
    if (value?.behaviours?.[name]?.enabled === false)
      yield error(["behaviours", name], "Without this behaviour no agent becomes ready.", "Remove this entry.");
  }
}

function checkSize(path: Path, files: Readonly<Record<string, Pasted>>): Problem[] {
  const texts = Object.entries(files).map(
    ([name, file]) => name + (typeof file === "string" ? file : JSON.stringify(file)),
  );
  if (Buffer.byteLength(texts.join("")) <= CONFIG_MAP_BYTES) return [];
  return [error(path, "Together these files exceed the 1 MiB that a ConfigMap holds.", "Shorten or remove some.")];
}

function* checkPolicies(policies: Readonly<Record<string, string>>): Problems {
  for (const [name, text] of sortedEntries(policies))
    if (/^\S+\.py$/.test(text)) yield error([name], "This is a file's name, not Python.", USE_FROM_FILE);
  yield* checkSize([], policies);
}

function checkImage(key: AgentKey, { images }: Settings): Problem[] {
  const { image, app } = AGENTS[key];
  if (!isFloating(images, image, IMAGES[image])) return [];
  const cause = `The ${app} image has the tag "latest", so a restarted pod may run other code. MLSysOps publishes no version tags.`;
  return [warning([key], cause, `Set images.overrides.${image}.digest.`)];
}

function* checkTelemetry({ telemetry, podSecurity, clusterDomain }: Settings): Problems {
  if (!telemetry) return;
  yield warning(
    ["telemetry"],
    `The cluster agent starts ${TELEMETRY_IMAGES.join(" and ")} by these names, so they cannot be mirrored or pinned.`,
    "Let the nodes pull them, if need be through their container runtime's own mirror settings.",
  );
  if (podSecurity !== undefined && podSecurity !== "privileged") {
    const cause = `Telemetry's node exporter is privileged, which the level "${podSecurity}" refuses.`;
    yield error(["podSecurity"], cause, "Remove this key, or turn telemetry off.");
  }
  if (clusterDomain !== COLLECTOR_DOMAIN) {
    const cause = `The nodes' collectors look for the cluster's collector under ${COLLECTOR_DOMAIN}, which no setting changes.`;
    yield error(["clusterDomain"], cause, "Turn telemetry off.");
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
      yield error([own], `With ${external}, this server is not deployed.`, "Remove one of the two keys.");
    if (rotationOf(settings, credential).generation !== FIRST_GENERATION) {
      const cause = "Flotilla cannot change a password on your own server, so a new one would lock the agents out.";
      yield error(["rotate", credential], cause, `Remove this key. Change it there, and then in ${external}.`);
    }
  }
}

export function checkNodeAgentStack(settings: Settings): Problem[] {
  return [
    ...sortedEntries(settings.descriptions).flatMap(([node, source]) => [
      ...under(["descriptions", node], checkNodeName(node, settings)),
      ...under(["descriptions", node], checkDescription(node, source, clusterNameOf(settings))),
    ]),
    ...checkSize(["descriptions"], settings.descriptions),
    ...AGENT_KEYS.flatMap((key) => [
      ...under([key, "config"], checkConfig(key, settings[key].config)),
      ...under([key, "policies"], checkPolicies(settings[key].policies)),
      ...checkImage(key, settings),
    ]),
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
