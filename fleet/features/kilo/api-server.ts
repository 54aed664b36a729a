/** Whether the hub's pods can reach a spoke's `apiServer`, as far as the mesh has a say. */
import { error, type Problem, startsWith } from "../../../components/common";
import {
  advertises,
  describeRange,
  firstAddress,
  hostRange,
  networkRanges,
  overlap,
  parseEndpoint,
  type Range,
  type Route,
  type RouteTable,
  rangeOf,
  warning,
} from "../../../components/kilo";
import { clusterPath } from "../../model";
import type { Cluster } from "./schema";
import type { FleetMember } from "./topology";

export interface Routed extends FleetMember {
  readonly table: RouteTable;
}

function checkCarried(spoke: Cluster, address: Range, route: Route, hub: Routed): Problem[] {
  const { path, text } = address;
  if (!startsWith(route.path, clusterPath(spoke))) {
    const cause = `${text} lies in ${describeRange(route)}, so the hub would send it there and not to ${spoke.name}.`;
    return [
      error(
        "no-route",
        path,
        cause,
        `Use an address that ${spoke.name} advertises, such as its gateway's WireGuard address.`,
      ),
    ];
  }
  if (hub.settings.cni === "kilo" && !advertises(hub.settings, "pods")) {
    const cause = `The hub's pods dial ${text} from their own addresses, which ${spoke.name} would drop.`;
    return [error("no-route", path, cause, `Add "pods" to the hub's kilo.advertise.`)];
  }
  if (route.kind !== "wireguard") return [];
  const gateway = firstAddress(route.text);
  if (text !== gateway) {
    return [
      error(
        "no-route",
        path,
        `Nothing has the address ${text}: in ${route.text} there is only the gateway.`,
        `Use ${gateway}.`,
      ),
    ];
  }
  if (spoke.tlsServerName !== undefined) return [];
  const cause = "An API server's certificate does not name its WireGuard address, unless you added it.";
  return [warning("kilo-certificate-name", path, cause, "Add tlsServerName: kubernetes.")];
}

function checkUncarried(spoke: Cluster, address: Range, linked: boolean): Problem[] {
  const own = networkRanges(spoke.network)
    .map(({ cidr, path, kind }) => ({ ...rangeOf(cidr, clusterPath(spoke, ...path)), kind }))
    .find((range) => overlap(range, address));
  if (!own) return [];
  const cause = `${address.text} lies in ${describeRange(own)}, which no link carries to the hub.`;
  const fix = linked
    ? `Add "${own.kind}" to kilo.advertise, or use the gateway's WireGuard address.`
    : `Give both the hub and ${spoke.name} a kilo.gateway, or use an address that the hub reaches without the mesh.`;
  if (own.kind !== "nodes") return [error("no-route", address.path, cause, fix)];
  // The hub reaches the nodes without the mesh if the gateway's endpoint is a node address. Behind NAT it does not.
  if (!linked) return [];
  const endpoint = spoke.kilo?.gateway?.endpoint;
  if (endpoint === undefined) return [error("no-route", address.path, cause, fix)];
  const dialled = hostRange(parseEndpoint(endpoint)?.host, []);
  return dialled && overlap(dialled, own) ? [] : [warning("kilo-api-server-not-routed", address.path, cause, fix)];
}

/** `own` and `hub` are missing where there is no Kilo. */
export function checkApiServer(cluster: Cluster, own: Routed | undefined, hub: Routed | undefined): Problem[] {
  const host = cluster.apiServer && new URL(cluster.apiServer).hostname;
  const address = hostRange(host, clusterPath(cluster, "apiServer"));
  if (!address) return [];
  const stolen = own?.table.routeTo(address);
  if (stolen) {
    const cause = `${address.text} lies in ${describeRange(stolen)}, so ${own?.title} would send its own API traffic into a tunnel.`;
    return [error("overlap", address.path, cause, "Correct the address, or stop advertising that range.")];
  }
  if (cluster.role === "hub") return [];
  const route = hub?.table.routeTo(address);
  if (hub && route) return checkCarried(cluster, address, route, hub);
  return checkUncarried(cluster, address, Boolean(hub?.settings.gateway && own?.settings.gateway));
}
