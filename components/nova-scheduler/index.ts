export { CREDENTIALS } from "./accounts";
export { type NovaSchedulerArgs, type Settings, settingsShape } from "./args";
export {
  type Account,
  accountShape,
  BACKENDS,
  type Backend,
  database,
  isGenerated,
  messaging,
  placement,
} from "./backend-args";
export { checkNovaScheduler } from "./checks";
export { type NovaAccount, NovaScheduler } from "./nova-scheduler";
export { novaSchedulerRequirements } from "./requirements";
export { WARNINGS, warning } from "./warnings";
