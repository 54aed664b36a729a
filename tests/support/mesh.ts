/** Clusters for tests of the mesh. `kilo` is merged over the cluster's own, and `rest` over the cluster. */

export function hub(kilo = {}, rest = {}) {
  return {
    role: "hub",
    context: "hub",
    nodes: { "hub-1": {} },
    kilo: { gateway: { node: "hub-1", endpoint: "198.51.100.10:51820" }, ...kilo },
    ...rest,
    network: {
      podCidr: "10.10.0.0/16",
      serviceCidr: "10.11.0.0/16",
      wireguardCidr: "10.4.0.0/24",
      nodeCidrs: ["192.168.10.0/24"],
      ...rest.network,
    },
  };
}

/** Can be dialled. */
export function east(kilo = {}, rest = {}) {
  return {
    context: "east",
    nodes: { "east-1": {} },
    kilo: { gateway: { node: "east-1", endpoint: "198.51.100.20:51820" }, ...kilo },
    ...rest,
    network: {
      podCidr: "10.20.0.0/16",
      serviceCidr: "10.21.0.0/16",
      wireguardCidr: "10.4.1.0/24",
      nodeCidrs: ["192.168.20.0/24"],
      ...rest.network,
    },
  };
}

/** A stock k3s behind NAT. */
export function edge(kilo = {}, rest = {}) {
  return {
    context: "edge",
    nodes: { "edge-1": {}, "edge-2": {} },
    kilo: { distribution: "k3s", gateway: { node: "edge-1" }, ...kilo },
    ...rest,
    network: {
      podCidr: "10.42.0.0/16",
      serviceCidr: "10.43.0.0/16",
      wireguardCidr: "10.4.2.0/24",
      nodeCidrs: ["192.168.1.0/24"],
      ...rest.network,
    },
  };
}

export const PEER = ["kilo.squat.ai/v1alpha1", "Peer"] as const;

/** Alice's key pair in RFC 7748. */
export const ALICE = {
  privateKey: "dwdtCnMYpX08FsFyUbJmRd9ML4frwJkqsXf7pR25LCo=",
  publicKey: "hSDwCYkwp1R0i33ctD73Wg2/Og0mOBr066SpjqqbTmo=",
};

export async function appliedPrivateKey(kube) {
  return atob((await kube.get("v1", "Secret", "kilo-gateway", "kube-system")).data.key);
}
