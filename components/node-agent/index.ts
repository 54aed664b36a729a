export type { NodeAgentStackArgs } from "./args";
export { nodeAgentStackRequirements } from "./check";
export { NODE_AGENT_LABELS } from "./names";
export { NodeAgentStack } from "./node-agent-stack";
