export { isBuiltInApi, mergeKeysOf } from "./merge-keys";
export { Patcher, type PatchStep, withPatches } from "./patcher";
export { type Patches, patches } from "./schema";
