import { warningFrom } from "../common";

export const WARNINGS = {
  "kilo-api-server-not-routed":
    "A spoke's `apiServer` is among its nodes' addresses, which no link carries to the hub.",
  "kilo-api-through-mesh": "Kilo reaches the API server by its Service, in a k3s cluster of several locations.",
  "kilo-certificate-name": "The hub dials an API server at a WireGuard address, which its certificate may not name.",
  "kilo-cilium-unchecked": "Cilium's config is not in `kube-system`, so its `ipam` mode could not be checked.",
  "kilo-flannel-still-runs": "Kilo is to be the pod network, and a node has Flannel's annotation.",
  "kilo-internal-ip-clash": "A node's `internalIp` is another node's too, or lies in a range that is not for nodes.",
  "kilo-key-in-log": "At this log level, Kilo prints each node's private key.",
  "kilo-namespace-moves": "The next update stops Kilo on all nodes, and starts it in another namespace.",
  "kilo-no-private-address": "No node's private address can lie in `internalCidrs`.",
  "kilo-nodes-without-network": "Kilo is the pod network, and a selector or affinity keeps it off some nodes.",
  "kilo-public-node-range": "Kilo takes the nodes' addresses for public, which splits a cluster with a gateway.",
  "kilo-sandboxed-runtime": "Kilo's RuntimeClass seems to keep pods away from the node's kernel.",
  "kilo-shared-endpoint": "Several WireGuard keys have one endpoint, which leads to only one of them.",
  "kilo-undeclared-node": "A node that the stack does not declare cannot take part in the mesh.",
  "kilo-unused-setting": "A setting does nothing in this mesh, or with this version of Kilo.",
} as const;

export const warning = warningFrom(WARNINGS);
