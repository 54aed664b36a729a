import { isError, type Problem } from "../../components/common";
import { KubeClient } from "../../fleet/live/client";
import { ConnectionError, RefusedError } from "../../fleet/live/failures";
import { checkUid, uidOf } from "../../fleet/live/identity";
import { checkTenancy } from "../../fleet/live/ownership";
import { checkRequirements } from "../../fleet/live/requirements";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import type { Access } from "../../fleet/site";
import { type ObjectStatus, surveyObjects } from "./survey";

export interface ClusterStatus {
  readonly name: string;
  readonly state: "ready" | "not-ready" | "unreachable";
  /** What is wrong with the cluster itself. */
  readonly problems: readonly string[];
  readonly objects: readonly ObjectStatus[];
}

function textsOf(problems: readonly Problem[]): string[] {
  return problems.filter(isError).map(({ cause, fix }) => `${cause} ${fix}`);
}

async function surveyReachable(client: KubeClient, plan: Plan, cluster: Cluster): Promise<ClusterStatus> {
  const { name } = cluster;
  const wrongCluster = [
    ...checkUid(cluster, await uidOf(client)),
    ...(await checkTenancy(client, plan.stack, cluster)),
  ];
  if (wrongCluster.length > 0) return { name, state: "not-ready", problems: textsOf(wrongCluster), objects: [] };
  const [unmet, objects] = await Promise.all([
    checkRequirements(client, cluster, plan.requirementsOf(cluster)),
    surveyObjects(client, plan, cluster),
  ]);
  const problems = textsOf(unmet);
  const isReady = problems.length === 0 && objects.every(({ ready }) => ready);
  return { name, state: isReady ? "ready" : "not-ready", problems, objects };
}

/** Compares what the stack file asks for with what works on the cluster. */
export async function surveyCluster(plan: Plan, cluster: Cluster, access: Access): Promise<ClusterStatus> {
  const client = new KubeClient(access.kubeconfig, cluster.requestTimeoutSeconds);
  try {
    return await surveyReachable(client, plan, cluster);
  } catch (cause) {
    if (!(cause instanceof ConnectionError || cause instanceof RefusedError)) throw cause;
    return { name: cluster.name, state: "unreachable", problems: [cause.message], objects: [] };
  } finally {
    client.close();
  }
}
