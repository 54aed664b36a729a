import type * as pulumi from "@pulumi/pulumi";
import type { Site } from "../../site";
import type { Stack } from "../../stack/stack";
import type { Feature, PerCluster } from "../feature";
import type { Mesh } from "../mesh";

export const novaSchedulerFeature: Feature = { check: () => [], requirements: () => [] };

export function deployNovaSchedulers(
  _stack: Stack,
  _sites: readonly Site[],
  _mesh: Mesh,
): PerCluster<pulumi.ComponentResource> {
  return new Map();
}
