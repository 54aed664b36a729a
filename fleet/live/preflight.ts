import { error, groupBy, type Problem, warning } from "../../components/common";
import type { Plan } from "../plan";
import type { Access } from "../site";
import { type Cluster, clusterPath } from "../stack/stack";
import { FEATURES } from "../wiring/features";
import { KubeClient, RefusedError, UnreachableError } from "./client";
import { checkUid, uidOf } from "./identity";
import { checkOwnership, checkTenancy, checkTwins } from "./ownership";
import { checkRequirements } from "./requirements";
import { checkVolumes } from "./volumes";

interface Answer {
  readonly cluster: Cluster;
  readonly problems: readonly Problem[];
  readonly uid?: string;
  readonly unreachable?: boolean;
}

export interface PreflightResult {
  readonly problems: readonly Problem[];
  /** By name. */
  readonly unreachable: ReadonlySet<string>;
}

export function excludeFlag({ id }: Cluster): string {
  return `--exclude '**::${id}/**'`;
}

async function examine(client: KubeClient, plan: Plan, cluster: Cluster, address: string): Promise<Answer> {
  const [uid, tenancy, version] = await Promise.all([
    uidOf(client),
    checkTenancy(client, plan.stack.name, cluster),
    client.version(),
  ]);
  // On the wrong cluster, every further finding would mislead.
  const [wrongCluster] = [...checkUid(cluster, uid), ...tenancy];
  if (wrongCluster) return { cluster, uid, problems: [wrongCluster] };
  const objects = plan.objectsOf(cluster);
  const problems = await Promise.all([
    checkRequirements(client, cluster, plan.requirementsOf(cluster)),
    checkOwnership(client, plan.stack.name, cluster, objects),
    checkTwins(client, cluster, objects),
    checkVolumes(client, cluster, objects),
    ...FEATURES.map((feature) => feature.checkServer?.(plan.stack, cluster, { address, version, client }) ?? []),
  ]);
  return { cluster, uid, problems: problems.flat() };
}

async function ask(plan: Plan, cluster: Cluster, access: Access): Promise<Answer> {
  const path = clusterPath(cluster, "context");
  try {
    return await examine(await KubeClient.open(access.kubeconfig), plan, cluster, access.server);
  } catch (cause) {
    if (cause instanceof UnreachableError) {
      const problem = warning(
        path,
        `Cluster ${cluster.name} is unreachable: ${cause.reason}.`,
        `To go on without it, add: ${excludeFlag(cluster)}`,
      );
      return { cluster, problems: [problem], unreachable: true };
    }
    if (!(cause instanceof RefusedError)) throw cause;
    const problem = error(
      path,
      `Cluster ${cluster.name} refused a question: ${cause.reason}.`,
      "Use credentials that may read what the stack deploys.",
    );
    return { cluster, problems: [problem] };
  }
}

function checkDistinct(answers: readonly Answer[]): Problem[] {
  const places = groupBy(
    answers.filter(({ uid }) => uid !== undefined),
    ({ uid }) => uid ?? "",
  );
  return [...places.values()].flatMap(([{ cluster: first }, ...rest]) =>
    rest.map(({ cluster }) =>
      error(
        clusterPath(cluster, "context"),
        `Context ${cluster.context} leads to the same cluster as context ${first.context} of ${first.name}.`,
        "Point each context at its own cluster.",
      ),
    ),
  );
}

/** Asks all clusters at once whether they are the right ones, and have what the stack needs. It only reads. */
export async function preflight(plan: Plan, access: ReadonlyMap<string, Access>): Promise<PreflightResult> {
  const answers = await Promise.all(
    plan.stack.clusters.flatMap((cluster) => {
      const found = access.get(cluster.name);
      return found ? [ask(plan, cluster, found)] : [];
    }),
  );
  return {
    problems: [...checkDistinct(answers), ...answers.flatMap(({ problems }) => problems)],
    unreachable: new Set(answers.filter(({ unreachable }) => unreachable).map(({ cluster }) => cluster.name)),
  };
}
