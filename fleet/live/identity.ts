import { error, type Problem } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import type { KubeClient } from "./client";
import { notKubernetes } from "./failures";

/** Makes Pulumi forget the objects that a rebuilt cluster has lost, and create them again. Generated secrets stay. */
export const RESTORE_COMMAND = "pulumi up --refresh --run-program";

/** A cluster has no identity of its own, so the UID of this namespace stands for it. */
export async function uidOf(client: KubeClient): Promise<string> {
  const uid = (await client.get({ apiVersion: "v1", kind: "Namespace", name: "kube-system" }))?.metadata?.uid;
  if (!uid) throw notKubernetes("it has no namespace kube-system");
  return uid;
}

/** A `uid` in the stack file wins over the one that the last `up` saw. */
export function checkUid(cluster: Cluster, uid: string, remembered?: string): Problem[] {
  const expected = cluster.uid ?? remembered ?? uid;
  if (expected === uid) return [];
  const before = cluster.uid === undefined ? ` At the last up it was ${expected}.` : "";
  return [
    error(
      "wrong-cluster",
      clusterPath(cluster, "uid"),
      `Context ${cluster.context} leads to a cluster whose uid is ${uid}.${before}`,
      `Check the context. Only if ${cluster.name} was rebuilt, set uid: ${uid} and run: ${RESTORE_COMMAND}`,
    ),
  ];
}
