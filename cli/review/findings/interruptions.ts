import { componentOf, type RecordedCluster, type RecordedResource } from "../../../fleet/recording/recording";
import { isGateway } from "../../../fleet/wiring/kilo/links";

const HUB_GATEWAY = "**Every link of the mesh drops**: for seconds, or about 3 minutes for an idle spoke behind NAT.";
const SPOKE_GATEWAY = "The cluster's link to the hub drops for some seconds.";

/** By `<component>/<child>` of the logical name, or else by the component. */
const INTERRUPTIONS: Readonly<Record<string, string>> = {
  "device-plugin/gfd": "Nothing stops; GPU labels are rewritten.",
  "device-plugin/mps": "**Pods that share a GPU through MPS lose their server.**",
  "device-plugin/plugin": "New GPU pods wait on each node in turn. Running ones keep their GPUs.",
  kilo: "Each node in turn loses its mesh routes for some seconds.",
  kueue: "The hub learns of no new spoke or token. Jobs keep running.",
  "node-agent": "The agents take no orders until they have logged in again. Applications keep running.",
  "node-agent/redis": "The agents lose Redis and what it held.",
  "node-agent/xmpp": "The cluster's agents cannot reach each other.",
  "nova-scheduler": "Requests to place a VM wait whenever no replica is ready.",
};

/** What users notice while a workload's pods are replaced. */
export function interruptionOf(workload: RecordedResource, { id, role }: RecordedCluster): string | undefined {
  if (isGateway(workload)) return role === "hub" ? HUB_GATEWAY : SPOKE_GATEWAY;
  return INTERRUPTIONS[workload.name.slice(id.length + 1)] ?? INTERRUPTIONS[componentOf(workload)];
}
