/** Keeps a run away from the clusters that the preflight could not see. */
import { randomUUID } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { knownValueOf, RELEASE_TYPE, UserError } from "../components/common";
import type { Cluster } from "./model";

export const FENCE_TYPE = "pulumi:index:Stash";

/** A cluster that the preflight could not see. */
export interface Unseen {
  readonly cluster: Cluster;
  /** A whole sentence, such as "Cluster edge is unreachable: no answer in 15 s." */
  readonly cause: string;
  readonly fix: string;
}

export function excludePattern(clusterId: string): string {
  return `**::${clusterId}/**`;
}

export function excludeFlag(clusterId: string): string {
  return `--exclude '${excludePattern(clusterId)}'`;
}

/** Pulumi shows only a message's first line while it runs, so that line holds the cause and the flags. */
export function headline(unseen: readonly Unseen[]): string {
  const flags = unseen.map(({ cluster }) => excludeFlag(cluster.id));
  const causes = unseen.map(({ cause }) => cause.replace(/\s+/g, " "));
  return `${causes.join(" ")} To go on without ${unseen.length > 1 ? "them" : "it"}, add: ${flags.join(" ")}`;
}

/**
 * A program cannot read `--exclude`. So this registers a resource that only holds a value, under the cluster's name.
 * If the run leaves that resource out, an existing one keeps its old input, and a new one gets no output.
 */
async function isIncluded({ cluster: { id, name }, cause }: Unseen): Promise<boolean> {
  const run = randomUUID();
  const fence = new pulumi.Stash(`${id}/fence`, { input: { run, skipped: { id, cluster: name, cause } } });
  const [input, output] = await Promise.all([knownValueOf(fence.input), knownValueOf(fence.output)]);
  return input?.value?.run === run && output?.value !== undefined;
}

/** Throws unless the run leaves out every unseen cluster. Call it before anything else is registered. */
export async function fenceOff(unseen: readonly Unseen[]): Promise<void> {
  const included = await Promise.all(unseen.map(isIncluded));
  const blocking = unseen.filter((_, index) => included[index]);
  if (blocking.length > 0) {
    const fixes = new Set(blocking.map(({ fix }) => `  ${fix}`));
    throw new UserError([headline(blocking), ...fixes, "  No cluster was changed."].join("\n"));
  }
  for (const { cause, fix } of unseen) await pulumi.log.warn(`${cause} This run leaves it out.\n  ${fix}`);
}

/**
 * For everything on an unseen cluster, in case a `--target` or a narrow `--exclude` leaves out only the fence. Pulumi
 * ignores the inputs of what it leaves out. Any other object fails on this name, since no name may hold a slash.
 * A release fails because no such folder holds its chart.
 */
export function refuseWrites({ id }: Cluster): pulumi.ResourceTransformation {
  const name = `The preflight could not see this cluster. Leave all of it out, with: ${excludeFlag(id)}`;
  return ({ type, props, opts }) => {
    if (type === RELEASE_TYPE) return { props: { ...props, chart: `./${name}`, repositoryOpts: undefined }, opts };
    return (
      props.metadata && {
        props: { ...props, metadata: { ...props.metadata, name } },
        // A new name replaces the object, and the old one must not go first.
        opts: { ...opts, deleteBeforeReplace: false },
      }
    );
  };
}
