import { z } from "zod";
import {
  description,
  externalRedisShape,
  redisHost,
  settingsShape,
  XMPP_DOMAIN_DOC,
  xmppDomain,
} from "../../../components/node-agent";
import type { ClusterWith, StackWith } from "../../model";

const entry = (what: string) =>
  z.string().min(1).optional().describe(`The entry of \`flotilla:secrets\` that holds ${what}`);

export const nodeAgentSettings = z.strictObject({
  ...settingsShape,
  externalXmpp: z
    .strictObject({
      domain: xmppDomain.describe(XMPP_DOMAIN_DOC),
      nodePasswordFrom: entry("the password of every node agent's account. By default one is generated."),
      clusterPasswordFrom: entry("the password of the cluster agent's account. By default one is generated."),
    })
    .optional()
    .describe("Your own XMPP server, in place of ejabberd."),
  externalRedis: z
    .strictObject({
      host: redisHost.describe("Its host name or address."),
      ...externalRedisShape,
      passwordFrom: entry("the default user's password, if it has one."),
    })
    .optional()
    .describe("Your own Redis."),
});

export const keys = {
  cluster: {
    nodeAgent: z
      .union([nodeAgentSettings, z.literal(false)])
      .optional()
      .describe("The MLSysOps agents and their servers. A node's `description` turns them on too, and `false` off."),
  },
  node: { description: description.optional() },
};

export type Cluster = ClusterWith<typeof keys>;
export type Stack = StackWith<typeof keys>;
