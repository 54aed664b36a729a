import {
  error,
  formatPath,
  isDamaged,
  type Path,
  type Problem,
  type Problems,
  repeats,
  suggest,
  under,
  valueAt,
} from "../../../components/common";
import type { KubeClient } from "../../live/client";
import { clusterPath } from "../../model";
import { describeObject, identityOf, type Manifest, type RecordedObject } from "../../recording/recording";
import { keyOf, makersAmong } from "../../recording/references";
import { isNamespaced } from "./kinds";
import { type Declared, readObjects } from "./read";
import type { Cluster, Stack } from "./schema";
import { checkSecretValues } from "./secrets";

function pathOf(cluster: Cluster, { entry, within }: Declared): Path {
  return clusterPath(cluster, "objects", entry, ...within);
}

/** No namespace is assumed: a default would differ from one kubeconfig to the next. */
function checkScope({ kind, metadata }: Manifest, namespaced: boolean | undefined): Problem[] {
  const path = ["metadata", "namespace"];
  if (namespaced === true && metadata.namespace === undefined) {
    const cause = `Each ${kind} is in a namespace, and ${metadata.name} names none.`;
    return [error("missing-key", path, cause, "Add metadata.namespace, even if it is default.")];
  }
  if (namespaced === false && metadata.namespace !== undefined)
    return [error("no-effect", path, `The kind ${kind} has no namespace.`, "Remove metadata.namespace.")];
  return [];
}

export function* checkCluster(stack: Stack, cluster: Cluster): Problems {
  const { declared, problems } = readObjects(cluster);
  const top = clusterPath(cluster, "objects");
  // An entry that lacks a faulty part would seem to have further faults.
  yield* under(
    top,
    problems.filter(({ path }) => !isDamaged(stack.dropped, [...top, ...path.slice(0, 1)])),
  );
  for (const each of declared) {
    const { manifest } = each;
    const own = [...checkScope(manifest, isNamespaced(manifest)), ...checkSecretValues(stack, manifest)];
    yield* under(pathOf(cluster, each), own);
  }
  for (const [again, first] of repeats(declared, ({ manifest }) => identityOf(manifest))) {
    const other = formatPath(["objects", first.entry, ...first.within]);
    const cause = `${describeObject(again.manifest)} is declared twice: here, and in ${other}.`;
    yield error("duplicate", pathOf(cluster, again), cause, "Remove one of them, or give it another name.");
  }
}

function checkDefined(manifest: Manifest, crd: Manifest): Problem[] {
  const versions = valueAt(crd, ["spec", "versions"]) as { name: string; served: boolean }[];
  const served = versions.filter((each) => each.served).map(({ name }) => name);
  const version = manifest.apiVersion.split("/").at(-1) ?? "";
  const cause = `The stack's CRD ${crd.metadata.name} serves no version ${version}.`;
  return [
    ...(served.includes(version) ? [] : [error("unknown-name", ["apiVersion"], cause, suggest(version, served))]),
    ...checkScope(manifest, valueAt(crd, ["spec", "scope"]) === "Namespaced"),
  ];
}

/** Holds each custom resource against its CRD, if the stack makes that. */
export function checkAgainstCrds(cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  if (!cluster.objects) return [];
  const makers = makersAmong(objects);
  return readObjects(cluster).declared.flatMap((each) => {
    const { apiVersion, kind } = each.manifest;
    const crd = makers.get(keyOf({ type: "api", apiVersion, kind }));
    return crd ? under(pathOf(cluster, each), checkDefined(each.manifest, crd.inputs)) : [];
  });
}

/** Whether any other kind has a namespace, only the cluster knows. */
export async function checkAgainstServer(cluster: Cluster, client: KubeClient): Promise<Problem[]> {
  const problems = readObjects(cluster)
    .declared.filter(({ manifest }) => isNamespaced(manifest) === undefined)
    .map(async (each) =>
      under(pathOf(cluster, each), checkScope(each.manifest, await client.isNamespaced(each.manifest))),
    );
  return (await Promise.all(problems)).flat();
}
