/** How the scheduler reaches its three backends, and whose account it uses in each. */
import { z } from "zod";
import { dataKey, dnsSubdomain, input, matching, port, refusal } from "../common";
import { faultOfText } from "./ini";

export const BACKENDS = ["database", "messaging", "placement"] as const;

export type Backend = (typeof BACKENDS)[number];

const line = z
  .string()
  .min(1)
  .refine((text) => !faultOfText(text), refusal("This is not one line of text.", "Remove the line break."));

const host = z
  .string()
  .refine(
    (text) => [z.hostname(), z.ipv6()].some((format) => format.safeParse(text).success),
    refusal(
      "This is not a host's name or address.",
      "Give it with no scheme, brackets or port. The port has its own key.",
    ),
  );

const httpUrl = matching(
  "https?://[^\\s@?#]+",
  "an http or https address",
  "Write it as https://host:port/path, with no user or password.",
).refine((text) => URL.canParse(text), refusal("This is not a valid URL.", "Write it as https://host:port/path."));

const databaseName = matching("[-\\w]{1,64}", "a database's name", "Use letters, digits, hyphens and underscores.");

const tls = z.strictObject({
  caSecret: dnsSubdomain.describe("A Secret with the certificate of the authority that signed the server's."),
  caKey: dataKey.default("ca.crt").describe("That certificate's key in the Secret."),
  clientSecret: dnsSubdomain.optional().describe("A Secret with `tls.crt` and `tls.key`, if the server asks for them."),
});

export type Tls = z.output<typeof tls>;

/** All of an account but its password, which a stack file names and a program passes. */
export const accountShape = {
  existingSecret: dnsSubdomain.optional().describe("A Secret that holds the account as a snippet of nova.conf."),
  key: dataKey
    .optional()
    .describe("With `existingSecret`: the snippet's key. By default `nova_<database, messaging or placement>.conf`."),
  user: line.optional().describe("An account that exists, whose password you supply."),
  adminSecret: dnsSubdomain
    .optional()
    .describe("A Secret with an administrator's login. The account is generated, and a Job creates it."),
  adminKeys: z
    .strictObject({
      username: dataKey.optional().describe("By default `username`."),
      password: dataKey.optional().describe("By default `password`."),
    })
    .optional()
    .describe("With `adminSecret`: the keys of the login in it."),
  keepPrevious: z
    .boolean()
    .optional()
    .describe("With `adminSecret`: whether the account before the last rotation stays valid. By default it does."),
  export: z.boolean().optional().describe("The account is generated and exported, for somebody else to create."),
};

const account = z
  .strictObject({ ...accountShape, password: input(z.string()).optional().describe("The password of `user`.") })
  .describe("One of `existingSecret`, `user` with its password, `adminSecret` and `export: true`.");

export type Account = z.output<typeof account>;

export const database = z.strictObject({
  host: input(host).optional().describe("The MariaDB or MySQL server. An `existingSecret` holds this itself."),
  port: port.optional().describe("By default 3306."),
  apiName: databaseName.optional().describe("Nova's API database."),
  name: databaseName.optional().describe("The database in which the scheduler registers itself, as the conductors do."),
  cell0Name: databaseName.optional().describe("The database of cell0, on which a generated account gets rights."),
  cellNames: z
    .array(databaseName)
    .optional()
    .describe("Further cells' databases on this server, on which a generated account gets rights."),
  tls: tls.optional().describe("Turns TLS on, for the cells' databases too."),
  account,
});

export const messaging = z.strictObject({
  hosts: z
    .array(input(host))
    .min(1)
    .optional()
    .describe("The RabbitMQ servers. An `existingSecret` holds these itself."),
  port: port.optional().describe("By default 5672, or 5671 with `tls`."),
  vhost: line
    .regex(
      /^[^#?%;\t]*$/,
      refusal("Nova cannot reach a virtual host with #, ?, %, ; or a tab in its name.", "Use another."),
    )
    .optional()
    .describe("The virtual host of nova's conductors."),
  managementUrl: input(httpUrl)
    .optional()
    .describe("With `adminSecret`: the management API. By default each host's port 15672, or 15671 with `tls`."),
  tls: tls.optional().describe("Turns TLS on."),
  account,
});

export const placement = z.strictObject({
  authUrl: input(httpUrl).describe("Keystone's address."),
  endpoint: input(httpUrl).optional().describe("Placement's address. By default the one in Keystone's catalog."),
  region: line.optional().describe("The region to look for in the catalog."),
  project: line.default("service").describe("The account's project."),
  projectDomain: line.default("Default").describe("The name of that project's domain."),
  userDomain: line.default("Default").describe("The name of the account's domain."),
  roles: z
    .array(line)
    .min(1)
    .optional()
    .describe("The roles of a generated account. By default `service`, or `admin` on Zed."),
  adminProject: line.optional().describe("With `adminSecret`: the administrator's project, by default `admin`."),
  adminDomain: line
    .optional()
    .describe("With `adminSecret`: the domain of the administrator and that project, by default `Default`."),
  tls: tls.optional().describe("A private authority or a client certificate, for Keystone and Placement."),
  account,
});

export function isGenerated({ adminSecret, export: exported }: Pick<Account, "adminSecret" | "export">): boolean {
  return adminSecret !== undefined || exported === true;
}

/** The default is the name that OpenStack-Helm gives its snippets. */
export function snippetKey(backend: Backend, { key }: Account): string {
  return key ?? `nova_${backend}.conf`;
}

export function adminKeys(account: Account): { username: string; password: string } {
  return { username: account.adminKeys?.username ?? "username", password: account.adminKeys?.password ?? "password" };
}
