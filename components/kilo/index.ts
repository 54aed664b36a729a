export type { KiloMeshArgs } from "./args";
export { type KiloGateway, KiloMesh } from "./kilo-mesh";
export { kiloRequirements } from "./requirements";
