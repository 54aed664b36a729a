import { isBuiltInNamespace, parseArgs, type Requirement, requirePrivilegedNamespace } from "../common";
import { type NodeFeatureDiscoveryArgs, nodeFeatureDiscoveryArgs, type Settings } from "./args";
import { API, CRDS } from "./crds";

export function createsNamespace({ namespace, createNamespace }: Settings): boolean {
  return createNamespace && !isBuiltInNamespace(namespace);
}

/** What a `NodeFeatureDiscovery` with these arguments expects of its cluster. */
export function nodeFeatureDiscoveryRequirements(args: NodeFeatureDiscoveryArgs): Requirement[] {
  const settings = parseArgs("NodeFeatureDiscovery", nodeFeatureDiscoveryArgs, args);
  const need = { reason: "createCrds leaves it to you", fix: "Remove createCrds.", path: ["createCrds"] };
  const namespace = requirePrivilegedNamespace(settings.namespace, "the worker runs there with host paths");
  return [
    ...(settings.createCrds
      ? []
      : CRDS.map(({ kind }): Requirement => ({ type: "api", apiVersion: API, kind, ...need }))),
    ...(createsNamespace(settings) ? [] : [namespace]),
  ];
}
