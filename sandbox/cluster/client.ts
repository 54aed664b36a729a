import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { UserError } from "../../components/common";

export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
    readonly [field: string]: unknown;
  };
  readonly [field: string]: unknown;
}

export interface Access {
  readonly server: string;
  /** PEM. */
  readonly ca: string;
  readonly token: string;
}

export interface ApplyOptions {
  readonly fieldManager?: string;
  /** Takes fields from other managers. True by default. */
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

/** The API server's refusal. */
export class KubeError extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

interface Resource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

const FIELD_MANAGER = "flotilla-sandbox";

function undefinedOn(status: number): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof KubeError && error.status === status) return undefined;
    throw error;
  };
}

/**
 * Sends and returns objects exactly as they are. @kubernetes/client-node passes them through its own models, which
 * drop the fields that they do not know, so the server would never get to refuse a misspelt one.
 */
export class KubeClient {
  /** The warnings that the server has sent, such as Pod Security's. */
  readonly warnings: string[] = [];
  private readonly agent = new Agent({ keepAlive: true, maxSockets: 16 });
  private readonly resources = new Map<string, readonly Resource[]>();

  constructor(private readonly access: () => Access) {}

  async get<T = KubeObject>(apiVersion: string, kind: string, name: string, namespace?: string): Promise<T> {
    return this.request("GET", await this.pathOf(apiVersion, kind, namespace, name));
  }

  /** Like `get`, but a missing object gives `undefined`. */
  find<T = KubeObject>(apiVersion: string, kind: string, name: string, namespace?: string): Promise<T | undefined> {
    return this.get<T>(apiVersion, kind, name, namespace).catch(undefinedOn(404));
  }

  /** Without a namespace, lists them all. */
  async list<T = KubeObject>(apiVersion: string, kind: string, namespace?: string, labelSelector = ""): Promise<T[]> {
    const path = `${await this.pathOf(apiVersion, kind, namespace)}?${new URLSearchParams({ labelSelector })}`;
    const { items } = await this.request<{ items: T[] }>("GET", path);
    return items.map((item) => ({ apiVersion, kind, ...item }));
  }

  async create<T = KubeObject>(object: KubeObject): Promise<T> {
    const path = await this.pathOf(object.apiVersion, object.kind, object.metadata.namespace ?? "default");
    return this.request("POST", `${path}?fieldManager=${FIELD_MANAGER}&fieldValidation=Strict`, object);
  }

  /** Leaves an existing object of that name as it is. */
  async createIfMissing(object: KubeObject): Promise<void> {
    await this.create(object).catch(undefinedOn(409));
  }

  /** A server-side apply, which refuses unknown fields. */
  async apply<T = KubeObject>(object: KubeObject, options: ApplyOptions = {}): Promise<T> {
    const { fieldManager = FIELD_MANAGER, force = true, dryRun = false } = options;
    const query = new URLSearchParams({ fieldManager, force: String(force), ...(dryRun && { dryRun: "All" }) });
    const path = await this.pathOf(object.apiVersion, object.kind, object.metadata.namespace, object.metadata.name);
    return this.request("PATCH", `${path}?${query}`, object, "application/apply-patch+yaml");
  }

  /** A merge patch, on the object that it names. */
  async patch<T = KubeObject>(patch: KubeObject, subresource?: "status"): Promise<T> {
    const object = await this.pathOf(patch.apiVersion, patch.kind, patch.metadata.namespace, patch.metadata.name);
    const path = `${object}${subresource ? `/${subresource}` : ""}?fieldManager=${FIELD_MANAGER}`;
    return this.request("PATCH", path, patch, "application/merge-patch+json");
  }

  /** Does not wait for finalizers. A missing object is no error. */
  async delete(apiVersion: string, kind: string, name: string, namespace?: string): Promise<void> {
    const path = await this.pathOf(apiVersion, kind, namespace, name);
    await this.request("DELETE", `${path}?propagationPolicy=Background`).catch(undefinedOn(404));
  }

  async serves(apiVersion: string, kind: string): Promise<boolean> {
    this.resources.delete(apiVersion);
    return (await this.resourceOf(apiVersion, kind)) !== undefined;
  }

  async request<T>(method: string, path: string, body?: unknown, contentType = "application/json"): Promise<T> {
    const { server, ca, token } = this.access();
    const headers = { authorization: `Bearer ${token}`, "content-type": contentType };
    const outgoing = request(server + path, { method, headers, ca, agent: this.agent, timeout: 120_000 });
    outgoing.on("timeout", () => outgoing.destroy(new UserError(`${server} does not answer ${method} ${path}.`)));
    outgoing.end(body === undefined ? undefined : JSON.stringify(body));
    const [response] = (await once(outgoing, "response")) as [IncomingMessage];
    this.warnings.push(...(response.headersDistinct.warning ?? []));
    const raw = await text(response);
    const answer = response.headers["content-type"]?.startsWith("application/json") ? JSON.parse(raw) : raw;
    const status = response.statusCode ?? 500;
    if (status >= 300) throw new KubeError(status, `${method} ${path.split("?")[0]}: ${answer.message ?? raw}`);
    return answer;
  }

  close(): void {
    this.agent.destroy();
  }

  private async resourceOf(apiVersion: string, kind: string): Promise<Resource | undefined> {
    const known = (): Resource | undefined =>
      this.resources.get(apiVersion)?.find((resource) => resource.kind === kind && !resource.name.includes("/"));
    if (!known()) {
      const group = await this.request<{ resources: Resource[] }>("GET", rootOf(apiVersion)).catch(undefinedOn(404));
      this.resources.set(apiVersion, group?.resources ?? []);
    }
    return known();
  }

  private async pathOf(apiVersion: string, kind: string, namespace?: string, name?: string): Promise<string> {
    const resource = await this.resourceOf(apiVersion, kind);
    if (!resource) throw new KubeError(404, `The cluster does not serve ${kind} (${apiVersion}).`);
    const scope = resource.namespaced && (namespace ?? (name && "default"));
    const parts = [...(scope ? ["namespaces", scope] : []), resource.name, ...(name ? [name] : [])];
    return [rootOf(apiVersion), ...parts.map(encodeURIComponent)].join("/");
  }
}

function rootOf(apiVersion: string): string {
  return apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}
