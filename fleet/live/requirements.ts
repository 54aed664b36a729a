import {
  describeRequirement,
  error,
  nearest,
  type ObjectRequirement,
  type Problem,
  type Requirement,
  valueAt,
  warning,
} from "../../components/common";
import { type Cluster, clusterPath } from "../stack/stack";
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
    const nodes = requirement.kind === "Node" ? await client.list(requirement, {}, { metadataOnly: true }) : [];
    const guess = nearest(
      requirement.name,
      nodes.map(({ metadata }) => metadata.name),
    );
    return { fault: "is missing", hint: guess && `Did you mean "${guess}"?` };
  }
  if (object.metadata.deletionTimestamp) return { fault: "is being deleted" };
  const lacking = (requirement.keys ?? []).filter(
    (key) => (valueAt(object, ["data", key]) ?? valueAt(object, ["binaryData", key])) === undefined,
  );
  const fault = lacking.length > 0 ? `lacks the key ${lacking.join(" and ")}` : requirement.inspect?.(object);
  return fault === undefined ? undefined : { fault };
}

/** Asks the cluster for each thing required. */
export async function checkRequirements(
  client: KubeClient,
  cluster: Cluster,
  requirements: readonly Requirement[],
): Promise<Problem[]> {
  const problems = requirements.map(async (requirement) => {
    const found =
      requirement.type === "object"
        ? await faultOfObject(client, requirement)
        : (await client.serves(requirement))
          ? undefined
          : { fault: "is missing" };
    if (!found) return [];
    const cause = `On cluster ${cluster.name}, ${describeRequirement(requirement)} ${found.fault}, and ${requirement.reason}.`;
    const fix = ["hint" in found && found.hint, aimedAt(cluster, requirement.fix)].filter(Boolean).join(" ");
    return [(requirement.optional ? warning : error)(requirement.path ?? clusterPath(cluster), cause, fix)];
  });
  return (await Promise.all(problems)).flat();
}
