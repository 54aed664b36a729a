export { firstAddress, hostRange, overlap, parseEndpoint, type Range, rangeOf } from "./addresses";
export { gatewayShape, type KiloMeshArgs, type KiloSettings, kiloNode, kiloShape } from "./args";
export { checkHandshake, checkMember } from "./check";
export { type KiloGateway, KiloMesh } from "./kilo-mesh";
export { ANNOTATION_PREFIX, kiloNodeMarks, NODE_ANNOTATIONS } from "./nodes";
export { advertises, LINK_LABEL, NO_ENDPOINT, networkRanges, PEER_API, type PeerSpec } from "./peers";
export { kiloRequirements } from "./requirements";
export { type Clash, describeRange, type Member, type Route, RouteTable } from "./routes";
