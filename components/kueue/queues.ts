/** The steps that the hub and the spokes share. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { type Scope, type Traits, withTraits } from "../common";
import { dispatchChild } from "./hub-manifests";
import type { Manifest, Part } from "./manifests";
import { entryOf } from "./quotas";

export const PART = "kueue";

export type CustomResource = k8s.apiextensions.CustomResource;
export type ByName<T> = Readonly<Record<string, T>>;

export interface Queues {
  readonly resourceFlavors: ByName<CustomResource>;
  readonly clusterQueues: ByName<CustomResource>;
  /** By `namespace/name`. */
  readonly localQueues: ByName<CustomResource>;
  readonly priorityClasses: ByName<CustomResource>;
}

/** One resource for each item, under the item's name. */
export function byName<T extends { readonly name: string }, R>(items: readonly T[], create: (item: T) => R): ByName<R> {
  return Object.fromEntries(items.map((item) => [item.name, create(item)]));
}

export function pick<T>(resources: ByName<T>, names: readonly string[]): T[] {
  return names.flatMap((name) => entryOf(resources, name) ?? []);
}

interface ObjectOptions extends Pick<pulumi.CustomResourceOptions, "replaceOnChanges" | "deleteBeforeReplace"> {
  readonly after?: readonly pulumi.Resource[];
  readonly annotations?: Record<string, string>;
  readonly traits?: Traits;
}

/** Creates one of Kueue's or OCM's objects. */
export function createObject(scope: Scope, child: string, manifest: Manifest, options: ObjectOptions = {}) {
  const { after = [], annotations, traits = {}, ...rest } = options;
  const args = { ...manifest, metadata: scope.metadata({ ...manifest.metadata, annotations }) };
  const opts = { ...scope.after(...after), ...withTraits(traits), ...rest };
  return new k8s.apiextensions.CustomResource(scope.id(child), args, opts);
}

function optionsOf({ manifest: { kind, metadata }, needs }: Part): ObjectOptions {
  // A LocalQueue cannot be pointed at another queue. It has no finalizer, and its running jobs go on without it.
  if (kind === "LocalQueue") return { replaceOnChanges: ["spec.clusterQueue"], deleteBeforeReplace: true };
  // A queue that dispatches depends on its spokes, so no wave may wait for it.
  return kind === "ClusterQueue" ? { traits: { awaited: !needs.includes(dispatchChild(metadata.name)) } } : {};
}

/** No queue waits to be Active: one that is on hold, or whose spokes are down, is not, and must still take a change. */
export function createQueues(
  scope: Scope,
  parts: readonly Part[],
  namespaces: ByName<pulumi.Resource>,
  dispatchChecks: ByName<pulumi.Resource> = {},
): Queues {
  const earlier = Object.fromEntries([
    ...Object.entries(namespaces).map(([name, resource]) => [`namespace/${name}`, resource] as const),
    ...Object.entries(dispatchChecks).map(([queue, resource]) => [dispatchChild(queue), resource] as const),
  ]);
  const made: Record<string, CustomResource> = {};
  for (const part of parts) {
    const after = [...pick(made, part.needs), ...pick(earlier, part.needs)];
    made[part.child] = createObject(scope, part.child, part.manifest, { after, ...optionsOf(part) });
  }
  const below = (start: string): ByName<CustomResource> =>
    Object.fromEntries(
      Object.entries(made).flatMap(([child, each]) =>
        child.startsWith(start) ? [[child.slice(start.length), each]] : [],
      ),
    );
  return {
    resourceFlavors: below("flavor/"),
    clusterQueues: below("cluster-queue/"),
    localQueues: below("local-queue/"),
    priorityClasses: below("priority-class/"),
  };
}
