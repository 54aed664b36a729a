/** The keys and the types of a stack with the built-in features. */
import { FEATURES, type Listed } from "../features";
import type { ClusterWith, StackWith } from "../model";
import { type Catalog, catalogOf } from "./catalog";

export const BUILT_IN = catalogOf(FEATURES);

type Together<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type AllKeys = Together<Listed[keyof Listed]["keys"]>;

/** With the keys of every feature. */
export type FullCluster = ClusterWith<AllKeys>;
export type FullStack = StackWith<AllKeys> & { readonly catalog: Catalog };
