import {
  error,
  IMAGES,
  isFloating,
  type Path,
  type Problem,
  type Requirement,
  sortedEntries,
  under,
  warning,
} from "../common";
import { clusterNameOf, type NodeAgentStackArgs, nodeAgentStackSchema, type Settings } from "./args";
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

function checkNodeName(node: string, settings: Settings): Problem[] {
  const longest = settings.telemetry ? LONGEST_TELEMETRY_NODE : LONGEST_NODE;
  const problems: Problem[] = [];
  if (node === clusterNameOf(settings)) {
    const cause = `This node and the cluster are both named "${node}", so their agents would share one XMPP account.`;
    problems.push(error([], cause, "Set clusterName to another name."));
  }
  if (node.length > longest) {
    const cause = `${settings.telemetry ? "With telemetry, a" : "A"} node's name can have at most ${longest} characters.`;
    problems.push(error([], cause, `Rename the node${settings.telemetry ? ", or turn telemetry off" : ""}.`));
  }
  return problems;
}

function checkDescription(node: string, source: Pasted, clusterName: string): Problem[] {
  const { value, problems, prefix } = readDescription(source);
  const found: Problem[] = [];
  if (value?.name !== undefined && value.name !== node) {
    found.push(error(["name"], `This describes "${value.name}", but is given for "${node}".`, "Remove or correct it."));
  }
  if (value?.cluster_id !== undefined && value.cluster_id !== clusterName) {
    const cause = `The agent would report to "${value.cluster_id}", but the cluster agent is "${clusterName}".`;
    found.push(error(["cluster_id"], cause, `Remove this key, or set clusterName to "${value.cluster_id}".`));
  }
  for (const [index, { pairing_info }] of (value?.network_resources?.redirection_interface ?? []).entries()) {
    if (pairing_info?.net_key === undefined) continue;
    const path = ["network_resources", "redirection_interface", index, "pairing_info", "net_key"];
    const cause = "This password goes into a ConfigMap, a custom resource and the cluster agent's log as plain text.";
    found.push(warning(path, cause, "Remove it unless a policy needs it."));
  }
  return [...problems, ...under(prefix, found)];
}

function checkConfig(key: AgentKey, source: Pasted): Problem[] {
  const { value, problems } = readPasted(agentConfig, source);
  const { mechanism } = AGENTS[key];
  const lacksMechanism = value?.mechanisms?.includes(mechanism) === false;
  return [
    ...problems,
    ...(lacksMechanism ? [error(["mechanisms"], `The agent needs "${mechanism}".`, "Add it to this list.")] : []),
    ...VITAL_BEHAVIOURS[key]
      .filter((name) => value?.behaviours?.[name]?.enabled === false)
      .map((name) =>
        error(["behaviours", name], "Without this behaviour no agent becomes ready.", "Remove this entry."),
      ),
  ];
}

function checkSize(path: Path, files: Readonly<Record<string, Pasted>>): Problem[] {
  const texts = Object.entries(files).map(
    ([name, file]) => name + (typeof file === "string" ? file : JSON.stringify(file)),
  );
  if (Buffer.byteLength(texts.join("")) <= CONFIG_MAP_BYTES) return [];
  return [error(path, "Together these files exceed the 1 MiB that a ConfigMap holds.", "Shorten or remove some.")];
}

function checkPolicies(policies: Readonly<Record<string, string>>): Problem[] {
  const paths = sortedEntries(policies).filter(([, text]) => /^\S+\.py$/.test(text));
  return [
    ...paths.map(([name]) => error([name], "This is a file's name, not Python.", USE_FROM_FILE)),
    ...checkSize([], policies),
  ];
}

function checkImage(key: AgentKey, { images }: Settings): Problem[] {
  const { image, app } = AGENTS[key];
  if (!isFloating(images, image, IMAGES[image].tag)) return [];
  const cause = `The ${app} image has the tag "latest", so a restarted pod may run other code. MLSysOps publishes no version tags.`;
  return [warning([key], cause, `Set images.overrides.${image}.digest.`)];
}

function checkTelemetry({ telemetry, podSecurity, clusterDomain }: Settings): Problem[] {
  if (!telemetry) return [];
  const problems = [
    warning(
      ["telemetry"],
      `The cluster agent starts ${TELEMETRY_IMAGES.join(" and ")} by these names, so they cannot be mirrored or pinned.`,
      "Let the nodes pull them, if need be through their container runtime's own mirror settings.",
    ),
  ];
  if (podSecurity !== undefined && podSecurity !== "privileged") {
    const cause = `Telemetry's node exporter is privileged, which the level "${podSecurity}" refuses.`;
    problems.push(error(["podSecurity"], cause, "Remove this key, or turn telemetry off."));
  }
  if (clusterDomain !== COLLECTOR_DOMAIN) {
    const cause = `The nodes' collectors look for the cluster's under ${COLLECTOR_DOMAIN}, which no setting changes.`;
    problems.push(error(["clusterDomain"], cause, "Turn telemetry off."));
  }
  return problems;
}

function checkServers(settings: Settings): Problem[] {
  const servers = [
    ["ejabberd", "externalXmpp", "xmpp"],
    ["redis", "externalRedis", "redis"],
  ] as const;
  return servers.flatMap(([own, external, credential]) => {
    if (settings[external] === undefined) return [];
    const problems: Problem[] = [];
    if (settings[own] !== undefined) {
      problems.push(error([own], `With ${external}, this server is not deployed.`, "Remove one of the two keys."));
    }
    if (settings.rotate[credential] !== 1) {
      const cause = "Flotilla cannot change a password on your own server, so a new one would lock the agents out.";
      problems.push(error(["rotate", credential], cause, `Remove this key. Change it there, and then in ${external}.`));
    }
    return problems;
  });
}

export function checkNodeAgentStack(settings: Settings): Problem[] {
  return [
    ...sortedEntries(settings.descriptions).flatMap(([node, source]) =>
      under(
        ["descriptions", node],
        [...checkNodeName(node, settings), ...checkDescription(node, source, clusterNameOf(settings))],
      ),
    ),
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
  const { storage } = nodeAgentStackSchema.parse(args).ejabberd ?? {};
  if (!storage || storage.className === undefined) return [];
  return [
    {
      type: "object",
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      name: storage.className,
      reason: "ejabberd's volume comes from it",
      fix: "Name one of: kubectl --context CONTEXT get storageclasses",
      path: ["ejabberd", "storage", "className"],
    },
  ];
}
