import { isPlainObject, type PlainObject } from "../../components/common";
import { REQUEST_TIMEOUT_SECONDS } from "../cluster-keys";
import type { Manifest } from "../recording/recording";
import { failureOfStatus, notKubernetes } from "./failures";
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

function objectIn(body: string): PlainObject | undefined {
  try {
    const parsed: unknown = JSON.parse(body);
    return isPlainObject(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** A plain client for objects of any kind, as JSON. The library's own object API renames and drops fields. */
export class KubeClient {
  private readonly discovery = new Map<string, Promise<{ name: string; kind: string }[]>>();
  private readonly transport: Transport;

  /** It connects at the first request. */
  constructor(kubeconfig: string, timeoutSeconds = REQUEST_TIMEOUT_SECONDS) {
    this.transport = new Transport(kubeconfig, timeoutSeconds);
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

  close(): void {
    this.transport.close();
  }

  private async onObject(reference: Reference, call: Request): Promise<LiveObject | undefined> {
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

  private async call<T>(path: string, call: Request = {}): Promise<T | undefined> {
    const { status, body } = await this.transport.send(path, call);
    if (status === 404) return undefined;
    const answer = objectIn(body);
    if (status >= 300) throw failureOfStatus(status, answer?.kind === "Status" ? String(answer.message) : undefined);
    if (!answer) throw notKubernetes("its answer is not JSON");
    return answer as T;
  }
}
