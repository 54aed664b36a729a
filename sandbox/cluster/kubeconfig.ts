import { stringify } from "yaml";
import { writePrivate } from "../system/files";
import type { Access } from "./client";

/** Writes one context for each entry. The first is the current one. */
export function writeKubeconfig(file: string, contexts: ReadonlyMap<string, Access>): void {
  const entries = [...contexts];
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": entries[0]?.[0],
    clusters: entries.map(([name, { server, ca }]) => ({
      name,
      cluster: { server, "certificate-authority-data": Buffer.from(ca).toString("base64") },
    })),
    users: entries.map(([name, { token }]) => ({ name, user: { token } })),
    contexts: entries.map(([name]) => ({ name, context: { cluster: name, user: name } })),
  };
  // Kubernetes reads YAML 1.1, in which a context named `no` must be quoted.
  writePrivate(file, stringify(kubeconfig, { version: "1.1", lineWidth: 0 }));
}
