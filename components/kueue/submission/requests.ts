/** What a Job asks for, in CEL. Each amount is the least with which Kueue could admit it. */
import { KUEUE_GROUP } from "../frameworks";
import { PODS } from "../quotas";
import { literal, type Validation, type Variable } from "./cel";

/** With it, Kueue admits a Job with fewer pods if all do not fit. */
const PARTIAL = `object.metadata.?annotations[?${literal(`${KUEUE_GROUP}/job-min-parallelism`)}]`;

function amountOf(text: string): string {
  return `quantity(string(${text})).asApproximateFloat()`;
}

/** A limit stands in for a missing request. */
function requestOf(container: string, resource: string): string {
  const [requested, limited] = ["requests", "limits"].map((part) => `${container}.?resources.?${part}[?${resource}]`);
  return amountOf(`${requested}.or(${limited}).orValue("0")`);
}

export const JOB_VARIABLES: readonly Variable[] = [
  { name: "pod", expression: "object.spec.template.spec" },
  { name: "starters", expression: "variables.pod.?initContainers.orValue([])" },
  {
    name: "lasting",
    expression: 'variables.pod.containers + variables.starters.filter(c, c.?restartPolicy.orValue("") == "Always")',
  },
  { name: "parallelism", expression: "int(object.spec.?parallelism.orValue(1))" },
  {
    name: "count",
    expression: `[variables.parallelism, int(object.spec.?completions.orValue(variables.parallelism)), int(${PARTIAL}.orValue(string(variables.parallelism)))].min()`,
  },
];

/** `variables.need` then has the Job's total of each of `resources`, in their order. */
export function needVariables(resources: readonly string[]): Variable[] {
  const ofPod = "variables.pod.?resources.?requests[?r]";
  const together = `([0.0] + variables.lasting.map(c, ${requestOf("c", "r")})).sum()`;
  const ofContainers = `([${together}] + variables.starters.map(c, ${requestOf("c", "r")})).max()`;
  const perPod = `r == ${literal(PODS)} ? 1.0 : ${ofPod}.hasValue() ? ${amountOf(`${ofPod}.value()`)} : ${ofContainers}`;
  return [
    { name: "resources", expression: literal(resources) },
    { name: "need", expression: `variables.resources.map(r, double(variables.count) * (${perPod}))` },
  ];
}

/** Finds a resource that the Job asks for, and whose name is none of `known` and starts with none of `prefixes`. */
export function unknownResource(
  known: readonly string[],
  prefixes: readonly string[],
  outcome: string,
): { variable: Variable; validation: Validation } {
  const isKnown = [`r in ${literal(known)}`, ...prefixes.map((prefix) => `r.startsWith(${literal(prefix)})`)];
  const names = ["requests", "limits"].map((part) => `c.?resources.?${part}.orValue({}).map(r, string(r))`);
  const ofEach = `(${names.join(" + ")}).filter(r, !(${isKnown.join(" || ")}) && ${requestOf("c", "r")} > 0.0)`;
  return {
    variable: {
      name: "unknown",
      expression: `(variables.lasting + variables.starters).map(c, ${ofEach}).filter(found, size(found) > 0)`,
    },
    validation: {
      expression: "variables.count == 0 || size(variables.unknown) == 0",
      messageExpression: `"This Job asks for " + variables.unknown[0][0] + ${literal(`, of which no spoke has quota${outcome}`)}`,
    },
  };
}
