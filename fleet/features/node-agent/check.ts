import {
  error,
  isDamaged,
  mergeOptions,
  type Path,
  type Problem,
  repeats,
  sortedEntries,
  under,
} from "../../../components/common";
import {
  checkNodeAgentStack,
  clusterNameOf,
  LAYER_LABEL,
  NODE_AGENT_LABELS,
  warning,
} from "../../../components/node-agent";
import { clusterPath } from "../../model";
import { obstacle } from "../../recording/placement";
import { checkSecretName } from "../../stack/references";
import type { Cluster, Stack } from "./schema";
import { descriptionsOf, type Entry, entryOf, placeIn, settingsOf } from "./settings";

/** The label alone decides where the DaemonSet runs, and an agent without a description never starts. */
function checkLabels(stack: Stack, cluster: Cluster): Problem[] {
  const described = descriptionsOf(cluster);
  const unparsed = (name: string) => isDamaged(stack.dropped, clusterPath(cluster, "nodes", name));
  return (["nodes", "nodePools"] as const).flatMap((kind) =>
    sortedEntries<{ labels: Record<string, string> }>(cluster[kind])
      .filter(([, { labels }]) => labels[LAYER_LABEL] === NODE_AGENT_LABELS[LAYER_LABEL])
      .filter(([name]) => kind === "nodePools" || !(Object.hasOwn(described, name) || unparsed(name)))
      .map(([name]) =>
        error(
          "cannot-start",
          clusterPath(cluster, kind, name, "labels", LAYER_LABEL),
          "This label starts a node agent, which cannot work without its node's description.",
          "Remove the label. Flotilla sets it on each entry of nodes that has a description.",
        ),
      ),
  );
}

/** The general check warns only if a DaemonSet fits no node. This one needs it to fit every described node. */
function checkPlacement(cluster: Cluster, entry: Entry): Problem[] {
  const pod = { ...mergeOptions(cluster.workloadDefaults, entry, entry.agent), containers: [], volumes: [] };
  return sortedEntries(cluster.nodes).flatMap(([name, { description, labels, taints }]) => {
    if (description === undefined) return [];
    const all = { "kubernetes.io/os": "linux", "kubernetes.io/hostname": name, ...labels, ...NODE_AGENT_LABELS };
    const reason = obstacle(pod, "DaemonSet", { name, pool: false, labels: all, taints });
    if (reason === undefined) return [];
    const cause = `This node would get no agent: it ${reason}.`;
    const fix = "Check the nodeSelector, affinity and tolerations of nodeAgent.agent.";
    return [warning("node-agent-not-placed", clusterPath(cluster, "nodes", name, "description"), cause, fix)];
  });
}

function checkCluster(stack: Stack, cluster: Cluster, entry: Entry): Problem[] {
  const { externalXmpp: xmpp, externalRedis: redis } = entry;
  const ofComponent = [
    ...checkNodeAgentStack(settingsOf(cluster, entry)),
    ...checkSecretName(stack, ["externalXmpp", "nodePasswordFrom"], xmpp?.nodePasswordFrom),
    ...checkSecretName(stack, ["externalXmpp", "clusterPasswordFrom"], xmpp?.clusterPasswordFrom),
    ...checkSecretName(stack, ["externalRedis", "passwordFrom"], redis?.passwordFrom),
  ];
  return [...under(placeIn(cluster), ofComponent), ...checkLabels(stack, cluster), ...checkPlacement(cluster, entry)];
}

/** A name inside a cluster, which means a different server in each one. */
const CLUSTER_LOCAL = /^[^.]+$|\.svc(\.|$)/;

function sharedAccounts(cluster: Cluster, entry: Entry): { jid: string; cluster: Cluster; path: Path }[] {
  const domain = entry.externalXmpp?.domain;
  if (domain === undefined || CLUSTER_LOCAL.test(domain)) return [];
  const settings = settingsOf(cluster, entry);
  const account = (name: string, path: Path) => ({ jid: `${name}@${domain}`, cluster, path: placeIn(cluster)(path) });
  return [
    account(clusterNameOf(settings), ["clusterName"]),
    ...Object.keys(settings.descriptions).map((node) => account(node, ["descriptions", node])),
  ];
}

export function checkNodeAgents(stack: Stack): Problem[] {
  const entries = stack.clusters.flatMap((cluster) => {
    const entry = entryOf(cluster);
    return entry ? [{ cluster, entry }] : [];
  });
  const accounts = entries.flatMap(({ cluster, entry }) => sharedAccounts(cluster, entry));
  const clashes = repeats(accounts, ({ jid }) => jid)
    .filter(([{ cluster }, first]) => cluster !== first.cluster)
    .map(([{ jid, path }, first]) => {
      const cause = `An agent of ${first.cluster.name} has the XMPP account ${jid} too, so each would get the other's messages.`;
      return error("duplicate", path, cause, "Rename one of them, or give each cluster its own XMPP domain.");
    });
  return [...entries.flatMap(({ cluster, entry }) => checkCluster(stack, cluster, entry)), ...clashes];
}
