import type { KubeClient } from "../../fleet/live/client";
import type { Tool } from "../tools/cache";
import { kubernetes, kueue, kueueManifests, kwok } from "../tools/kubernetes";
import { startAgent } from "./agent";
import { crdToolsFor, needsKueue, provideApis } from "./apis";
import type { ControlPlane } from "./control-plane";
import { Kueue } from "./kueue/process";
import { nodesAreReady, provideNodes } from "./nodes";
import type { ClusterSpec } from "./spec";
import { provideObjects } from "./stand-ins";
import { provideStorage } from "./storage";

/** The tools that this cluster needs, and no others. */
export function toolsFor({ apiServerOnly, requirements, kueueVersion }: ClusterSpec): Tool[] {
  return [
    kubernetes,
    ...(apiServerOnly ? [] : [kwok]),
    ...(kueueVersion || needsKueue(requirements) ? [kueue, kueueManifests] : []),
    ...crdToolsFor(requirements),
  ];
}

/** The stand-in for one cluster of a stack. */
export class LocalCluster {
  constructor(
    readonly spec: ClusterSpec,
    readonly plane: ControlPlane,
  ) {}

  get kube(): KubeClient {
    return this.plane.kube;
  }

  /** Starts what does not run, and makes what is missing. */
  async provide(): Promise<void> {
    const { spec, plane } = this;
    if (plane.isSwitchedOff) return;
    const [kueue, namespace] = [new Kueue(plane), spec.kueueNamespace ?? "kueue-system"];
    await plane.startApiServer();
    const { kube } = plane;
    if (spec.kueueVersion) await kueue.offerChart(namespace, spec.kueueVersion);
    else if (needsKueue(spec.requirements)) await kueue.install(namespace, spec.requirements);
    await provideApis(kube, spec.requirements);
    if (!spec.apiServerOnly) {
      await provideNodes(kube, spec);
      // After the CRDs, which the garbage collector would otherwise take half a minute to notice.
      await this.startControllers();
    }
    await this.startPrograms();
    await provideObjects(kube, spec.requirements);
    if (!spec.apiServerOnly) {
      await provideStorage(kube);
      await this.untilPodsCanRun();
    }
  }

  /** Restarts the cluster at the same address and with the same objects, but with a new CA and a new token. */
  async renewCredentials(): Promise<void> {
    await this.plane.discardCredentials();
    await this.plane.startApiServer();
    if (!this.spec.apiServerOnly) await this.startControllers();
    await this.startPrograms();
  }

  private startControllers(): Promise<void> {
    const { jobSeconds, kueueVersion } = this.spec;
    return this.plane.startControllers({ jobSeconds, holdsKueue: kueueVersion !== undefined });
  }

  /** Kueue comes first, so that the agent finds it running. */
  private async startPrograms(): Promise<void> {
    const { kueueVersion, leavesKueueToCaller, gpuLabels } = this.spec;
    await new Kueue(this.plane).start();
    startAgent(this.plane, { runsKueue: kueueVersion !== undefined && !leavesKueueToCaller, gpuLabels });
  }

  private untilPodsCanRun(): Promise<void> {
    const account = { apiVersion: "v1", kind: "ServiceAccount", name: "default", namespace: "default" };
    return this.plane.until(
      ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kwok"],
      "the nodes",
      async () => (await nodesAreReady(this.kube, this.spec)) && (await this.kube.get(account)) !== undefined,
    );
  }
}
