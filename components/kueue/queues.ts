/** The steps that the hub and the spokes share. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { createNamespace, isBuiltInNamespace, type Scope, type Traits, withTraits } from "../common";
import type { Manifest, QueueSet } from "./manifests";
import { entryOf, flavorNamesOf, type Share, tenantsOf } from "./quotas";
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

/** One resource for each item, under the item's name. */
export function byName<T extends { readonly name: string }, R>(items: readonly T[], create: (item: T) => R): ByName<R> {
  return Object.fromEntries(items.map((item) => [item.name, create(item)]));
}

export function pick<T>(resources: ByName<T>, names: readonly string[]): T[] {
  return names.flatMap((name) => entryOf(resources, name) ?? []);
}

interface ObjectOptions {
  readonly after?: readonly pulumi.Resource[];
  readonly annotations?: Record<string, string>;
  readonly traits?: Traits;
}

/** Creates one of Kueue's or OCM's objects. */
export function createObject(scope: Scope, child: string, manifest: Manifest, options: ObjectOptions = {}) {
  const { after = [], annotations, traits = {} } = options;
  const args = { ...manifest, metadata: scope.metadata({ ...manifest.metadata, annotations }) };
  const opts = { ...scope.after(...after), ...withTraits(traits) };
  return new k8s.apiextensions.CustomResource(scope.id(child), args, opts);
}

export function isForeign({ existingNamespaces }: SharedSettings, namespace: string): boolean {
  return existingNamespaces.includes(namespace) || isBuiltInNamespace(namespace);
}

export function createNamespaces(scope: Scope, settings: SharedSettings, shares: readonly Share[]) {
  const names = tenantsOf(shares).filter((name) => !isForeign(settings, name));
  return Object.fromEntries(names.map((name) => [name, createNamespace(scope, `namespace/${name}`, name)]));
}

/**
 * Kueue holds a flavor or a check with a finalizer while a ClusterQueue names it, so the queue depends on both. No
 * queue waits to be Active: one that is on hold, or whose spokes are down, is not, and must still take a change.
 */
export function createQueues(
  scope: Scope,
  { flavors, queues }: QueueSet,
  namespaces: ByName<pulumi.Resource>,
  checks: ByName<pulumi.Resource> = {},
): Queues {
  const resourceFlavors: Record<string, CustomResource> = {};
  const clusterQueues: Record<string, CustomResource> = {};
  const localQueues: Record<string, CustomResource> = {};
  for (const flavor of flavors) {
    resourceFlavors[flavor.metadata.name] = createObject(scope, `flavor/${flavor.metadata.name}`, flavor);
  }
  for (const { share, clusterQueue } of queues) {
    const after = [...pick(resourceFlavors, flavorNamesOf([share])), ...pick(checks, [share.name])];
    // A queue that dispatches depends on its spokes, so no wave may wait for it.
    const traits = { awaited: !Object.hasOwn(checks, share.name) };
    clusterQueues[share.name] = createObject(scope, `cluster-queue/${share.name}`, clusterQueue, { after, traits });
  }
  for (const localQueue of queues.flatMap((queue) => queue.localQueues)) {
    const { name, namespace = "" } = localQueue.metadata;
    const after = [...pick(clusterQueues, [name]), ...pick(namespaces, [namespace])];
    localQueues[`${namespace}/${name}`] = createObject(scope, `local-queue/${namespace}/${name}`, localQueue, {
      after,
    });
  }
  return { resourceFlavors, clusterQueues, localQueues };
}
