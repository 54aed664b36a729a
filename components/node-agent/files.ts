import { type Parsed, type Path, readScripts, sortedEntries } from "../common";
import { clusterNameOf, type Settings } from "./args";
import { agentConfig, fullConfig } from "./config";
import { type NodeDescription, nodeDescription } from "./description";
import type { AgentKey } from "./names";
import { agentYaml, type Pasted, readPasted } from "./pasted";

export type Files = Record<string, string>;

export const AGENT_SCRIPTS = readScripts(__dirname, ["probe.py", "start.py", "wait.py"]);
export const XMPP_SCRIPTS = readScripts(__dirname, ["certificate.py", "ejabberd.sh"]);

const NODE_WRAPPER = "MLSysOpsNode";

export function readDescription(source: Pasted): Parsed<NodeDescription> & { prefix: Path } {
  return readPasted(nodeDescription, source, NODE_WRAPPER);
}

export function nodeNames({ descriptions }: Settings): string[] {
  return sortedEntries(descriptions).map(([name]) => name);
}

function nodeDescriptions(settings: Settings): Files {
  const files = sortedEntries(settings.descriptions).map(([name, source]) => {
    const content = { ...readDescription(source).value, name, cluster_id: clusterNameOf(settings) };
    return [`${name}.yaml`, agentYaml({ [NODE_WRAPPER]: content })];
  });
  return Object.fromEntries(files);
}

function clusterDescription(settings: Settings): Files {
  const name = clusterNameOf(settings);
  return { [`${name}.yaml`]: agentYaml({ MLSysOpsCluster: { name, cluster_id: name, nodes: nodeNames(settings) } }) };
}

export function agentFiles(key: AgentKey, settings: Settings): Record<"config" | "descriptions" | "policies", Files> {
  const { config, policies } = settings[key];
  const facts = { telemetry: settings.telemetry, clusterName: clusterNameOf(settings) };
  return {
    config: { "config.yaml": agentYaml(fullConfig(key, readPasted(agentConfig, config).value, facts)) },
    descriptions: key === "agent" ? nodeDescriptions(settings) : clusterDescription(settings),
    policies: Object.fromEntries(sortedEntries(policies).map(([name, text]) => [`policy-${name}.py`, text])),
  };
}
