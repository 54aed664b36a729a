import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { KubeClient } from "../../fleet/live/client";
import { readJson, writeJson, writePrivate } from "../system/files";
import { reservePort } from "../system/ports";
import type { Servers } from "../system/servers";
import { programOf } from "../tools/cache";
import { kubernetes, kwok } from "../tools/kubernetes";
import { rangesOf } from "./addresses";
import { ETCD, ETCD_URL } from "./etcd";
import { type Access, clientFor, writeKubeconfig } from "./kubeconfig";
import type { NetworkSpec } from "./spec";
import { type PodTiming, podStages } from "./stages";

export const PROGRAMS = [
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kwok",
  "agent",
  "kueue",
] as const;
export type Program = (typeof PROGRAMS)[number];

// The controllers that Flotilla, Kueue and users' Jobs need. The rest would only cost memory and start-up time.
const CONTROLLERS = [
  "clusterrole-aggregation",
  "cronjob",
  "daemonset",
  "deployment",
  "disruption",
  "endpoints",
  "endpointslice",
  "garbage-collector",
  "job",
  "namespace",
  "node-lifecycle",
  "persistentvolume-binder",
  "persistentvolume-protection",
  "persistentvolumeclaim-protection",
  "pod-garbage-collector",
  "replicaset",
  "resourcequota",
  "root-ca-certificate-publisher",
  "serviceaccount",
  "serviceaccount-token",
  "statefulset",
  "taint-eviction",
  "ttl-after-finished",
].map((name) => `${name}-controller`);

interface Settings {
  readonly port: number;
  readonly token: string;
  readonly ranges: ReturnType<typeof rangesOf>;
}

const newToken = (): string => randomBytes(24).toString("hex");

/** One cluster's processes, and the files that they share. */
export class ControlPlane {
  /** While true, nothing restarts the API server. */
  isSwitchedOff = false;
  private client?: KubeClient;

  private constructor(
    readonly id: string,
    readonly folder: string,
    private readonly servers: Servers,
    private settings: Settings,
  ) {}

  /** Opens the cluster in `folder`, or prepares a new one. Starts nothing. */
  static async open(id: string, folder: string, servers: Servers, network?: NetworkSpec): Promise<ControlPlane> {
    const saved = readJson<Settings>(join(folder, "settings.json"));
    const settings = saved ?? { port: await reservePort(), token: newToken(), ranges: rangesOf(network) };
    const plane = new ControlPlane(id, folder, servers, settings);
    if (!saved) {
      const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
      writePrivate(plane.file("accounts.key"), privateKey.export({ type: "sec1", format: "pem" }).toString());
      plane.save();
    }
    return plane;
  }

  /** The administrator's credentials, once the API server has started. */
  get access(): Access {
    // The API server makes its own CA, and writes that after its certificate.
    const chain = readFileSync(this.file("tls/apiserver.crt"), "utf8");
    const ca = chain.slice(chain.lastIndexOf("-----BEGIN"));
    return { server: `https://127.0.0.1:${this.settings.port}`, ca, token: this.settings.token };
  }

  /** The administrator's client, once the API server has started. */
  get kube(): KubeClient {
    this.client ??= clientFor(this.access);
    return this.client;
  }

  /** A kubeconfig with this cluster alone. */
  get kubeconfig(): string {
    return this.file("kubeconfig");
  }

  /** An outage, which lasts until `startApiServer`. */
  async switchOff(): Promise<void> {
    this.isSwitchedOff = true;
    await this.stop(["kube-apiserver"]);
  }

  async startApiServer(): Promise<void> {
    this.isSwitchedOff = false;
    this.ensure("kube-apiserver", [
      programOf(kubernetes, "kube-apiserver"),
      `--etcd-servers=${ETCD_URL}`,
      `--etcd-prefix=/${this.id}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      `--secure-port=${this.settings.port}`,
      `--cert-dir=${this.file("tls")}`,
      "--endpoint-reconciler-type=none",
      `--service-cluster-ip-range=${this.settings.ranges.services}`,
      `--token-auth-file=${this.file("tokens.csv")}`,
      "--authorization-mode=RBAC",
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${this.file("accounts.key")}`,
      `--service-account-signing-key-file=${this.file("accounts.key")}`,
      "--allow-privileged",
      // This etcd is too old for both. With the first on, MultiKueue's watches die at once and no Job is dispatched.
      "--feature-gates=WatchList=false,SizeBasedListCostEstimate=false",
      "--enable-priority-and-fairness=false",
      "--profiling=false",
    ]);
    await this.until(["kube-apiserver"], "the API server", () => this.isReady());
    writePrivate(this.file("ca.crt"), this.access.ca);
    writeKubeconfig(this.kubeconfig, new Map([[this.id, this.access]]));
  }

  /** KWOK reads its stages once, so it is started again if they change. */
  async startControllers(timing: PodTiming): Promise<void> {
    const [stages, text] = [this.file("stages.yaml"), podStages(timing)];
    if (existsSync(stages) && readFileSync(stages, "utf8") !== text) await this.stop(["kwok"]);
    writePrivate(stages, text);
    const kubeconfig = `--kubeconfig=${this.kubeconfig}`;
    const shared = [kubeconfig, "--secure-port=0", "--leader-elect=false"];
    this.ensure("kube-controller-manager", [
      programOf(kubernetes, "kube-controller-manager"),
      ...shared,
      `--controllers=${CONTROLLERS.join(",")}`,
      `--service-account-private-key-file=${this.file("accounts.key")}`,
      `--root-ca-file=${this.file("ca.crt")}`,
      // Deleting a namespace lists every kind, which is slow at the default rate.
      "--kube-api-qps=500",
      "--kube-api-burst=1000",
    ]);
    this.ensure("kube-scheduler", [programOf(kubernetes, "kube-scheduler"), ...shared]);
    this.ensure("kwok", [
      programOf(kwok),
      kubeconfig,
      `--config=${stages}`,
      "--manage-all-nodes",
      "--node-lease-duration-seconds=40",
      `--cidr=${this.settings.ranges.pods}`,
    ]);
  }

  /** Stops every process, and forgets the CA and the token. The next start has new ones, and the same objects. */
  async discardCredentials(): Promise<void> {
    await this.stop(PROGRAMS);
    rmSync(this.file("tls"), { recursive: true });
    this.client = undefined;
    this.settings = { ...this.settings, token: newToken() };
    this.save();
  }

  ensure(program: Program, argv: readonly string[]): void {
    this.servers.ensure(this.serverName(program), argv);
  }

  isRunning(program: Program): boolean {
    return this.servers.isRunning(this.serverName(program));
  }

  stop(programs: readonly Program[]): Promise<void> {
    return this.servers.stop(programs.map((program) => this.serverName(program)));
  }

  /** Waits for `check`, and fails at once if etcd or one of `programs` has died. */
  until(programs: readonly Program[], what: string, check: () => Promise<boolean>): Promise<void> {
    const names = [ETCD, ...programs.map((program) => this.serverName(program))];
    return this.servers.until(names, `${what} of ${this.id}`, check);
  }

  private async isReady(): Promise<boolean> {
    if (!existsSync(this.file("tls/apiserver.key"))) return false;
    try {
      // The system's namespaces may come a moment later.
      return (await this.kube.isReady()) && (await this.kube.list({ apiVersion: "v1", kind: "Namespace" })).length >= 4;
    } catch {
      return false;
    }
  }

  private save(): void {
    writePrivate(this.file("tokens.csv"), `${this.settings.token},admin,admin,system:masters\n`);
    writeJson(this.file("settings.json"), this.settings);
  }

  private serverName(program: Program): string {
    return `${this.id}.${program}`;
  }

  private file(name: string): string {
    return join(this.folder, name);
  }
}
