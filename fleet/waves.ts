import * as pulumi from "@pulumi/pulumi";
import { traitsOf } from "../components/common";
import type { Cluster } from "./model";

export const WAVE_TYPE = "flotilla:fleet:Wave";

export function waveName(wave: number): string {
  return `wave-${wave}`;
}

/**
 * The parent of the clusters that change together. None of them starts before `after` is ready. A URN holds only the
 * types of its parents, so a cluster moves between waves without being replaced.
 */
class Wave extends pulumi.ComponentResource {
  constructor(wave: number, after: () => pulumi.Resource[], parent: pulumi.Resource) {
    // The earlier waves have no resources yet, so the list is read only after the Fleet's constructor has returned.
    const dependsOn = Promise.resolve().then(after);
    super(WAVE_TYPE, waveName(wave), {}, { parent, dependsOn });
    this.registerOutputs({});
  }
}

export class Waves {
  private readonly awaited: { wave: number; resource: pulumi.Resource }[] = [];
  private readonly byNumber: ReadonlyMap<number, Wave>;

  constructor(clusters: readonly Cluster[], parent: pulumi.Resource) {
    const before = (wave: number): pulumi.Resource[] =>
      this.awaited.filter((each) => each.wave < wave).map(({ resource }) => resource);
    const numbers = [...new Set(clusters.map(({ wave }) => wave))].sort((a, b) => a - b);
    this.byNumber = new Map(numbers.map((wave) => [wave, new Wave(wave, () => before(wave), parent)]));
  }

  of({ wave }: Cluster): pulumi.Resource | undefined {
    return this.byNumber.get(wave);
  }

  /** Makes later waves wait for the cluster's resources that have the trait `awaited`. */
  collectAwaited({ wave }: Cluster): pulumi.ResourceTransformation {
    return ({ resource, opts }) => void (traitsOf(opts)?.awaited && this.awaited.push({ wave, resource }));
  }
}
