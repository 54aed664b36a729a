/** What a cluster must already have, once the stack's own objects are taken into account. */
import { describeRequirement, type Requirement, uniqueBy } from "../../components/common";
import type { Cluster } from "../model";
import type { FLEET_WARNINGS } from "../warnings";
import { Graph } from "./graph";
import { foreseenIn, installerOf } from "./installed";
import { isAddition, isProvider } from "./origin";
import { isCustom, type RecordedObject, stackKeyOf } from "./recording";
import { keyOf, makersAmong, referencesOf } from "./references";
import type { RecordedRelease } from "./releases";

const UNCHECKED: keyof typeof FLEET_WARNINGS = "may-come-later";

/** Requires the object, and each of these keys in it. */
function claimsOf(requirement: Requirement): string[] {
  const thing = describeRequirement(requirement);
  return [thing, ...((requirement.type === "object" && requirement.keys) || []).map((key) => `${thing} ${key}`)];
}

function mayComeFrom(source: string, requirement: Requirement): Requirement {
  const reason = `${requirement.reason}. ${source} may bring it, which cannot be checked before it is there`;
  return { ...requirement, reason, fix: `If it does not: ${requirement.fix}`, optional: true, code: UNCHECKED };
}

function mayComeFromCharts(charts: readonly RecordedRelease[], requirement: Requirement): Requirement {
  const names = charts.map(({ traits }) => traits?.addition).join(" or ");
  return { ...mayComeFrom(`The chart ${names}`, requirement), fromChart: true };
}

/** A Certificate or an ExternalSecret, for example, names the Secret that its controller will write. */
function writerOf(requirement: Requirement, objects: readonly RecordedObject[]): RecordedObject | undefined {
  if (requirement.type !== "object" || !["Secret", "ConfigMap"].includes(requirement.kind)) return undefined;
  return objects
    .filter((each) => isAddition(each) && isCustom(each.inputs))
    .filter(({ inputs }) => (inputs.metadata.namespace ?? requirement.namespace) === requirement.namespace)
    .find(({ inputs }) => JSON.stringify(inputs).includes(`:${JSON.stringify(requirement.name)}`));
}

/** Helm makes a chart's namespace. What else a chart makes is not known, so its absence is only a warning. */
function besideCharts(
  requirement: Requirement,
  earlier: readonly RecordedRelease[],
  all: readonly RecordedRelease[],
): Requirement[] {
  const isNamespace = requirement.type === "object" && requirement.kind === "Namespace";
  const home = all.filter(({ inputs }) => isNamespace && inputs.namespace === requirement.name);
  if (home.some((chart) => earlier.includes(chart))) return [];
  if (home[0]) {
    const fix = `Add after: [${home[0].traits?.addition}], since that chart makes it. Or declare the Namespace under objects.`;
    return [{ ...requirement, fix }];
  }
  if (earlier.length > 0) return [mayComeFromCharts(earlier, requirement)];
  const hint = all.length > 0 ? "\nIf a chart brings it, name that chart in this entry's after." : "";
  return [{ ...requirement, fix: `${requirement.fix}${hint}` }];
}

/** Requires what the objects refer to, such as a user's Secret, unless the stack makes it or `stated` has it. */
export function impliedRequirements(
  cluster: Cluster,
  objects: readonly RecordedObject[],
  stated: readonly Requirement[],
  releases: readonly RecordedRelease[] = [],
): Requirement[] {
  const makers = makersAmong(objects);
  const charts = releases.filter(isAddition);
  const graph = new Graph(charts.length > 0 ? [...objects, ...releases] : []);
  const firm = new Set(
    stated.filter((each) => !each.optional && !(each.type === "object" && each.ifPresent)).flatMap(claimsOf),
  );
  const open = [...objects, ...releases.flatMap(foreseenIn)].flatMap((object) => {
    const unmet = referencesOf(cluster, object)
      .filter((each) => !makers.has(keyOf(each)) && !installerOf(each, releases))
      .filter((each) => !claimsOf(each).every((claim) => firm.has(claim)));
    if (!isAddition(object)) return unmet;
    const before = graph.allBefore(object.name, () => true);
    const earlier = charts.filter(({ name }) => before.has(name));
    return unmet.flatMap((each) => {
      const writer = writerOf(each, objects)?.inputs;
      return writer ? mayComeFrom(`${writer.kind} ${writer.metadata.name}`, each) : besideCharts(each, earlier, charts);
    });
  });
  return uniqueBy(open, (each) => [...claimsOf(each), each.optional].join());
}

/**
 * What a feature requires, less what the stack provides. A controller fills a custom resource in, so that is inspected
 * once it exists. An API may come from a chart that the feature's own release comes after.
 */
export function lessProvided(
  stated: Readonly<Record<string, readonly Requirement[]>>,
  objects: readonly RecordedObject[],
  releases: readonly RecordedRelease[],
): Requirement[] {
  const makers = makersAmong(objects.filter(isProvider));
  return Object.entries(stated).flatMap(([key, requirements]) => {
    const own = releases.filter((release) => stackKeyOf(release) === key);
    const earlier = releases.filter(({ name }) => own.some(({ options }) => options.dependsOn.includes(name)));
    return requirements.flatMap((each): Requirement | Requirement[] => {
      if (installerOf(each, releases)) return [];
      if (makers.has(keyOf(each)))
        return each.type === "object" && each.inspect && isCustom(each) ? { ...each, ifPresent: true } : [];
      return each.type === "api" && earlier.length > 0 ? mayComeFromCharts(earlier, each) : each;
    });
  });
}
