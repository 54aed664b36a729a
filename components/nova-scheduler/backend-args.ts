/** How the scheduler reaches its three backends, and whose account it uses in each. */
import { z } from "zod";
import { dataKey, dnsSubdomain, input, matching, port, refusal, withDefault } from "../common";
import { DEFAULTS } from "./defaults";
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

const loginKeys = z.strictObject({
  username: dataKey.default("username").describe("The key of the user's name."),
  password: dataKey.default("password").describe("The key of the password."),
});

/** All of an account but its password, which a stack file names and a program passes. */
export const accountShape = {
  existingSecret: dnsSubdomain.optional().describe("A Secret that holds the account as a snippet of nova.conf."),
  key: dataKey
    .optional()
    .describe(
      withDefault(
        "With `existingSecret`: the snippet's key.",
        DEFAULTS.snippetKey("<database, messaging or placement>"),
      ),
    ),
  user: line.optional().describe("An account that exists, whose password you supply."),
  adminSecret: dnsSubdomain
    .optional()
    .describe("A Secret with an administrator's login. The account is generated, and a Job creates it."),
  adminKeys: loginKeys.optional().describe("With `adminSecret`: the keys of the login in it."),
  keepPrevious: z
    .boolean()
    .optional()
    .describe(withDefault("With `adminSecret`: whether the previous account stays valid.", DEFAULTS.keepPrevious)),
  export: z.boolean().optional().describe("The account is generated and exported, for somebody else to create."),
};

const account = z
  .strictObject({ ...accountShape, password: input(z.string()).optional().describe("The password of `user`.") })
  .describe("One of `existingSecret`, `user` with its password, `adminSecret` and `export: true`.");

export type Account = z.output<typeof account>;

export const database = z.strictObject({
  host: input(host).optional().describe("The MariaDB or MySQL server. An `existingSecret` holds this itself."),
  port: port.optional().describe(withDefault("Its port.", DEFAULTS.databasePort)),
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
  port: port
    .optional()
    .describe(withDefault("Their port.", DEFAULTS.brokerPort.plain, DEFAULTS.brokerPort.tls, "with `tls`")),
  vhost: line
    .regex(
      /^[^#?%;\t]*$/,
      refusal("Nova cannot reach a virtual host with #, ?, %, ; or a tab in its name.", "Use another."),
    )
    .optional()
    .describe("The virtual host of nova's conductors."),
  managementUrl: input(httpUrl)
    .optional()
    .describe(
      withDefault(
        "With `adminSecret`: the management API.",
        `http://HOST:${DEFAULTS.managementPort.plain}`,
        `https://HOST:${DEFAULTS.managementPort.tls}`,
        "with `tls`, for each host",
      ),
    ),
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
    .describe(withDefault("The roles of a generated account.", DEFAULTS.role.later, DEFAULTS.role.zed, "on Zed")),
  adminProject: line
    .optional()
    .describe(withDefault("With `adminSecret`: the administrator's project.", DEFAULTS.adminProject)),
  adminDomain: line
    .optional()
    .describe(
      withDefault("With `adminSecret`: the domain of the administrator and that project.", DEFAULTS.adminDomain),
    ),
  tls: tls.optional().describe("A private authority or a client certificate, for Keystone and Placement."),
  account,
});

export function isGenerated({ adminSecret, export: exported }: Pick<Account, "adminSecret" | "export">): boolean {
  return adminSecret !== undefined || exported === true;
}

export function snippetKey(backend: Backend, { key }: Account): string {
  return key ?? DEFAULTS.snippetKey(backend);
}

export function adminKeys(account: Account): { username: string; password: string } {
  return account.adminKeys ?? loginKeys.parse({});
}
