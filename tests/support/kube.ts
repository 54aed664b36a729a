// Short spellings of KubeClient's calls, which throw where a test has misnamed an object or a kind. live.ts lists them.
import assert from "node:assert/strict";
import { type KubeClient, referenceTo } from "../../fleet/live/client";
import { AS_SANDBOX } from "../../sandbox/cluster/objects";

function found(object, { kind, name }) {
  assert.ok(object, `The cluster has no ${kind} ${name}, or lacks its kind or its namespace.`);
  return object;
}

export class Kube {
  /** A cluster gets a new client with new credentials. */
  constructor(private readonly current: () => KubeClient) {}

  get client(): KubeClient {
    return this.current();
  }

  find(apiVersion, kind, name, namespace?) {
    return this.client.get({ apiVersion, kind, name, namespace });
  }

  async get(apiVersion, kind, name, namespace?) {
    return found(await this.find(apiVersion, kind, name, namespace), { kind, name });
  }

  async list(apiVersion, kind, namespace?, labelSelector = "") {
    assert.ok(await this.client.serves({ apiVersion, kind }), `The cluster does not serve ${kind} (${apiVersion}).`);
    const items = await this.client.list({ apiVersion, kind, namespace }, { labelSelector });
    return items.map((item) => ({ apiVersion, kind, ...item }));
  }

  create(object) {
    return this.client.create(object, AS_SANDBOX);
  }

  async apply(object, { fieldManager = AS_SANDBOX.fieldManager, force = true, dryRun = false } = {}) {
    const query = { ...AS_SANDBOX, fieldManager, force: String(force), ...(dryRun && { dryRun: "All" }) };
    return found(await this.client.apply(object, query), referenceTo(object));
  }

  async patch(object, subresource?: "status") {
    const reference = { ...referenceTo(object), subresource };
    return found(await this.client.patch(reference, object, AS_SANDBOX), reference);
  }

  delete(apiVersion, kind, name, namespace?) {
    return this.client.delete({ apiVersion, kind, name, namespace });
  }

  request(method, path, body?) {
    return this.client.request(path, { method, body });
  }
}
