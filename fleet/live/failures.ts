/** Why a cluster gave no usable answer. No text here quotes a credential, or a body that is not Kubernetes' own. */
import { UserError } from "../../components/common";

/** The request did not get through, or what answered is not a working API server. */
export class ConnectionError extends UserError {
  /** `isOffline` is true if nothing answers at all. The other causes need mending. */
  constructor(
    readonly reason: string,
    readonly fix: string,
    readonly isOffline = false,
  ) {
    super("");
    this.message = `${this.about("The cluster")}\n  ${fix}`;
  }

  about(subject: string): string {
    return `${subject} ${this.isOffline ? "is unreachable" : "cannot be checked"}: ${this.reason}.`;
  }
}

/** The API server understood the request and refused it. */
export class RefusedError extends UserError {
  constructor(
    readonly status: number,
    readonly reason: string,
  ) {
    super(`The cluster refused a request: ${reason}.`);
  }
}

export const FETCH_CREDENTIALS = "Fetch the cluster's credentials again.";

export function notKubernetes(sign: string): ConnectionError {
  return new ConnectionError(
    `its address is not a Kubernetes API (${sign})`,
    "Check the server in its kubeconfig. If a login portal or a VPN stands in the way, log in there first.",
  );
}

export function timedOut(seconds: number, route: string): ConnectionError {
  return new ConnectionError(
    `no answer in ${seconds} s${route}`,
    "Check the network and the API server. For a slow site, raise its requestTimeoutSeconds.",
    true,
  );
}

/** Puts an error of Node's network or TLS code in our words. `route` names the proxy, if there is one. */
export function failureOf({ code = "", message }: NodeJS.ErrnoException, route: string): ConnectionError {
  const [, proxyStatus] = /^Bad response: (\d+)/.exec(message) ?? [];
  if (proxyStatus) {
    const fix = "Check the proxy and its login. To go around it, add the cluster's host to NO_PROXY.";
    return new ConnectionError(`the tunnel${route} was refused with status ${proxyStatus}`, fix);
  }
  if (code.startsWith("ERR_OSSL") || code === "ERR_INVALID_CHAR") {
    return new ConnectionError(`its kubeconfig holds a damaged certificate, key or token (${code})`, FETCH_CREDENTIALS);
  }
  if (code === "EPROTO" || code.startsWith("ERR_SSL")) {
    const fix = "Check the scheme and the port of the server in its kubeconfig, and the client certificate.";
    return new ConnectionError(`the TLS handshake${route} failed (${code})`, fix);
  }
  if (/CERT|SIGNATURE|INVALID_CA|INVALID_PURPOSE/.test(code)) {
    const fix = "Check that the address leads to this cluster. If it has a new CA, fetch its credentials again.";
    return new ConnectionError(`its certificate is not trusted (${message})`, fix);
  }
  return new ConnectionError(`${message || code}${route}`, "Check the network and the API server.", true);
}

/** For a status of 300 or more. `detail` is the message of Kubernetes' own Status object. */
export function failureOfStatus(status: number, detail: string | undefined): UserError {
  if (status < 400) return notKubernetes(`it redirects with status ${status}`);
  if (status === 401) return new ConnectionError("it does not accept the credentials (status 401)", FETCH_CREDENTIALS);
  if (status !== 429 && status < 500) return new RefusedError(status, detail ?? `status ${status}`);
  return new ConnectionError(
    `it keeps answering with status ${status}${detail ? ` (${detail})` : ""}`,
    "Check the API server and any load balancer in front of it, then try again.",
  );
}
