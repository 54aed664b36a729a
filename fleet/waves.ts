import * as pulumi from "@pulumi/pulumi";
import { refuseWrites } from "./fence";
import type { Cluster } from "./stack/stack";

/** What later waves wait for. None of it may depend on another cluster, or two waves could wait for each other. */
function isGate(type: string, { role }: Cluster): boolean {
  return /^kubernetes:(apps|batch)\/v1:/.test(type) || (role === "spoke" && type.endsWith(":ClusterQueue"));
}

/**
 * The parent of the clusters that change together, and of nothing until `after` is ready. A URN holds only the
 * types of its parents, so a cluster moves between waves without being replaced.
 */
class Wave extends pulumi.ComponentResource {
  constructor(wave: number, after: () => pulumi.Resource[], parent: pulumi.Resource) {
    // Asked once the whole fleet is constructed.
    const dependsOn = Promise.resolve().then(after);
    super("flotilla:fleet:Wave", `wave-${wave}`, {}, { parent, dependsOn });
    this.registerOutputs({});
  }
}

/** Returns the options that put a cluster's parent into its wave. */
export function createWaves(
  clusters: readonly Cluster[],
  parent: pulumi.Resource,
  unreachable: ReadonlySet<string> = new Set(),
): (cluster: Cluster) => pulumi.ComponentResourceOptions {
  const gates: { wave: number; resource: pulumi.Resource }[] = [];
  const before = (wave: number): pulumi.Resource[] =>
    gates.filter((each) => each.wave < wave).map(({ resource }) => resource);
  const numbers = [...new Set(clusters.map(({ wave }) => wave))].sort((a, b) => a - b);
  const waves = new Map(numbers.map((wave) => [wave, new Wave(wave, () => before(wave), parent)]));
  return (cluster) => {
    const { name, wave } = cluster;
    const collect: pulumi.ResourceTransformation = ({ type, resource }) => {
      if (isGate(type, cluster)) gates.push({ wave, resource });
      return undefined;
    };
    // An unreachable cluster is no gate: the engine refuses to depend on a new object that --exclude has skipped.
    return { parent: waves.get(wave), transformations: [unreachable.has(name) ? refuseWrites(cluster) : collect] };
  };
}
