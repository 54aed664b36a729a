import {
  checkDigests,
  error,
  isDamaged,
  type Problem,
  type Problems,
  repeats,
  undamaged,
  under,
} from "../components/common";
import { checkAccepted } from "./accept";
import { needsOf } from "./features";
import { checkGroups } from "./groups";
import { checkLogins } from "./logins/check";
import { type Cluster, clusterPath } from "./model";
import { checkNodeMetadata } from "./nodes";
import type { WholeStack } from "./stack/catalog";
import { checkSecretName } from "./stack/references";

function* checkIdentities({ clusters }: WholeStack): Problems {
  if (clusters.length === 0)
    yield error(
      "missing-key",
      ["clusters"],
      "The stack has no cluster.",
      "Add one. To remove everything, run pulumi destroy.",
    );
  const [hub, ...moreHubs] = clusters.filter(({ role }) => role === "hub");
  for (const cluster of moreHubs) {
    const cause = `${hub?.name} is a hub too, and a fleet has at most one.`;
    yield error("duplicate", clusterPath(cluster, "role"), cause, "Make one of them a spoke.");
  }
  for (const [cluster, { name, id }] of repeats(clusters, ({ id }) => id))
    yield error(
      "duplicate",
      clusterPath(cluster, "id"),
      `${name} has the id "${id}" too.`,
      "Give the newer cluster an id of its own.",
    );
  for (const [cluster, first] of repeats(clusters, (each) => JSON.stringify([each.context, each.kubeconfig]))) {
    const cause = `${first.name} has the context "${first.context}" too.`;
    yield error("duplicate", clusterPath(cluster, "context"), cause, "Give each cluster its own context.");
  }
}

function checkRotations(stack: WholeStack, cluster: Cluster): Problem[] {
  const { features, componentKeys, fleetKeys } = stack.catalog;
  // A part that was left out may be the one that brings the credential.
  const own = [...componentKeys, "nodes", "role"].map((key) => clusterPath(cluster, key));
  if (isDamaged(stack.dropped, ...fleetKeys.map((key) => [key]), ...own)) return [];
  return Object.keys(cluster.rotate)
    .filter((credential) => !features.some(({ credentials }) => credentials?.[credential]?.isGenerated(stack, cluster)))
    .map((credential) =>
      error(
        "no-effect",
        clusterPath(cluster, "rotate", credential),
        `Flotilla generates no ${credential} credential for this cluster.`,
        "Remove this key.",
      ),
    );
}

/** Every problem that shows in the settings alone. */
export function checkStack(stack: WholeStack): Problem[] {
  return undamaged(stack.dropped, [
    ...checkIdentities(stack),
    ...checkGroups(stack),
    ...checkAccepted(stack),
    ...checkLogins(stack),
    ...stack.clusters.flatMap((cluster) => [
      ...checkSecretName(stack, clusterPath(cluster, "kubeconfig", "secret"), cluster.kubeconfig?.secret),
      ...under(clusterPath(cluster), checkDigests(cluster.images)),
      ...checkRotations(stack, cluster),
      ...checkNodeMetadata(stack, cluster),
    ]),
    ...stack.catalog.features.flatMap((feature) => feature.check?.(stack, needsOf(feature, stack)) ?? []),
  ]);
}
