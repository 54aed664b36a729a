import { isDeepStrictEqual } from "node:util";
import { count, groupBy } from "../../components/common";
import type { Findings } from "./findings";
import type { Action } from "./findings/changes";

function totals({ changes, restarts, rotations, drift, access }: Findings): string[] {
  const performed = (action: Action): number => changes.filter((change) => change.action === action).length;
  const amounts: [number, string][] = [
    [access.filter(({ alarms }) => alarms).length, "far-reaching grant"],
    [drift.length, "drifted object"],
    [performed("delete"), "deletion"],
    [performed("replace"), "replacement"],
    [restarts.length, "restart"],
    [rotations.length, "rotation"],
    [performed("update"), "update"],
    [performed("create"), "new object"],
    [performed("release"), "released object"],
    [performed("forget"), "forgotten object"],
  ];
  return amounts.filter(([amount]) => amount > 0).map(([amount, noun]) => count(amount, noun));
}

const NO_CHANGES = "no changes";

function withoutObjectChanges({ clusters }: Findings): string {
  const lifted = clusters.filter(({ protection }) => protection === "lifted").length;
  if (lifted > 0) return `no object changes, but protection is lifted on ${count(lifted, "cluster")}`;
  const other = clusters.filter(({ before, after, protection }) => protection || !isDeepStrictEqual(before, after));
  return other.length > 0 ? `no object changes, but new settings for ${count(other.length, "cluster")}` : NO_CHANGES;
}

function summary(findings: Findings): string {
  const { clusters, changes, drift } = findings;
  const parts = totals(findings);
  if (parts.length === 0) return withoutObjectChanges(findings);
  const touched = new Set([...changes, ...drift].map(({ cluster }) => cluster)).size;
  const where = `${touched < clusters.length ? `${touched} of ` : ""}${count(Math.max(touched, clusters.length), "cluster")}`;
  return `${changes.some(({ blocked }) => blocked) ? "blocked, with " : ""}${parts.join(", ")} on ${where}`;
}

function withOthers(findings: Findings): string {
  const ofObjects = summary(findings);
  if (findings.others.length === 0) return ofObjects;
  const others = `${count(findings.others.length, "change")} outside Kubernetes`;
  return ofObjects === NO_CHANGES ? others : `${ofObjects}; ${others}`;
}

function withHazards({ hazards }: Findings, rest: string): string {
  const words = {
    move: "to move",
    dropped: "removed unretired",
    vanished: "removed unretired",
    "lock-out": "that may be locked out",
  };
  const parts = Array.from(
    groupBy(hazards, ({ kind }) => words[kind]),
    ([what, own]) => `${count(own.flatMap(({ clusters }) => clusters).length, "cluster")} ${what}`,
  );
  if (parts.length === 0) return rest;
  return rest === NO_CHANGES ? parts.join(", ") : `${parts.join(", ")}; ${rest}`;
}

/** The whole report in one line, the most serious finding first. It holds none of the user's text. */
export function verdictOf(findings: Findings): string {
  const { mode, errors, skipped, programChanges } = findings;
  if (errors.length > 0) return mode === "live" ? "the preview failed" : "the review failed";
  const seen = withHazards(findings, withOthers(findings));
  if (programChanges.length > 0)
    return `the program has changed, with unknown effects${seen === NO_CHANGES ? "" : `; also ${seen}`}`;
  return skipped.length > 0 ? `${count(skipped.length, "cluster")} skipped; otherwise ${seen}` : seen;
}
