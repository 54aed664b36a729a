import { compareText } from "../../../components/common";
import { foreseenSteps, stepsInCharts } from "../compare/charts";
import { type Comparison, type Skipped, type Step, subjectOf } from "../compare/comparison";
import { deliveredSteps } from "../compare/delivered";
import { type AccessChange, findAccessChanges } from "./access";
import { type Change, findChanges } from "./changes";
import { type ChartChange, findChartChanges } from "./charts";
import { type ClusterChange, findClusters } from "./clusters";
import { type Drift, findDrift } from "./drift";
import { findMeshChanges, type MeshFindings } from "./links";
import { findMoves, type Move } from "./moves";
import { findOthers, type OtherChange } from "./others";
import { Places } from "./places";
import { findQuotas, type QuotaChange } from "./quotas";
import { findRestarts, type Restart } from "./restarts";
import { findRotations, type Rotation } from "./rotations";
import { findHazards, findOrder, type Hazard, type WaveStep } from "./stacks";

export interface Findings
  extends MeshFindings,
    Pick<Comparison, "stack" | "base" | "errors" | "warnings" | "versions"> {
  readonly mode: "offline" | "live";
  readonly skipped: readonly Skipped[];
  readonly programChanges: readonly string[];
  readonly clusters: readonly ClusterChange[];
  readonly changes: readonly Change[];
  readonly charts: readonly ChartChange[];
  readonly others: readonly OtherChange[];
  readonly restarts: readonly Restart[];
  readonly moves: readonly Move[];
  readonly rotations: readonly Rotation[];
  readonly quotas: readonly QuotaChange[];
  readonly access: readonly AccessChange[];
  readonly drift: readonly Drift[];
  readonly order: readonly WaveStep[];
  readonly hazards: readonly Hazard[];
}

/** The engine's order depends on timing, and a report must not. */
function sorted(steps: readonly Step[]): Step[] {
  return steps.toSorted((a, b) => compareText(subjectOf(a).name, subjectOf(b).name));
}

export function findingsOf(comparison: Comparison): Findings {
  const { stack, base, errors, warnings, skipped = [], programChanges = [], versions } = comparison;
  const places = new Places(comparison);
  const steps = sorted([...comparison.steps, ...deliveredSteps(comparison), ...stepsInCharts(comparison)]);
  const changes = findChanges(steps, places);
  const [rotations, mesh] = [findRotations(steps, places), findMeshChanges(comparison, places)];
  return {
    stack,
    mode: base === undefined ? "live" : "offline",
    base,
    errors,
    warnings,
    skipped,
    programChanges,
    versions,
    clusters: findClusters(steps, places),
    changes,
    charts: findChartChanges(steps, changes),
    others: findOthers(steps, comparison),
    restarts: findRestarts([...steps, ...foreseenSteps(comparison)], places),
    moves: findMoves(steps, places),
    rotations,
    ...mesh,
    quotas: findQuotas(steps, places),
    access: findAccessChanges(steps, places),
    drift: findDrift(sorted(comparison.drift), places),
    order: findOrder(comparison, changes, places),
    hazards: findHazards(comparison, { changes, rotations, ...mesh }, places),
  };
}
