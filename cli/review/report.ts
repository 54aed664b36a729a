import type { Comparison } from "./compare/comparison";
import { type Findings, findingsOf } from "./findings";
import { verdictOf } from "./verdict";

const REPORT_VERSION = 1;

/** What `--json` prints. Keys may be added; any other change raises the version. */
export interface Report extends Findings {
  readonly version: typeof REPORT_VERSION;
  readonly verdict: string;
}

export function buildReport(comparison: Comparison): Report {
  const findings = findingsOf(comparison);
  return { version: REPORT_VERSION, verdict: verdictOf(findings), ...findings };
}
