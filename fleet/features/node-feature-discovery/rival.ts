/** Two masters share one list of the labels that they own, so each would remove the other's. */
import { posix } from "node:path";
import { error, type Problem, valueAt } from "../../../components/common";
import { MASTER } from "../../../components/node-feature-discovery";
import type { KubeClient, LiveObject } from "../../live/client";
import { describeOwner, isSameStack, ownerOf } from "../../live/ownership";
import { clusterPath, type Stack } from "../../model";
import { describeObject, podOf } from "../../recording/recording";
import type { Cluster } from "./schema";

const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };

/** Its name differs with the installer, and its API proves nothing: Helm leaves CRDs behind. */
function runsMaster(deployment: LiveObject): boolean {
  const commands = podOf({ inputs: deployment })?.containers.map((each) => valueAt(each, ["command", 0]));
  return commands?.some((command) => posix.basename(String(command)) === MASTER) ?? false;
}

export async function checkRivals(stack: Stack, cluster: Cluster, client: KubeClient): Promise<Problem[]> {
  const settings = cluster.nodeFeatureDiscovery;
  if (!settings) return [];
  const isOurs = (live: LiveObject): boolean => {
    const owner = ownerOf(live);
    return owner !== undefined && isSameStack({ stack: stack.name, project: stack.project }, owner, false);
  };
  // One in our own place is refused as somebody else's object, and can be adopted.
  const isInOurPlace = ({ metadata }: LiveObject): boolean =>
    metadata.name === MASTER && metadata.namespace === settings.namespace;
  return (await client.list(DEPLOYMENT))
    .map((live) => ({ ...live, ...DEPLOYMENT }))
    .filter((live) => runsMaster(live) && !isOurs(live) && !isInOurPlace(live))
    .map((live) =>
      error(
        "foreign-object",
        clusterPath(cluster, "nodeFeatureDiscovery"),
        `On cluster ${cluster.name}, Node Feature Discovery runs already, as ${describeObject(live)} of ${describeOwner(live)}. Two would remove each other's labels.`,
        "To go on with that one, remove this key. Otherwise uninstall it first, and set createCrds: false if it leaves its CRDs.\nThe GPU Operator brings one too, unless its value nfd.enabled is false.",
      ),
    );
}
