import { randomUUID } from "node:crypto";
import { valueAt } from "../../components/common";
import type { KubeClient } from "../../fleet/live/client";
import type { Manifest } from "../../fleet/recording/recording";
import { AS_SANDBOX, createIfMissing } from "./objects";

/** The provisioner of a class whose volumes are made beforehand. */
export const NO_PROVISIONER = "kubernetes.io/no-provisioner";

const CLASS = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass" };
const VOLUME = { apiVersion: "v1", kind: "PersistentVolume" };
const SPARE_VOLUMES = 16;

/** Makes a default StorageClass, and tops up each class's stock of free volumes. No pod runs, so none is mounted. */
export async function provideStorage(kube: KubeClient): Promise<void> {
  await createIfMissing(kube, {
    ...CLASS,
    metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    provisioner: NO_PROVISIONER,
  });
  const unclaimed = (await kube.list(VOLUME)).filter((each) => !valueAt(each, ["spec", "claimRef"]));
  for (const { metadata, provisioner } of await kube.list(CLASS)) {
    if (provisioner !== NO_PROVISIONER) continue;
    const free = unclaimed.filter((each) => valueAt(each, ["spec", "storageClassName"]) === metadata.name);
    const missing = Array.from({ length: SPARE_VOLUMES - free.length }, () => volume(metadata.name));
    await Promise.all(missing.map((each) => kube.create(each, AS_SANDBOX)));
  }
}

function volume(storageClassName: string): Manifest {
  const name = `simulated-${randomUUID().slice(0, 8)}`;
  return {
    ...VOLUME,
    metadata: { name },
    spec: {
      storageClassName,
      capacity: { storage: "10Ti" },
      accessModes: ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"],
      hostPath: { path: `/simulated/${name}` },
    },
  };
}
