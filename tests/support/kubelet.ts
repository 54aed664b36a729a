/** Plays the kubelet for a pod that the sandbox's scheduler has placed, and whose program talks to the API server. */
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import type { Machine } from "./network";
import { folderWith } from "./offline";
import { type ImageOptions, Pod, type PodOptions, Process } from "./pod";

export const API_PORT = 6443;
export const ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Passes each connection on to a port of loopback. */
export function relayTo(port: number) {
  return createServer((near) => {
    const far = connect(port, "127.0.0.1");
    near.pipe(far).pipe(near);
    near.on("error", () => far.destroy());
    far.on("error", () => near.destroy());
  });
}

/** Makes the cluster's API server answer on every address of the machine. A Unix socket is all that joins the two. */
export async function relayApi(server: string, machine: Machine) {
  const socket = join(folderWith(), "api");
  const relay = relayTo(Number(new URL(server).port));
  await once(relay.listen(socket), "listening");
  const socat = ["socat", `TCP-LISTEN:${API_PORT},fork,reuseaddr`, `UNIX-CONNECT:${socket}`];
  const listener = new Process(["ip", "netns", "exec", machine.netns, "unshare", "--pid", "--kill-child", ...socat]);
  return async () => {
    await listener.stop();
    relay.close();
  };
}

/** The pod with a token of its own account, and what its image needs to use that. With a `netns`, call `relayApi` too. */
export async function podFrom(live, cluster: string, { metadata, spec }, options: PodOptions = {}) {
  const { name, namespace, uid } = metadata;
  const { server, ca } = live.access(cluster);
  const token = await live.kubectl(cluster, ["--namespace", namespace, "create", "token", spec.serviceAccountName]);
  const account = folderWith({ token: token.trim(), "ca.crt": ca, namespace });
  chmodSync(account, 0o755);
  const containers = spec.containers.map((each) => ({
    ...each,
    volumeMounts: each.volumeMounts.filter(({ mountPath }) => mountPath !== ACCOUNT_DIR),
  }));
  const pod = new Pod(
    { ...spec, containers },
    {
      lookup: (kind, each) => live.kube(cluster).find("v1", kind, each, namespace),
      ...{ nodeName: spec.nodeName, podName: name, namespace, fields: { "metadata.uid": uid } },
      ...options,
    },
  );
  const port = options.netns ? String(API_PORT) : new URL(server).port;
  const withAccount = (image: ImageOptions): ImageOptions => ({
    ...image,
    mounts: { ...image.mounts, [ACCOUNT_DIR]: account },
    env: { ...image.env, KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: port },
  });
  return { pod, withAccount };
}
