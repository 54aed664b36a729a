import { error, isDamaged, type Problem, valueAt } from "../../components/common";
import { firstAddress } from "../../components/kilo";
import { MESH } from "../cluster-keys";
import { type Cluster, clusterPath, type Stack } from "../model";

const API_PORT = 6443;

/** Every API server's certificate has this name. */
const USUAL_NAME = "kubernetes";

/** Puts the gateway's WireGuard address in the place of `apiServer: mesh`. */
export function withMeshAddress<Own extends Cluster>(
  cluster: Own,
  dropped: Stack["dropped"],
): { cluster: Own; problems: Problem[] } {
  if (cluster.apiServer !== MESH) return { cluster, problems: [] };
  const { wireguardCidr } = cluster.network;
  if (wireguardCidr !== undefined && valueAt(cluster, ["kilo", "gateway"])) {
    const apiServer = `https://${firstAddress(wireguardCidr)}:${API_PORT}`;
    return { cluster: { ...cluster, apiServer, tlsServerName: cluster.tlsServerName ?? USUAL_NAME }, problems: [] };
  }
  const isUnsure = cluster.retire || isDamaged(dropped, clusterPath(cluster, "kilo"), clusterPath(cluster, "network"));
  const cause = `${MESH} stands for the gateway's WireGuard address, and this cluster has none.`;
  const problem = error(
    "missing-key",
    clusterPath(cluster, "apiServer"),
    cause,
    "Give it kilo.gateway and network.wireguardCidr, or write an address.",
  );
  return { cluster: { ...cluster, apiServer: undefined }, problems: isUnsure ? [] : [problem] };
}
