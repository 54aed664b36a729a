/** A plan in words: which workload lands where, and which clusters are linked. */
import type { Link } from "../../fleet/features/kilo/links";
import { onceIfAlike } from "../../fleet/many";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { type Placement, placements } from "../../fleet/recording/placement";
import { describeObject } from "../../fleet/recording/recording";
import { withContents } from "../charts/option";
import { table } from "../table";
import { linksAmong } from "./json";

function describeHosts({ workload, hosts, maybe, obstacles }: Placement): string {
  const namesOf = (some: Placement["hosts"]): string =>
    some.map(({ name, pool }) => (pool ? `pool ${name}` : name)).join(", ");
  const sure = workload.inputs.kind === "DaemonSet" || hosts.length < 2 ? namesOf(hosts) : `any of ${namesOf(hosts)}`;
  const open = maybe.length > 0 ? `if they have the hardware: ${namesOf(maybe)}` : "";
  const nowhere = obstacles.length > 0 ? "no declared node" : "(the stack lists no nodes here)";
  return [sure, open].filter(Boolean).join("; ") || nowhere;
}

function describeClusters(plan: Plan, clusters: readonly Cluster[]): string[] {
  const described = clusters.map((cluster) => {
    const rows = placements(cluster, withContents(plan, cluster)).map((each) => [
      describeObject(each.workload.inputs),
      describeHosts(each),
    ]);
    return {
      name: cluster.name,
      text: `${cluster.name} (${cluster.role})\n${table(rows.length > 0 ? rows : [["no workload"]], "  ")}`,
    };
  });
  return onceIfAlike(described);
}

/** Two rows for each link: each end's endpoint, and the ranges that the other end routes to it. */
function describeLinks({ stack }: Plan, links: readonly Link[]): string[] {
  const names = new Map(stack.clusters.map(({ id, name }) => [id, name]));
  const end = (id: string, endpoint: string | undefined, ranges: readonly string[]): string[] => [
    names.get(id) ?? id,
    endpoint ?? "behind NAT",
    ranges.join(", "),
  ];
  const rows = links.flatMap((link) => {
    const ends = [end(link.from, link.fromEndpoint, link.fromRanges), end(link.to, link.toEndpoint, link.toRanges)];
    const [first = [], second = []] = link.to === stack.hub?.id ? ends.toReversed() : ends;
    return [
      [`${first[0]} <-> ${second[0]}`, ...first],
      ["", ...second],
    ];
  });
  return links.length > 0 ? [`Links\n${table(rows, "  ")}`] : [];
}

/** As paragraphs. */
export function describePlan(plan: Plan, clusters: readonly Cluster[] = plan.stack.clusters): string[] {
  return [...describeClusters(plan, clusters), ...describeLinks(plan, linksAmong(plan, clusters))];
}
