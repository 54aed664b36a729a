/** What a stack remembers of its clusters: its own outputs from the last `up`. */

import * as pulumi from "@pulumi/pulumi";
import { type Problem, sortedEntries, valueAt } from "../components/common";
import type { ReleaseUrns } from "./helm/tracking";
import type { Stack } from "./model";
import { warning } from "./warnings";

export interface RememberedCluster {
  readonly name: string;
  /** Missing in a state that release 0.1.0 wrote. */
  readonly uid?: string;
  /** False for a retired cluster, and for one with neither a node nor a component. */
  readonly holdsObjects: boolean;
  readonly releases?: ReleaseUrns;
}

/** By cluster id. */
export type Memory = ReadonlyMap<string, RememberedCluster>;

interface ClusterOutputs {
  readonly id: string;
  readonly uid?: string;
  readonly role: string;
  readonly context: string;
  readonly nodes: readonly string[];
  readonly helmReleases?: ReleaseUrns;
}

/** `clusters` is the stack output of that name, which is missing before the first `up`. */
export function memoryOf(clusters: Readonly<Record<string, ClusterOutputs>> = {}): Memory {
  return new Map(
    sortedEntries(clusters).map(([name, { id, uid, role: _, context: __, nodes, helmReleases, ...components }]) => [
      id,
      {
        name,
        uid,
        holdsObjects: nodes.length + Object.keys(components).length > 0,
        ...(helmReleases && { releases: helmReleases }),
      },
    ]),
  );
}

/** What stands before a stack's name. Pulumi Cloud would look for a bare one in the default organization. */
export function stackPrefix(): string {
  const organization = pulumi.getOrganization();
  // An old self-managed backend takes none.
  return organization === "organization" ? "" : `${organization}/${pulumi.getProject()}/`;
}

export interface LastUp {
  readonly memory: Memory;
  /** The fleet's groups, which only its own stack keeps. */
  readonly groups: readonly string[];
  /** The output `clusters`. */
  readonly clusters: Readonly<Record<string, ClusterOutputs>>;
}

/** `reference` is the logical name under which the running stack reads `stack`. */
export async function readLastUp(reference: string, stack: string): Promise<LastUp> {
  const outputs = new pulumi.StackReference(reference, { name: stackPrefix() + stack });
  const [clusters = {}, groups = []] = await Promise.all(
    ["clusters", "groups"].map(async (name) => {
      const { value, secretValue } = await outputs.getOutputDetails(name);
      return secretValue ?? value;
    }),
  );
  return { memory: memoryOf(clusters), groups, clusters };
}

/** The hub's entry in the output `clusters`, under whichever name it had. */
export function hubOutputsIn(clusters: unknown, { hub }: Stack): unknown {
  return Object.values(clusters ?? {}).find((each) => hub && valueAt(each, ["id"]) === hub.id);
}

/** Pulumi deletes the objects of an entry that is simply removed, and the program cannot stop it or look first. */
export function checkRemovals({ clusters }: Stack, memory: Memory): Problem[] {
  const ids = new Set(clusters.map(({ id }) => id));
  return [...memory]
    .filter(([id, { holdsObjects }]) => holdsObjects && !ids.has(id))
    .map(([, { name }]) =>
      warning(
        "cluster-not-retired",
        ["clusters"],
        `Cluster ${name} has left the stack without being retired, so its objects are deleted with no preflight.`,
        "Put its entry back with retire: true, or retire: dead if it is gone for good. Remove it after that run.",
      ),
    );
}
