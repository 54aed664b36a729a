// A chart repository that needs a login, and an OCI registry, both on one loopback port.
import { createHash } from "node:crypto";
import { createServer } from "node:https";
import { certificate, type Loopback } from "./api-servers";

const OCI_MANIFEST = "application/vnd.oci.image.manifest.v1+json";

/** `packages` has each version's archive. `login` is `user:password`. Returns the host, and the authority to trust. */
export async function serveChart(loopback: Loopback, name: string, packages: Record<string, Buffer>, login: string) {
  const files = new Map<string, { body: Buffer; type: string; digest: string }>();
  const add = (path: (digest: string) => string, content: Buffer | object, type: string) => {
    const body = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
    const digest = `sha256:${createHash("sha256").update(body).digest("hex")}`;
    files.set(path(digest), { body, type, digest });
    return { mediaType: type, digest, size: body.length };
  };
  const blob = (digest: string) => `/v2/${name}/blobs/${digest}`;
  const entries = Object.entries(packages).map(([version, archive]) => {
    const metadata = { apiVersion: "v2", name, version };
    const config = add(blob, metadata, "application/vnd.cncf.helm.config.v1+json");
    const layers = [add(blob, archive, "application/vnd.cncf.helm.chart.content.v1.tar+gzip")];
    const manifest = { schemaVersion: 2, mediaType: OCI_MANIFEST, config, layers };
    add(() => `/v2/${name}/manifests/${version}`, manifest, OCI_MANIFEST);
    add((digest) => `/v2/${name}/manifests/${digest}`, manifest, OCI_MANIFEST);
    add(() => `/private/${name}-${version}.tgz`, archive, "application/gzip");
    return { ...metadata, urls: [`${name}-${version}.tgz`] };
  });
  add(() => "/private/index.yaml", { apiVersion: "v1", entries: { [name]: entries } }, "application/json");

  const authority = await certificate("charts");
  const { cert, key } = await certificate("server", authority, ["127.0.0.1"]);
  const server = createServer({ cert, key }, ({ url, headers }, response) => {
    const file = files.get(url);
    if (url.startsWith("/private/") && headers.authorization !== `Basic ${btoa(login)}`) response.writeHead(401).end();
    else if (!file) response.writeHead(404).end();
    else {
      const { body, type, digest } = file;
      const about = { "content-type": type, "content-length": body.length, "docker-content-digest": digest };
      response.writeHead(200, about).end(body);
    }
  });
  return { host: `127.0.0.1:${await loopback.listen(server)}`, authority: authority.cert };
}
