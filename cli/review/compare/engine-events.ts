import { stripVTControlCharacters } from "node:util";
import type { EngineEvent, StepEventMetadata, StepEventStateMetadata } from "@pulumi/pulumi/automation";
import { isRpcSecret, unknownValue } from "@pulumi/pulumi/runtime/rpc";
import {
  isPlainObject,
  mapValues,
  type Path,
  type PlainObject,
  sortedEntries,
  type Traits,
  uniqueBy,
  valueAt,
} from "../../../components/common";
import { FENCE_TYPE } from "../../../fleet/fence";
import type { RecordedCluster, RecordedResource, Recording } from "../../../fleet/recording/recording";
import { SITE_TYPE } from "../../../fleet/site";
import { type Comparison, emptyRecording, type Skipped, type Step } from "./comparison";
import { diffFields, type FieldChange, parsePath, SECRET, UNKNOWN } from "./fields";
import { withStoredTraits } from "./first-release";

const STACK = "pulumi:pulumi:Stack";

/** The engine's other operations are the halves of a replacement, reads and refreshes. */
const OPS = ["same", "create", "update", "replace", "delete"] as const;

/** The provider says this of a cluster that does not answer. Doing it would drop the cluster from the state. */
const HARMFUL_ADVICE = /[^\n.]*PULUMI_K8S_DELETE_UNREACHABLE[^\n]*/g;

type State = StepEventStateMetadata & { readonly retainOnDelete?: boolean };

function plain(value: unknown): unknown {
  if (value === unknownValue) return UNKNOWN;
  if (isRpcSecret(value)) return SECRET;
  if (Array.isArray(value)) return value.map(plain);
  return isPlainObject(value) ? mapValues(value, plain) : value;
}

function nameOf(urn: string): string {
  return urn.split("::").slice(3).join("::");
}

/** Outputs are left behind: they hold generated values, and whatever others wrote to the object. */
function resourceOf({ type, urn, parent, inputs, protect, retainOnDelete }: State): RecordedResource {
  const options = { dependsOn: [], protect, retainOnDelete };
  return { type, name: nameOf(urn), parent: nameOf(parent), inputs: plain(inputs ?? {}) as PlainObject, options };
}

/** Two hidden values look alike, so for those only the engine can say that they differ. */
function fieldsOf(before: RecordedResource, after: RecordedResource, engines: readonly string[]): FieldChange[] {
  const visible = diffFields(before, after);
  const isUnseen = (path: Path): boolean =>
    path.some((_, index) =>
      [before, after].every(({ inputs }) => valueAt(inputs, path.slice(0, index + 1)) === SECRET),
    );
  const unseen = engines.toSorted().map(parsePath).filter(isUnseen);
  return [...visible, ...unseen.map((path): FieldChange => ({ path, hidden: "secret" }))];
}

function stepOf(op: Step["op"], metadata: StepEventMetadata): Step {
  const before = metadata.old && op !== "create" ? resourceOf(metadata.old) : undefined;
  const after = metadata.new && op !== "delete" ? resourceOf(metadata.new) : undefined;
  const paths = Object.keys(metadata.detailedDiff ?? {});
  return { op, before, after, fields: before && after && op !== "same" ? fieldsOf(before, after, paths) : [] };
}

function clustersOf(state: State | undefined): RecordedCluster[] | undefined {
  const clusters = plain(state?.outputs?.clusters);
  if (!isPlainObject(clusters)) return undefined;
  const entries = sortedEntries(clusters as Record<string, RecordedCluster>);
  return entries.map(([name, { id, role, context }]) => ({ id, name, role, context }));
}

/** Gathers the events of `pulumi preview --json` into a comparison. */
export class EngineEvents {
  private readonly steps = new Map<string, Step>();
  private readonly refreshing = new Set<string>();
  private readonly drift: Step[] = [];
  private readonly skipped: Skipped[] = [];
  private readonly errors: string[] = [];
  private readonly warnings: string[] = [];
  /** By logical name. Each cluster's resource has them as an output. */
  private readonly oldTraits: Record<string, Traits> = {};
  private readonly newTraits: Record<string, Traits> = {};
  private oldClusters: RecordedCluster[] | undefined;
  private newClusters: RecordedCluster[] | undefined;

  constructor(private readonly stack: string) {}

  add({ resourcePreEvent, resOutputsEvent, diagnosticEvent }: EngineEvent): void {
    if (resourcePreEvent) this.begin(resourcePreEvent.metadata);
    if (resOutputsEvent) this.finish(resOutputsEvent.metadata);
    if (!diagnosticEvent) return;
    const { urn, message, severity } = diagnosticEvent;
    const subject = urn && !urn.includes(`::${STACK}::`) ? `${nameOf(urn)}: ` : "";
    const text = `${subject}${stripVTControlCharacters(message).replace(HARMFUL_ADVICE, "").trim()}`;
    if (severity === "error" && text !== "preview failed") this.errors.push(text);
    if (severity === "warning") this.warnings.push(text);
  }

  comparison(): Comparison {
    const steps = Array.from(this.steps.values(), ({ before, after, ...step }) => ({
      ...step,
      before: before && withStoredTraits(before, this.oldTraits[before.name]),
      after: after && withStoredTraits(after, this.newTraits[after.name] ?? this.oldTraits[after.name]),
    }));
    const side = (which: "before" | "after", clusters: RecordedCluster[] = []): Recording => ({
      ...emptyRecording(this.stack),
      clusters,
      resources: steps.flatMap((step) => step[which] ?? []),
    });
    return {
      stack: this.stack,
      before: side("before", this.oldClusters),
      after: side("after", this.newClusters ?? this.oldClusters),
      steps,
      drift: this.drift,
      skipped: this.skipped,
      warnings: uniqueBy(this.warnings, String),
      errors: uniqueBy(this.errors, String),
    };
  }

  private begin(metadata: StepEventMetadata): void {
    if (metadata.type === SITE_TYPE) Object.assign(this.oldTraits, metadata.old?.outputs?.traits);
    const op = OPS.find((each) => each === metadata.op);
    if (metadata.type === STACK) this.oldClusters ??= clustersOf(metadata.old);
    else if (metadata.type === FENCE_TYPE) this.skipped.push(...[metadata.new?.inputs.input?.skipped ?? []].flat());
    else if (metadata.op === "refresh") this.refreshing.add(metadata.urn);
    else if (op) this.steps.set(metadata.urn, stepOf(op, metadata));
  }

  /** A refresh ends as the operation that would turn the state into what was found. */
  private finish(metadata: StepEventMetadata): void {
    if (metadata.type === STACK) this.newClusters = clustersOf(metadata.new);
    if (metadata.type === SITE_TYPE) Object.assign(this.newTraits, metadata.new?.outputs?.traits);
    if (!this.refreshing.delete(metadata.urn)) return;
    const step = stepOf(metadata.op === "delete" || !metadata.new ? "delete" : "update", metadata);
    if (step.op === "delete" || step.fields.length > 0) this.drift.push(step);
  }
}
