import type * as pulumi from "@pulumi/pulumi";
import type { Site } from "../../site";
import type { Stack } from "../../stack/stack";
import type { Feature, PerCluster } from "../feature";
import type { Mesh } from "../mesh";

export const kiloFeature: Feature = { check: () => [], requirements: () => [] };

export function deployKilo(
  _stack: Stack,
  _sites: readonly Site[],
): Mesh & { readonly deployed: PerCluster<pulumi.ComponentResource> } {
  return { deployed: new Map(), podNetwork: () => [], linkToHub: () => [] };
}
