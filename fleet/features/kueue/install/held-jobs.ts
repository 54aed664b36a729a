/** With `manageJobsWithoutQueueName`, Kueue suspends each job that names no queue. That includes the stack's own. */
import { apiGroupOf, type Problem, selects } from "../../../../components/common";
import { KUEUE_GROUP, warning } from "../../../../components/kueue";
import { describeObject, podOf, type RecordedObject } from "../../../recording/recording";
import type { Cluster, Stack } from "../schema";
import { configOf, locateInConfig } from "./config";
import { enabledKinds } from "./guards";
import { installationOf } from "./levels";
import { PINNED_VERSION } from "./schema";

const KEY = "manageJobsWithoutQueueName";

export function checkHeldJobs(stack: Stack, cluster: Cluster, objects: readonly RecordedObject[]): Problem[] {
  const installation = installationOf(stack, cluster);
  // The version decides none of the keys that count here.
  const config = installation && configOf(installation, PINNED_VERSION).known;
  if (!installation || !config?.[KEY]) return [];
  const kinds = enabledKinds(config);
  const isManaged = (name: string): boolean => {
    const own = objects.find(({ inputs }) => inputs.kind === "Namespace" && inputs.metadata.name === name);
    const labels = { ...own?.inputs.metadata.labels, "kubernetes.io/metadata.name": name };
    const isExempt = name === "kube-system" || name === installation.kueue.namespace;
    return !isExempt && selects(config.managedJobsNamespaceSelector ?? {}, labels);
  };
  const held = objects
    .filter(
      (each) =>
        kinds.includes(`${each.inputs.kind}.${apiGroupOf(each.inputs)}`) || (kinds.includes("Pod.") && podOf(each)),
    )
    .map(({ inputs }) => inputs)
    .filter(
      ({ metadata: { namespace = "", labels = {} } }) => isManaged(namespace) && !labels[`${KUEUE_GROUP}/queue-name`],
    );
  if (held.length === 0) return [];
  const cause = `On cluster ${cluster.name}, Kueue would hold back ${held.map(describeObject).join(", ")}, and up would wait in vain.`;
  const fix = "Limit Kueue to the tenants' namespaces with managedJobsNamespaceSelector.";
  return [warning("kueue-holds-own-job", locateInConfig(installation, [KEY]), cause, fix)];
}
