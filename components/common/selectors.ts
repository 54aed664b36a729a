import type { LabelSelector, NodeSelectorTerm } from "./scheduling";

type Labels = Readonly<Record<string, string>>;
type Expression = NonNullable<NodeSelectorTerm["matchExpressions"]>[number];

/** Kubernetes compares 64-bit integers, and anything else matches nothing. */
function integer(text = ""): bigint | undefined {
  return /^\d+$/.test(text) && BigInt(text) < 2n ** 63n ? BigInt(text) : undefined;
}

export function satisfies(labels: Labels, { key, operator, values = [] }: Expression): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  if (operator === "In" || operator === "NotIn") return values.includes(value) === (operator === "In");
  if (operator === "Exists" || operator === "DoesNotExist") return operator === "Exists";
  const [actual, bound] = [integer(value), integer(values[0])];
  return actual !== undefined && bound !== undefined && (operator === "Gt" ? actual > bound : actual < bound);
}

export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean {
  const exact = Object.entries(matchLabels).every(([key, value]) => labels[key] === value);
  return exact && matchExpressions.every((expression) => satisfies(labels, expression));
}
