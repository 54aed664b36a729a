/** What a stack's patches did while it was recorded, so that a problem can be placed at the patch that causes it. */
import {
  error,
  formatPath,
  Patcher,
  type PatchStep,
  type Path,
  type Problem,
  under,
  uniqueBy,
  valueAt,
} from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { resolved } from "../recording/record";
import { describeObject, type Manifest, type RecordedObject } from "../recording/recording";
import { warning } from "../warnings";
import { flawsIn } from "./check-shape";

/** `spec.containers.app.image`: an entry's index in the object is not its index in the patch, but its name is the same. */
function byNames(object: unknown, field: Path): string {
  const nameAt = (depth: number): unknown => valueAt(object, [...field.slice(0, depth + 1), "name"]);
  return formatPath(
    field.map((step, depth) =>
      typeof step === "number" && typeof nameAt(depth) === "string" ? `${nameAt(depth)}` : step,
    ),
  );
}

function checkStep({ before, after, placeOf }: PatchStep): Problem[] {
  const earlier = new Set(flawsIn(before).map(({ field, cause }) => `${byNames(before, field)} ${cause}`));
  return flawsIn(after).flatMap(({ field, kind, cause, fix }) => {
    const flaw = `${byNames(after, field)} ${cause}`;
    const whole = `After this patch, in ${describeObject(after as Manifest)}, ${flaw}.`;
    if (earlier.has(flaw)) return [];
    // The cluster may be newer than the models.
    if (kind === "unknown-field") return [warning("patch-unknown-field", placeOf(field), whole, fix)];
    return [error(kind, placeOf(field), whole, fix)];
  });
}

export class PatchHistory {
  private readonly patchers = new Map<Cluster, Patcher>();
  private readonly steps = new Map<Cluster, readonly PatchStep[]>();

  /** For the fleet that is recorded. It notes faults, so that one run shows them all. */
  readonly patcherOf = (cluster: Cluster): Patcher => {
    const patcher = new Patcher(cluster.patches, true);
    if (cluster.patches) this.patchers.set(cluster, patcher);
    return patcher;
  };

  /**
   * Call it after the recording. If there is an error, the recorded objects are unfit for any other check. `isComplete`
   * is false for a cluster with objects in another stack, which a patch may be for.
   */
  async check(isComplete: (cluster: Cluster) => boolean): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const [cluster, patcher] of this.patchers) {
      const steps = await resolved(patcher.steps);
      this.steps.set(cluster, steps);
      const ofShape = uniqueBy(steps.flatMap(checkStep).toReversed(), ({ path, fix }) => `${formatPath(path)} ${fix}`);
      problems.push(
        ...under(clusterPath(cluster), [...patcher.problems(isComplete(cluster)), ...ofShape.toReversed()]),
      );
    }
    return problems;
  }

  /** Runs `find` on a cluster's objects. What it would not have found before some patch gets the path of that patch. */
  blame<Found extends { readonly path?: Path }>(
    cluster: Cluster,
    objects: readonly RecordedObject[],
    find: (objects: readonly RecordedObject[]) => Found[],
  ): Found[] {
    const found = find(objects);
    const steps = this.steps.get(cluster) ?? [];
    if (found.length === 0 || steps.length === 0) return found;
    const culprits = new Map<Found, string>();
    let earlier = objects;
    for (const patch of [...new Set(steps.map((step) => step.patch))].sort().reverse()) {
      const undone = new Map(steps.filter((step) => step.patch === patch).map((step) => [step.resource, step.before]));
      earlier = earlier.map((object) => ({
        ...object,
        inputs: (undone.get(object.name) ?? object.inputs) as Manifest,
      }));
      const then = new Set(find(earlier).map((each) => JSON.stringify(each)));
      for (const each of found) if (!culprits.has(each) && !then.has(JSON.stringify(each))) culprits.set(each, patch);
    }
    return found.map((each) => {
      const patch = culprits.get(each);
      return patch === undefined ? each : { ...each, path: clusterPath(cluster, "patches", patch) };
    });
  }
}
