import type { Path } from "./paths";

interface RequirementBase {
  /** Completes "X is missing, and ...": "the scheduler reads its Placement account from it". */
  readonly reason: string;
  /** The command that provides it. `--context CONTEXT` and `--kube-context CONTEXT` are given the cluster's context. */
  readonly fix: string;
  /** The argument that causes the requirement. An error points there. */
  readonly path?: Path;
  /** Its absence is a warning, not an error. */
  readonly optional?: boolean;
  /** The code of that warning. */
  readonly code?: string;
  /** The program that brings it. If that program's API is missing, nothing else of it is reported. */
  readonly partOf?: string;
  /** A chart of the stack may bring it. Helm refuses what exists, so the sandbox makes no stand-in. */
  readonly fromChart?: boolean;
}

/** A kind that the API server must serve. */
export interface ApiRequirement extends RequirementBase {
  readonly type: "api";
  readonly apiVersion: string;
  readonly kind: string;
  /** Its objects have no namespace. The sandbox needs this for a stand-in CRD. */
  readonly clusterWide?: boolean;
}

/** An object that somebody else makes: a Node, Namespace, Secret, ConfigMap, RuntimeClass and so on. */
export interface ObjectRequirement extends RequirementBase {
  readonly type: "object";
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  /** It need not exist. If it does, `inspect` must pass. */
  readonly ifPresent?: boolean;
  /** The keys that a Secret or ConfigMap must hold. */
  readonly keys?: readonly string[];
  /** Returns what is wrong with the live object, in words that quote none of a Secret's data. */
  readonly inspect?: (object: unknown) => string | undefined;
  /** Fields, besides its identity, of the stand-in that the sandbox makes. Without it, each key gets random text. */
  readonly standIn?: Readonly<Record<string, unknown>>;
}

/** What a component expects of its cluster. The preflight checks it, the sandbox provides it and the docs print it. */
export type Requirement = ApiRequirement | ObjectRequirement;

/** Empty for the core group. */
export function apiGroupOf({ apiVersion }: { readonly apiVersion: string }): string {
  return apiVersion.split("/").at(-2) ?? "";
}

/** One name for each thing required, however many components ask for it. */
export function describeRequirement(requirement: Requirement): string {
  if (requirement.type === "api") return `API ${requirement.kind} (${requirement.apiVersion})`;
  return `${requirement.kind} ${requirement.namespace ? `${requirement.namespace}/` : ""}${requirement.name}`;
}

type FullNeed = Omit<ObjectRequirement, "type" | "apiVersion" | "kind" | "name">;
type Need = Pick<FullNeed, "reason"> & Partial<FullNeed>;

export function requireObject(apiVersion: string, kind: string, name: string, need: FullNeed): ObjectRequirement {
  return { type: "object", apiVersion, kind, name, ...need };
}

export function requireNamespace(name: string, need: Need): ObjectRequirement {
  return requireObject("v1", "Namespace", name, { fix: `kubectl --context CONTEXT create namespace ${name}`, ...need });
}

type DataName = { readonly namespace: string; readonly name: string; readonly keys?: readonly string[] };

export function requireData(kind: "Secret" | "ConfigMap", object: DataName, need: Need): ObjectRequirement {
  const { namespace, name, keys = [] } = object;
  const create = `create ${kind === "Secret" ? "secret generic" : "configmap"} ${name}`;
  const files = keys.length === 0 ? ["--from-file=FILE"] : keys.map((key) => `--from-file=${key}=FILE`);
  const fix = `kubectl --context CONTEXT --namespace ${namespace} ${create} ${files.join(" ")}`;
  return requireObject("v1", kind, name, { namespace, keys, fix, ...need });
}
