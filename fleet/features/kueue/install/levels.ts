/** One cluster's installation, from the fleet's `install` and its own. */
import { type Path, valueAt } from "../../../../components/common";
import type { ChartEntry } from "../../../helm/schema";
import { clusterPath } from "../../../model";
import { isFolder } from "../../../recording/releases";
import { dispatches, isWorker } from "../members";
import type { Cluster, FleetKueue, Stack } from "../schema";
import { type InstallEntry, OFFICIAL_CHART, PINNED_VERSION } from "./schema";

export interface Level {
  readonly entry: InstallEntry;
  readonly path: Path;
}

export interface Installation {
  /** All of the stack's. */
  readonly clusters: Stack["clusters"];
  readonly kueue: FleetKueue;
  readonly cluster: Cluster;
  /** The fleet's comes first. There is at least one. */
  readonly levels: readonly Level[];
}

/** Nothing for a cluster that needs no Kueue, or brings its own. */
export function installationOf({ kueue, clusters }: Stack, cluster: Cluster): Installation | undefined {
  const own = cluster.kueue?.install;
  if (!kueue || own === false || !(own || kueue.install)) return undefined;
  if (!dispatches(kueue, cluster) && !isWorker(kueue, cluster)) return undefined;
  const levels = [
    ...(kueue.install ? [{ entry: kueue.install, path: ["kueue", "install"] }] : []),
    ...(own ? [{ entry: own, path: clusterPath(cluster, "kueue", "install") }] : []),
  ];
  return { clusters, kueue, cluster, levels };
}

/** Where a key of `install` is written. For one that is not, the place where it would count most. */
export function locate({ levels }: Installation, path: Path): Path {
  const level = levels.findLast(({ entry }) => valueAt(entry, path) !== undefined) ?? levels.at(-1);
  return [...(level?.path ?? []), ...path];
}

export function lastOf<Key extends keyof InstallEntry>(
  levels: readonly Level[],
  key: Key,
): InstallEntry[Key] | undefined {
  return levels.findLast(({ entry }) => entry[key] !== undefined)?.entry[key];
}

/** A cluster that names another chart inherits neither the repository nor the login. */
export function chartOf({ levels }: Installation): ChartEntry {
  const since = levels.slice(
    Math.max(
      0,
      levels.findLastIndex(({ entry }) => entry.chart !== undefined),
    ),
  );
  const [repository, login] = [lastOf(since, "repository"), lastOf(since, "login")];
  const chart = lastOf(since, "chart") ?? (repository ? "kueue" : OFFICIAL_CHART);
  const version = lastOf(levels, "version") ?? (isFolder(chart) ? undefined : PINNED_VERSION);
  return { chart, repository, login, version, valueFiles: [], values: {} };
}
