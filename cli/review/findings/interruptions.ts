import { componentOf, type RecordedCluster, type RecordedResource } from "../../../fleet/recording/recording";

const BY_COMPONENT: Readonly<Record<string, string>> = {
  "device-plugin": "New GPU pods wait on each node in turn. Running ones keep their GPUs.",
  "nova-scheduler": "Requests to place a VM wait in RabbitMQ while no replica is ready.",
};

/** What users notice while a workload's pods are replaced. */
export function interruptionOf(workload: RecordedResource, _cluster: RecordedCluster): string | undefined {
  return BY_COMPONENT[componentOf(workload)];
}
