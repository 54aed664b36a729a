import { valueAt } from "../../components/common";
import { type KubeClient, type LiveObject, referenceTo } from "../../fleet/live/client";
import { describeOwner, isForeign } from "../../fleet/live/ownership";
import { describeObject, isPatch, type RecordedObject, stackKeyOf } from "../../fleet/recording/recording";
import type { Cluster } from "../../fleet/stack/stack";
import { faultOf, reasonOf, runsPods } from "./health";

export interface ObjectStatus {
  readonly component: string;
  readonly object: string;
  readonly ready: boolean;
  /** Why it is not ready, or what was excused. */
  readonly reasons: readonly string[];
}

type Verdict = Pick<ObjectStatus, "ready" | "reasons">;

const MOST_PODS_LISTED = 5;

/** A pod that waits for its node names it in its affinity alone. */
function nodeOf(pod: LiveObject): string | undefined {
  const pinned = [
    "affinity",
    "nodeAffinity",
    "requiredDuringSchedulingIgnoredDuringExecution",
    "nodeSelectorTerms",
    0,
    "matchFields",
    0,
    "values",
    0,
  ];
  return (valueAt(pod, ["spec", "nodeName"]) ?? valueAt(pod, ["spec", ...pinned])) as string | undefined;
}

class Survey {
  constructor(
    private readonly client: KubeClient,
    private readonly cluster: Cluster,
  ) {}

  async of(wanted: RecordedObject): Promise<ObjectStatus> {
    return { component: stackKeyOf(wanted), object: describeObject(wanted.inputs), ...(await this.verdict(wanted)) };
  }

  private async verdict(wanted: RecordedObject): Promise<Verdict> {
    const { kind } = wanted.inputs;
    const live = await this.client.get(referenceTo(wanted.inputs));
    if (!live) return { ready: false, reasons: ["does not exist"] };
    if (!isPatch(wanted) && isForeign(wanted, live))
      return { ready: false, reasons: [`belongs to ${describeOwner(live)}`] };
    const fault = faultOf(kind, live);
    if (fault === undefined) return { ready: true, reasons: [] };
    if (runsPods(kind)) return this.workloadVerdict(live, fault);
    return { ready: kind === "Node" && this.cluster.readiness.allowDeadNodes, reasons: [fault] };
  }

  private async workloadVerdict(workload: LiveObject, fault: string): Promise<Verdict> {
    const selector = valueAt(workload, ["spec", "selector", "matchLabels"]) as Record<string, string>;
    const labelSelector = Object.entries(selector)
      .map((label) => label.join("="))
      .join();
    const pods = await this.client.list(
      { apiVersion: "v1", kind: "Pod", namespace: workload.metadata.namespace },
      { labelSelector },
    );
    const stuck = await Promise.all(pods.filter((pod) => faultOf("Pod", pod)).map((pod) => this.explain(pod)));
    const excusable = workload.kind === "DaemonSet" && this.cluster.readiness.allowDeadNodes;
    const excused = excusable ? stuck.filter(({ onDeadNode }) => onDeadNode).length : 0;
    return {
      ready: faultOf(workload.kind, workload, excused) === undefined,
      reasons: [fault, ...stuck.slice(0, MOST_PODS_LISTED).map(({ text }) => text)],
    };
  }

  private async explain(pod: LiveObject): Promise<{ text: string; onDeadNode: boolean }> {
    const name = nodeOf(pod);
    const node = name === undefined ? undefined : await this.client.get({ apiVersion: "v1", kind: "Node", name });
    const onDeadNode = node !== undefined && faultOf("Node", node) !== undefined;
    return {
      text: `pod ${pod.metadata.name}${name ? ` on ${name}` : ""}: ${onDeadNode ? "the node is not Ready" : reasonOf(pod)}`,
      onDeadNode,
    };
  }
}

export function surveyObjects(
  client: KubeClient,
  cluster: Cluster,
  objects: readonly RecordedObject[],
): Promise<ObjectStatus[]> {
  const survey = new Survey(client, cluster);
  return Promise.all(objects.map((object) => survey.of(object)));
}
