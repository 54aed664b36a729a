/** Asks the clusters that have queues, with whatever rights the user has there. */
import { startsWith, UserError } from "../../components/common";
import { dispatches, hasQuota } from "../../fleet/features/kueue/members";
import type { Cluster, FleetKueue, Stack } from "../../fleet/features/kueue/schema";
import { KubeClient } from "../../fleet/live/client";
import { ConnectionError, RefusedError } from "../../fleet/live/failures";
import { clusterPath } from "../../fleet/model";
import { accessFor, livePlanOf } from "../live-stack";
import type { StackOptions } from "../stack-option";

/** In the place of what the user may not read. */
export const FORBIDDEN = Symbol("forbidden");

export type Readable<T> = T | typeof FORBIDDEN;

export function ifAllowed<T>(request: Promise<T>): Promise<Readable<T>> {
  return request.catch((cause: unknown) => {
    if (cause instanceof RefusedError && cause.status === 403) return FORBIDDEN;
    throw cause;
  });
}

export function known<T>(value: Readable<T>): T | undefined {
  return value === FORBIDDEN ? undefined : value;
}

/** A cluster's answer, or why there is none. */
export type Visit<T> = { readonly cluster: Cluster } & ({ readonly answer: T } | { readonly fault: string });

export interface Batch {
  readonly stack: Stack;
  readonly kueue: FleetKueue;
  /** Those that have queues, the hub first. */
  readonly clusters: readonly Cluster[];
  visit<T>(cluster: Cluster, ask: (client: KubeClient) => Promise<T>): Promise<Visit<T>>;
}

async function clientOf(cluster: Cluster, options: StackOptions): Promise<KubeClient> {
  const { access, problems } = await accessFor([cluster], options);
  const found = access.get(cluster.name);
  if (found) return new KubeClient(found.kubeconfig, cluster.requestTimeoutSeconds);
  throw new UserError(problems.find(({ path }) => startsWith(path, clusterPath(cluster)))?.cause ?? "");
}

/** Closes the connections once `use` has ended. */
export async function withBatch<T>(options: StackOptions, use: (batch: Batch) => Promise<T>): Promise<T> {
  const { stack } = await livePlanOf(options);
  const { kueue } = stack;
  if (!kueue) throw new UserError(`Stack ${stack.name} has no flotilla:kueue, and so no queues.\n  Check --stack.`);
  const clients = new Map<Cluster, Promise<KubeClient>>();
  async function visit<Answer>(cluster: Cluster, ask: (client: KubeClient) => Promise<Answer>): Promise<Visit<Answer>> {
    const client = clients.get(cluster) ?? clientOf(cluster, options);
    clients.set(cluster, client);
    try {
      return { cluster, answer: await ask(await client) };
    } catch (cause) {
      if (!(cause instanceof UserError)) throw cause;
      const isWorded = cause instanceof ConnectionError || cause instanceof RefusedError;
      return { cluster, fault: (isWorded ? cause.reason : (cause.message.split("\n")[0] ?? "")).replace(/\.$/, "") };
    }
  }
  const hubs = stack.clusters.filter((each) => dispatches(kueue, each));
  const clusters = [...hubs, ...stack.clusters.filter((each) => !hubs.includes(each) && hasQuota(kueue, each))];
  try {
    return await use({ stack, kueue, clusters, visit });
  } finally {
    for (const client of clients.values()) await client.then((each) => each.close(), Boolean);
  }
}
