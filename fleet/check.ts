import { error, groupBy, isDamaged, type Problem, undamaged } from "../components/common";
import { FEATURES, needsOf } from "./features";
import { type Cluster, clusterPath, type Stack } from "./model";
import { checkNodeMetadata } from "./nodes";
import { checkSecretName } from "./stack/references";
import { COMPONENT_KEYS, FLEET_KEYS } from "./stack/schema";

/** Pairs each cluster with an earlier one that has the same key. */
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
  // A part that was left out may be the one that brings the credential.
  const own = [...COMPONENT_KEYS, "nodes", "role"].map((key) => clusterPath(cluster, key));
  if (isDamaged(stack.dropped, ...FLEET_KEYS.map((key) => [key]), ...own)) return [];
  return Object.keys(cluster.rotate)
    .filter((credential) => !FEATURES.some(({ credentials }) => credentials?.[credential]?.isGenerated(stack, cluster)))
    .map((credential) =>
      error(
        clusterPath(cluster, "rotate", credential),
        `Flotilla generates no ${credential} credential for this cluster.`,
        "Remove this key.",
      ),
    );
}

/** Every problem that shows in the settings alone. */
export function checkStack(stack: Stack): Problem[] {
  return undamaged(stack.dropped, [
    ...checkIdentities(stack),
    ...stack.clusters.flatMap((cluster) => [
      ...checkKubeconfig(stack, cluster),
      ...checkRotations(stack, cluster),
      ...checkNodeMetadata(stack, cluster),
    ]),
    ...FEATURES.flatMap((feature) => feature.check(stack, needsOf(feature, stack))),
  ]);
}
