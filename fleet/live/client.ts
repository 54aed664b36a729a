import { isPlainObject, type PlainObject } from "../../components/common";
import { REQUEST_TIMEOUT_SECONDS } from "../cluster-keys";
import type { Manifest } from "../recording/recording";
import { failureOfStatus, notKubernetes, RefusedError } from "./failures";
import { type Request, Transport } from "./transport";

const METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
}

export interface Reference extends Kind {
  readonly name: string;
  readonly subresource?: "status";
}

interface ApiResource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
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

/** The query for the objects that have all of these labels. */
export function withLabels(labels: Readonly<Record<string, string>>): Record<string, string> {
  return {
    labelSelector: Object.entries(labels)
      .map((label) => label.join("="))
      .join(),
  };
}

function rootOf(apiVersion: string): string {
  return apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
}

function objectIn(body: string): PlainObject | undefined {
  try {
    const parsed: unknown = JSON.parse(body);
    return isPlainObject(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** Sends and returns objects of any kind as plain JSON. @kubernetes/client-node's models rename and drop fields. */
export class KubeClient {
  /** The warnings that the server has sent, such as Pod Security's. */
  readonly warnings: string[] = [];
  private readonly discovery = new Map<string, Promise<{ resources: ApiResource[] } | undefined>>();
  private readonly transport: Transport;

  /** It connects at the first request. */
  constructor(kubeconfig: string, timeoutSeconds = REQUEST_TIMEOUT_SECONDS) {
    this.transport = new Transport(kubeconfig, timeoutSeconds);
  }

  /** Returns undefined if the object or its kind does not exist. */
  async get(reference: Reference, { metadataOnly = false } = {}): Promise<LiveObject | undefined> {
    return this.onObject(reference, { accept: metadataOnly ? METADATA_ONLY : undefined });
  }

  async list(kind: Kind, query: Record<string, string> = {}, { metadataOnly = false } = {}): Promise<LiveObject[]> {
    const path = await this.collection(kind);
    const accept = metadataOnly ? METADATA_LIST : undefined;
    const list = path === undefined ? undefined : await this.find<{ items: LiveObject[] }>(path, { query, accept });
    return list?.items ?? [];
  }

  async serves(kind: Kind): Promise<boolean> {
    return (await this.collection(kind)) !== undefined;
  }

  /** Returns undefined if the kind is not served. */
  async isNamespaced({ apiVersion, kind }: Kind): Promise<boolean | undefined> {
    return (await this.discover(rootOf(apiVersion), kind))?.namespaced;
  }

  async create(manifest: Manifest, query: Record<string, string>): Promise<LiveObject> {
    const path = await this.collection(referenceTo(manifest), "default");
    if (!path) throw new RefusedError(404, `it does not serve ${manifest.kind} (${manifest.apiVersion})`);
    return this.request(path, { method: "POST", body: manifest, query });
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

  /** Replaces the whole object. */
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

  /** Its dependents, such as a Job's pods, are deleted after it. */
  async delete(reference: Reference): Promise<void> {
    await this.onObject(reference, { method: "DELETE", query: { propagationPolicy: "Background" } });
  }

  async version(): Promise<string> {
    return (await this.find<{ gitVersion: string }>("/version"))?.gitVersion ?? "";
  }

  async isReady(): Promise<boolean> {
    return (await this.transport.send("/readyz", {})).status === 200;
  }

  /** Throws unless the answer is a success. */
  async request<T>(path: string, request: Request): Promise<T> {
    const { status, headers, body } = await this.transport.send(path, request);
    this.warnings.push(...(headers.warning ?? []));
    const answer = objectIn(body);
    if (status >= 300) throw failureOfStatus(status, answer?.kind === "Status" ? String(answer.message) : undefined);
    if (!answer) throw notKubernetes("its answer is not JSON");
    return answer as T;
  }

  close(): void {
    this.transport.close();
  }

  private async onObject({ name, subresource, ...kind }: Reference, request: Request): Promise<LiveObject | undefined> {
    const path = await this.collection(kind, "default");
    if (path === undefined) return undefined;
    return this.find(`${path}/${encodeURIComponent(name)}${subresource ? `/${subresource}` : ""}`, request);
  }

  private async collection({ apiVersion, kind, namespace }: Kind, fallback?: string): Promise<string | undefined> {
    const root = rootOf(apiVersion);
    const resource = await this.discover(root, kind);
    const scope = resource?.namespaced && (namespace ?? fallback);
    return resource && `${root}${scope ? `/namespaces/${scope}` : ""}/${resource.name}`;
  }

  /** An answer is kept only if it has the kind: a CRD may be installed later, and a failed server may come back. */
  private async discover(root: string, kind: string): Promise<ApiResource | undefined> {
    const group = this.discovery.get(root) ?? this.find<{ resources: ApiResource[] }>(root);
    this.discovery.set(root, group);
    let resource: ApiResource | undefined;
    try {
      resource = (await group)?.resources?.find((each) => each.kind === kind && !each.name.includes("/"));
      return resource;
    } finally {
      if (!resource) this.discovery.delete(root);
    }
  }

  /** Like `request`, but status 404 gives undefined. */
  private find<T>(path: string, request: Request = {}): Promise<T | undefined> {
    return this.request<T>(path, request).catch((cause: unknown) => {
      if (cause instanceof RefusedError && cause.status === 404) return undefined;
      throw cause;
    });
  }
}
