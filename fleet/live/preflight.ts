import { error, type Problem, warning } from "../../components/common";
import type { Plan } from "../plan";
import type { Access } from "../site";
import { type Cluster, clusterPath } from "../stack/stack";
import { KubeClient, RefusedError, UnreachableError } from "./client";
import { checkRequirements } from "./requirements";

export function excludeFlag({ id }: Cluster): string {
  return `--exclude '**::${id}/**'`;
}

async function askCluster(plan: Plan, cluster: Cluster, access: Access): Promise<Problem[]> {
  const path = clusterPath(cluster, "context");
  try {
    return await checkRequirements(await KubeClient.open(access.kubeconfig), cluster, plan.requirementsOf(cluster));
  } catch (cause) {
    if (cause instanceof UnreachableError) {
      return [
        warning(
          path,
          `Cluster ${cluster.name} is unreachable: ${cause.message}.`,
          `To go on without it, add: ${excludeFlag(cluster)}`,
        ),
      ];
    }
    if (!(cause instanceof RefusedError)) throw cause;
    return [
      error(
        path,
        `Cluster ${cluster.name} refused a question: ${cause.message}.`,
        "Use credentials that may read what the stack deploys.",
      ),
    ];
  }
}

/** Asks all clusters at once whether they have what the stack needs. It only reads. */
export async function preflight(plan: Plan, access: ReadonlyMap<string, Access>): Promise<Problem[]> {
  const answers = plan.stack.clusters.map((cluster) => {
    const found = access.get(cluster.name);
    return found ? askCluster(plan, cluster, found) : [];
  });
  return (await Promise.all(answers)).flat();
}
