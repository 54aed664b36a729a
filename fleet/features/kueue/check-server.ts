import { error, type Problem } from "../../../components/common";
import { dialableAddress } from "../../../components/kueue";
import { clusterPath } from "../../model";
import type { Server } from "../feature";
import { checkDrained } from "./check-drained";
import { checkLiveLenders } from "./check-lenders";
import { checkLiveConfig } from "./check-live-config";
import { dispatches, isDialled } from "./members";
import type { Cluster, Stack } from "./schema";

/** The first Kubernetes that by default leaves a Job to the controller in its `managedBy`. */
const OLDEST_HUB = "v1.32";

function checkFitness(stack: Stack, cluster: Cluster, { address, version }: Server): Problem[] {
  if (
    stack.kueue &&
    dispatches(stack.kueue, cluster) &&
    version.localeCompare(OLDEST_HUB, "en", { numeric: true }) < 0
  ) {
    const cause = `Hub ${cluster.name} runs Kubernetes ${version}, which cannot hand a Job over to a spoke.`;
    return [
      error("unmet-requirement", ["kueue", "mode"], cause, `Upgrade it to ${OLDEST_HUB} or later, or use mode: local.`),
    ];
  }
  if (isDialled(stack, cluster) && cluster.apiServer === undefined && !dialableAddress.safeParse(address).success) {
    const cause = `The hub's Kueue does not dial ${address}, the address in this cluster's kubeconfig.`;
    return [
      error(
        "no-route",
        clusterPath(cluster, "apiServer"),
        cause,
        "Set this to https://host:port, with no underscore in the host.",
      ),
    ];
  }
  return [];
}

export async function checkServer(stack: Stack, cluster: Cluster, server: Server): Promise<Problem[]> {
  const asked = [checkDrained, checkLiveConfig, checkLiveLenders].map((check) => check(stack, cluster, server.client));
  return [...checkFitness(stack, cluster, server), ...(await Promise.all(asked)).flat()];
}
