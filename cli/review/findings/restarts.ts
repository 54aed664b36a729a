import { basename } from "node:path";
import { CHECKSUM_PREFIX, GENERATION_PREFIX, type Path, startsWith } from "../../../components/common";
import { qualifiedKind } from "../../../fleet/recording/recording";
import { runsPods } from "../../status/health";
import { type Step, subjectOf } from "../compare/comparison";
import { describeResource } from "./changes";
import type { Places } from "./places";

/** A workload whose running pods are replaced or restarted. */
export interface Restart {
  readonly cluster: string;
  readonly object: string;
  readonly resource: string;
  /** What changed, as `image`, `config` or `redis rotation`. */
  readonly reasons: readonly string[];
  readonly interrupts?: string;
}

const TEMPLATE = ["spec", "template"];

/** `path` starts within the pod template. */
function reasonFor(path: Path): string {
  const [part = "template", key = part, entry = "", field = key] = path.map(String);
  if (key === "annotations" && entry.startsWith(CHECKSUM_PREFIX)) return entry.slice(CHECKSUM_PREFIX.length);
  if (key === "annotations" && entry.startsWith(GENERATION_PREFIX)) {
    return `${entry.slice(GENERATION_PREFIX.length)} rotation`;
  }
  if (key === "annotations") return entry;
  return key === "containers" || key === "initContainers" ? field : key;
}

/** The nodes whose file changes. One that gains or loses its file has no pod to restart. */
function nodesChangedBy(configMap: Step | undefined): string[] {
  return (configMap?.fields ?? [])
    .filter(({ path, before, after }) => path[0] === "data" && before !== undefined && after !== undefined)
    .map(({ path }) => basename(String(path[1]), ".yaml"));
}

export function findRestarts(steps: readonly Step[], places: Places): Restart[] {
  const byName = new Map(steps.map((step) => [subjectOf(step).name, step]));
  return steps.flatMap(({ op, before, after, fields }) => {
    if (!before || !after || !runsPods(qualifiedKind(after.inputs))) return [];
    // A change above the template means that the engine hid the whole value, so the template may have changed.
    const inTemplate = fields.filter(({ path }) => startsWith(path, TEMPLATE) || startsWith(TEMPLATE, path));
    const reasons = new Set(inTemplate.map(({ path }) => reasonFor(path.slice(TEMPLATE.length))));
    if (op === "replace") reasons.add("replacement");
    const watched = after.traits?.watchesNodeFiles;
    const ofSomePods = reasons.size === 0 ? watched?.interrupts : undefined;
    if (watched)
      for (const node of nodesChangedBy(byName.get(watched.resource))) reasons.add(`${watched.what} of ${node}`);
    if (reasons.size === 0) return [];
    const cluster = places.of(after);
    return {
      cluster: cluster.name,
      object: describeResource(after),
      resource: after.name,
      reasons: [...reasons].sort(),
      interrupts: ofSomePods ?? ((cluster.role === "hub" && after.traits?.interruptsOnHub) || after.traits?.interrupts),
    };
  });
}
