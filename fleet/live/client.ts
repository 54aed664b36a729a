import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, type RequestOptions, request } from "node:https";
import { text } from "node:stream/consumers";
import { type PlainObject, UserError } from "../../components/common";
import type { Manifest } from "../recording/recording";
import { connectionTo } from "./connection";

const TIMEOUT_SECONDS = 8;
const METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
}

export interface Reference extends Kind {
  readonly name: string;
}

export interface ManagedFields extends PlainObject {
  readonly manager: string;
  readonly operation: string;
  readonly subresource?: string;
  readonly fieldsV1?: PlainObject;
}

export interface LiveObject extends Manifest {
  readonly metadata: Manifest["metadata"] & {
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation?: number;
    readonly deletionTimestamp?: string;
    readonly managedFields?: readonly ManagedFields[];
  };
}

export function referenceTo({ apiVersion, kind, metadata: { name, namespace } }: Manifest): Reference {
  return { apiVersion, kind, name, namespace };
}

/** The cluster gave no answer, or did not accept the credentials. */
export class UnreachableError extends UserError {
  constructor(readonly reason: string) {
    super(`The cluster is unreachable: ${reason}.`);
  }
}

/** The cluster answered, and said no. */
export class RefusedError extends UserError {
  constructor(
    readonly status: number,
    readonly reason: string,
  ) {
    super(`The cluster refused: ${reason}.`);
  }
}

interface Call {
  readonly method?: string;
  readonly query?: Record<string, string>;
  readonly accept?: string;
  readonly contentType?: string;
  readonly body?: unknown;
}

/** A plain client for objects of any kind, as JSON. The library's own object API renames and drops fields. */
export class KubeClient {
  private readonly discovery = new Map<string, Promise<{ name: string; kind: string }[]>>();

  private constructor(
    private readonly server: string,
    private readonly options: RequestOptions,
  ) {}

  /** Throws `UnreachableError` if a credential plugin fails. */
  static async open(kubeconfig: string): Promise<KubeClient> {
    const { server, options } = await connectionTo(kubeconfig).catch(() => {
      // The cause may quote the credentials.
      throw new UnreachableError("its kubeconfig gave no credentials");
    });
    if (options.agent instanceof Agent) Object.assign(options.agent, { keepAlive: true, maxSockets: 6 });
    return new KubeClient(server, options);
  }

  /** Nothing, if the object or its kind does not exist. */
  async get(reference: Reference, { metadataOnly = false } = {}): Promise<LiveObject | undefined> {
    return this.onObject(reference, { accept: metadataOnly ? METADATA_ONLY : undefined });
  }

  async list(kind: Kind, query: Record<string, string> = {}, { metadataOnly = false } = {}): Promise<LiveObject[]> {
    const path = await this.collection(kind);
    const list =
      path === undefined
        ? undefined
        : await this.call<{ items: LiveObject[] }>(path, { query, accept: metadataOnly ? METADATA_LIST : undefined });
    return list?.items ?? [];
  }

  async serves(kind: Kind): Promise<boolean> {
    return (await this.collection(kind)) !== undefined;
  }

  /** A server-side apply. */
  async apply(manifest: Manifest, query: Record<string, string>): Promise<LiveObject | undefined> {
    return this.onObject(referenceTo(manifest), {
      method: "PATCH",
      contentType: "application/apply-patch+yaml",
      body: manifest,
      query,
    });
  }

  /** Puts `manifest` in the place of the whole object. */
  async replace(manifest: Manifest, query: Record<string, string>): Promise<LiveObject | undefined> {
    return this.onObject(referenceTo(manifest), { method: "PUT", body: manifest, query });
  }

  /** A JSON merge patch. */
  async patch(
    reference: Reference,
    body: unknown,
    query: Record<string, string> = {},
  ): Promise<LiveObject | undefined> {
    return this.onObject(reference, { method: "PATCH", contentType: "application/merge-patch+json", body, query });
  }

  async delete(reference: Reference): Promise<void> {
    await this.onObject(reference, { method: "DELETE" });
  }

  async version(): Promise<string> {
    return (await this.call<{ gitVersion: string }>("/version"))?.gitVersion ?? "";
  }

  private async onObject(reference: Reference, call: Call): Promise<LiveObject | undefined> {
    const path = await this.collection(reference);
    return path === undefined ? undefined : this.call(`${path}/${encodeURIComponent(reference.name)}`, call);
  }

  private async collection({ apiVersion, kind, namespace }: Kind): Promise<string | undefined> {
    const root = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
    const resources =
      this.discovery.get(root) ??
      this.call<{ resources: { name: string; kind: string }[] }>(root).then((list) => list?.resources ?? []);
    this.discovery.set(root, resources);
    const plural = (await resources).find((each) => each.kind === kind && !each.name.includes("/"))?.name;
    return plural && `${root}${namespace === undefined ? "" : `/namespaces/${namespace}`}/${plural}`;
  }

  private async call<T>(path: string, call: Call = {}): Promise<T | undefined> {
    const { status, body } = await this.send(path, call).catch((cause: NodeJS.ErrnoException) => {
      throw new UnreachableError(cause.message || String(cause.code));
    });
    if (status === 404) return undefined;
    if (status === 401) throw new UnreachableError("it does not accept the credentials");
    if (status >= 502) throw new UnreachableError(`it answers with status ${status}`);
    if (status >= 300)
      throw new RefusedError(status, body.startsWith("{") ? JSON.parse(body).message : `status ${status}`);
    return JSON.parse(body) as T;
  }

  private async send(
    path: string,
    { method, query, accept, contentType, body }: Call,
  ): Promise<{ status: number; body: string }> {
    const headers = {
      ...this.options.headers,
      accept: accept ?? "application/json",
      "content-type": contentType ?? "application/json",
    };
    const url = `${this.server.replace(/\/$/, "")}${path}?${new URLSearchParams(query)}`;
    const outgoing = request(url, { ...this.options, method, headers, timeout: TIMEOUT_SECONDS * 1000 });
    outgoing.on("timeout", () => outgoing.destroy(new Error(`no answer in ${TIMEOUT_SECONDS} s`)));
    outgoing.end(body === undefined ? undefined : JSON.stringify(body));
    const [response] = (await once(outgoing, "response")) as [IncomingMessage];
    return { status: response.statusCode ?? 0, body: await text(response) };
  }
}
