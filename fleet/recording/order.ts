/** The order that no single component can know: among a user's objects and charts, and between components. */

import {
  error,
  groupBy,
  type Path,
  type Problem,
  type Problems,
  type Requirement,
  suggest,
  uniqueBy,
} from "../../components/common";
import type { Cluster } from "../model";
import { WAVE_TYPE, waveName } from "../waves";
import { Graph } from "./graph";
import { foreseenIn, installerOf, isGuardedBy } from "./installed";
import { isAddition, isProvider, originOf } from "./origin";
import { preferredOrder } from "./preferences";
import {
  clusterIdOf,
  describeObject,
  identityOf,
  isObject,
  qualifiedKind,
  type RecordedObject,
  type RecordedResource,
  type Recording,
  stackKeyOf,
} from "./recording";
import { keyOf, makersAmong, referencesOf } from "./references";
import { isRelease, type RecordedRelease } from "./releases";

/** For a resource, those that must be ready first. All go by their logical names. */
export type Order = ReadonlyMap<string, readonly string[]>;

/** What each feature requires of a cluster, by its key. */
type Stated = Readonly<Record<string, readonly Requirement[]>>;

function goesFirst({ inputs }: RecordedResource): boolean {
  return ["Namespace", "CustomResourceDefinition"].includes(qualifiedKind(inputs));
}

/** Each object comes after what it refers to, if that is a provider. Within a component, the component decides. */
function followReferences(
  graph: Graph,
  cluster: Cluster,
  objects: readonly RecordedObject[],
  releases: readonly RecordedRelease[],
): void {
  const makers = makersAmong(objects);
  for (const object of [...objects, ...releases.flatMap(foreseenIn)]) {
    for (const reference of referencesOf(cluster, object)) {
      const maker = makers.get(keyOf(reference)) ?? installerOf(reference, releases);
      if (maker && maker.name !== object.name && (isProvider(object) || isProvider(maker)))
        graph.add(object.name, maker.name);
    }
  }
}

/** What a chart holds is not known, so it follows the user's namespaces and CRDs, its own and the pull Secrets there. */
function placeCharts(graph: Graph, resources: readonly RecordedResource[]): void {
  const first = resources.filter(isObject).filter(goesFirst);
  const provided = resources.filter(isObject).filter(({ traits }) => traits?.provides);
  for (const chart of resources.filter(isRelease)) {
    const home = identityOf({ apiVersion: "v1", kind: "Namespace", metadata: { name: `${chart.inputs.namespace}` } });
    for (const each of first)
      if (isAddition(each) || identityOf(each.inputs) === home) graph.add(chart.name, each.name);
    for (const each of provided)
      if (each.inputs.metadata.namespace === chart.inputs.namespace) graph.add(chart.name, each.name);
  }
}

/** Several manifests may share an entry, which is where `after` stands. */
function entryPathOf(cluster: Cluster, resource: RecordedResource): Path {
  return originOf(cluster, { ...resource, traits: { ...resource.traits, within: [] } });
}

function* followAfter(graph: Graph, cluster: Cluster, providers: readonly RecordedResource[]): Problems {
  const entries = groupBy(providers.filter(isAddition), ({ traits }) => traits?.addition ?? "");
  for (const resource of providers) {
    const { addition, after = [] } = resource.traits ?? {};
    for (const [index, name] of after.entries()) {
      const path = [...entryPathOf(cluster, resource), "after", index];
      const earlier = entries.get(name) ?? [];
      if (earlier.length === 0) {
        const others = [...entries.keys()].filter((each) => each !== addition);
        const cause = `Cluster ${cluster.name} has no entry "${name}" under objects or charts.`;
        yield error("unknown-name", path, cause, suggest(name, others));
      } else if (new Set(earlier.map(stackKeyOf)).size > 1) {
        yield error(
          "duplicate",
          path,
          `Both objects and charts have an entry "${name}".`,
          "Rename the one in objects.",
        );
      } else if (name === addition) {
        yield error("conflict", path, "An entry cannot come after itself.", "Remove this name.");
      } else if (!goesFirst(resource)) for (const each of earlier) graph.add(resource.name, each.name);
    }
  }
}

/** Puts those of `later` after `earlier` that it does not wait for itself. */
function addUnlessRing(graph: Graph, later: readonly RecordedResource[], earlier: RecordedResource): void {
  const needed = graph.allBefore(earlier.name, (name) => name.startsWith(`${clusterIdOf(earlier)}/`));
  for (const { name } of later) if (name !== earlier.name && !needed.has(name)) graph.add(name, earlier.name);
}

/**
 * A feature does not say which of its objects has a requirement. So all of them wait for the provider that meets it,
 * except those that the provider needs itself, such as its namespace. An API needs the whole component that serves it.
 */
function followRequirements(graph: Graph, objects: readonly RecordedObject[], stated: () => Stated): void {
  const makers = makersAmong(objects.filter(isProvider));
  if (makers.size === 0) return;
  const byKey = groupBy(objects, stackKeyOf);
  for (const [key, requirements] of Object.entries(stated())) {
    const later = byKey.get(key) ?? [];
    for (const maker of new Set(requirements.flatMap((each) => makers.get(keyOf(each)) ?? []))) {
      const isServed = !isAddition(maker) && goesFirst(maker);
      const servers = isServed
        ? objects.filter(({ parent, traits }) => parent === maker.parent && traits?.awaited)
        : [];
      for (const earlier of [maker, ...servers]) addUnlessRing(graph, later, earlier);
    }
  }
}

/** A release's webhooks fail closed from the moment that Helm makes them. What a chart holds is not known. */
function followWebhooks(graph: Graph, objects: readonly RecordedObject[], releases: readonly RecordedRelease[]): void {
  for (const release of releases.filter(({ traits }) => traits?.installs))
    addUnlessRing(graph, [...objects.filter((object) => isGuardedBy(release, object)), ...releases], release);
}

function describe(resource: RecordedResource): string[] {
  if (resource.type === WAVE_TYPE) return ["an earlier wave"];
  if (isRelease(resource)) return [`the chart ${resource.traits?.addition ?? resource.inputs.name}`];
  return isObject(resource) ? [describeObject(resource.inputs)] : [];
}

/** It is reported at an entry with `after`, if the ring has one, since that is what a user can take away. */
function ringProblem(clusters: readonly Cluster[], ring: readonly RecordedResource[]): Problem {
  const providers = ring.filter(isProvider);
  const blamed = providers.find(({ traits }) => traits?.after?.length) ?? providers.find(isAddition) ?? providers[0];
  const cluster = blamed && clusters.find(({ id }) => id === clusterIdOf(blamed));
  if (!cluster) throw new Error(`These resources wait for each other: ${ring.map(({ name }) => name).join(", ")}`);
  const { after = [] } = blamed.traits ?? {};
  const start = ring.indexOf(blamed);
  const [first, ...rest] = [...ring.slice(start), ...ring.slice(0, start + 1)].flatMap(describe);
  return error(
    "conflict",
    [...entryPathOf(cluster, blamed), ...(after.length > 0 ? ["after"] : [])],
    `None of these could be created first: ${first} waits for ${rest.join(", which waits for ")}.`,
    after.length > 0
      ? "Take a name out of after, or move what is needed first into an entry of its own."
      : "Take away one of these references, or change the clusters' waves.",
  );
}

/** The recording leaves out that each wave waits for the earlier ones. An addition can make a ring of that. */
function withWaves(clusters: readonly Cluster[], resources: readonly RecordedResource[]): RecordedResource[] {
  const waves = new Map(clusters.map(({ id, wave }) => [id, wave]));
  const awaited = resources.filter(({ traits }) => traits?.awaited);
  const before = (wave: number): string[] =>
    awaited.filter((each) => (waves.get(clusterIdOf(each)) ?? wave) < wave).map(({ name }) => name);
  const byName = new Map([...new Set(waves.values())].map((wave) => [waveName(wave), before(wave)]));
  return resources.map((resource) => {
    const dependsOn = byName.get(resource.name);
    return dependsOn ? { ...resource, options: { dependsOn } } : resource;
  });
}

export function orderOf(
  clusters: readonly Cluster[],
  { resources }: Recording,
  statedOf: (cluster: Cluster) => Stated,
): { order: Order; problems: Problem[] } {
  if (!resources.some(isProvider)) return { order: new Map(), problems: [] };
  const graph = new Graph(withWaves(clusters, resources));
  const byCluster = groupBy(resources, clusterIdOf);
  const problems = clusters.flatMap((cluster) => {
    const own: RecordedResource[] = byCluster.get(cluster.id) ?? [];
    const [providers, objects, releases] = [own.filter(isProvider), own.filter(isObject), own.filter(isRelease)];
    if (providers.length === 0) return [];
    followReferences(graph, cluster, objects, releases);
    placeCharts(graph, own);
    const wrongNames = [...followAfter(graph, cluster, providers)];
    followRequirements(graph, objects, () => statedOf(cluster));
    followWebhooks(graph, objects, releases);
    for (const [later, earlier] of preferredOrder(objects.filter(isAddition))) addUnlessRing(graph, [later], earlier);
    return wrongNames;
  });
  const rings = graph.rings().map((ring) => ring.flatMap((name) => graph.resource(name) ?? []));
  const all = [...problems, ...rings.map((ring) => ringProblem(clusters, ring))];
  return { order: graph.added, problems: uniqueBy(all, ({ path }) => JSON.stringify(path)) };
}

export function withOrder(recording: Recording, order: Order): Recording {
  const resources = recording.resources.map((resource) => {
    const { name, options } = resource;
    const earlier = order.get(name);
    if (!earlier) return resource;
    return { ...resource, options: { ...options, dependsOn: [...new Set([...options.dependsOn, ...earlier])] } };
  });
  return { ...recording, resources };
}
