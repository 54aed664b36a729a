import type { Path } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { type RecordedResource, stackKeyOf } from "./recording";

/** True for what a user has added under `objects` or `charts`. */
export function isAddition({ traits }: RecordedResource): boolean {
  return traits?.addition !== undefined;
}

/** Where the stack declares a resource: its component's key, or the very manifest. */
export function originOf(cluster: Cluster, resource: RecordedResource): Path {
  const { addition, within = [] } = resource.traits ?? {};
  return clusterPath(cluster, stackKeyOf(resource), ...(addition === undefined ? [] : [addition, ...within]));
}
