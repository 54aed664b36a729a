/** An agent's config.yaml. It replaces the file in the image, so it repeats that file's settings. */
import { z } from "zod";
import { deepMerge, matching, refusal } from "../common";
import { AGENTS, type AgentKey } from "./names";

/** Where the images keep the agents' code, and where the agents look for their files. */
export const CODE_FOLDER = "/workdir";
export const FILES_FOLDER = "/etc/mlsysops";

const BEHAVIOURS = [
  "APIPingBehaviour",
  "CheckInactiveClustersBehaviour",
  "Check_ml_deployment_Behaviour",
  "FailoverBehaviour",
  "HBReceiverBehaviour",
  "HeartbeatBehaviour",
  "ML_process_Behaviour",
  "ManageSubscriptionBehaviour",
  "ManagementModeBehaviour",
  "MessageReceivingBehavior",
  "ProcessBehaviour",
  "Subscribe",
] as const;

/** Without these a node never joins its cluster. */
export const VITAL_BEHAVIOURS = {
  agent: ["Subscribe"],
  clusterAgent: ["Subscribe", "ManageSubscriptionBehaviour"],
} as const;

const behaviour = z.strictObject({ enabled: z.boolean(), period: z.number().positive().optional() });
const interval = matching("[1-9][0-9]*[smhd]", "an interval", "Write it as 10s, 5m, 1h or 1d.");

const refused = (cause: string, fix: string) => z.never(refusal(cause, fix)).optional();
const ours = refused("Flotilla sets this key itself.", "Remove it.");
const unread = refused("The agents do not read this key.", "Remove it.");
const bySwitch = refused("Both agents and the namespace must agree on this.", "Remove it, and set telemetry.");

export const agentConfig = z.strictObject({
  mechanisms: z.array(z.string().min(1)).optional(),
  behaviours: z.strictObject(Object.fromEntries(BEHAVIOURS.map((name) => [name, behaviour.optional()]))).optional(),
  default_telemetry_metrics: z.union([z.array(z.string().min(1)), z.literal("None")]).optional(),
  node_exporter_scrape_interval: interval.optional(),
  monitoring_interval: interval.optional(),
  otel_deploy_enabled: bySwitch,
  node_exporter_enabled: bySwitch,
  continuum_layer: ours,
  policy_directory: ours,
  mechanisms_directory: ours,
  node: ours,
  cluster: ours,
  domain: ours,
  n_pass: ours,
  node_description: unread,
  monitor_data_retention_time: unread,
  managed_telemetry_enabled: unread,
});

type AgentConfig = z.output<typeof agentConfig>;

export function fullConfig(
  key: AgentKey,
  user: AgentConfig | undefined,
  { telemetry, clusterName }: { readonly telemetry: boolean; readonly clusterName: string },
): unknown {
  const behaviours = [...VITAL_BEHAVIOURS[key], ...(key === "agent" ? ["HBReceiverBehaviour"] : [])];
  const own = {
    mechanisms: [AGENTS[key].mechanism],
    mechanisms_directory: `${CODE_FOLDER}/mechanisms`,
    policy_directory: `${FILES_FOLDER}/policies`,
    continuum_layer: AGENTS[key].layer,
    behaviours: Object.fromEntries(behaviours.map((name) => [name, { enabled: true }])),
    default_telemetry_metrics: "None",
    node_exporter_scrape_interval: "10s",
    otel_deploy_enabled: telemetry,
    node_exporter_enabled: telemetry,
    // Its account would otherwise be named after whichever node its pod is on.
    node: key === "clusterAgent" ? clusterName : undefined,
  };
  return deepMerge<unknown>(own, user);
}
