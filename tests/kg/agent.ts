/** Plays the kubelet for the Kilo pod that the scheduler has put on a node. */
import assert from "node:assert/strict";
import { podFrom, relayApi } from "../support/kubelet";
import type { Node } from "../support/network";
import type { Pod, Process } from "../support/pod";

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
    const { name, address, machine } = this.node;
    this.stopRelay ??= await relayApi(this.live.access(this.cluster).server, machine);
    const pods = (await kube.list("v1", "Pod", "kube-system")).filter(({ spec }) => spec.nodeName === name);
    assert.equal(pods.length, 1);
    const { pod, withAccount } = await podFrom(this.live, this.cluster, pods[0], {
      hostIP: address,
      netns: machine.netns,
    });
    this.pod = pod;
    this.image = withAccount({ entrypoint: ["/opt/bin/kg"], mounts: { "/opt/bin/kg": process.env.FLOTILLA_KG } });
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
