/** A stack gives LocalQueues in two ways: by a queue's `namespaces`, and by a tenant's `localQueues`. */
import { compareText, type LabelSelector, sortedEntries, uniqueBy } from "../common";
import type { Queue } from "./schema/queues";
import type { LocalQueueSettings } from "./schema/tenants";
import type { SharedSettings } from "./settings";

export const NAME_LABEL = "kubernetes.io/metadata.name";

/** Kueue sends a job that names no queue to the LocalQueue of this name. */
export const DEFAULT_QUEUE = "default";

export interface LocalQueue extends LocalQueueSettings {
  readonly namespace: string;
  readonly name: string;
  readonly clusterQueue: string;
}

type Sources = Pick<SharedSettings, "queues" | "tenants">;

export function addressOf({ namespace, name }: Pick<LocalQueue, "namespace" | "name">): string {
  return `${namespace}/${name}`;
}

/** Sorted. A tenant's entry adds to the LocalQueue of the same name that a queue gives it. */
export function localQueuesOf({ queues, tenants }: Sources): LocalQueue[] {
  const ofQueues = Object.entries(queues).flatMap(([name, { namespaces }]) =>
    namespaces.map((namespace) => ({ namespace, name, clusterQueue: name })),
  );
  const ofTenants = sortedEntries(tenants).flatMap(([namespace, { localQueues }]) =>
    sortedEntries(localQueues).map(([name, own]) => ({
      ...own,
      namespace,
      name,
      clusterQueue: own.clusterQueue ?? name,
    })),
  );
  return uniqueBy<LocalQueue>([...ofQueues, ...ofTenants], addressOf).sort((a, b) =>
    compareText(addressOf(a), addressOf(b)),
  );
}

/** The namespaces in which the stack gives a queue a LocalQueue, sorted. */
export function namespacesOf(localQueues: readonly LocalQueue[], queue: string): string[] {
  const own = localQueues.filter(({ clusterQueue }) => clusterQueue === queue);
  return [...new Set(own.map(({ namespace }) => namespace))].sort();
}

export function allTenants({ queues, tenants }: Sources): Set<string> {
  return new Set([...Object.values(queues).flatMap(({ namespaces }) => namespaces), ...Object.keys(tenants)].sort());
}

/** Nothing for a queue that admits no job. */
export function selectorOf(
  { namespaceSelector }: Pick<Queue, "namespaceSelector">,
  namespaces: readonly string[],
): LabelSelector | undefined {
  if (namespaceSelector !== undefined) return namespaceSelector || undefined;
  if (namespaces.length === 0) return undefined;
  // An empty selector would admit anybody who makes a LocalQueue.
  return { matchExpressions: [{ key: NAME_LABEL, operator: "In", values: [...namespaces] }] };
}
