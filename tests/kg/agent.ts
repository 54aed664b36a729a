/** Plays the kubelet for the Kilo pod that the scheduler has put on a node. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import type { Node } from "../support/network";
import { folderWith } from "../support/offline";
import { Pod, Process } from "../support/pod";

export const API_PORT = 6443;
export const ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Makes the cluster's API server answer on every address of the node. A Unix socket is all that joins the two. */
async function relayApi(server: string, { machine }: Node) {
  const socket = join(folderWith(), "api");
  const relay = createServer((near) => {
    const far = connect(Number(new URL(server).port), "127.0.0.1");
    near.pipe(far).pipe(near);
    near.on("error", () => far.destroy());
    far.on("error", () => near.destroy());
  });
  await once(relay.listen(socket), "listening");
  const socat = ["socat", `TCP-LISTEN:${API_PORT},fork,reuseaddr`, `UNIX-CONNECT:${socket}`];
  const listener = new Process(["ip", "netns", "exec", machine.netns, "unshare", "--pid", "--kill-child", ...socat]);
  return async () => {
    await listener.stop();
    relay.close();
  };
}

export class Agent {
  pod: Pod;
  kg: Process;
  sidecar: Process;
  private image;
  private stopRelay;

  constructor(
    private readonly live,
    private readonly cluster: string,
    readonly node: Node,
  ) {}

  /** kg comes first, as it may on a node, and must wait for its sidecar. */
  async start() {
    const kube = this.live.kube(this.cluster);
    const { server, ca } = this.live.access(this.cluster);
    this.stopRelay ??= await relayApi(server, this.node);
    const pods = (await kube.list("v1", "Pod", "kube-system")).filter(({ spec }) => spec.nodeName === this.node.name);
    assert.equal(pods.length, 1);
    const { spec } = pods[0];
    const token = await this.live.kubectl(this.cluster, [
      "-n",
      "kube-system",
      "create",
      "token",
      spec.serviceAccountName,
    ]);
    for (const container of spec.containers) {
      container.volumeMounts = container.volumeMounts.filter(({ mountPath }) => mountPath !== ACCOUNT_DIR);
    }
    this.pod = new Pod(spec, {
      lookup: (kind, name) => kube.find("v1", kind, name, "kube-system"),
      nodeName: this.node.name,
      hostIP: this.node.address,
      netns: this.node.machine.netns,
    });
    this.image = {
      entrypoint: ["/opt/bin/kg"],
      mounts: {
        "/opt/bin/kg": process.env.FLOTILLA_KG,
        [ACCOUNT_DIR]: folderWith({ token: token.trim(), "ca.crt": ca }),
      },
      env: { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: String(API_PORT) },
    };
    await this.startKg();
    await this.startSidecar();
  }

  async startKg() {
    this.kg = await this.pod.start("kilo", this.image);
  }

  async startSidecar() {
    this.sidecar = await this.pod.start("wireguard");
  }

  async passes(probe: "readiness" | "liveness") {
    assert(this.kg.running, this.kg.output);
    return (await this.pod.probe("kilo", probe)).status === 0;
  }

  async metric(name: string) {
    const text = await this.node.machine.run("wget", "-Y", "off", "-qO-", `http://${this.node.address}:1107/metrics`);
    return Number(text.match(new RegExp(`^${name} (.*)$`, "m"))[1]);
  }

  async wg(what: string) {
    return (await this.pod.exec("wireguard", ["wg", "show", "kilo0", what])).output.trim();
  }

  /** How often kg has set the device up anew, which ends every session on it. */
  get resets() {
    return this.kg.output.split("WireGuard configurations are different").length - 1;
  }

  async stopPod() {
    await this.kg?.stop("SIGTERM");
    await this.pod?.stop();
  }

  async stop() {
    await this.stopPod();
    await this.stopRelay?.();
  }
}
