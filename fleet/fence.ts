/**
 * Keeps a run away from the clusters that the preflight could not see.
 *
 * A program cannot read `--exclude`. But Pulumi calls a resource's hooks only if the run would really write it. So a
 * hook that always fails lets an excluded cluster pass and stops any other, and nothing of it reaches the state.
 */
import * as pulumi from "@pulumi/pulumi";
import { UserError } from "../components/common";
import type { Cluster } from "./stack/stack";

export const FENCE_TYPE = "flotilla:fleet:Fence";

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

function refusal(name: string, message: string, onCall?: () => void): pulumi.ResourceHook {
  const refuse = (): never => {
    onCall?.();
    throw new UserError(message);
  };
  return new pulumi.ResourceHook(name, refuse, { onDryRun: true });
}

/** Resolves if the run leaves out every unseen cluster. Call it before anything else is registered. */
export function fenceOff(unseen: readonly Unseen[]): Promise<void> {
  if (unseen.length === 0) return Promise.resolve();
  return new Promise((resolve, reject) => {
    const hook = refusal("preflight", headline(unseen), () => reject(new UserError("Nothing was changed.")));
    const fences = unseen.map(({ cluster: { id, name }, cause }) => {
      const inputs = { id, cluster: name, cause };
      return new pulumi.ComponentResource(FENCE_TYPE, `${id}/fence`, inputs, { hooks: { beforeCreate: [hook] } });
    });
    pulumi.all(fences.map(({ urn }) => urn)).apply(() => resolve());
  });
}

/** For everything on an unseen cluster. It stops a `--target` or a narrow `--exclude` that leaves out only the fence. */
export function refuseWrites({ id, name }: Cluster): pulumi.ResourceTransformation {
  const message = `The preflight could not see cluster ${name}, so nothing is written there. Leave all of it out, with: ${excludeFlag(id)}`;
  const hook = refusal(`${id}/preflight`, message);
  // A replacement that deleted first would do so before any hook is called.
  const guarded = { hooks: { beforeCreate: [hook], beforeUpdate: [hook] }, deleteBeforeReplace: false };
  return ({ props, opts }) => ({ props, opts: { ...opts, ...guarded } });
}
