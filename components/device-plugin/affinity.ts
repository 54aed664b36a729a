import { mergeOptions, type NodeSelectorTerm, unlessEmpty, type WorkloadOptions } from "../common";
import type { Daemon, Settings } from "./args";

export const NFD_PREFIX = "feature.node.kubernetes.io/";

/** The label that a user or the GPU Operator sets, where Node Feature Discovery does not run. */
export const GPU_PRESENT = "nvidia.com/gpu.present";

/** The chart's three terms, and two for a stock Node Feature Discovery, which puts the PCI class in the label. */
const GPU_NODE_TERMS: readonly NodeSelectorTerm[] = Object.entries({
  [`${NFD_PREFIX}pci-10de.present`]: "true",
  [`${NFD_PREFIX}pci-0300_10de.present`]: "true",
  [`${NFD_PREFIX}pci-0302_10de.present`]: "true",
  [`${NFD_PREFIX}cpu-model.vendor_id`]: "NVIDIA",
  [GPU_PRESENT]: "true",
}).map(([key, value]) => ({ matchExpressions: [{ key, operator: "In", values: [value] }] }));

function requiredTerms({ affinity }: WorkloadOptions): NodeSelectorTerm[] | undefined {
  return affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
}

/** The keys of the node labels that the component's settings ask for. */
export function selectedLabels(settings: Settings, daemon: Daemon): string[] {
  const options = mergeOptions(settings, settings[daemon] || undefined);
  const expressions = requiredTerms(options)?.flatMap(({ matchExpressions = [] }) => matchExpressions) ?? [];
  return [...Object.keys(options.nodeSelector ?? {}), ...expressions.map(({ key }) => key)];
}

/** The MPS daemon has a label of its own, and the static manifest runs on every node. */
export function hasDefaultAffinity(settings: Settings, daemon: Daemon): boolean {
  if (daemon === "mps" || (daemon === "plugin" && settings.staticManifest)) return false;
  return [settings, settings[daemon] || {}].every((level) => !unlessEmpty(level.nodeSelector) && !requiredTerms(level));
}

/** The affinity in `workloadDefaults` says nothing about GPUs, so a node must match both it and a GPU label. */
export function defaultAffinity(workloadDefaults: WorkloadOptions): WorkloadOptions {
  const nodeSelectorTerms = (requiredTerms(workloadDefaults) ?? [{}]).flatMap((term) =>
    GPU_NODE_TERMS.map(({ matchExpressions = [] }) => ({
      ...term,
      matchExpressions: [...(term.matchExpressions ?? []), ...matchExpressions],
    })),
  );
  return { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } };
}
