import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { mapValues, type PlainObject, sortedEntries, uniqueBy } from "../data";
import { formatPath, type Path } from "../paths";
import { error, formatProblem, isError, type Problem, ProblemsError } from "../problems";
import { commonWarning } from "../warnings";
import { Tokens } from "./deferred";
import { PatchFailure } from "./failure";
import { guard, guardSecret, placeIn } from "./guards";
import { applyJson } from "./json";
import { applyMerge } from "./merge";
import { mergeKeysOf } from "./merge-keys";
import { changedEntries, lostLabel, POD_LABELS, rolledByPatches } from "./pods";
import { type ParsedPatches, type Patch, type Target, targetOf } from "./schema";
import { describeIdentity, formatTarget, type Identity, identityOf, isTarget, nearestObject } from "./target";

/** One patch that has changed one object. */
export interface PatchStep {
  readonly patch: string;
  /** The resource's logical name. An object that is delivered has none. */
  readonly resource?: string;
  readonly before: PlainObject;
  readonly after: PlainObject;
  /** The path of the part of the patch that touches a field. It starts at `patches`. */
  placeOf(field: Path): Path;
}

const CHART = "kubernetes:helm.sh/";

function bodyOf(name: string, { json }: Patch): Path {
  return ["patches", name, json ? "json" : "merge"];
}

function applyPatch(patch: Patch, object: PlainObject, tokens: Tokens): PlainObject {
  const { merge = {}, json } = patch;
  const keys = mergeKeysOf(String(object.apiVersion), String(object.kind));
  guardSecret(patch, object);
  const result = json ? applyJson(object, json, tokens) : applyMerge(object, merge, keys);
  guard(patch, object, result);
  return result;
}

/** Pulumi's class for CRDs spells `x-kubernetes-` keys with underscores, and a patch spells them as Kubernetes does. */
function respelt(crd: PlainObject, from: string, to: string): PlainObject {
  const keys = new RegExp(`"x${from}kubernetes${from}[-\\w]+":`, "g");
  return JSON.parse(JSON.stringify(crd).replace(keys, (key) => key.replaceAll(from, to)));
}

/** Applies a set of patches to objects as they are made, and remembers what each has done. */
export class Patcher {
  readonly steps: PatchStep[] = [];
  private readonly patches: readonly { name: string; patch: Patch; target: Target }[];
  private readonly seen: { identity: Identity; object: PlainObject }[] = [];
  private readonly faults: Problem[] = [];
  private readonly configChanges = new Map<string, unknown[]>();
  private hasCharts = false;

  /** While `collects` is true, a patch that fails is left out and noted in `problems`. Otherwise it throws. */
  constructor(
    patches: ParsedPatches = {},
    private collects = false,
  ) {
    this.patches = sortedEntries(patches).map(([name, patch]) => ({ name, patch, target: targetOf(patch) }));
  }

  get hasPatches(): boolean {
    return this.patches.length > 0;
  }

  /** Returns the very same object if no patch changes it. `component` is its key in a stack. */
  apply<T extends object>(component: string, inputs: T, resource?: string): T {
    if (!this.hasPatches) return inputs;
    const tokens = new Tokens();
    const masked = tokens.mask(inputs as PlainObject);
    const original = masked.kind === "CustomResourceDefinition" ? respelt(masked, "_", "-") : masked;
    const identity = identityOf(component, inputs);
    this.seen.push({ identity, object: original });
    let object = original;
    for (const { name, patch } of this.patches.filter(({ target }) => isTarget(target, identity))) {
      const result = this.attempt(name, patch, identity, () => applyPatch(patch, object, tokens)) ?? object;
      if (isDeepStrictEqual(result, object)) continue;
      const placeOf = (field: Path): Path => [...bodyOf(name, patch), ...placeIn(patch, result, field)];
      this.steps.push({ patch: name, resource, before: tokens.unmask(object), after: tokens.unmask(result), placeOf });
      object = result;
    }
    const keyOf = (configMap: unknown): string => `${identity.namespace}/${configMap}`;
    if (identity.kind === "ConfigMap") this.configChanges.set(keyOf(identity.name), changedEntries(original, object));
    object = rolledByPatches(object, (configMap) => this.configChanges.get(keyOf(configMap)) ?? []);
    if (object === original) return inputs;
    return tokens.unmask(isDeepStrictEqual(original, masked) ? object : respelt(object, "-", "_")) as T;
  }

  /** Patches every Kubernetes object below the resource that gets it. `componentOf` takes a logical name. */
  transformation(componentOf: (resource: string) => string): pulumi.ResourceTransformation {
    return ({ type, name, props, opts }) => {
      this.hasCharts ||= type.startsWith(CHART);
      if (!type.startsWith("kubernetes:") || type.startsWith(CHART) || !props.kind) return undefined;
      const patched = this.apply(componentOf(name), props, name);
      // A resource has an output for each key, also for one without a value.
      return patched === props ? undefined : { props: { ...mapValues(props, () => undefined), ...patched }, opts };
    };
  }

  /** Call it once every object has been made. Each path starts at `patches`. Unless `hasSeenAll`, a patch may be idle. */
  problems(hasSeenAll = true): Problem[] {
    const failed = new Set(this.faults.map(({ path }) => path[1]));
    const idle = this.patches.filter(
      ({ name }) => hasSeenAll && !failed.has(name) && !this.steps.some(({ patch }) => patch === name),
    );
    const all = [
      ...this.faults,
      ...this.steps.flatMap((step) => this.checkPodLabels(step)),
      ...idle.map(({ name, target }) => this.explainIdle(name, target)),
    ];
    // A patch for many objects tends to fail on each in the same way.
    return uniqueBy(all.toReversed(), ({ path }) => formatPath(path)).toReversed();
  }

  /**
   * The options of a component that a program makes itself. Whether a patch matches is known only once the program has
   * made every child, so until then the component waits, and its children with it. A refusal thus registers nothing.
   */
  optionsOf(
    subject: string,
    component: string,
    { logWarnings }: { readonly logWarnings?: boolean },
    opts: pulumi.ComponentResourceOptions = {},
  ): pulumi.ComponentResourceOptions {
    if (!this.hasPatches) return opts;
    this.collects = true;
    const verdict = Promise.resolve().then(() => {
      this.collects = false;
      const problems = this.problems();
      if (problems.some(isError)) throw new ProblemsError(problems, subject);
      if (logWarnings !== false) for (const problem of problems) void pulumi.log.warn(formatProblem(problem, subject));
      return opts.dependsOn ?? [];
    });
    return {
      ...opts,
      dependsOn: verdict as Promise<pulumi.Resource[]>,
      transformations: [this.transformation(() => component), ...(opts.transformations ?? [])],
    };
  }

  private attempt(name: string, patch: Patch, identity: Identity, apply: () => PlainObject): PlainObject | undefined {
    try {
      return apply();
    } catch (failure) {
      if (!(failure instanceof PatchFailure)) throw failure;
      const cause = `This patch cannot be applied to ${describeIdentity(identity)}: ${failure.reason}.`;
      const problem = error(failure.code, [...bodyOf(name, patch), ...failure.path], cause, failure.fix);
      if (!this.collects) throw new ProblemsError([problem]);
      this.faults.push(problem);
      return undefined;
    }
  }

  private checkPodLabels({ before, after, placeOf }: PatchStep): Problem[] {
    const workload = identityOf("", before);
    return this.seen.flatMap(({ identity, object }) => {
      const label = identity.namespace === workload.namespace && lostLabel(object, before, after);
      if (!label) return [];
      const cause = `This patch changes the label ${label} on the pods of ${describeIdentity(workload)}, but ${describeIdentity(identity)} selects them by it.`;
      return [error("conflict", placeOf([...POD_LABELS, label]), cause, "Leave that label as it is, and add another.")];
    });
  }

  private explainIdle(name: string, target: Target): Problem {
    const identities = this.seen.map(({ identity }) => identity);
    const match = identities.find((identity) => isTarget(target, identity));
    if (match) {
      const cause = `This patch leaves ${describeIdentity(match)} as it is.`;
      const fix = "Check the names in it against flotilla render, or remove it.";
      return commonWarning("patch-changes-nothing", ["patches", name], cause, fix);
    }
    const near = nearestObject(target, identities);
    const fixes = [
      near ? `The nearest is ${formatTarget(near)}. Correct the target, or remove the patch.` : "Remove the patch.",
      ...(this.hasCharts || target.component === "charts"
        ? ["What a chart installs cannot be patched: set the chart's values."]
        : []),
    ];
    const cause = `Flotilla makes no object here that matches ${formatTarget(target)}.`;
    return error("unknown-name", ["patches", name, "target"], cause, fixes.join("\n"));
  }
}

/** A component's options for `super`, with which its `patches` reach its children. `component` is its key in a stack. */
export function withPatches(
  name: string,
  component: string,
  settings: { readonly patches?: ParsedPatches; readonly logWarnings?: boolean },
  opts?: pulumi.ComponentResourceOptions,
): pulumi.ComponentResourceOptions {
  return new Patcher(settings.patches).optionsOf(name, component, settings, opts);
}
