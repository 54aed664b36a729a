import { mapValues } from "../../../components/common";
import { NODE_AGENT_LABELS, NodeAgentStack, nodeAgentStackRequirements } from "../../../components/node-agent";
import { APP_NAMESPACE, NAMESPACE } from "../../../components/node-agent/names";
import type { Site } from "../../site";
import type { Stack } from "../../stack/stack";
import type { Deployed, Feature, PerCluster } from "../feature";
import type { Mesh } from "../mesh";
import { checkNodeAgents } from "./check";
import { descriptionsOf, entryOf, settingsOf, stackPath } from "./settings";

export const nodeAgentFeature: Feature = {
  check: checkNodeAgents,
  requirements(_stack, cluster) {
    const entry = entryOf(cluster);
    const requirements = entry ? nodeAgentStackRequirements(settingsOf(cluster, entry)) : [];
    return requirements.map((each) => ({ ...each, path: stackPath(cluster, each.path) }));
  },
  // With the user's own servers, the component's check says why these cannot rotate.
  credentials: (_stack, cluster) => (entryOf(cluster) ? ["xmpp", "redis"] : []),
  nodeMarks: (_stack, cluster) =>
    entryOf(cluster) ? mapValues(descriptionsOf(cluster), () => ({ labels: NODE_AGENT_LABELS })) : {},
};

export function deployNodeAgents(_stack: Stack, sites: readonly Site[], mesh: Mesh): PerCluster<NodeAgentStack> {
  const deployed = new Map<string, Deployed<NodeAgentStack>>();
  for (const site of sites) {
    const { cluster } = site;
    const entry = entryOf(cluster);
    if (!entry) continue;
    const args = { ...settingsOf(cluster, entry, site.secret), ...site.scopeArgs };
    const component = new NodeAgentStack(site.name("node-agent"), args, site.options(mesh.podNetwork(cluster)));
    const { clusterName, xmppDomain, redisHost } = component;
    const nodes = Object.keys(args.descriptions);
    const outputs = { namespace: NAMESPACE, appNamespace: APP_NAMESPACE, clusterName, nodes, xmppDomain, redisHost };
    deployed.set(cluster.name, { component, outputs });
  }
  return deployed;
}
