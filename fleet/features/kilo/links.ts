/** The mesh as a recording shows it. Nothing here needs the stack, so it works on another commit's recording too. */

import { compareText, valueAt } from "../../../components/common";
import { formatEndpoint, LINK_LABEL, NO_ENDPOINT, PEER_API, type PeerSpec } from "../../../components/kilo";
import { isAddition } from "../../recording/origin";
import { clusterIdOf, type Recording } from "../../recording/recording";

/** A tunnel between two clusters. It carries traffic both ways; `from` is the id that sorts first. */
export interface Link {
  readonly from: string;
  readonly to: string;
  /** What `from` advertises, and `to` routes to it. */
  readonly fromRanges: readonly string[];
  readonly toRanges: readonly string[];
  /** `host:port`. A gateway behind NAT has none. */
  readonly fromEndpoint?: string;
  readonly toEndpoint?: string;
}

function endpointOf({ endpoint: { dnsOrIP, port } }: PeerSpec): string | undefined {
  const host = dnsOrIP.dns ?? dnsOrIP.ip ?? "";
  return host === NO_ENDPOINT.host ? undefined : formatEndpoint({ host, port });
}

/** One for each pair of clusters that hold a Peer for each other, sorted by their ids. */
export function linksOf({ resources }: Recording): Link[] {
  const peers = resources.flatMap((resource) => {
    const { apiVersion, kind, spec } = resource.inputs;
    const remote = valueAt(resource.inputs, ["metadata", "labels", LINK_LABEL]);
    const isLink = apiVersion === PEER_API.apiVersion && kind === PEER_API.kind && typeof remote === "string";
    return isLink && !isAddition(resource) ? [{ holder: clusterIdOf(resource), remote, spec: spec as PeerSpec }] : [];
  });
  const specs = new Map(peers.map(({ holder, remote, spec }) => [`${holder} ${remote}`, spec]));
  return peers
    .flatMap(({ holder: from, remote: to, spec: far }) => {
      const near = specs.get(`${to} ${from}`);
      if (!near || from > to) return [];
      const [fromEndpoint, toEndpoint] = [endpointOf(near), endpointOf(far)];
      return [{ from, to, fromRanges: near.allowedIPs, toRanges: far.allowedIPs, fromEndpoint, toEndpoint }];
    })
    .sort((a, b) => compareText(a.from, b.from) || compareText(a.to, b.to));
}
