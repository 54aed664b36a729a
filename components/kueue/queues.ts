/** The steps that the hub and the spokes share. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { RETAINED, type Scope, type Traits, withTraits } from "../common";
import type { Manifest, QueueSet } from "./manifests";
import { entryOf, type Share, tenantsOf } from "./quotas";
import type { SharedSettings } from "./settings";

export const PART = "kueue";

export type CustomResource = k8s.apiextensions.CustomResource;
export type ByName<T> = Readonly<Record<string, T>>;

export interface Queues {
  readonly resourceFlavors: ByName<CustomResource>;
  readonly clusterQueues: ByName<CustomResource>;
  /** By `namespace/queue`. */
  readonly localQueues: ByName<CustomResource>;
}

export function byName<T, R>(items: readonly T[], entry: (item: T) => readonly [string, R]): ByName<R> {
  return Object.fromEntries(items.map(entry));
}

export function pick<T>(resources: ByName<T>, names: readonly string[]): T[] {
  return names.flatMap((name) => entryOf(resources, name) ?? []);
}

export function owned(
  scope: Scope,
  manifest: Manifest,
  annotations?: Record<string, string>,
): k8s.apiextensions.CustomResourceArgs {
  return { ...manifest, metadata: scope.metadata({ ...manifest.metadata, annotations }) };
}

/** Returns a function that creates one of Kueue's or OCM's objects. */
export function creator(scope: Scope, parent: pulumi.Resource) {
  return (child: string, manifest: Manifest, dependsOn: pulumi.Resource[] = [], traits: Traits = {}): CustomResource =>
    new k8s.apiextensions.CustomResource(scope.id(child), owned(scope, manifest), {
      parent,
      dependsOn,
      ...withTraits(traits),
    });
}

export function isForeign({ existingNamespaces }: SharedSettings, namespace: string): boolean {
  return existingNamespaces.includes(namespace) || namespace === "default" || namespace.startsWith("kube-");
}

export function createNamespaces(
  scope: Scope,
  parent: pulumi.Resource,
  settings: SharedSettings,
  shares: readonly Share[],
): ByName<k8s.core.v1.Namespace> {
  const names = tenantsOf(shares).filter((name) => !isForeign(settings, name));
  return byName(names, (name) => [
    name,
    new k8s.core.v1.Namespace(
      scope.id(`namespace/${name}`),
      { metadata: scope.metadata({ name }) },
      { parent, ...RETAINED },
    ),
  ]);
}

/**
 * Kueue holds a flavor or a check with a finalizer while a ClusterQueue names it, so the queue depends on both. No
 * queue waits to be Active: one that is on hold, or whose spokes are down, is not, and must still take a change.
 */
export function createQueues(
  scope: Scope,
  parent: pulumi.Resource,
  { flavors, queues }: QueueSet,
  namespaces: ByName<pulumi.Resource>,
  checks: ByName<pulumi.Resource> = {},
): Queues {
  const create = creator(scope, parent);
  const resourceFlavors = byName(flavors, (flavor) => {
    const { name } = flavor.metadata;
    return [name, create(`flavor/${name}`, flavor, [])];
  });
  const clusterQueues = byName(queues, ({ share, clusterQueue }) => {
    const used = share.flavors.map(({ name }) => name);
    const dependsOn = [...pick(resourceFlavors, used), ...pick(checks, [share.name])];
    // A queue that dispatches depends on its spokes, so no wave may wait for it.
    const awaited = !Object.hasOwn(checks, share.name);
    return [share.name, create(`cluster-queue/${share.name}`, clusterQueue, dependsOn, { awaited })];
  });
  const localQueues = byName(
    queues.flatMap((queue) => queue.localQueues),
    (localQueue) => {
      const { name, namespace = "" } = localQueue.metadata;
      const dependsOn = [...pick(clusterQueues, [name]), ...pick(namespaces, [namespace])];
      return [`${namespace}/${name}`, create(`local-queue/${namespace}/${name}`, localQueue, dependsOn)];
    },
  );
  return { resourceFlavors, clusterQueues, localQueues };
}
