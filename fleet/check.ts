import { error, followsFrom, groupBy, type Path, type Problem, warning } from "../components/common";
import { checkSecretName } from "./stack/references";
import { ALL_COMPONENT_KEYS } from "./stack/settle";
import { type Cluster, clusterPath, type Stack } from "./stack/stack";
import { INDENT_CLUSTER, looksLikeCluster } from "./stack/strays";
import { FEATURES } from "./wiring/features";
import { checkNodeMetadata } from "./wiring/nodes";

/** Each cluster that has the same key as an earlier one, with that one. */
function repeats(clusters: readonly Cluster[], keyOf: (cluster: Cluster) => string): [Cluster, Cluster][] {
  return [...groupBy(clusters, keyOf).values()].flatMap(([first, ...rest]) =>
    rest.map((other): [Cluster, Cluster] => [other, first]),
  );
}

function checkIdentities({ clusters }: Stack): Problem[] {
  const hubs = clusters.filter(({ role }) => role === "hub");
  return [
    ...(clusters.length === 0
      ? [error(["clusters"], "The stack has no cluster.", "Add one. To remove everything, run pulumi destroy.")]
      : []),
    ...repeats(hubs, () => "hub").map(([cluster, first]) =>
      error(
        clusterPath(cluster, "role"),
        `${first.name} is a hub too, and a fleet has at most one.`,
        "Make one of them a spoke.",
      ),
    ),
    ...repeats(clusters, ({ id }) => id).map(([cluster, first]) =>
      error(
        clusterPath(cluster, "id"),
        `${first.name} has the id "${first.id}" too.`,
        "Give the newer cluster an id of its own.",
      ),
    ),
    ...repeats(clusters, ({ context, kubeconfig }) => JSON.stringify([context, kubeconfig])).map(([cluster, first]) =>
      error(
        clusterPath(cluster, "context"),
        `${first.name} has the context "${first.context}" too.`,
        "Give each cluster its own context.",
      ),
    ),
  ];
}

function checkKubeconfig(stack: Stack, cluster: Cluster): Problem[] {
  const secret = cluster.kubeconfig?.secret;
  return secret === undefined ? [] : checkSecretName(stack, clusterPath(cluster, "kubeconfig", "secret"), secret);
}

function checkRotations(stack: Stack, cluster: Cluster): Problem[] {
  // A component that did not parse may be the one with the credential.
  const mayHideOne = ([top, name, key]: Path): boolean =>
    top === "kueue" || (name === cluster.name && [...ALL_COMPONENT_KEYS, "nodes", "role"].includes(String(key)));
  if (stack.dropped.some(mayHideOne)) return [];
  const credentials: string[] = FEATURES.flatMap((feature) => feature.credentials?.(stack, cluster) ?? []);
  return Object.keys(cluster.rotate)
    .filter((credential) => !credentials.includes(credential))
    .map((credential) =>
      error(
        clusterPath(cluster, "rotate", credential),
        `Flotilla generates no ${credential} credential for this cluster.`,
        "Remove this key.",
      ),
    );
}

/** nova.conf takes any section, so the schema cannot notice a cluster that is indented this far. */
function checkSections(cluster: Cluster): Problem[] {
  const conf = cluster.novaScheduler?.conf;
  const cause = "This looks like a cluster, but here it is a section of nova.conf.";
  return Object.entries(typeof conf === "object" ? conf : {})
    .filter(([, section]) => looksLikeCluster(section))
    .map(([name]) => warning(clusterPath(cluster, "novaScheduler", "conf", name), cause, INDENT_CLUSTER));
}

/** Every problem that shows in the settings alone. */
export function checkStack(stack: Stack): Problem[] {
  return [
    ...checkIdentities(stack),
    ...stack.clusters.flatMap((cluster) => [
      ...checkKubeconfig(stack, cluster),
      ...checkRotations(stack, cluster),
      ...checkSections(cluster),
      ...checkNodeMetadata(stack, cluster),
    ]),
    ...FEATURES.flatMap((feature) => feature.check(stack)),
  ].filter((problem) => !followsFrom(stack.dropped, problem));
}
