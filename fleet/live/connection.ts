import { Agent, type RequestOptions } from "node:https";
import { parse } from "yaml";
import { z } from "zod";

export interface Connection {
  readonly server: string;
  readonly options: RequestOptions;
}

const pem = z.string().transform((base64) => Buffer.from(base64, "base64"));

/** One cluster and one user, with fixed credentials and no key besides: no plugin, proxy or impersonation. */
const plainKubeconfig = z.object({
  clusters: z.tuple([
    z.object({
      cluster: z.strictObject({
        server: z.string().startsWith("https://"),
        "certificate-authority-data": pem,
        "tls-server-name": z.string().optional(),
      }),
    }),
  ]),
  users: z.tuple([
    z.object({
      user: z.strictObject({
        token: z.string().optional(),
        "client-certificate-data": pem.optional(),
        "client-key-data": pem.optional(),
      }),
    }),
  ]),
});

function plainConnection({ clusters: [{ cluster }], users: [{ user }] }: z.output<typeof plainKubeconfig>): Connection {
  const agent = new Agent({
    ca: cluster["certificate-authority-data"],
    servername: cluster["tls-server-name"] || undefined,
    cert: user["client-certificate-data"],
    key: user["client-key-data"],
  });
  return {
    server: cluster.server,
    options: { agent, headers: user.token ? { Authorization: `Bearer ${user.token}` } : {} },
  };
}

/** How to reach a kubeconfig's current context. An error may quote the credentials. */
export async function connectionTo(kubeconfig: string): Promise<Connection> {
  const plain = plainKubeconfig.safeParse(parse(kubeconfig, { logLevel: "error" }));
  if (plain.success) return plainConnection(plain.data);
  // Loaded only here, because that takes most of a second.
  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  const options: RequestOptions = {};
  config.loadFromString(kubeconfig);
  await config.applyToHTTPSOptions(options);
  return { server: config.getCurrentCluster()?.server ?? "", options };
}
