/** Kilo installs a peer's ranges over whatever routes are there, and says nothing. So overlaps are refused here. */
import { type ErrorCode, error, formatPath, type Path, type Problem, sortedEntries } from "../common";
import { endpointIdentity, hostRange, overlap, parseEndpoint, type Range, RangeSet, rangeOf } from "./addresses";
import type { Gateway, KiloSettings } from "./args";
import { DEFAULT_SUBNET } from "./defaults";
import { advertisedRanges, networkRanges, type RangeKind } from "./peers";

/** A cluster, and how messages refer to it. */
export interface Member {
  readonly settings: KiloSettings;
  /** Such as "the hub". */
  readonly title: string;
  /** Where one of the component's arguments was written. */
  readonly place: (path: Path) => Path;
  /** The labels that a node is known to have. */
  readonly labelsOf?: (node: string) => Readonly<Record<string, string>> | undefined;
}

export interface Route extends Range {
  /** What it is to the linked cluster that advertises it. */
  readonly kind?: RangeKind;
}

/** The far end of a tunnel: a linked cluster or an extra peer. */
interface Remote {
  readonly name: string;
  readonly path: Path;
  readonly routes: readonly Route[];
  readonly endpoint?: string;
  readonly publicKey?: unknown;
}

/** A problem between two settings. */
export interface Clash extends Problem {
  readonly other: Path;
}

function clash(code: ErrorCode, path: Path, other: Path, cause: string, fix: string): Clash {
  return { ...error(code, path, cause, fix), other };
}

export function describeRange({ path, text }: Range): string {
  return `${formatPath(path)} (${text})`;
}

function separate(...routes: readonly Route[]): string {
  const kinds = new Set(routes.flatMap(({ kind }) => (kind === undefined || kind === "wireguard" ? [] : `"${kind}"`)));
  const otherwise = kinds.size === 0 ? "" : `, or leave ${[...kinds].join(" or ")} out of kilo.advertise`;
  return `Give each its own range${otherwise}.`;
}

/** The ranges of `network`, with Kilo's default for a cluster that names no WireGuard range. */
export function ownRanges({ settings, place }: Member): Route[] {
  const network = { wireguardCidr: settings.gateway ? undefined : DEFAULT_SUBNET, ...settings.network };
  return networkRanges(network).map(({ cidr, path, kind }) => ({ ...rangeOf(cidr, place(path)), kind }));
}

export function locationRanges({ settings, place }: Member): (Range & { readonly node: string })[] {
  return sortedEntries(settings.nodes).flatMap(([node, { allowedLocationIps = [] }]) =>
    allowedLocationIps.map((cidr, index) => ({
      ...rangeOf(cidr, place(["nodes", node, "allowedLocationIps", index])),
      node,
    })),
  );
}

/** What one cluster sends into its tunnels. Each addition returns the problems that it brings. */
export class RouteTable {
  /** The problems of the entries of `peers`, which the constructor adds. */
  readonly problems: readonly Clash[];
  private readonly local: readonly Range[];
  private readonly routes = new RangeSet<Route>();
  /** Addresses that must be reached outside the tunnels. */
  private readonly dialled = new RangeSet<Range>();
  /** Names, keys and endpoints, of which no two peers may share one. */
  private readonly taken = new Map<string, Path>();

  constructor(private readonly member: Member) {
    const { settings, place } = member;
    this.local = [...ownRanges(member), ...locationRanges(member)];
    for (const [name, { endpoint }] of sortedEntries(settings.nodes)) {
      this.dial(endpoint, place(["nodes", name, "endpoint"]));
    }
    this.problems = sortedEntries(settings.peers).flatMap(([name, peer]) => {
      const path = place(["peers", name]);
      const routes = peer.allowedIps.map((cidr, index) => rangeOf(cidr, [...path, "allowedIps", index]));
      return this.add({ ...peer, name, path, routes });
    });
  }

  /** The route that would take this address into a tunnel. */
  routeTo(address: Range): Route | undefined {
    return this.routes.overlapping(address);
  }

  link({ settings, place }: Member, { endpoint }: Gateway): Clash[] {
    const routes = advertisedRanges(settings).map(({ cidr, path, kind }) => ({ ...rangeOf(cidr, place(path)), kind }));
    return this.add({ name: settings.clusterId, path: place(["gateway"]), routes, endpoint });
  }

  private add(remote: Remote): Clash[] {
    return [
      ...this.take(remote),
      ...remote.routes.flatMap((route) => this.route(route)),
      ...this.dial(remote.endpoint, [...remote.path, "endpoint"]),
    ];
  }

  private take({ name, path, endpoint, publicKey }: Remote): Clash[] {
    const claims: [string, unknown, Path][] = [
      ["name", name, path],
      ["endpoint", endpoint && endpointIdentity(endpoint), [...path, "endpoint"]],
      ["public key", publicKey, [...path, "publicKey"]],
    ];
    return claims.flatMap(([what, value, at]) => {
      if (typeof value !== "string") return [];
      const other = this.taken.get(`${what} ${value}`);
      if (!other) {
        this.taken.set(`${what} ${value}`, at);
        return [];
      }
      const cause = `This has the same ${what} as ${formatPath(other)}, and both are peers of ${this.member.title}.`;
      return [clash("duplicate", at, other, cause, `Give each its own ${what}.`)];
    });
  }

  private route(route: Route): Clash[] {
    const { title } = this.member;
    const overlapping = (other: Range, consequence: string, fix: string): Clash[] => [
      clash("overlap", route.path, other.path, `${route.text} overlaps ${describeRange(other)}, ${consequence}.`, fix),
    ];
    const local = this.local.find((range) => overlap(range, route));
    if (local) return overlapping(local, `so ${title} would send its own traffic into the tunnel`, separate(route));
    const routed = this.routes.add(route);
    if (routed) return overlapping(routed, `and ${title} routes to both`, separate(route, routed));
    const address = this.dialled.overlapping(route);
    return address ? [this.loop(address, route)] : [];
  }

  private dial(endpoint: string | undefined, path: Path): Clash[] {
    const address = hostRange(parseEndpoint(endpoint ?? "")?.host, path);
    if (!address) return [];
    this.dialled.add(address);
    const route = this.routeTo(address);
    return route ? [this.loop(address, route)] : [];
  }

  private loop(address: Range, route: Route): Clash {
    const cause = `${address.text} lies in ${describeRange(route)}, so ${this.member.title} would route the tunnel into itself.`;
    const otherwise =
      route.kind && route.kind !== "wireguard" ? `, or leave "${route.kind}" out of kilo.advertise` : "";
    return clash("overlap", address.path, route.path, cause, `Use an endpoint outside that range${otherwise}.`);
  }
}
