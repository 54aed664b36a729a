/** Brings releases into Pulumi's state and out of it, where the provider alone cannot. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { sortedEntries, unlessEmpty } from "../../components/common";
import { type RecordedRelease, releaseId } from "../recording/releases";
import type { Site } from "../site";

/** Each release's URN, by its namespace and name. A cluster's outputs keep these for the next run. */
export type ReleaseUrns<Urn = string> = Readonly<Record<string, Urn>>;

/** Helm refuses to install a name that is in use, so an adopted or retained release is imported. */
export function importing(ids: Readonly<Record<string, string>> = {}): pulumi.ResourceTransformation {
  return ({ name, props, opts }) =>
    Object.hasOwn(ids, name) ? { props, opts: { ...opts, import: ids[name] } } : undefined;
}

export function urnsOf(
  { resources }: Site,
  releases: readonly RecordedRelease[],
): ReleaseUrns<pulumi.Input<string> | undefined> | undefined {
  return unlessEmpty(Object.fromEntries(releases.map((each) => [releaseId(each), resources.get(each.name)?.urn])));
}

/**
 * The provider refuses to drop a release of a dead cluster, even with `deleteUnreachable`. So this run only marks each
 * as retained, and the next one drops it without asking the provider.
 */
export function forgetReleases(site: Site, urns: ReleaseUrns = {}): undefined {
  for (const [id, urn] of sortedEntries(urns)) {
    const opts = { parent: site, provider: site.provider, aliases: [urn], retainOnDelete: true };
    // The provider of a dead cluster keeps the old inputs.
    new k8s.helm.v3.Release(site.name(`forgotten/${id}`), { chart: "./forgotten" }, opts);
  }
}
