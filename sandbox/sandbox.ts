import { relative, resolve } from "node:path";
import { apiGroupOf, count, type Requirement, unlessEmpty } from "../components/common";
import { KUEUE_GROUP } from "../components/kueue";
import type { Plan } from "../fleet/plan";
import { finderAmong } from "../fleet/recording/found-labels";
import { type Project, readProject } from "../fleet/stack/project";
import { Kueue } from "./cluster/kueue/process";
import { type LocalCluster, toolsFor } from "./cluster/local-cluster";
import type { ClusterSpec } from "./cluster/spec";
import { LocalClusters } from "./clusters";
import { contextsOf, localChart, redirect } from "./overlay";
import { allEnded } from "./system/wait";
import { installTools, type Log } from "./tools/cache";
import { choosePulumi } from "./tools/pulumi";
import { PROJECT, Workspace } from "./workspace";

export interface ProvideOptions {
  /** False leaves each cluster without what the components require of it. */
  readonly requirements?: boolean;
  /** False leaves each cluster's `kubeconfig`, `apiServer` and `uid` as the stack file has them. */
  readonly redirect?: boolean;
  /** False leaves the stack its own chart of Kueue, and the caller runs that pod. */
  readonly localChart?: boolean;
  /** How long a Job's pod runs, unless it says itself. */
  readonly jobSeconds?: number;
}

export function clusterSpecsOf(plan: Plan): ClusterSpec[] {
  const { stack } = plan;
  const contexts = contextsOf(stack.clusters);
  return stack.clusters.map((cluster) => {
    const kueue = plan.releasesOf(cluster).find(({ traits }) => traits?.installs?.apiGroup === KUEUE_GROUP);
    // A stand-in would be in the way of what the stack itself brings.
    const isProvided = (each: Requirement): boolean => !each.fromChart && !(kueue && apiGroupOf(each) === KUEUE_GROUP);
    return {
      name: cluster.name,
      id: cluster.id,
      context: contexts.get(cluster.id) ?? cluster.context,
      network: cluster.network,
      nodes: cluster.nodes,
      nodePools: cluster.nodePools,
      gpus: Boolean(cluster.devicePlugin),
      gpuLabels: finderAmong(plan.objectsOf(cluster))?.onGpu,
      requirements: plan.requirementsOf(cluster).filter(isProvided),
      kueueNamespace: stack.kueue ? stack.kueue.namespace : undefined,
      kueueVersion: kueue?.inputs.version,
    };
  });
}

/** Local clusters for one stack, and a Pulumi stack that deploys onto them. All of it lives in one folder. */
export class Sandbox {
  readonly clusters: LocalClusters;
  readonly workspace: Workspace;

  constructor(
    readonly folder: string,
    stackName: string,
    private readonly log: Log,
    private readonly project: Project = readProject(PROJECT),
  ) {
    this.clusters = new LocalClusters(folder, log);
    this.workspace = new Workspace(folder, stackName, project);
  }

  cluster(name: string): LocalCluster {
    return this.clusters.get(name);
  }

  /** Starts what does not run and makes what is missing. What it starts ends with this process, unless released. */
  async provide(stackFile: string, plan: Plan, options: ProvideOptions = {}): Promise<void> {
    const specs = clusterSpecsOf(plan).map((spec) => ({
      ...spec,
      ...(options.requirements === false && { requirements: [] }),
      leavesKueueToCaller: options.localChart === false,
      jobSeconds: options.jobSeconds,
    }));
    const pulumi = await choosePulumi(this.log);
    await installTools([...pulumi.tools, ...specs.flatMap(toolsFor)], this.log);

    const verb = this.clusters.isRunning ? "Updating" : "Starting";
    this.log(`${verb} ${count(specs.length, "cluster")}, which takes up to ${15 * specs.length} s on two cores.`);
    await allEnded([
      this.clusters.provide(specs),
      this.workspace.prepare(pulumi, resolve(stackFile), this.clusters.kubeconfig),
    ]);

    const redirects = plan.stack.clusters.flatMap((cluster) => {
      const { spec, plane } = this.cluster(cluster.name);
      const address = { kubeconfig: this.clusters.kubeconfig, context: spec.context, server: plane.access.server };
      const chart = spec.kueueVersion && !spec.leavesKueueToCaller ? new Kueue(plane).chartFolder : undefined;
      const access = options.redirect === false ? {} : redirect(cluster, address);
      const entry = { ...access, ...(chart && localChart(cluster, relative(this.project.folder, chart))) };
      // Even an empty entry would keep a cluster that has left the stack file.
      return unlessEmpty(entry) ? [[cluster.name, entry]] : [];
    });
    await this.workspace.writeOverlay(resolve(stackFile), Object.fromEntries(redirects), plan.stack.secretNames);
  }

  /** Lets the sandbox outlive this process. */
  release(): Promise<void> {
    return this.clusters.servers.release();
  }
}
