/** An endpoint leads to one WireGuard key. Whoever else claims it is dialled in vain. */
import { error, formatPath, groupBy, type Path, type Problem, sortedEntries } from "../common";
import { endpointIdentity } from "./addresses";
import { areApart, locationOf } from "./locations";
import { keepaliveAsPeer } from "./peers";
import type { Member } from "./routes";
import { warning } from "./warnings";

/** A node, gateway or peer that has an endpoint. */
export interface Listener {
  readonly member: Member;
  readonly kind: "node" | "gateway" | "peer";
  readonly name: string;
  readonly endpoint: string;
  readonly path: Path;
  /** Others answer wherever it calls from, so it can do without being dialled. */
  readonly roams: boolean;
}

/** Whether two listeners need different endpoints. */
type Rivalry = (one: Listener, other: Listener) => "surely" | "perhaps" | false;

const MOST_NAMED = 4;

/** Beside a gateway, nobody dials another node. */
export function listenersOf(member: Member): Listener[] {
  const { settings, place } = member;
  const { gateway, nodes, peers } = settings;
  const listener = (kind: Listener["kind"], name: string, at: Path, endpoint?: string, keepalive = 0): Listener[] =>
    endpoint === undefined
      ? []
      : [
          {
            member,
            kind,
            name,
            endpoint: endpointIdentity(endpoint),
            path: place([...at, "endpoint"]),
            roams: keepalive > 0,
          },
        ];
  return [
    ...(gateway
      ? listener("gateway", gateway.node, ["gateway"], gateway.endpoint, keepaliveAsPeer(settings, gateway))
      : sortedEntries(nodes).flatMap(([name, node]) =>
          listener("node", name, ["nodes", name], node.endpoint, node.keepalive),
        )),
    ...sortedEntries(peers).flatMap(([name, peer]) =>
      listener("peer", name, ["peers", name], peer.endpoint, peer.keepalive),
    ),
  ];
}

function describeListener({ kind, name, member }: Listener): string {
  return `${kind} ${name} of ${member.title}`;
}

function problemOf(group: readonly Listener[], rivalry: Rivalry): Problem[] {
  const rivals = group.filter((one) => group.some((other) => other !== one && rivalry(one, other)));
  const [first, second] = rivals;
  if (!first || !second) return [];
  const named = rivals.slice(0, MOST_NAMED).map(describeListener);
  const all = new Intl.ListFormat("en-GB").format(rivals.length > MOST_NAMED ? [...named, "more"] : named);
  const cause = `${first.endpoint} is the endpoint of ${all}. They have different WireGuard keys, and one port leads to one key.`;
  const fix = `Give each its own address or forwarded port, here or at ${formatPath(first.path)}. One that nobody can dial needs a keepalive, and no endpoint.`;
  const fixed = rivals.filter(({ roams }) => !roams);
  const fails = fixed.some((one) => fixed.some((other) => other !== one && rivalry(one, other) === "surely"));
  return [
    fails ? error("duplicate", second.path, cause, fix) : warning("kilo-shared-endpoint", second.path, cause, fix),
  ];
}

/** One problem for each endpoint that rivals share. It is a warning if all but one of them roam. */
export function sharedEndpoints(listeners: readonly Listener[], rivalry: Rivalry): Problem[] {
  return [...groupBy(listeners, ({ endpoint }) => endpoint).values()].flatMap((group) => problemOf(group, rivalry));
}

/** The nodes of one location may share an address that follows their leader. `RouteTable` compares peers with peers. */
export function checkOwnEndpoints(member: Member): Problem[] {
  return sharedEndpoints(listenersOf(member), (one, other) => {
    if (one.kind !== other.kind) return "surely";
    if (one.kind === "peer" || !areApart(member, one.name, other.name)) return false;
    return locationOf(member, one.name) && locationOf(member, other.name) ? "surely" : "perhaps";
  });
}

export function checkLinkEndpoints(near: Member, far: Member): Problem[] {
  const gateways = [near, far].flatMap(listenersOf).filter(({ kind }) => kind === "gateway");
  return sharedEndpoints(gateways, () => "surely");
}
