import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { z } from "zod";
import {
  canonical,
  error,
  type PlainObject,
  type Problem,
  suggest,
  UserError,
  unlessEmpty,
} from "../../components/common";
import type { Access } from "../site";
import { FETCH_CREDENTIALS } from "./failures";
import { pluginSchema } from "./plugin";

/** Why a cluster cannot be opened. Its path is relative to the cluster. */
export class AccessError extends UserError {
  constructor(readonly problem: Problem) {
    super(`${problem.cause}\n  ${problem.fix}`);
  }
}

function named<Key extends string, Body extends z.ZodType>(key: Key, body: Body) {
  return z.array(z.object({ name: z.coerce.string() }).extend({ [key]: body } as Record<Key, Body>)).nullish();
}

/** The one extension that matters: it holds settings for the credential plugin. */
export const EXEC_EXTENSION = "client.authentication.k8s.io/exec";

const text = z.string().nullish();
const extensions = z.array(z.looseObject({ name: text })).nullish();

const clusterEntry = z.looseObject({
  server: z.string(),
  "tls-server-name": z.string().optional(),
  "proxy-url": text,
  extensions,
});

const userEntry = z.looseObject({
  exec: pluginSchema.nullish(),
  extensions,
  as: text,
  "as-uid": text,
  "as-groups": z.array(z.string()).nullish(),
  "as-user-extra": z.record(z.string(), z.array(z.string())).nullish(),
});

export type ClusterEntry = z.output<typeof clusterEntry>;
export type UserEntry = z.output<typeof userEntry>;

const kubeconfigSchema = z.object({
  contexts: named("context", z.object({ cluster: z.coerce.string(), user: z.coerce.string().optional() })),
  clusters: named("cluster", clusterEntry),
  users: named("user", userEntry.nullish()),
});

/** A parsed kubeconfig, and the folder at which its relative paths start. */
export type Kubeconfig = z.output<typeof kubeconfigSchema> & { readonly folder: string };

/** `content` is text, or the object that some providers export. No message quotes it. */
export function parseKubeconfig(content: unknown, origin: string, folder = process.cwd()): Kubeconfig {
  const document = typeof content === "string" ? parseDocument(content) : undefined;
  const parsed = kubeconfigSchema.safeParse(document ? (document.toJS() ?? {}) : content);
  if (parsed.success && !document?.errors.length) return { ...parsed.data, folder };
  throw new AccessError(
    error(
      "no-access",
      ["kubeconfig"],
      `${origin} is not a kubeconfig.`,
      "Give it what kubectl config view --raw prints.",
    ),
  );
}

export function readKubeconfig(path: string): Kubeconfig {
  const file = resolve(path.replace(/^~(?=\/)/, homedir()));
  if (!existsSync(file)) {
    throw new AccessError(
      error(
        "no-access",
        ["kubeconfig", "path"],
        `${file} does not exist.`,
        "A relative path starts at the project's folder.",
      ),
    );
  }
  return parseKubeconfig(readFileSync(file, "utf8"), file, dirname(file));
}

/** The files that kubectl would read. */
export function ambientKubeconfigs(): Kubeconfig[] {
  const files = process.env.KUBECONFIG ? process.env.KUBECONFIG.split(delimiter) : [join(homedir(), ".kube", "config")];
  return files.filter((file) => existsSync(file)).map(readKubeconfig);
}

const FILE_KEYS = ["certificate-authority", "client-certificate", "client-key"];

/** The state must work on another machine, so files go in as data. */
function selfContained({ extensions, tokenFile, ...entry }: ClusterEntry | UserEntry, folder: string): PlainObject {
  const read = (file: unknown, encoding: BufferEncoding): string => {
    const path = resolve(folder, String(file));
    if (existsSync(path)) return readFileSync(path, encoding);
    throw new AccessError(
      error("no-access", ["context"], `Its kubeconfig names ${path}, which does not exist.`, FETCH_CREDENTIALS),
    );
  };
  const entries = Object.entries(entry).map(([key, value]) => {
    if (key === "exec" && value) {
      const { command } = value as { command: string };
      return [key, { ...value, command: command.includes("/") ? resolve(folder, command) : command }];
    }
    return FILE_KEYS.includes(key) && value ? [`${key}-data`, read(value, "base64")] : [key, value];
  });
  // The other extensions hold timestamps, which would show as changes.
  const kept = extensions?.filter(({ name }) => name === EXEC_EXTENSION);
  return {
    ...Object.fromEntries(entries),
    ...(tokenFile ? { token: read(tokenFile, "utf8").trim() } : {}),
    extensions: unlessEmpty(kept),
  };
}

/** A kubeconfig with one cluster and one user. */
export function singleContext(cluster: PlainObject, user: PlainObject): PlainObject {
  return {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "cluster",
    contexts: [{ name: "cluster", context: { cluster: "cluster", user: "user" } }],
    clusters: [{ name: "cluster", cluster }],
    users: [{ name: "user", user }],
  };
}

/** Takes a `singleContext` apart again. */
export function entriesOf(kubeconfig: string): { cluster: ClusterEntry; user: UserEntry } {
  const { clusters, users } = JSON.parse(kubeconfig);
  return { cluster: clusters[0].cluster, user: users[0].user };
}

/** Extracts one context, with its cluster and user. As with kubectl, the first file that has a name wins. */
export function accessTo(context: string, configs: readonly Kubeconfig[]): Access {
  const contexts = configs.flatMap((config) => config.contexts ?? []);
  const names = contexts.find(({ name }) => name === context)?.context;
  if (!names) {
    const fix = suggest(
      context,
      contexts.map(({ name }) => name),
      "Set KUBECONFIG or this cluster's kubeconfig key. For local clusters, run: npx flotilla sandbox up",
    );
    throw new AccessError(error("no-access", ["context"], `The kubeconfig has no context "${context}".`, fix));
  }
  const cluster = configs
    .flatMap(({ clusters, folder }) => (clusters ?? []).map((each) => ({ ...each, folder })))
    .find(({ name }) => name === names.cluster);
  const user = configs
    .flatMap(({ users, folder }) => (users ?? []).map((each) => ({ ...each, folder })))
    .find(({ name }) => name === names.user);
  if (!cluster) {
    throw new AccessError(
      error(
        "no-access",
        ["context"],
        `Context "${context}" names a cluster that its kubeconfig lacks.`,
        FETCH_CREDENTIALS,
      ),
    );
  }
  const kubeconfig = singleContext(
    selfContained(cluster.cluster, cluster.folder),
    selfContained(user?.user ?? {}, user?.folder ?? ""),
  );
  return {
    kubeconfig: JSON.stringify(canonical(kubeconfig)),
    server: cluster.cluster.server,
    tlsServerName: cluster.cluster["tls-server-name"],
  };
}
