/** NVIDIA's GPU Operator runs the same programs from a ClusterPolicy, and restores whatever is removed. */
import { error, type Problem, valueAt } from "../../../components/common";
import { type DeployedDaemon, deployedDaemons } from "../../../components/device-plugin";
import type { KubeClient, LiveObject } from "../../live/client";
import { aimedAt, shellWord } from "../../live/requirements";
import { clusterPath } from "../../model";
import type { Cluster } from "./schema";

const POLICY = { apiVersion: "nvidia.com/v1", kind: "ClusterPolicy" };

/** By the operator's label `nvidia.com/gpu.deploy.<label>`, a node can opt out of each part. */
const PARTS = [
  { key: "devicePlugin", label: "device-plugin", daemons: ["plugin", "mps"], instead: "set plugin: false" },
  { key: "gfd", label: "gpu-feature-discovery", daemons: ["gfd"], instead: "remove gfd" },
];

type Part = (typeof PARTS)[number];

function isEnabled(policy: LiveObject, { key }: Part): boolean {
  // The operator obeys one policy, and marks any other as ignored.
  return valueAt(policy, ["status", "state"]) !== "ignored" && valueAt(policy, ["spec", key, "enabled"]) !== false;
}

function keepsApart({ options: { nodeSelector = {} } }: DeployedDaemon, { label }: Part): boolean {
  return [label, "operands"].some((name) => nodeSelector[`nvidia.com/gpu.deploy.${name}`] === "false");
}

function refusal(cluster: Cluster, { metadata: { name } }: LiveObject, part: Part, programs: string[]): Problem {
  const patch = shellWord(JSON.stringify({ spec: { [part.key]: { enabled: false } } }));
  const command = `kubectl --context CONTEXT patch clusterpolicies.nvidia.com ${name} --type merge --patch ${patch}`;
  const fix = [
    `To leave that to the operator, ${part.instead} here, or remove devicePlugin.`,
    `Otherwise set ${part.key}.enabled to false in the operator's Helm values, or run:`,
    aimedAt(cluster, command),
  ];
  return error(
    "foreign-object",
    clusterPath(cluster, "devicePlugin", ...(part.key === "gfd" ? ["gfd"] : [])),
    `On cluster ${cluster.name}, the GPU Operator's ClusterPolicy ${name} runs ${programs.join(" and ")} too, so a node would get two.`,
    fix.join("\n"),
  );
}

/** A cluster without the operator's API lists no policy. One that refuses the request counts as unseen. */
export async function checkOperator(cluster: Cluster, client: KubeClient): Promise<Problem[]> {
  if (!cluster.devicePlugin) return [];
  const deployed = deployedDaemons(cluster.devicePlugin, cluster.workloadDefaults);
  return (await client.list(POLICY)).flatMap((policy) =>
    PARTS.filter((part) => isEnabled(policy, part)).flatMap((part) => {
      const twins = deployed.filter((each) => part.daemons.includes(each.daemon) && !keepsApart(each, part));
      const programs = twins.map(({ program }) => program);
      return programs.length > 0 ? refusal(cluster, policy, part, programs) : [];
    }),
  );
}
