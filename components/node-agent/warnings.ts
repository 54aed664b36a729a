import { warningFrom } from "../common";

export const WARNINGS = {
  "node-agent-mechanism-unprivileged": "A mechanism writes to the node, and the agent's container may not.",
  "node-agent-not-placed": "A node has a description, but its labels or taints keep the agent off it.",
  "node-agent-plain-password": "A description holds a network's password, which is stored as plain text.",
  "node-agent-redis-flaws": "The Redis image is of a version with published security flaws.",
  "node-agent-telemetry-images": "Telemetry runs two images that cannot be mirrored or pinned.",
  "node-agent-unused-setting": "A setting of the agents is for a part that is turned off.",
} as const;

export const warning = warningFrom(WARNINGS);
