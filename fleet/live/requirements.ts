import {
  apiGroupOf,
  count,
  describeRequirement,
  error,
  formatPath,
  groupBy,
  nearest,
  type ObjectRequirement,
  type Problem,
  type Requirement,
  valueAt,
} from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import type { KubeClient } from "./client";

/** Makes one word of a shell command. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Aims a command that holds `--context CONTEXT` or `--kube-context CONTEXT` at the cluster. */
export function aimedAt({ context, kubeconfig }: Cluster, command: string): string {
  const file =
    kubeconfig?.path === undefined ? "" : ` --kubeconfig ${shellWord(kubeconfig.path).replace(/^'~\//, "~/'")}`;
  return command.replace(/(?<=context )CONTEXT/g, () => `${shellWord(context)}${file}`);
}

interface Fault {
  readonly fault: string;
  readonly hint?: string;
}

async function faultOfObject(client: KubeClient, requirement: ObjectRequirement): Promise<Fault | undefined> {
  const object = await client.get(requirement);
  if (!object) {
    if (requirement.ifPresent) return undefined;
    const nodes = requirement.kind === "Node" ? await client.list(requirement, {}, { metadataOnly: true }) : [];
    const guess = nearest(
      requirement.name,
      nodes.map(({ metadata }) => metadata.name),
    );
    return { fault: "is missing", hint: guess && `Did you mean "${guess}"?` };
  }
  if (object.metadata.deletionTimestamp && !requirement.ifPresent) return { fault: "is being deleted" };
  const lacking = (requirement.keys ?? []).filter(
    (key) => (valueAt(object, ["data", key]) ?? valueAt(object, ["binaryData", key])) === undefined,
  );
  const fault = lacking.length > 0 ? `lacks the key ${lacking.join(" and ")}` : requirement.inspect?.(object);
  return fault === undefined ? undefined : { fault };
}

async function faultOf(client: KubeClient, requirement: Requirement): Promise<Fault | undefined> {
  if (requirement.type === "object") return faultOfObject(client, requirement);
  return (await client.serves(requirement)) ? undefined : { fault: "is missing" };
}

/** True if `other` is unmet only because `api` is: it is an object of that group, or a further part of that program. */
function followsFrom(api: Requirement, other: Requirement): boolean {
  if (api.type !== "api" || api.optional || api.fix === other.fix) return false;
  if (other.type === "object" && apiGroupOf(other) === apiGroupOf(api)) return true;
  return other.partOf !== undefined && other.partOf === api.partOf;
}

function problemOf(cluster: Cluster, requirement: Requirement, { fault, hint }: Fault): Problem {
  const cause = `On cluster ${cluster.name}, ${describeRequirement(requirement)} ${fault}, and ${requirement.reason}.`;
  const fix = [hint, aimedAt(cluster, requirement.fix)].filter(Boolean).join(" ");
  const problem = error("unmet-requirement", requirement.path ?? clusterPath(cluster), cause, fix);
  return requirement.optional ? { ...problem, severity: "warning", code: requirement.code ?? problem.code } : problem;
}

/** Checks each requirement against the cluster. */
export async function checkRequirements(
  client: KubeClient,
  cluster: Cluster,
  requirements: readonly Requirement[],
): Promise<Problem[]> {
  const faults = await Promise.all(requirements.map((each) => faultOf(client, each)));
  const unmet = requirements.filter((_, index) => faults[index]);
  const problems = requirements.flatMap((requirement, index) => {
    const fault = faults[index];
    const earlier = unmet.slice(0, unmet.indexOf(requirement));
    return fault && !earlier.some((api) => followsFrom(api, requirement)) ? problemOf(cluster, requirement, fault) : [];
  });
  // One missing program fails many requirements, and one command mends them all.
  const byFix = groupBy(problems, ({ severity, path, fix }) => `${severity} ${formatPath(path)} ${fix}`);
  return Array.from(byFix.values(), ([first, ...rest]) =>
    rest.length === 0
      ? first
      : { ...first, cause: `${first.cause} The same fix mends ${count(rest.length, "more requirement")}.` },
  );
}
