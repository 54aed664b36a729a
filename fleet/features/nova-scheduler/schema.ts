import { z } from "zod";
import { accountShape, database, messaging, placement, settingsShape } from "../../../components/nova-scheduler";
import type { ClusterWith, StackWith } from "../../model";

/** A stack file never holds a password: it names one. */
const account = z
  .strictObject({
    ...accountShape,
    passwordFrom: z.string().min(1).optional().describe("The entry of `flotilla:secrets` with the password of `user`."),
  })
  .describe("One of `existingSecret`, `user` with `passwordFrom`, `adminSecret` and `export: true`.");

const novaScheduler = z.strictObject({
  ...settingsShape,
  database: database.extend({ account }).describe("Nova's databases."),
  messaging: messaging.extend({ account }).describe("Nova's RabbitMQ."),
  placement: placement.extend({ account }).describe("Placement, and the Keystone that guards it."),
});

export type NovaEntry = z.output<typeof novaScheduler>;

export const keys = {
  cluster: {
    novaScheduler: novaScheduler.optional().describe("OpenStack's scheduler, added to a control plane that exists."),
  },
};

export type Cluster = ClusterWith<typeof keys>;
export type Stack = StackWith<typeof keys>;
