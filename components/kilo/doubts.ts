/** Settings with which Kilo runs, but probably not as was meant. */
import { type Path, type Problem, type Problems, repeats, sortedEntries, under, type WorkloadOptions } from "../common";
import { hostRange, isPrivate, overlap, PRIVATE_RANGES, rangeOf } from "./addresses";
import type { Gateway, KiloSettings } from "./args";
import { KUBELET_ADDRESS } from "./defaults";
import { internalAddressOf } from "./nodes";
import { describeRange, type Member, ownRanges } from "./routes";
import { warning } from "./warnings";

function checkCoverage(settings: KiloSettings): Problem[] {
  const narrowed = ({ nodeSelector, affinity }: WorkloadOptions): boolean => Boolean(nodeSelector ?? affinity);
  if (settings.cni !== "kilo" || !(narrowed(settings) || narrowed(settings.workloadDefaults))) return [];
  const cause =
    "Kilo is the pod network, so a node that the nodeSelector or affinity leaves out can run no ordinary pod.";
  const path = narrowed(settings) ? ["cni"] : ["workloadDefaults"];
  return [warning("kilo-nodes-without-network", path, cause, "Set those keys on the other components alone.")];
}

function* checkPublicNodes({ nodes, network }: KiloSettings): Problems {
  const declared = Object.values(nodes);
  if (declared.length < 2 || declared.every((node) => node.internalIp)) return;
  for (const [index, cidr] of (network.nodeCidrs ?? []).entries()) {
    if (isPrivate(rangeOf(cidr))) continue;
    const cause = `Kilo takes ${cidr} for public, so each node in it may be a location of its own and lose the links.`;
    yield warning(
      "kilo-public-node-range",
      ["network", "nodeCidrs", index],
      cause,
      "Give each node its address as internalIp.",
    );
  }
}

/** What only another location of the same cluster would read. */
function* checkUnusedBesideGateway(settings: KiloSettings, gateway: Gateway): Problems {
  const unused = (path: Path, fix: string): Problem =>
    warning(
      "kilo-unused-setting",
      path,
      "This is for a cluster's other locations, and one with a gateway has none.",
      fix,
    );
  if (settings.prioritisePrivateAddresses)
    yield unused(["prioritisePrivateAddresses"], "Remove this key. Linked clusters dial gateway.endpoint.");
  for (const [name, node] of sortedEntries(settings.nodes)) {
    if (node.allowedLocationIps?.length)
      yield unused(
        ["nodes", name, "allowedLocationIps"],
        "Remove this key. Linked clusters route only what advertise names.",
      );
    for (const key of ["endpoint", "keepalive"] as const) {
      if (node[key] && name !== gateway.node)
        yield unused(["nodes", name, key], `Remove this key. Only the gateway, ${gateway.node}, holds tunnels.`);
    }
  }
}

/** The ranges only narrow down the addresses that Kilo takes for private. */
function checkInternalCidrs({ internalCidrs, network }: KiloSettings): Problem[] {
  if (!internalCidrs || internalCidrs.includes(KUBELET_ADDRESS)) return [];
  const usable = internalCidrs
    .map((text) => rangeOf(text))
    .filter((range) => PRIVATE_RANGES.some((each) => overlap(each, range)));
  const nodes = (network.nodeCidrs ?? []).map((text) => rangeOf(text));
  if (usable.some((range) => nodes.length === 0 || nodes.some((each) => overlap(each, range)))) return [];
  const lacking = usable.length === 0 ? "holds an address that is private by RFC 1918" : "meets network.nodeCidrs";
  const cause = `None of these ranges ${lacking}, so each node without an internalIp becomes a location of its own.`;
  const fix = "List the nodes' private ranges, or remove this key and give each node its internalIp.";
  return [warning("kilo-no-private-address", ["internalCidrs"], cause, fix)];
}

function* checkInternalIps(member: Member): Problems {
  const addresses = sortedEntries(member.settings.nodes).flatMap(
    ([name, node]) => hostRange(internalAddressOf(node), member.place(["nodes", name, "internalIp"])) ?? [],
  );
  for (const [{ path }, first] of repeats(addresses, ({ text }) => text)) {
    const cause = `This is the same address as ${describeRange(first)}, and Kilo can route it to only one of the nodes.`;
    yield warning(
      "kilo-internal-ip-clash",
      path,
      cause,
      "Give each node its own, or none if it is alone in its location.",
    );
  }
  const reserved = ownRanges(member).filter(({ kind }) => kind !== "nodes");
  for (const address of addresses) {
    const range = reserved.find((each) => overlap(each, address));
    if (!range) continue;
    const cause = `${address.text} lies in ${describeRange(range)}, which is not for nodes.`;
    yield warning("kilo-internal-ip-clash", address.path, cause, "Correct the address, or the range.");
  }
}

export function checkDoubts(member: Member): Problem[] {
  const { settings, place } = member;
  const { gateway } = settings;
  return [
    ...under(place, [...checkCoverage(settings), ...checkInternalCidrs(settings)]),
    ...under(place, gateway ? [...checkPublicNodes(settings), ...checkUnusedBesideGateway(settings, gateway)] : []),
    ...checkInternalIps(member),
  ];
}
