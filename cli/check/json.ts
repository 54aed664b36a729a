/** What `flotilla check --json` prints. Its fields are public API, so add to them and remove none. */

import { formatPath, isError, type Problem } from "../../components/common";
import { type Link, linksOf } from "../../fleet/features/kilo/links";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { type Host, placements } from "../../fleet/recording/placement";
import { withContents } from "../charts/option";

const VERSION = 1;
const PLACE = /^(.*?)(?::(\d+))?(?::(\d+))?$/s;

function problemJson({ severity, code, place, row, path, cause, fix }: Problem): object {
  const [, file, ...position] = (place === undefined ? undefined : PLACE.exec(place)) ?? [];
  const [line, column] = position.map((digits) => (digits ? Number(digits) : undefined));
  return { severity, code, file, line, column, row, path: formatPath(path), cause, fix };
}

function hostsJson(hosts: readonly Host[]): object {
  return {
    nodes: hosts.filter(({ pool }) => !pool).map(({ name }) => name),
    pools: hosts.filter(({ pool }) => pool).map(({ name }) => name),
  };
}

function clusterJson(plan: Plan, cluster: Cluster): object {
  const workloads = placements(cluster, withContents(plan, cluster)).map(({ workload: { inputs }, hosts, maybe }) => ({
    kind: inputs.kind,
    namespace: inputs.metadata.namespace,
    name: inputs.metadata.name,
    ...hostsJson(hosts),
    ...(maybe.length > 0 && { byHardware: hostsJson(maybe) }),
  }));
  const charts = plan.releasesOf(cluster).map(({ inputs: { name, namespace, chart, version }, contents }) => ({
    name,
    namespace,
    chart,
    version,
    seen: contents !== undefined,
  }));
  return { name: cluster.name, role: cluster.role, group: cluster.group, workloads, charts };
}

/** Those with an end on one of the clusters. */
export function linksAmong({ recording }: Plan, clusters: readonly Cluster[]): Link[] {
  const ids = new Set(clusters.map(({ id }) => id));
  return linksOf(recording).filter(({ from, to }) => ids.has(from) || ids.has(to));
}

/** A stack with errors has no plan, and so no clusters or links. */
export function checkJson(
  stack: string,
  passes: boolean,
  problems: readonly Problem[],
  plan?: Plan,
  clusters: readonly Cluster[] = [],
): string {
  const report = {
    version: VERSION,
    stack,
    passes,
    problems: problems.toSorted((a, b) => Number(isError(b)) - Number(isError(a))).map(problemJson),
    accepted: plan?.placed(plan.accepted).map(problemJson) ?? [],
    clusters: plan ? clusters.map((cluster) => clusterJson(plan, cluster)) : [],
    links: plan ? linksAmong(plan, clusters) : [],
  };
  return JSON.stringify(report, undefined, 2);
}
