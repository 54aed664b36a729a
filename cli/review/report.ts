import { compareText } from "../../components/common";
import { type Comparison, type Skipped, type Step, subjectOf } from "./compare/comparison";
import { deliveredSteps } from "./compare/delivered";
import { type AccessChange, findAccessChanges } from "./findings/access";
import { type Change, findChanges } from "./findings/changes";
import { type ClusterChange, findClusters } from "./findings/clusters";
import { type Drift, findDrift } from "./findings/drift";
import { findMeshChanges, type MeshFindings } from "./findings/links";
import { findMoves, type Move } from "./findings/moves";
import { Places } from "./findings/places";
import { findQuotas, type QuotaChange } from "./findings/quotas";
import { findRestarts, type Restart } from "./findings/restarts";
import { findRotations, type Rotation } from "./findings/rotations";
import { verdictOf } from "./verdict";

const REPORT_VERSION = 1;

export interface Findings extends MeshFindings, Pick<Comparison, "stack" | "base" | "errors" | "warnings"> {
  readonly mode: "offline" | "live";
  readonly skipped: readonly Skipped[];
  readonly clusters: readonly ClusterChange[];
  readonly changes: readonly Change[];
  readonly restarts: readonly Restart[];
  readonly moves: readonly Move[];
  readonly rotations: readonly Rotation[];
  readonly quotas: readonly QuotaChange[];
  readonly access: readonly AccessChange[];
  readonly drift: readonly Drift[];
}

/** What `--json` prints. Keys may be added; any other change raises the version. */
export interface Report extends Findings {
  readonly version: typeof REPORT_VERSION;
  readonly verdict: string;
}

/** The engine's order depends on timing, and a report must not. */
function sorted(steps: readonly Step[]): Step[] {
  return steps.toSorted((a, b) => compareText(subjectOf(a).name, subjectOf(b).name));
}

export function buildReport(comparison: Comparison): Report {
  const { stack, base, errors, warnings, skipped = [] } = comparison;
  const places = new Places(comparison);
  const steps = sorted([...comparison.steps, ...deliveredSteps(comparison)]);
  const findings: Findings = {
    stack,
    mode: base === undefined ? "live" : "offline",
    base,
    errors,
    warnings,
    skipped,
    clusters: findClusters(steps, places),
    changes: findChanges(steps, places),
    restarts: findRestarts(steps, places),
    moves: findMoves(steps, places),
    rotations: findRotations(steps, places),
    ...findMeshChanges(comparison, places),
    quotas: findQuotas(steps, places),
    access: findAccessChanges(steps, places),
    drift: findDrift(sorted(comparison.drift), places),
  };
  return { version: REPORT_VERSION, verdict: verdictOf(findings), ...findings };
}
