// Stand-ins on loopback for what lies between the preflight and a cluster: certificates, proxies and a bare API.
import { KeyObject, randomUUID, webcrypto } from "node:crypto";
import { once } from "node:events";
import { createServer as httpServer } from "node:http";
import { createServer as httpsServer } from "node:https";
import { connect, createServer as tcpServer } from "node:net";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** Without an issuer it signs itself. Without `hosts` it is an authority. */
export async function certificate(name, issuer?, hosts?) {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const names = (hosts ?? []).map((value) => ({ type: /^\d/.test(value) ? "ip" : "dns", value }));
  const made = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${issuer?.name ?? name}`,
    notBefore: new Date(Date.now() - 60_000),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    extensions: [
      new x509.BasicConstraintsExtension(!hosts),
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return { name, keys, cert: `${made.toString("pem")}\n`, key };
}

function splice(socket, port, greeting) {
  const upstream = connect(port, "127.0.0.1", () => {
    socket.write(greeting);
    socket.pipe(upstream).pipe(socket);
  });
  upstream.on("error", () => socket.destroy());
  socket.on("close", () => upstream.destroy());
}

export class Loopback {
  private readonly open = [];

  /** Returns the port. */
  async listen(server) {
    this.open.push(() => server.close());
    server.on("connection", (socket) => {
      socket.on("error", () => socket.destroy());
      this.open.push(() => socket.destroy());
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server.address().port;
  }

  /** An empty cluster. `gate` sees each request first, and returns true if it has dealt with it. */
  async api({ tls, prefix = "", gate = (_request, _response) => false }) {
    const uid = randomUUID();
    const namespaces = {
      name: "namespaces",
      singularName: "namespace",
      kind: "Namespace",
      namespaced: false,
      verbs: ["get"],
    };
    const documents = {
      "/version": { major: "1", minor: "34", gitVersion: "v1.34.3" },
      "/api": { kind: "APIVersions", versions: ["v1"] },
      "/apis": { kind: "APIGroupList", apiVersion: "v1", groups: [] },
      "/api/v1": { kind: "APIResourceList", groupVersion: "v1", resources: [namespaces] },
      "/api/v1/namespaces/kube-system": { apiVersion: "v1", kind: "Namespace", metadata: { name: "kube-system", uid } },
    };
    const serve = (request, response) => {
      if (gate(request, response)) return;
      const [path] = request.url.split("?");
      const found = path.startsWith(prefix) && documents[path.slice(prefix.length)];
      response.writeHead(found ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(found || {}));
    };
    return { uid, port: await this.listen(tls ? httpsServer(tls, serve) : httpServer(serve)) };
  }

  /** Leads every host name to loopback, so a name under .invalid can be reached through it alone. */
  proxy({ login, tls } = {}) {
    const server = tls ? httpsServer(tls) : httpServer();
    server.on("connect", ({ url, headers }, socket) => {
      if (login && headers["proxy-authorization"] !== `Basic ${btoa(login)}`) socket.end("HTTP/1.1 407 Log in\r\n\r\n");
      else splice(socket, Number(url.split(":").at(-1)), "HTTP/1.1 200 OK\r\n\r\n");
    });
    return this.listen(server);
  }

  socksProxy() {
    const connected = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
    const serve = (socket) =>
      socket.once("data", () => {
        socket.write(Buffer.from([5, 0]));
        socket.once("data", (request) => splice(socket, request.readUInt16BE(request.length - 2), connected));
      });
    return this.listen(tcpServer(serve));
  }

  close() {
    for (const close of this.open.splice(0)) close();
  }
}

/** A gate that answers with `status` unless `allows` says yes. */
export function only(allows, status = 401, headers = {}) {
  return (request, response) => !allows(request) && Boolean(response.writeHead(status, headers).end());
}

/** Says no to every other request for each path. */
export function everyOther() {
  const refused = new Set();
  return ({ url }) => refused.delete(url) || !refused.add(url);
}

export function kubeconfigOf(name, cluster, user) {
  return {
    apiVersion: "v1",
    kind: "Config",
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  };
}

export const PLUGIN_API = "client.authentication.k8s.io/v1";

/** A credential plugin that runs `script`, in which `info` is KUBERNETES_EXEC_INFO and `give` prints credentials. */
export function plugin(script, rest = {}) {
  const prelude = `const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
    const give = (status) => console.log(JSON.stringify({ kind: info.kind, apiVersion: info.apiVersion, status }));`;
  const args = ["--eval", `${prelude}\n${script}`];
  return { exec: { apiVersion: PLUGIN_API, interactiveMode: "Never", command: process.execPath, args, ...rest } };
}
