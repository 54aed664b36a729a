// Real API servers for tests, without Pulumi. live.ts documents and exports all of this.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Requirement } from "../../components/common";
import type { Access } from "../../sandbox/cluster/kubeconfig";
import type { ClusterSpec } from "../../sandbox/cluster/spec";
import { LocalClusters } from "../../sandbox/clusters";
import { run } from "../../sandbox/system/processes";
import { programOf } from "../../sandbox/tools/cache";
import { kubernetes } from "../../sandbox/tools/kubernetes";
import { Kube } from "./kube";

export const log = (line: string) => void (process.env.FLOTILLA_TEST_VERBOSE && console.error(line));

const folders: string[] = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "flotilla-"));
  folders.push(folder);
  return folder;
}

/** A process that has ended, and only waits to be reaped, is not alive. */
export function isAlive(pid: number): boolean {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

/** Calls `check` until it neither throws nor returns false, and returns its result. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { seconds = 180, longestPause = 1000 } = {},
): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 50; ; pause = Math.min(pause * 2, longestPause)) {
    try {
      const result = await check();
      if (result === false) throw new Error(`Still false after ${seconds} s: ${check}`);
      return result;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}

export class TestClusters {
  readonly eventually = eventually;

  constructor(readonly clusters: LocalClusters) {}

  get folder(): string {
    return this.clusters.folder;
  }

  get kubeconfig(): string {
    return this.clusters.kubeconfig;
  }

  kubeconfigOf(cluster: string): string {
    return this.clusters.get(cluster).plane.kubeconfig;
  }

  access(cluster: string): Access {
    return this.clusters.get(cluster).plane.access;
  }

  kube(cluster: string): Kube {
    return new Kube(() => this.clusters.get(cluster).kube);
  }

  kubectl(cluster: string, args: string[], input?: string): Promise<string> {
    const flags = [`--kubeconfig=${this.kubeconfigOf(cluster)}`, `--cache-dir=${join(this.folder, "kubectl-cache")}`];
    return run([programOf(kubernetes, "kubectl"), ...flags, ...args], { input });
  }

  stopApiServer(cluster: string): Promise<void> {
    return this.clusters.get(cluster).plane.switchOff();
  }

  startApiServer(cluster: string): Promise<void> {
    return this.clusters.get(cluster).plane.startApiServer();
  }

  renewCredentials(cluster: string): Promise<void> {
    return this.clusters.renewCredentials(cluster);
  }

  stop(): Promise<void> {
    return this.clusters.remove();
  }
}

export interface TestCluster extends Pick<ClusterSpec, "network" | "nodes" | "nodePools" | "gpus"> {
  /** The real Kueue, with its CRDs and webhooks. */
  kueue?: boolean;
  crds?: ("ocm" | "nfd")[];
  namespaces?: string[];
  requirements?: readonly Requirement[];
  /** Controller manager, scheduler, KWOK and volumes. On by default only when nodes or pools are given. */
  controllers?: boolean;
}

const why = { reason: "a test needs it", fix: "" };
const APIS = {
  kueue: { type: "api", apiVersion: "kueue.x-k8s.io/v1beta2", kind: "ClusterQueue", ...why },
  ocm: { type: "api", apiVersion: "cluster.open-cluster-management.io/v1", kind: "ManagedCluster", ...why },
  nfd: { type: "api", apiVersion: "nfd.k8s-sigs.io/v1alpha1", kind: "NodeFeature", ...why },
} as const;

function specOf(name: string, cluster: TestCluster): ClusterSpec {
  const { kueue, crds = [], namespaces = [], requirements = [], controllers, ...rest } = cluster;
  return {
    ...rest,
    name,
    id: name,
    context: name,
    apiServerOnly: !(controllers ?? (rest.nodes || rest.nodePools)),
    requirements: [
      ...(kueue ? [APIS.kueue] : []),
      ...crds.map((project) => APIS[project]),
      ...namespaces.map((name) => ({ type: "object", apiVersion: "v1", kind: "Namespace", name, ...why }) as const),
      ...requirements,
    ],
  };
}

/** Runs `start`, and stops what it has started if it fails. */
export async function startOrStop<T extends TestClusters>(clusters: T, start: () => Promise<void>): Promise<T> {
  try {
    await start();
    return clusters;
  } catch (error) {
    await clusters.stop();
    throw error;
  }
}

export function startClusters(wanted: Record<string, TestCluster>): Promise<TestClusters> {
  const clusters = new LocalClusters(temporaryFolder(), log);
  const specs = Object.entries(wanted).map(([name, cluster]) => specOf(name, cluster));
  return startOrStop(new TestClusters(clusters), () => clusters.provide(specs));
}
