/** Helm releases in a recording, whichever feature makes them. */
import { groupBy, type PlainObject, RELEASE_TYPE } from "../../components/common";
import { clusterIdOf, type RecordedObject, type RecordedResource, type Recording } from "./recording";

export const RELEASE_KIND = "Helm release";

/** An object that a chart renders. */
export interface ChartObject extends RecordedObject {
  /** Helm installs what is in a chart's `crds` folder once, and runs a hook anew. It uninstalls neither. */
  readonly inChart: "template" | "hook" | "crds";
}

export interface RecordedRelease extends RecordedResource {
  readonly inputs: {
    readonly name: string;
    readonly namespace: string;
    readonly chart: string;
    readonly version: string;
    readonly description?: string;
    readonly repositoryOpts?: { readonly repo: string; readonly username?: string };
    readonly values?: PlainObject;
  };
  /** Only if the command has looked inside the chart. */
  readonly contents?: readonly ChartObject[];
}

export function isRelease(resource: RecordedResource): resource is RecordedRelease {
  return resource.type === RELEASE_TYPE;
}

export function isChartObject(resource: RecordedResource): resource is ChartObject {
  return "inChart" in resource;
}

export function isFolder(chart: string): boolean {
  return /^\.\.?\//.test(chart);
}

export function releasesByCluster({ resources }: Recording): ReadonlyMap<string, readonly RecordedRelease[]> {
  return groupBy(resources.filter(isRelease), clusterIdOf);
}

/** `cert-manager/cert-manager`, which is also the provider's ID. */
export function releaseId({ inputs: { namespace, name } }: RecordedRelease): string {
  return `${namespace}/${name}`;
}

export function describeRelease(release: RecordedRelease): string {
  return `${RELEASE_KIND} ${releaseId(release)}`;
}

/** Its address, or its folder. */
export function describeChart({ inputs: { chart, repositoryOpts } }: RecordedRelease): string {
  return repositoryOpts?.repo ? `${chart} from ${repositoryOpts.repo}` : chart;
}
