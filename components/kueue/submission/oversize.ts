/** Refuses a Job that no spoke could ever admit. It would otherwise hold the hub's quota for good. */
import Big from "big.js";
import { isSize, shortName } from "../../common";
import { speltFor } from "../amounts";
import { addressOf, type LocalQueue } from "../local-queues";
import { limitsPods, type Pool } from "../pools";
import { PODS } from "../quotas";
import type { Reach } from "../reach";
import { double, JOB_ADDRESS, listOf, literal, type Policy, type Validation } from "./cel";
import { JOB_VARIABLES, needVariables, unknownResource } from "./requests";

/** CEL adds in floating point, where three times 0.1 is more than 0.3. */
const SLACK = "1.000000001";

/** The API server parses 100,000 characters of an expression. */
const MOST_CHARACTERS = 90_000;

/** Which of a Job's requests are held against the quotas. */
export interface Judged {
  /** Those that some quota in the fleet names. */
  readonly resources: readonly string[];
  /** If Kueue's configuration is known: the starts of the names that it does not count. It counts all others. */
  readonly uncounted?: readonly string[];
}

/** The most of each resource that one flavor gives a job. One that is missing has no limit. */
type Limits = ReadonlyMap<string, Big>;

/** The most that any flavor of the spoke gives, or nothing for no limit. */
function mostOn(reach: Reach, resource: string): Big | undefined {
  if (resource === PODS && !limitsPods(reach)) return undefined;
  const amounts = reach.groups.flat().flatMap((flavor) => flavor.amounts.get(resource) ?? []);
  return amounts.reduce((most, amount) => (amount.gt(most) ? amount : most), new Big(0));
}

function ceilingOn(reach: Reach, resources: readonly string[]): Limits {
  return new Map(
    resources.flatMap((resource) => {
      const most = mostOn(reach, resource);
      return most ? [[resource, most]] : [];
    }),
  );
}

/** A Job fits if each list has an entry that it keeps to. The ceiling covers resources of which the spoke has none. */
function choicesOn(reach: Reach, resources: readonly string[]): Limits[][] {
  const groups = reach.groups.filter((flavors) => flavors.length > 1);
  return [[ceilingOn(reach, resources)], ...groups.map((flavors) => flavors.map(({ amounts }) => amounts))];
}

/** Each of the limits becomes a map from a resource's index. Spokes that are alike stand once. */
function spokesExpression(spokes: readonly Limits[][][], resources: readonly string[]): string {
  const mapOf = (limits: Limits): string => {
    const entries = resources.flatMap((resource, index) => {
      const most = limits.get(resource);
      return most ? `${index}: ${double(most)}` : [];
    });
    return `{${entries.join(", ")}}`;
  };
  return listOf([...new Set(spokes.map((groups) => listOf(groups.map((flavors) => listOf(flavors.map(mapOf))))))]);
}

function shown(resource: string, index: number): string {
  const need = `variables.need[${index}]`;
  return isSize(resource)
    ? `string(int(${need} / 1048576.0)) + ${literal(`Mi of ${resource}`)}`
    : `string(double(int(${need} * 1000.0 + 0.5)) / 1000.0) + ${literal(` of ${resource}`)}`;
}

/** For the usual case, in which one resource alone is too much for every spoke. */
function tooMuchOf({ name, reaches, spokes }: Pool, resource: string, index: number): Validation[] {
  const amounts = reaches.flatMap((reach) => mostOn(reach, resource) ?? []);
  if (amounts.length < reaches.length) return [];
  const most = amounts.reduce((one, other) => (other.gt(one) ? other : one));
  const why = most.eq(0)
    ? `no spoke has quota of that in queue ${name}.`
    : `the most that one spoke can give it in queue ${name} is ${speltFor(resource, most)}, on ${spokes[amounts.indexOf(most)]}. A Job runs on one spoke.`;
  return [
    {
      expression: `variables.need[${index}] <= ${double(most)} * ${SLACK}`,
      messageExpression: `"This Job asks for " + ${shown(resource, index)} + ${literal(`, and ${why}`)}`,
    },
  ];
}

function fitsAsWhole(pool: Pool): Validation {
  const fits = `limits.all(i, variables.need[i] <= limits[i] * ${SLACK})`;
  const why = `No one spoke of queue ${pool.name} has a flavor with room for all that this Job asks for, though each amount alone would fit. To see the quotas, run: flotilla queues`;
  return {
    expression: `variables.spokes.exists(spoke, spoke.all(choices, choices.exists(limits, ${fits})))`,
    messageExpression: literal(why),
  };
}

/** `localQueues` are those of the stack that feed the pool. */
export function oversizePolicy(pool: Pool, localQueues: readonly LocalQueue[], judged: Judged): Policy {
  const { resources, uncounted } = judged;
  const choices = pool.reaches.map((reach) => choicesOn(reach, resources));
  const exact = spokesExpression(choices, resources);
  const ceilings = choices.map((groups) => groups.slice(0, 1));
  const others = uncounted ? [unknownResource(resources, uncounted, ".")] : [];
  return {
    name: shortName(`fit-${pool.name}`),
    action: "Deny",
    namespaces: [...new Set(localQueues.map(({ namespace }) => namespace))],
    condition: `${JOB_ADDRESS} in ${literal(localQueues.map(addressOf))}`,
    variables: [
      ...JOB_VARIABLES,
      ...needVariables(resources),
      { name: "spokes", expression: exact.length > MOST_CHARACTERS ? spokesExpression(ceilings, resources) : exact },
      ...others.map(({ variable }) => variable),
    ],
    // The submitter sees the first that fails.
    validations: [
      ...resources.flatMap((resource, index) => tooMuchOf(pool, resource, index)),
      ...others.map(({ validation }) => validation),
      fitsAsWhole(pool),
    ],
  };
}
