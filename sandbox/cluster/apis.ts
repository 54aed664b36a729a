import { apiGroupOf, type Requirement } from "../../components/common";
import { type KubeClient, referenceTo } from "../../fleet/live/client";
import type { Manifest } from "../../fleet/recording/recording";
import { until } from "../system/wait";
import type { Tool } from "../tools/cache";
import { manifestsOf, nfdCrds, ocmCrds } from "../tools/kubernetes";
import { AS_SANDBOX, createIfMissing } from "./objects";

export interface Crd extends Manifest {
  readonly spec: {
    readonly group: string;
    readonly names: { readonly kind: string; readonly plural: string };
    readonly versions: readonly { readonly name: string; readonly served: boolean }[];
    readonly [field: string]: unknown;
  };
}

const CRD = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

export function needsKueue(requirements: readonly Requirement[]): boolean {
  return requirements.some((requirement) => apiGroupOf(requirement) === "kueue.x-k8s.io");
}

/** The projects whose real CRDs these requirements call for. */
export function crdToolsFor(requirements: readonly Requirement[]): Tool[] {
  const groups = requirements.map(apiGroupOf);
  return [
    ...(groups.some((group) => group.endsWith(".open-cluster-management.io")) ? [ocmCrds] : []),
    ...(groups.includes("nfd.k8s-sigs.io") ? [nfdCrds] : []),
  ];
}

export function isCrd(object: Manifest): object is Crd {
  return object.kind === CRD.kind;
}

async function untilServed(kube: KubeClient, { spec }: Crd): Promise<void> {
  for (const version of spec.versions.filter(({ served }) => served)) {
    const api = { apiVersion: `${spec.group}/${version.name}`, kind: spec.names.kind };
    await until(`${api.kind} (${api.apiVersion}) to be served`, () => kube.serves(api));
  }
}

/** Creates the CRDs that are missing, and waits until all are served. */
export async function installCrds(kube: KubeClient, crds: readonly Crd[]): Promise<void> {
  await Promise.all(
    crds.map(async (crd) => {
      await createIfMissing(kube, crd);
      await untilServed(kube, crd);
    }),
  );
}

function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
}

/** A CRD that accepts any fields. A kind counts as namespaced unless an object of it is required without one. */
export function openCrd(requirement: Requirement, all: readonly Requirement[]): Crd {
  const { apiVersion, kind } = requirement;
  const [group = "", name = ""] = apiVersion.split("/");
  const plural = pluralOf(kind);
  const clusterWide = all.some((it) => it.kind === kind && (it.type === "api" ? it.clusterWide : !it.namespace));
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const version = { name, served: true, storage: true, schema, subresources: { status: {} } };
  return {
    ...CRD,
    // Groups under k8s.io are refused without this annotation.
    metadata: { name: `${plural}.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved, a stand-in" } },
    spec: { group, names: { kind, plural }, scope: clusterWide ? "Cluster" : "Namespaced", versions: [version] },
  };
}

async function provideOpenCrd(kube: KubeClient, crd: Crd): Promise<void> {
  const existing = await kube.get(referenceTo(crd));
  if (existing && isCrd(existing)) {
    const added = crd.spec.versions.map((version) => ({ ...version, storage: false }));
    await kube.patch(referenceTo(crd), { spec: { versions: [...existing.spec.versions, ...added] } }, AS_SANDBOX);
  } else {
    await kube.create(crd, AS_SANDBOX);
  }
  await untilServed(kube, crd);
}

/** Serves each required kind: by its project's real CRD where we have it, else by an open one. */
export async function provideApis(kube: KubeClient, requirements: readonly Requirement[]): Promise<void> {
  await installCrds(kube, crdToolsFor(requirements).flatMap(manifestsOf).filter(isCrd));
  for (const requirement of requirements) {
    if (!(await kube.serves(requirement))) await provideOpenCrd(kube, openCrd(requirement, requirements));
  }
}
