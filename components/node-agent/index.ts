export {
  clusterNameOf,
  description,
  externalRedisShape,
  type NodeAgentStackArgs,
  redisHost,
  type Settings,
  settingsShape,
  XMPP_DOMAIN_DOC,
  xmppDomain,
} from "./args";
export { checkNodeAgentStack, nodeAgentStackRequirements } from "./check";
export { nodeDescription } from "./description";
export { APP_NAMESPACE, LAYER_LABEL, NAMESPACE, NODE_AGENT_LABELS } from "./names";
export { NodeAgentStack } from "./node-agent-stack";
export { WARNINGS, warning } from "./warnings";
