/** `accept`: the warnings that a user has read, and does not want to see again. */
import {
  ANY,
  COMMON_WARNINGS,
  ERRORS,
  error,
  isError,
  nearest,
  type Path,
  type Problem,
  type Problems,
  startsWith,
  type Warnings,
} from "../components/common";
import type { Accept } from "./cluster-keys";
import { type Cluster, clusterPath } from "./model";
import type { Catalog, WholeStack } from "./stack/catalog";
import { FLEET_WARNINGS } from "./warnings";

export function allWarnings({ features }: Catalog): Warnings {
  return Object.assign({}, FLEET_WARNINGS, COMMON_WARNINGS, ...features.map(({ warnings }) => warnings));
}

function* checkCodes(known: readonly string[], path: Path, accept: Accept = []): Problems {
  const entries = Array.isArray(accept) ? accept.entries() : Object.keys(accept).map((code) => [code, code] as const);
  for (const [step, code] of entries) {
    if (known.includes(code)) continue;
    const guess = nearest(code, known);
    const [cause, fix] = Object.hasOwn(ERRORS, code)
      ? ["This is the code of an error, and only a warning can be accepted.", "Remove it, and mend the error."]
      : ["No warning has this code.", guess ? `Did you mean "${guess}"?` : "Copy it from the warning's last line."];
    yield error("unknown-name", [...path, step], cause, fix);
  }
}

export function* checkAccepted(stack: WholeStack): Problems {
  const known = Object.keys(allWarnings(stack.catalog));
  yield* checkCodes(known, ["accept"], stack.accept);
  for (const cluster of stack.clusters) yield* checkCodes(known, clusterPath(cluster, "accept"), cluster.accept);
}

/** Nothing if `accept` does not name the code. */
function verdictOf(accept: Accept = [], code: string): boolean | undefined {
  if (Array.isArray(accept)) return accept.includes(code) || undefined;
  return accept[code] === undefined ? undefined : accept[code] !== false;
}

/** The clusters that a place belongs to. A profile belongs to all that use it. */
function clustersAt({ clusters }: WholeStack, path: Path): Cluster[] {
  if (startsWith(path, ["clusters", ANY])) return clusters.filter(({ name }) => name === path[1]);
  return startsWith(path, ["profiles", ANY])
    ? clusters.filter(({ profiles }) => profiles.includes(String(path[1])))
    : [];
}

/** A cluster's own word on a code beats the fleet's. */
export function isAccepted(stack: WholeStack, problem: Problem): boolean {
  if (isError(problem)) return false;
  const ofFleet = verdictOf(stack.accept, problem.code) ?? false;
  const clusters = clustersAt(stack, problem.path);
  return clusters.length === 0 ? ofFleet : clusters.every(({ accept }) => verdictOf(accept, problem.code) ?? ofFleet);
}
