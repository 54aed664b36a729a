import { ANY, IMAGES, mapValues, under } from "../../../components/common";
import {
  APP_NAMESPACE,
  NAMESPACE,
  NODE_AGENT_LABELS,
  NodeAgentStack,
  nodeAgentStackRequirements,
  WARNINGS,
} from "../../../components/node-agent";
import type { Feature } from "../feature";
import { checkNodeAgents } from "./check";
import { type Cluster, keys, type Stack } from "./schema";
import { descriptionsOf, entryOf, placeIn, settingsOf } from "./settings";

const { clusterAgent, ejabberd, nodeAgent: agent, redis } = IMAGES;

/** With the user's own servers, the component's check says why their passwords cannot rotate. */
const isGenerated = (_stack: Stack, cluster: Cluster): boolean => entryOf(cluster) !== undefined;

export const nodeAgent: Feature<typeof keys, NodeAgentStack, "mesh"> = {
  title: "The node agent",
  keys,
  ownFormats: [
    ["nodes", ANY, "description"],
    ["nodeAgent", ANY, "config"],
  ],
  images: { clusterAgent, ejabberd, nodeAgent: agent, redis },
  warnings: WARNINGS,
  credentials: {
    redis: { description: "The node agents' Redis password.", isGenerated },
    xmpp: { description: "The node and cluster agents' XMPP passwords.", isGenerated },
  },
  needs: ["mesh"],
  check: checkNodeAgents,
  requirements(_stack, cluster) {
    const entry = entryOf(cluster);
    return entry ? under(placeIn(cluster), nodeAgentStackRequirements(settingsOf(cluster, entry))) : [];
  },
  nodeMarks: (_stack, cluster) =>
    entryOf(cluster) ? mapValues(descriptionsOf(cluster), () => ({ labels: NODE_AGENT_LABELS })) : {},
  deploy({ cluster, site, name }, { mesh }) {
    const entry = entryOf(cluster);
    if (!entry) return undefined;
    const args = settingsOf(cluster, entry, site.secret);
    const component = new NodeAgentStack(name, args, site.options(mesh.podNetwork(cluster)));
    const { clusterName, xmppDomain, redisHost } = component;
    const nodes = Object.keys(args.descriptions);
    return {
      component,
      outputs: { namespace: NAMESPACE, appNamespace: APP_NAMESPACE, clusterName, nodes, xmppDomain, redisHost },
    };
  },
};
