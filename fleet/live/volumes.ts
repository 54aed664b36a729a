import { error, type Problem, parseQuantity, valueAt } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { describeObject, type Manifest, type RecordedObject, stackKeyOf } from "../recording/recording";
import { type KubeClient, referenceTo } from "./client";
import { aimedAt } from "./requirements";

const DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";

function classOf(claim: Manifest): unknown {
  return valueAt(claim, ["spec", "storageClassName"]);
}

function sizeOf(claim: Manifest): string {
  return String(valueAt(claim, ["spec", "resources", "requests", "storage"]));
}

async function faultOf(client: KubeClient, claim: Manifest): Promise<[cause: string, fix: string] | undefined> {
  const [live, classes] = await Promise.all([
    client.get(referenceTo(claim)),
    client.list({ apiVersion: "storage.k8s.io/v1", kind: "StorageClass" }),
  ]);
  if (!live) {
    if (
      classOf(claim) !== undefined ||
      classes.some(({ metadata }) => metadata.annotations?.[DEFAULT_CLASS] === "true")
    )
      return undefined;
    return [
      "needs a default StorageClass, and there is none",
      "Set storage.className to one of: kubectl --context CONTEXT get storageclasses",
    ];
  }
  if ((classOf(claim) ?? classOf(live)) !== classOf(live)) {
    return [
      `has the class ${classOf(live)}, which cannot change`,
      "Keep that class, or delete the claim and its data first.",
    ];
  }
  const growth = parseQuantity(sizeOf(claim)).cmp(parseQuantity(sizeOf(live)));
  const expands = classes.some((each) => each.metadata.name === classOf(live) && each.allowVolumeExpansion === true);
  if (growth === 0 || (growth > 0 && expands)) return undefined;
  return [
    `holds ${sizeOf(live)}, and ${growth < 0 ? "cannot shrink" : "its class cannot grow it"}`,
    `Set storage.size to ${sizeOf(live)}.`,
  ];
}

/** A claim that can never bind, or a kept one that cannot change, passes a preview and then fails `up`. */
export async function checkVolumes(
  client: KubeClient,
  cluster: Cluster,
  objects: readonly RecordedObject[],
): Promise<Problem[]> {
  const problems = objects
    .filter(({ inputs }) => inputs.kind === "PersistentVolumeClaim")
    .map(async (claim) => {
      const [cause, fix] = (await faultOf(client, claim.inputs)) ?? [];
      if (fix === undefined) return [];
      return [
        error(
          "unmet-requirement",
          clusterPath(cluster, stackKeyOf(claim)),
          `On cluster ${cluster.name}, ${describeObject(claim.inputs)} ${cause}.`,
          aimedAt(cluster, fix),
        ),
      ];
    });
  return (await Promise.all(problems)).flat();
}
