export {
  firstAddress,
  formatEndpoint,
  hostRange,
  isSiteLocal,
  overlap,
  parseEndpoint,
  type Range,
  rangeOf,
} from "./addresses";
export { gatewayShape, type KiloMeshArgs, type KiloSettings, kiloNode, kiloShape } from "./args";
export { checkHandshake, checkMember } from "./check";
export { PART_OF } from "./daemon-sets";
export { type Listener, listenersOf, sharedEndpoints } from "./endpoints";
export { publicKeyOf, suppliedPrivateKey } from "./keys";
export { type KiloGateway, KiloMesh } from "./kilo-mesh";
export { kubeconfigSource, namesApiServer } from "./kubeconfig";
export { COMPARE_NODES, FLANNEL_BACKEND, faultOfNode, podRangeOf } from "./live-node";
export { labelledLocations } from "./locations";
export { ANNOTATION_PREFIX, kiloNodeMarks, NODE_ANNOTATIONS } from "./nodes";
export { advertisedRanges, advertises, LINK_LABEL, NO_ENDPOINT, networkRanges, PEER_API, type PeerSpec } from "./peers";
export { KiloRemoteEnd } from "./remote-end";
export { kiloRequirements } from "./requirements";
export { type Clash, describeRange, type Member, type Route, RouteTable } from "./routes";
export { WARNINGS, warning } from "./warnings";
