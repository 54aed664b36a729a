export type { NovaSchedulerArgs } from "./args";
export { type NovaAccount, NovaScheduler } from "./nova-scheduler";
export { novaSchedulerRequirements } from "./requirements";
