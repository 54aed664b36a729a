import { formatProblem, isError, type Path, type Problem, ProblemsError, type Requirement } from "../components/common";
import { checkStack } from "./check";
import { checkDuplicates } from "./recording/check-duplicates";
import { checkPods } from "./recording/check-pods";
import { impliedRequirements } from "./recording/implied";
import { recordStack } from "./recording/record-stack";
import { objectsByCluster, type RecordedObject, type Recording } from "./recording/recording";
import { emptyRetired } from "./retire";
import { withoutIncluded } from "./stack/included";
import { locator } from "./stack/locate";
import { type Sources, sourcesFromFile } from "./stack/sources";
import { type Cluster, parseStack, type Stack } from "./stack/stack";
import { FEATURES } from "./wiring/features";

/** A stack that has passed every check that needs no cluster, and what it would deploy. */
export class Plan {
  readonly warnings: readonly Problem[];
  private readonly objects: ReadonlyMap<string, readonly RecordedObject[]>;

  /** Throws a `ProblemsError` if the recorded pods, or `earlier`, have an error. */
  constructor(
    readonly sources: Sources,
    readonly stack: Stack,
    readonly recording: Recording,
    earlier: readonly Problem[],
  ) {
    this.objects = objectsByCluster(recording);
    const found = stack.clusters.flatMap((cluster) =>
      [checkPods, checkDuplicates].flatMap((check) => check(cluster, this.objectsOf(cluster))),
    );
    this.warnings = [...earlier, ...found];
    this.refuseErrors(this.warnings);
  }

  /** What each cluster must already have, by its name. */
  get requirements(): Record<string, Requirement[]> {
    return Object.fromEntries(this.stack.clusters.map((cluster) => [cluster.name, this.requirementsOf(cluster)]));
  }

  objectsOf(cluster: Cluster): readonly RecordedObject[] {
    return this.objects.get(cluster.id) ?? [];
  }

  requirementsOf(cluster: Cluster): Requirement[] {
    const stated = FEATURES.flatMap((feature) => feature.requirements(this.stack, cluster));
    return [...stated, ...impliedRequirements(cluster, this.objectsOf(cluster), stated)];
  }

  /** Each problem as text, with its file and line. */
  format(problems: readonly Problem[]): string[] {
    const placeOf = placesIn(this.sources);
    return problems.map((problem) =>
      formatProblem(withoutIncluded(problem, this.sources.included), placeOf(problem.path)),
    );
  }

  refuseErrors(problems: readonly Problem[]): void {
    if (problems.some(isError)) throw refusalOf(this.sources, problems);
  }
}

function placesIn(sources: Sources): (path: Path) => string | undefined {
  const locate = locator(sources.layers);
  return (path) => locate(path)?.place;
}

function refusalOf(sources: Sources, problems: readonly Problem[]): ProblemsError {
  const told = problems.map((problem) => withoutIncluded(problem, sources.included));
  return new ProblemsError(told, `Stack ${sources.stackName}`, placesIn(sources));
}

/** Merges, parses and checks. Throws one `ProblemsError` with every problem, if any is an error. */
export function loadStack(sources: Sources): { stack: Stack; warnings: Problem[] } {
  const { stack: parsed, problems } = parseStack(sources);
  const stack = parsed && emptyRetired(parsed);
  const all = [...problems, ...(stack ? checkStack(stack) : [])];
  if (!stack || all.some(isError)) throw refusalOf(sources, all);
  return { stack, warnings: all };
}

export async function plan(sources: Sources): Promise<Plan> {
  const { stack, warnings } = loadStack(sources);
  return new Plan(sources, stack, await recordStack(stack, sources.secrets), warnings);
}

/** Offline. The stack's name comes from the file's, unless it is given. */
export async function planFile(file: string, stackName?: string): Promise<Plan> {
  return plan(sourcesFromFile(file, stackName));
}
