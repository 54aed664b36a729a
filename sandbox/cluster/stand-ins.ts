import { randomBytes } from "node:crypto";
import type { ObjectRequirement, PlainObject, Requirement } from "../../components/common";
import type { KubeClient } from "../../fleet/live/client";
import type { Manifest } from "../../fleet/recording/recording";
import { createIfMissing, namespaceNamed } from "./objects";
import { NO_PROVISIONER } from "./storage";

function randomText(keys: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(keys.map((key) => [key, randomBytes(16).toString("hex")]));
}

function workload(name: string): PlainObject {
  const labels = { "flotilla-sandbox/stand-in": name };
  const pod = { containers: [{ name: "stand-in", image: "stand-in" }], tolerations: [{ operator: "Exists" }] };
  return { spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } } };
}

/** The least that the API server accepts, for the kinds that need more than a name. */
const MINIMAL: Readonly<Record<string, (name: string) => PlainObject>> = {
  DaemonSet: workload,
  Deployment: workload,
  StatefulSet: workload,
  PersistentVolumeClaim: () => ({
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  }),
  PriorityClass: () => ({ value: 1000 }),
  RuntimeClass: () => ({ handler: "simulated" }),
  Service: () => ({ spec: { ports: [{ port: 443 }] } }),
  StorageClass: () => ({ provisioner: NO_PROVISIONER }),
};

/** Random text for each required key that the requirement's own stand-in leaves out. */
function dataFor({ kind, keys = [], standIn = {} }: ObjectRequirement): PlainObject {
  if (kind !== "Secret" && kind !== "ConfigMap") return {};
  const given = {
    ...(standIn.data as PlainObject),
    ...(standIn.stringData as PlainObject),
    ...(standIn.binaryData as PlainObject),
  };
  const field = kind === "Secret" ? "stringData" : "data";
  return { [field]: { ...randomText(keys.filter((key) => !(key in given))), ...(standIn[field] as PlainObject) } };
}

export function standInFor(requirement: ObjectRequirement): Manifest {
  const { apiVersion, kind, name, namespace, standIn } = requirement;
  const metadata = { ...(standIn?.metadata as PlainObject), name, namespace };
  return { ...MINIMAL[kind]?.(name), ...standIn, ...dataFor(requirement), apiVersion, kind, metadata };
}

/** One requirement for each object, with all the keys and stand-in fields that any component requires of it. */
export function requiredObjects(requirements: readonly Requirement[]): ObjectRequirement[] {
  const objects = new Map<string, ObjectRequirement>();
  for (const requirement of requirements) {
    if (requirement.type !== "object" || requirement.kind === "Node" || requirement.ifPresent) continue;
    const identity = [requirement.kind, requirement.namespace, requirement.name].join("/");
    const earlier = objects.get(identity);
    const keys = [...(earlier?.keys ?? []), ...(requirement.keys ?? [])];
    objects.set(identity, { ...requirement, keys, standIn: { ...earlier?.standIn, ...requirement.standIn } });
  }
  return [...objects.values()];
}

/** Makes a stand-in for each required object that is missing. */
export async function provideObjects(kube: KubeClient, requirements: readonly Requirement[]): Promise<void> {
  const objects = requiredObjects(requirements).map(standInFor);
  const namespaces = [...new Set(objects.flatMap((object) => object.metadata.namespace ?? []))];
  const inOrder = [
    ...objects.filter((object) => object.kind === "Namespace"),
    ...namespaces.map(namespaceNamed),
    ...objects.filter((object) => object.kind !== "Namespace"),
  ];
  for (const object of inOrder) await createIfMissing(kube, object);
}
