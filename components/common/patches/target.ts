import { distance } from "fastest-levenshtein";
import { valueAt } from "../data";
import type { Target } from "./schema";

/** What a target can say of an object. */
export type Identity = Readonly<Target>;

const FIELDS = ["component", "kind", "name", "namespace"] as const;

export function identityOf(component: string, object: unknown): Identity {
  const text = (...path: string[]): string | undefined => {
    const value = valueAt(object, path);
    return typeof value === "string" ? value : undefined;
  };
  return { component, kind: text("kind"), name: text("metadata", "name"), namespace: text("metadata", "namespace") };
}

export function isTarget(target: Target, object: Identity): boolean {
  return FIELDS.every((field) => target[field] === undefined || target[field] === object[field]);
}

/** `DaemonSet kube-system/kilo`. */
export function describeIdentity({ kind, namespace, name = "without a fixed name" }: Identity): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** As it would be written in a stack file. */
export function formatTarget(target: Target): string {
  return `{ ${FIELDS.flatMap((field) => (target[field] ? `${field}: ${target[field]}` : [])).join(", ")} }`;
}

export function nearestObject(target: Target, objects: readonly Identity[]): Identity | undefined {
  const gap = (wanted: string | undefined, actual = ""): number =>
    wanted === undefined
      ? 0
      : distance(wanted.toLowerCase(), actual.toLowerCase()) / Math.max(wanted.length, actual.length);
  const gapTo = (object: Identity): number => FIELDS.reduce((sum, field) => sum + gap(target[field], object[field]), 0);
  return objects.toSorted((a, b) => gapTo(a) - gapTo(b))[0];
}
