/** Which config each declared node and pool runs with. */
import { error, type NodeMarks, type Path, type Problem, sortedEntries } from "../../../components/common";
import { CONFIG_LABEL, checkConfigName } from "../../../components/device-plugin";
import { clusterPath } from "../../model";
import type { Cluster } from "./schema";

interface Choice {
  readonly path: Path;
  readonly config: string;
}

function keyChoices(cluster: Cluster): (Choice & { readonly node: string })[] {
  return sortedEntries(cluster.nodes).flatMap(([node, { devicePlugin }]) =>
    devicePlugin
      ? [{ node, path: clusterPath(cluster, "nodes", node, "devicePlugin", "config"), config: devicePlugin.config }]
      : [],
  );
}

/** By a node's key, or by upstream's label on a node or a pool. An empty label chooses nothing. */
export function choicesOf(cluster: Cluster): Choice[] {
  const byLabel = (["nodes", "nodePools"] as const).flatMap((part) =>
    sortedEntries(cluster[part]).flatMap(([name, { labels }]) => {
      const config = labels[CONFIG_LABEL];
      return config ? [{ path: clusterPath(cluster, part, name, "labels", CONFIG_LABEL), config }] : [];
    }),
  );
  return [...keyChoices(cluster), ...byLabel];
}

export function checkChoices(cluster: Cluster): Problem[] {
  const { devicePlugin } = cluster;
  if (devicePlugin)
    return choicesOf(cluster).flatMap(({ path, config }) => checkConfigName(devicePlugin, path, config));
  return keyChoices(cluster).map(({ path }) =>
    error(
      "no-effect",
      path,
      "This cluster has no devicePlugin.",
      "Add devicePlugin with this config, or remove this key.",
    ),
  );
}

export function configMarks(cluster: Cluster): NodeMarks {
  return Object.fromEntries(
    keyChoices(cluster).map(({ node, config }) => [node, { labels: { [CONFIG_LABEL]: config } }]),
  );
}
