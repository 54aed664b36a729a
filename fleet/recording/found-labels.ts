/** The node labels that depend on hardware, and that a workload of the stack gives once it runs. */
import type { FoundLabels, Path, Problem } from "../../components/common";
import type { Cluster } from "../model";
import { warning } from "../warnings";
import type { RecordedObject, RecordedPod } from "./recording";

export interface Finder extends FoundLabels {
  readonly workload: RecordedObject;
  readonly mayFind: (key: string) => boolean;
}

export function finderAmong(objects: readonly RecordedObject[]): Finder | undefined {
  const workload = objects.find(({ traits }) => traits?.findsLabels);
  const found = workload?.traits?.findsLabels;
  if (!found) return undefined;
  const pattern = new RegExp(`^(?:${found.patterns.join("|")})$`);
  return { ...found, workload, mayFind: (key) => pattern.test(key) };
}

/** For each way in which a node can suit the pod, the labels that it must then have. */
export function labelsNeededBy({
  nodeSelector = {},
  affinity,
}: Pick<RecordedPod, "nodeSelector" | "affinity">): string[][] {
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [{}];
  return terms.map(({ matchExpressions = [] }) => [
    ...Object.keys(nodeSelector),
    ...matchExpressions.filter(({ operator }) => !["NotIn", "DoesNotExist"].includes(operator)).map(({ key }) => key),
  ]);
}

/** Warns if each of `ways` needs a label of the finder's that it never gives. It needs no declared node. */
export function checkFindable(
  cluster: Cluster,
  finder: Finder,
  ways: readonly (readonly string[])[],
  { subject, path }: { readonly subject: string; readonly path: Path },
): Problem[] {
  const isSetByHand = (key: string): boolean => Object.values(cluster.nodes).some(({ labels }) => key in labels);
  const lacking = ways.map((keys) =>
    keys.find((key) => key.startsWith(finder.prefix) && !finder.mayFind(key) && !isSetByHand(key)),
  );
  const [key] = lacking;
  if (key === undefined || lacking.includes(undefined)) return [];
  const ofGpus = Object.keys(finder.onGpu).join(" and ");
  const cause = `${subject} selects the label ${key}, which ${finder.program} on cluster ${cluster.name} will not set.`;
  const fix = `Correct the label, or add a rule that sets it.${ofGpus && ` A node with an NVIDIA GPU gets ${ofGpus}.`}`;
  return [warning("label-never-found", path, cause, fix)];
}
