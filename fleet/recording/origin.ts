import type { Path } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { type RecordedResource, stackKeyOf } from "./recording";

/** True for what a user has added under `objects` or `charts`. */
export function isAddition({ traits }: RecordedResource): boolean {
  return traits?.addition !== undefined;
}

/** True for what may meet another component's requirement. */
export function isProvider(resource: RecordedResource): boolean {
  return isAddition(resource) || resource.traits?.provides === true;
}

/** Where the stack declares a resource: its component's key, or the very manifest. */
export function originOf(cluster: Cluster, resource: RecordedResource): Path {
  const { origin, addition, within = [] } = resource.traits ?? {};
  return origin ?? clusterPath(cluster, stackKeyOf(resource), ...(addition === undefined ? [] : [addition, ...within]));
}
