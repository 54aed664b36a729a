import type { KubeClient } from "../../fleet/live/client";
import type { Tool } from "../tools/cache";
import { kubernetes, kueue, kueueManifests, kwok } from "../tools/kubernetes";
import { crdToolsFor, needsKueue, provideApis } from "./apis";
import type { ControlPlane } from "./control-plane";
import { Kueue } from "./kueue";
import { nodesAreReady, provideNodes } from "./nodes";
import type { ClusterSpec } from "./spec";
import { provideObjects } from "./stand-ins";
import { provideStorage } from "./storage";

/** The tools that this cluster needs, and no others. */
export function toolsFor({ apiServerOnly, requirements }: ClusterSpec): Tool[] {
  return [
    kubernetes,
    ...(apiServerOnly ? [] : [kwok]),
    ...(needsKueue(requirements) ? [kueue, kueueManifests] : []),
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
    const kueue = new Kueue(plane);
    await plane.startApiServer();
    const { kube } = plane;
    if (needsKueue(spec.requirements)) await kueue.install(spec.kueueNamespace ?? "kueue-system");
    await provideApis(kube, spec.requirements);
    if (!spec.apiServerOnly) {
      await provideNodes(kube, spec);
      // After the CRDs, which the garbage collector would otherwise take half a minute to notice.
      plane.startControllers();
    }
    await kueue.start();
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
    if (!this.spec.apiServerOnly) this.plane.startControllers();
    await new Kueue(this.plane).start();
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
