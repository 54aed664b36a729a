import ipaddr from "ipaddr.js";
import type { NetworkSpec } from "./spec";

/** The sandbox is IPv4 only. Where a stack declares no IPv4 range, it takes kubeadm's usual ones. */
export function rangesOf(network: NetworkSpec = {}): { pods: string; services: string; nodes: string } {
  const firstIPv4 = (...cidrs: (string | undefined)[]): string | undefined =>
    cidrs.find((cidr) => cidr && ipaddr.IPv4.isValidCIDR(cidr));
  return {
    pods: firstIPv4(network.podCidr) ?? "10.244.0.0/16",
    services: firstIPv4(network.serviceCidr) ?? "10.96.0.0/16",
    nodes: firstIPv4(...(network.nodeCidrs ?? [])) ?? "198.18.0.0/16",
  };
}

export function addressAt(cidr: string, offset: number): string {
  const size = 2 ** (32 - ipaddr.IPv4.parseCIDR(cidr)[1]);
  const bytes = Buffer.from(ipaddr.IPv4.networkAddressFromCIDR(cidr).toByteArray());
  bytes.writeUInt32BE(bytes.readUInt32BE() + (offset % size));
  return ipaddr.fromByteArray([...bytes]).toString();
}

/** The address and pod range of a cluster's `index`th node. They repeat once the cluster's ranges are used up. */
export function nodeAddresses(network: NetworkSpec | undefined, index: number): { ip: string; podCidr: string } {
  const { pods, nodes } = rangesOf(network);
  const clusterPrefix = ipaddr.IPv4.parseCIDR(pods)[1];
  // A /24 each, as in Kubernetes, unless that leaves room for fewer than 16 nodes.
  const prefix = Math.max(24, clusterPrefix, Math.min(clusterPrefix + 4, 28));
  return { ip: addressAt(nodes, index + 10), podCidr: `${addressAt(pods, index * 2 ** (32 - prefix))}/${prefix}` };
}
