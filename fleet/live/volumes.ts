import { error, type Problem, parseQuantity, valueAt } from "../../components/common";
import type { Cluster } from "../model";
import { isAddition, originOf } from "../recording/origin";
import { describeObject, type Manifest, qualifiedKind, type RecordedObject } from "../recording/recording";
import { type KubeClient, referenceTo } from "./client";
import { aimedAt } from "./requirements";

const DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";

function classOf(claim: Manifest): unknown {
  return valueAt(claim, ["spec", "storageClassName"]);
}

function sizeOf(claim: Manifest): string {
  return String(valueAt(claim, ["spec", "resources", "requests", "storage"]));
}

function isDefaultClass(object: Manifest): boolean {
  return object.metadata.annotations?.[DEFAULT_CLASS] === "true";
}

async function faultOf(
  client: KubeClient,
  wanted: RecordedObject,
  objects: readonly RecordedObject[],
): Promise<[cause: string, fix: string] | undefined> {
  const claim = wanted.inputs;
  const [classKey, sizeKey] = isAddition(wanted)
    ? ["spec.storageClassName", "spec.resources.requests.storage"]
    : ["storage.className", "storage.size"];
  const [live, present] = await Promise.all([
    client.get(referenceTo(claim)),
    client.list({ apiVersion: "storage.k8s.io/v1", kind: "StorageClass" }),
  ]);
  const made = objects.map(({ inputs }) => inputs).filter((each) => qualifiedKind(each) === "StorageClass");
  const classes = [...present, ...made];
  if (!live) {
    // A user's claim may be meant for a volume that has no class.
    const isStatic = ["volumeName", "selector"].some((key) => valueAt(claim, ["spec", key]) !== undefined);
    const hasVolume = objects.some(({ inputs }) => qualifiedKind(inputs) === "PersistentVolume" && !classOf(inputs));
    if (classOf(claim) !== undefined || isStatic || hasVolume || classes.some(isDefaultClass)) return undefined;
    return [
      "needs a default StorageClass, and there is none",
      `Set ${classKey} to one of: kubectl --context CONTEXT get storageclasses`,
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
    `Set ${sizeKey} to ${sizeOf(live)}.`,
  ];
}

/** A claim that can never bind, or a kept one that cannot change, passes a preview and then fails `up`. */
export async function checkVolumes(
  client: KubeClient,
  cluster: Cluster,
  objects: readonly RecordedObject[],
): Promise<Problem[]> {
  const problems = objects
    .filter(({ inputs }) => qualifiedKind(inputs) === "PersistentVolumeClaim")
    .map(async (claim) => {
      const [cause, fix] = (await faultOf(client, claim, objects)) ?? [];
      if (fix === undefined) return [];
      return [
        error(
          "unmet-requirement",
          originOf(cluster, claim),
          `On cluster ${cluster.name}, ${describeObject(claim.inputs)} ${cause}.`,
          aimedAt(cluster, fix),
        ),
      ];
    });
  return (await Promise.all(problems)).flat();
}
