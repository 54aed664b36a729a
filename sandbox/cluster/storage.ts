import { randomUUID } from "node:crypto";
import type { KubeClient, KubeObject } from "./client";

/** The provisioner of a class whose volumes are made beforehand. */
export const NO_PROVISIONER = "kubernetes.io/no-provisioner";

const SPARE_VOLUMES = 16;

interface Volume extends KubeObject {
  readonly spec: { readonly storageClassName?: string; readonly claimRef?: unknown };
}

/** Makes a default StorageClass, and tops up each class's stock of free volumes. No pod runs, so none is mounted. */
export async function provideStorage(kube: KubeClient): Promise<void> {
  await kube.createIfMissing({
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    provisioner: NO_PROVISIONER,
  });
  const volumes = await kube.list<Volume>("v1", "PersistentVolume");
  for (const { metadata, provisioner } of await kube.list("storage.k8s.io/v1", "StorageClass")) {
    if (provisioner !== NO_PROVISIONER) continue;
    const free = volumes.filter(({ spec }) => spec.storageClassName === metadata.name && !spec.claimRef);
    await Promise.all(Array.from({ length: SPARE_VOLUMES - free.length }, () => kube.create(volume(metadata.name))));
  }
}

function volume(storageClassName: string): KubeObject {
  const name = `simulated-${randomUUID().slice(0, 8)}`;
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name },
    spec: {
      storageClassName,
      capacity: { storage: "10Ti" },
      accessModes: ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany"],
      hostPath: { path: `/simulated/${name}` },
    },
  };
}
