import { valueAt } from "../../components/common";
import { type KubeClient, type LiveObject, referenceTo } from "../../fleet/live/client";
import { describeOwner, isForeign } from "../../fleet/live/ownership";
import { type FoundRelease, findReleases } from "../../fleet/live/releases";
import type { Cluster, NodeMetadata } from "../../fleet/model";
import { nodeMetadata } from "../../fleet/nodes";
import type { Plan } from "../../fleet/plan";
import { type Placement, placements } from "../../fleet/recording/placement";
import {
  describeObject,
  isPatch,
  type Manifest,
  qualifiedKind,
  type RecordedObject,
  stackKeyOf,
} from "../../fleet/recording/recording";
import { describeRelease } from "../../fleet/recording/releases";
import { gapsOf } from "./coverage";
import { faultOf, reasonOf, runsPods, shortfallOf } from "./health";
import { lostMarks } from "./nodes";
import { contentsOnCluster, faultOfRelease } from "./releases";
import { type LabelSelector, withSelector } from "./selector";

export interface ObjectStatus {
  readonly component: string;
  readonly object: string;
  readonly ready: boolean;
  /** Why it is not ready, or which faults `allowDeadNodes` tolerates. */
  readonly reasons: readonly string[];
}

type Verdict = Pick<ObjectStatus, "ready" | "reasons">;

const MOST_LISTED = 5;

function verdictOn(...faults: (string | undefined)[]): Verdict {
  const reasons = faults.filter((fault) => fault !== undefined);
  return { ready: reasons.length === 0, reasons };
}

/** A DaemonSet's pod that is not scheduled yet names its node only in its affinity. */
function nodeOf(pod: LiveObject): string | undefined {
  const terms = ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];
  const pinned = valueAt(pod.spec, [...terms, 0, "matchFields", 0, "values", 0]);
  return (valueAt(pod.spec, ["nodeName"]) ?? pinned) as string | undefined;
}

class Survey {
  private readonly marks: Readonly<Record<string, NodeMetadata>>;
  private readonly placements: readonly Placement[];
  private allNodes?: Promise<ReadonlyMap<string, LiveObject>>;

  constructor(
    private readonly client: KubeClient,
    plan: Plan,
    private readonly cluster: Cluster,
  ) {
    this.marks = nodeMetadata(plan.stack, cluster);
    this.placements = placements(cluster, plan.objectsOf(cluster));
  }

  async of(wanted: RecordedObject): Promise<ObjectStatus> {
    return { component: stackKeyOf(wanted), object: describeObject(wanted.inputs), ...(await this.verdict(wanted)) };
  }

  /** An object that OCM delivers has no owner annotation, so its ownership is not checked. */
  async ofDelivered(component: string, wanted: Manifest): Promise<ObjectStatus> {
    const live = await this.client.get(referenceTo(wanted));
    const verdict = verdictOn(live ? faultOf(wanted.kind, live) : "has not been delivered by OCM");
    return { component, object: describeObject(wanted), ...verdict };
  }

  /** The release, then each object of it. Helm's own marks say that those are the release's. */
  async ofRelease({ wanted, history }: FoundRelease): Promise<ObjectStatus[]> {
    const component = stackKeyOf(wanted);
    const own = { component, object: describeRelease(wanted), ...verdictOn(faultOfRelease(wanted, history)) };
    const inside = contentsOnCluster(wanted, history).map(async (inputs): Promise<ObjectStatus[]> => {
      const kind = qualifiedKind(inputs);
      const live = await this.client.get(referenceTo(inputs));
      // A finished Job may have deleted itself.
      if (!live && kind === "Job") return [];
      if (!live) return [{ component, object: describeObject(inputs), ...verdictOn("does not exist") }];
      const verdict = runsPods(kind)
        ? await this.workloadVerdict({ ...wanted, inputs }, live)
        : verdictOn(faultOf(kind, live));
      return [{ component, object: describeObject(live), ...verdict }];
    });
    return [own, ...(await Promise.all(inside)).flat()];
  }

  private async verdict(wanted: RecordedObject): Promise<Verdict> {
    const kind = qualifiedKind(wanted.inputs);
    const live = await this.client.get(referenceTo(wanted.inputs));
    // Such a Job deletes itself once it has ended.
    const expires = kind === "Job" && valueAt(wanted.inputs, ["spec", "ttlSecondsAfterFinished"]) !== undefined;
    if (!live) return verdictOn(expires ? undefined : "does not exist");
    if (!isPatch(wanted) && isForeign(wanted, live)) return verdictOn(`belongs to ${describeOwner(live)}`);
    if (kind === "Node") return this.nodeVerdict(live);
    return runsPods(kind) ? this.workloadVerdict(wanted, live) : verdictOn(faultOf(kind, live));
  }

  private nodeVerdict(node: LiveObject): Verdict {
    const marks = this.marks[node.metadata.name];
    const lost = marks ? lostMarks(marks, node) : [];
    const { ready, reasons } = verdictOn(faultOf("Node", node), ...lost);
    return { ready: ready || (lost.length === 0 && this.cluster.readiness.allowDeadNodes), reasons };
  }

  private async workloadVerdict(wanted: RecordedObject, live: LiveObject): Promise<Verdict> {
    const { kind } = wanted.inputs;
    const isDaemonSet = kind === "DaemonSet";
    const fault = faultOf(kind, live);
    const pods = isDaemonSet || fault !== undefined ? await this.podsOf(live) : [];
    const lacking = isDaemonSet ? await this.gaps(wanted, live, pods) : [shortfallOf(wanted.inputs, live)];
    const failing = fault === undefined ? [] : pods.filter((pod) => faultOf("Pod", pod));
    const stuck = await Promise.all(failing.map((pod) => this.explain(pod)));
    const excusable = isDaemonSet && this.cluster.readiness.allowDeadNodes;
    const excused = excusable ? stuck.filter(({ onDeadNode }) => onDeadNode).length : 0;
    const details = stuck.slice(0, MOST_LISTED).map(({ text }) => text);
    return {
      ready: verdictOn(faultOf(kind, live, excused), ...lacking).ready,
      reasons: verdictOn(...lacking.slice(0, MOST_LISTED), fault, ...details).reasons,
    };
  }

  private async gaps(wanted: RecordedObject, daemonSet: LiveObject, pods: readonly LiveObject[]): Promise<string[]> {
    const covered = new Set(pods.filter(({ metadata }) => !metadata.deletionTimestamp).map(nodeOf));
    const observed = { daemonSet, covered, nodes: await this.nodes() };
    return this.placements
      .filter(({ workload }) => workload === wanted)
      .flatMap((placement) => gapsOf(this.cluster, placement, observed));
  }

  private podsOf(workload: LiveObject): Promise<LiveObject[]> {
    const selector = valueAt(workload, ["spec", "selector"]) as LabelSelector | undefined;
    if (!selector) return Promise.resolve([]);
    const { namespace } = workload.metadata;
    return this.client.list({ apiVersion: "v1", kind: "Pod", namespace }, withSelector(selector));
  }

  private nodes(): Promise<ReadonlyMap<string, LiveObject>> {
    this.allNodes ??= this.client
      .list({ apiVersion: "v1", kind: "Node" })
      .then((nodes) => new Map(nodes.map((node) => [node.metadata.name, node])));
    return this.allNodes;
  }

  private async explain(pod: LiveObject): Promise<{ text: string; onDeadNode: boolean }> {
    const name = nodeOf(pod);
    const node = name === undefined ? undefined : (await this.nodes()).get(name);
    const onDeadNode = node !== undefined && faultOf("Node", node) !== undefined;
    return {
      text: `pod ${pod.metadata.name}${name ? ` on ${name}` : ""}: ${onDeadNode ? "the node is not Ready" : reasonOf(pod)}`,
      onDeadNode,
    };
  }
}

/** Each object that the stack gives the cluster, through Pulumi or through OCM. */
export async function surveyObjects(client: KubeClient, plan: Plan, cluster: Cluster): Promise<ObjectStatus[]> {
  const survey = new Survey(client, plan, cluster);
  const releases = await findReleases(client, plan.releasesOf(cluster));
  const all = await Promise.all([
    ...releases.map((release) => survey.ofRelease(release)),
    ...plan.objectsOf(cluster).map((object) => survey.of(object)),
    ...plan.stack.catalog.features.flatMap(
      ({ key, delivered }) => delivered?.(plan.stack, cluster).map((object) => survey.ofDelivered(key, object)) ?? [],
    ),
  ]);
  return all.flat();
}
