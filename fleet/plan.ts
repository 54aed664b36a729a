/** The way from a stack's sources to its plan: merge, parse, check, record. */

import * as pulumi from "@pulumi/pulumi";
import {
  formatProblem,
  isError,
  type Problem,
  ProblemsError,
  placeholder,
  type Requirement,
} from "../components/common";
import { isAccepted } from "./accept";
import { checkStack } from "./check";
import { needsOf } from "./features";
import { mayNeedMesh } from "./features/kilo/hub-change";
import { type FleetArgs, fleetInSteps } from "./fleet";
import { groupsAmong, isOwn, isWhole, ownClusters, pulumiStackOf } from "./groups";
import { checkLoginsUsed } from "./logins/check";
import { foldAlike } from "./many";
import type { Cluster } from "./model";
import { PatchHistory } from "./patches/history";
import { checkContents, type LookInside } from "./recording/check-contents";
import { checkDuplicates } from "./recording/check-duplicates";
import { checkMet } from "./recording/check-met";
import { checkPods } from "./recording/check-pods";
import { impliedRequirements, lessProvided } from "./recording/implied";
import { type Order, orderOf, withOrder } from "./recording/order";
import { record } from "./recording/record";
import { objectsByCluster, type RecordedCluster, type RecordedObject, type Recording } from "./recording/recording";
import { type RecordedRelease, releasesByCluster } from "./recording/releases";
import { checkStackSecrets, namingStack } from "./recording/sections";
import { emptyRetired } from "./retire";
import { withoutIncluded } from "./stack/included";
import type { FullCluster, FullStack } from "./stack/schema";
import { mergeSources, type Settings } from "./stack/settings";
import { type Sources, secretsOf, sourcesFromFile } from "./stack/sources";
import { parseStack } from "./stack/stack";
import { guardsRemovals } from "./states";
import { checkConventions } from "./user-features/conventions";

/** The problems as a user gets them: each with its file and line, and with no text of an included file. */
function placedIn({ included, placeOf, rows }: Settings, problems: readonly Problem[]): Problem[] {
  return problems.map((problem) => {
    const [top, name] = problem.path;
    const [place, row] = [
      problem.place ?? placeOf(problem.path),
      top === "clusters" ? rows?.get(String(name)) : undefined,
    ];
    return { ...withoutIncluded(problem, included), place, ...(row && !place?.startsWith(`${row}:`) && { row }) };
  });
}

/** A stack's run shows the warnings of its own clusters. The fleet's own stack also shows those of the whole. */
function concerns(stack: FullStack, { severity, path: [top, name] }: Problem): boolean {
  if (severity === "error" || top === undefined) return true;
  return isOwn(stack, (top === "clusters" && stack.members.find((each) => each.name === name)) || {});
}

function unaccepted(stack: FullStack | undefined, problems: readonly Problem[]): Problem[] {
  return problems.filter((problem) => !(stack && isAccepted(stack, problem)));
}

function refusalOf(settings: Settings, stack: FullStack | undefined, problems: readonly Problem[]): ProblemsError {
  const subject = `Stack ${pulumiStackOf(settings.stackName, settings.part ?? {})}`;
  return new ProblemsError(placedIn(settings, unaccepted(stack, problems)), subject, undefined, foldAlike);
}

/** What each feature requires of the cluster, by its key. */
function statedBy(stack: FullStack, cluster: Cluster): Record<string, Requirement[]> {
  return Object.fromEntries(
    stack.catalog.features.map((feature) => [feature.key, feature.requirements?.(stack, cluster) ?? []]),
  );
}

/** A stack that has passed every check that needs no cluster, and what it would deploy. */
export class Plan {
  readonly warnings: readonly Problem[];
  /** The warnings that `accept` leaves out. */
  readonly accepted: readonly Problem[];
  readonly recording: Recording;
  /** What the recording's `dependsOn` has gained for the sake of `objects` and `charts`. */
  readonly order: Order;
  private readonly objects: ReadonlyMap<string, readonly RecordedObject[]>;
  private readonly releases: ReadonlyMap<string, readonly RecordedRelease[]>;

  /** Throws a `ProblemsError` if the recorded objects, or `earlier`, have an error. */
  constructor(
    readonly sources: Settings,
    readonly stack: FullStack,
    recorded: Recording,
    earlier: readonly Problem[],
    private readonly patches = new PatchHistory(),
  ) {
    const own = ownClusters(stack);
    const { order, problems: ofOrder } = orderOf(own, recorded, (cluster) => statedBy(stack, cluster));
    this.order = order;
    this.recording = withOrder(recorded, order);
    this.objects = objectsByCluster(this.recording);
    this.releases = releasesByCluster(this.recording);
    const inCharts = own.flatMap((each) => checkContents(each, this.objectsOf(each), this.releasesOf(each)));
    const found = own.flatMap((cluster) =>
      [checkPods, checkDuplicates].flatMap((check) => this.findIn(cluster, (objects) => check(cluster, objects))),
    );
    const ofFeatures = stack.catalog.features.flatMap((feature) => {
      const needs = needsOf(feature, stack);
      return own.flatMap((each) =>
        this.findIn(each, (objects) => feature.checkObjects?.(stack, each, objects, needs) ?? []),
      );
    });
    const ofMet = own.flatMap((each) =>
      this.findIn(each, (objects) => checkMet(each, objects, () => Object.values(statedBy(stack, each)).flat())),
    );
    const all = [
      ...earlier,
      ...ofOrder,
      ...ofMet,
      ...found,
      ...inCharts,
      ...ofFeatures,
      ...(isWhole(stack) ? checkLoginsUsed(stack, this.recording) : []),
      ...checkStackSecrets(sources, stack, this.recording),
    ];
    this.warnings = unaccepted(stack, all);
    this.accepted = all.filter((problem) => isAccepted(stack, problem));
    this.refuseErrors(this.warnings);
  }

  /** What each cluster must already have, by its name. */
  get requirements(): Record<string, Requirement[]> {
    return Object.fromEntries(ownClusters(this.stack).map((cluster) => [cluster.name, this.requirementsOf(cluster)]));
  }

  objectsOf(cluster: Cluster): readonly RecordedObject[] {
    return this.objects.get(cluster.id) ?? [];
  }

  releasesOf(cluster: Cluster): readonly RecordedRelease[] {
    return this.releases.get(cluster.id) ?? [];
  }

  requirementsOf(cluster: Cluster): Requirement[] {
    const [byKey, releases] = [statedBy(this.stack, cluster), this.releasesOf(cluster)];
    const stated = Object.values(byKey).flat();
    return [
      ...lessProvided(byKey, this.objectsOf(cluster), releases),
      ...this.findIn(cluster, (objects) => impliedRequirements(cluster, objects, stated, releases)),
    ];
  }

  /** What is found only because of a patch is placed at that patch. */
  private findIn<Found extends Problem | Requirement>(
    cluster: Cluster,
    find: (objects: readonly RecordedObject[]) => Found[],
  ): Found[] {
    return this.patches.blame(cluster, this.objectsOf(cluster), find);
  }

  /** Each problem with its file and line. */
  placed(problems: readonly Problem[]): Problem[] {
    return placedIn(this.sources, problems);
  }

  /** Each problem as text, less the warnings that the stack accepts. */
  format(problems: readonly Problem[]): string[] {
    return foldAlike(this.placed(unaccepted(this.stack, problems))).map((problem) => formatProblem(problem));
  }

  refuseErrors(problems: readonly Problem[]): void {
    if (problems.some(isError)) throw refusalOf(this.sources, this.stack, problems);
  }
}

/** Merges, parses and checks. Throws one `ProblemsError` with every problem, if any is an error. */
export function loadStack(sources: Sources): { settings: Settings; stack: FullStack; warnings: Problem[] } {
  const settings = mergeSources(sources);
  const { stack: parsed, problems } = parseStack(settings);
  const stack = parsed && emptyRetired(parsed);
  const groups = groupsAmong(settings.members).filter((group) => (sources.part ?? { group }).group === group);
  const all = [
    ...problems,
    ...groups.flatMap((group) => sources.groupFile?.(group)?.problems ?? []),
    ...(stack
      ? checkStack(stack)
          .filter((each) => concerns(stack, each))
          .map((each) => namingStack(stack, each))
      : []),
  ];
  if (!stack || all.some(isError)) throw refusalOf(settings, stack, all);
  return { settings, stack, warnings: all };
}

/** A fleet's arguments with placeholders for all that only a real run knows. */
export function offlineArgs(stack: FullStack, sources: Sources): FleetArgs {
  return {
    stack,
    access: ({ id }) => ({ kubeconfig: placeholder(id, "kubeconfig"), server: `https://${id}.placeholder.invalid` }),
    secret: (name, { group }) =>
      pulumi.secret(placeholder("secrets", name, secretsOf(sources, group).secrets[name] ?? "")),
  };
}

function recordedCluster(cluster: FullCluster): RecordedCluster {
  const { id, name, role, context, wave, group } = cluster;
  return { id, name, role, context, wave, ...(group && { group }), ...(mayNeedMesh(cluster) && { mayNeedMesh: true }) };
}

export async function plan(sources: Sources, lookInside?: LookInside): Promise<Plan> {
  const { settings, stack, warnings: ofSettings } = loadStack(sources);
  const patches = new PatchHistory();
  const recording = await record(
    pulumiStackOf(stack.name, stack.part ?? {}),
    fleetInSteps({ ...offlineArgs(stack, sources), patcherOf: patches.patcherOf }),
    stack.project,
  );
  const warnings = [
    ...ofSettings,
    ...checkConventions(stack, recording),
    ...(await patches.check((cluster) => isWhole(stack) || cluster !== stack.hub)),
  ];
  if (warnings.some(isError)) throw refusalOf(settings, stack, warnings);
  const clusters = ownClusters(stack).map(recordedCluster);
  const inside = (await lookInside?.(recording, stack)) ?? { recording, problems: [] };
  return new Plan(
    settings,
    stack,
    { ...inside.recording, clusters, ...(guardsRemovals(stack) && { guardsRemovals: true }) },
    [...warnings, ...inside.problems],
    patches,
  );
}

/** Offline. The stack's name comes from the file's, unless it is given. */
export async function planFile(file: string, stackName?: string, lookInside?: LookInside): Promise<Plan> {
  return plan(sourcesFromFile(file, stackName), lookInside);
}
