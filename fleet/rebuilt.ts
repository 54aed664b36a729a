/** After a cluster is rebuilt, Pulumi's state still lists the old objects, and a plain `up` would create none of them. */
import * as pulumi from "@pulumi/pulumi";
import { UserError } from "../components/common";
import { type KubeClient, referenceTo } from "./live/client";
import { RESTORE_COMMAND } from "./live/identity";
import { describeObject, type RecordedObject } from "./recording/recording";
import type { Site } from "./site";

/**
 * Fails the run if one of `objects` is missing once Pulumi takes it to exist. That is when its resource has an ID: in a
 * preview only if the state lists it, and in an update also after it was created.
 */
export function whenRestored(
  { cluster, resources }: Site,
  client: KubeClient,
  objects: readonly RecordedObject[],
): pulumi.Output<unknown> {
  let failure: UserError | undefined;
  const checks = objects.map(({ name, inputs }) =>
    (resources.get(name) as pulumi.CustomResource | undefined)?.id.apply(async () => {
      if (await client.get(referenceTo(inputs), { metadataOnly: true })) return;
      // One error for all, which Pulumi then prints once.
      failure ??= new UserError(
        `Cluster ${cluster.name} was rebuilt, and Pulumi's state still lists its old objects. Run: ${RESTORE_COMMAND}\n` +
          `  ${describeObject(inputs)} is in the state, but not on the cluster.`,
      );
      throw failure;
    }),
  );
  return pulumi.all(checks);
}
