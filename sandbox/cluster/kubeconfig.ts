import { stringify } from "yaml";
import { KubeClient } from "../../fleet/live/client";
import { singleContext } from "../../fleet/live/kubeconfig";
import { writePrivate } from "../system/files";

export interface Access {
  readonly server: string;
  /** PEM. */
  readonly ca: string;
  readonly token: string;
}

/** An API server that shares a few cores with all the others can be slow. */
const TIMEOUT_SECONDS = 120;

export function clientFor({ server, ca, token }: Access): KubeClient {
  const kubeconfig = singleContext({ server, "certificate-authority-data": btoa(ca) }, { token });
  return new KubeClient(JSON.stringify(kubeconfig), TIMEOUT_SECONDS);
}

/** Writes one context for each entry. The first is the current one. */
export function writeKubeconfig(file: string, contexts: ReadonlyMap<string, Access>): void {
  const entries = [...contexts];
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": entries[0]?.[0],
    clusters: entries.map(([name, { server, ca }]) => ({
      name,
      cluster: { server, "certificate-authority-data": btoa(ca) },
    })),
    users: entries.map(([name, { token }]) => ({ name, user: { token } })),
    contexts: entries.map(([name]) => ({ name, context: { cluster: name, user: name } })),
  };
  // Kubernetes reads YAML 1.1, in which a context named `no` must be quoted.
  writePrivate(file, stringify(kubeconfig, { version: "1.1", lineWidth: 0 }));
}
