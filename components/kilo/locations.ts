/** Kilo groups nodes into locations, and joins those by tunnels. */
import type { KiloSettings } from "./args";
import { DEFAULT_TOPOLOGY_LABEL } from "./defaults";
import type { Member } from "./routes";

type Labels = Readonly<Record<string, string>> | undefined;

/** The distinct locations that these nodes' labels name. */
export function labelledLocations(
  { topologyLabel = DEFAULT_TOPOLOGY_LABEL }: Pick<KiloSettings, "topologyLabel">,
  nodes: readonly Labels[],
): string[] {
  return [...new Set(nodes.flatMap((labels) => labels?.[topologyLabel] ?? []))];
}

/** Nothing if only the live node's label could tell. */
export function locationOf({ settings, labelsOf }: Member, node: string): string | undefined {
  const { internalIp, location = labelledLocations(settings, [labelsOf?.(node)])[0] } = settings.nodes[node] ?? {};
  if (settings.granularity === "full" || internalIp === "none") return `node:${node}`;
  return location === undefined ? undefined : `location:${location}`;
}

/** A node that is told its location is taken to be apart from one of which nothing is known. */
export function areApart(member: Member, one: string, other: string): boolean {
  const [first, second] = [one, other].map((node) => locationOf(member, node));
  if (first !== undefined && second !== undefined) return first !== second;
  return [one, other].some((node) => {
    const { location, internalIp } = member.settings.nodes[node] ?? {};
    return location !== undefined || internalIp === "none";
  });
}

/** True if the settings suggest several locations. Nodes that they do not name may be anywhere. */
export function spansLocations({ gateway, granularity, topologyLabel, nodes }: KiloSettings): boolean {
  if (gateway) return false;
  const declared = Object.values(nodes);
  if (granularity === "full" || topologyLabel || declared.some(({ internalIp }) => internalIp === "none")) return true;
  const [first, ...rest] = declared.map(({ location }) => location);
  const together = first !== undefined && rest.length > 0 && rest.every((location) => location === first);
  return !together && declared.some(({ location, endpoint }) => (location ?? endpoint) !== undefined);
}
