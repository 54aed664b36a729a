/**
 * Since when Kilo has what Flotilla uses, besides the flags. All that is not named here is in 0.1.0: the other
 * annotations, each field of a Peer, the metrics that the probes read, and the shell and tools of the image.
 */
import { checkImageAge, isOlderThan, type Problem, type Use } from "../common";
import { contains, rangeOf } from "./addresses";
import type { KiloSettings } from "./args";
import { flagUses } from "./flags";
import { internalAddressOf } from "./nodes";
import { warning } from "./warnings";

const WIREGUARD_GO: Use = { what: "the program wireguard-go with the flag --foreground", since: "0.0.20181222" };

/** An older Kilo drops such a range, and only logs that it did. */
function routesOverNodes({ nodes, network }: KiloSettings): boolean {
  const declared = Object.values(nodes);
  const addresses = declared.flatMap((node) => internalAddressOf(node) ?? []);
  const own = [...addresses, ...(network.nodeCidrs ?? [])].map((text) => rangeOf(text));
  const behind = declared.flatMap(({ allowedLocationIps = [] }) => allowedLocationIps.map((text) => rangeOf(text)));
  return behind.some((range) => own.some((each) => contains(range, each)));
}

function otherUses(settings: KiloSettings): Use[] {
  const { cni, gateway, mtu } = settings;
  const nodes = Object.values(settings.nodes);
  const uses: [applies: boolean, Use][] = [
    [
      nodes.some(({ internalIp }) => internalIp === "none"),
      { what: "nodes without a private address", since: "0.2.0" },
    ],
    [true, { what: "a way to start without creating the Peer CRD itself", since: "0.3.0" }],
    [cni === "kilo", { what: "CNI plugins that read a config of version 0.4.0", since: "0.3.0" }],
    [
      nodes.some(({ allowedLocationIps }) => allowedLocationIps?.length),
      { what: "the annotation allowed-location-ips", since: "0.3.0" },
    ],
    [gateway !== undefined, { what: "a way to start with a gateway's read-only key", since: "0.4.0" }],
    [cni === "cilium", { what: "the value cilium of --compatibility", since: "0.6.0" }],
    [mtu === "auto", { what: "the value auto of --mtu", since: "0.7.0", without: "give mtu a number" }],
    [
      !gateway && routesOverNodes(settings),
      { what: "allowed-location-ips that hold a node's own address", since: "0.7.0" },
    ],
  ];
  return uses.flatMap(([applies, use]) => (applies ? use : []));
}

function checkSidecar({ images, mtu }: KiloSettings): Problem[] {
  const tooOld = checkImageAge(images, "wireguardGo", [WIREGUARD_GO]);
  if (typeof mtu !== "number" || !isOlderThan(images, "kilo", "0.7.0")) return tooOld;
  const cause = "Before 0.7.0, Kilo does not set the MTU of a userspace interface, which stays at 1420.";
  return [...tooOld, warning("kilo-unused-setting", ["mtu"], cause, "Use Kilo 0.7.0 or later.")];
}

export function checkVersions(settings: KiloSettings): Problem[] {
  return [
    ...checkImageAge(settings.images, "kilo", [...flagUses(settings), ...otherUses(settings)]),
    ...(settings.wireguard === "kernel" ? [] : checkSidecar(settings)),
  ];
}
