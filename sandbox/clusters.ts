import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../components/common";
import { ControlPlane } from "./cluster/control-plane";
import { ETCD, startEtcd } from "./cluster/etcd";
import { writeKubeconfig } from "./cluster/kubeconfig";
import { LocalCluster, toolsFor } from "./cluster/local-cluster";
import type { ClusterSpec } from "./cluster/spec";
import { Servers } from "./system/servers";
import { allEnded } from "./system/wait";
import { installTools, type Log } from "./tools/cache";

/** Local clusters that share one folder, one etcd and one kubeconfig. */
export class LocalClusters {
  readonly kubeconfig: string;
  readonly servers: Servers;
  /** By id. One that has left the stack runs on, because Pulumi has yet to delete what is on it. */
  private readonly clusters = new Map<string, LocalCluster>();

  constructor(
    readonly folder: string,
    private readonly log: Log,
  ) {
    this.kubeconfig = join(folder, "kubeconfig");
    this.servers = new Servers(folder);
  }

  get isRunning(): boolean {
    return this.servers.isRunning(ETCD);
  }

  get all(): LocalCluster[] {
    return [...this.clusters.values()];
  }

  get(name: string): LocalCluster {
    const cluster = this.all.findLast(({ spec }) => spec.name === name);
    if (!cluster) throw new UserError(`The sandbox has no cluster named "${name}".`);
    return cluster;
  }

  /** Starts the clusters that do not run, and creates the nodes, CRDs and stand-ins that each lacks. */
  async provide(specs: readonly ClusterSpec[]): Promise<void> {
    await installTools(specs.flatMap(toolsFor), this.log);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    await startEtcd(this.servers, this.folder);
    await allEnded(
      specs.map(async (spec) => {
        const cluster = await this.open(spec);
        await cluster.provide();
        this.log(`  ${spec.name} is ready at ${cluster.plane.access.server}`);
      }),
    );
    const first = specs.map(({ name }) => this.get(name));
    this.writeKubeconfig([...first, ...this.all]);
  }

  /** Opens a cluster without starting or changing it. */
  private async open(spec: ClusterSpec): Promise<LocalCluster> {
    const plane =
      this.clusters.get(spec.id)?.plane ??
      (await ControlPlane.open(spec.id, join(this.folder, "clusters", spec.id), this.servers, spec.network));
    const cluster = new LocalCluster(spec, plane);
    this.clusters.set(spec.id, cluster);
    return cluster;
  }

  async renewCredentials(name: string): Promise<void> {
    await this.get(name).renewCredentials();
    this.writeKubeconfig(this.all);
  }

  async remove(): Promise<void> {
    await this.servers.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  private writeKubeconfig(clusters: readonly LocalCluster[]): void {
    writeKubeconfig(this.kubeconfig, new Map(clusters.map(({ spec, plane }) => [spec.context, plane.access])));
  }
}
