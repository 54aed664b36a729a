import { error, type Problem } from "../../components/common";
import { type Cluster, clusterPath } from "../stack/stack";
import type { KubeClient } from "./client";

/** A cluster has no identity of its own, so the UID of this namespace stands for it. */
export async function uidOf(client: KubeClient): Promise<string | undefined> {
  return (await client.get({ apiVersion: "v1", kind: "Namespace", name: "kube-system" }))?.metadata.uid;
}

export function checkUid(cluster: Cluster, uid: string | undefined): Problem[] {
  if (cluster.uid === undefined || cluster.uid === uid) return [];
  const cause = `Context ${cluster.context} leads to a cluster whose uid is ${uid}.`;
  return [error(clusterPath(cluster, "uid"), cause, "Check the context. Change uid only if the cluster was rebuilt.")];
}
