import { z } from "zod";
import { dnsLabel, labelKey, labels, labelValue, refusal, scalarText } from "./schema";

const effect = z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]);

export const taint = z.strictObject({ key: labelKey, value: labelValue.optional(), effect });

export const toleration = z
  .strictObject({
    key: labelKey.optional(),
    operator: z.enum(["Equal", "Exists"]).optional(),
    value: labelValue.optional(),
    effect: effect.optional(),
    tolerationSeconds: z.int().optional(),
  })
  .refine(
    ({ key, operator }) => key !== undefined || operator === "Exists",
    refusal("A toleration without a key must have the operator Exists.", "Add a key, or operator: Exists."),
  )
  .refine(
    ({ operator, value }) => operator !== "Exists" || !value,
    refusal("The operator Exists takes no value.", "Remove the value, or use operator: Equal."),
  )
  .refine(
    (each) => each.tolerationSeconds === undefined || each.effect === "NoExecute",
    refusal("tolerationSeconds applies to NoExecute alone.", "Add effect: NoExecute, or remove tolerationSeconds."),
  );

function valuesFitOperator({ operator, values = [] }: { operator: string; values?: string[] }): boolean {
  if (operator === "Gt" || operator === "Lt") return values.length === 1 && /^\d+$/.test(values[0] ?? "");
  return (operator === "In" || operator === "NotIn") === values.length > 0;
}

const VALUES_RULE = refusal(
  "The values do not fit the operator.",
  "In and NotIn take one value or more, Exists and DoesNotExist none, and Gt and Lt one whole number.",
);
const SET_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"] as const;

function expressions<const Operator extends string>(operators: readonly Operator[]) {
  const expression = z.strictObject({
    key: labelKey,
    operator: z.enum(operators),
    values: z.array(labelValue).optional(),
  });
  return z.array(expression.refine(valuesFitOperator, VALUES_RULE)).optional();
}

export const labelSelector = z.strictObject({
  matchLabels: labels.optional(),
  matchExpressions: expressions(SET_OPERATORS),
});

const nodeSelectorTerm = z.strictObject({
  matchExpressions: expressions([...SET_OPERATORS, "Gt", "Lt"]),
  matchFields: z
    .array(
      z.strictObject({
        key: z.literal("metadata.name"),
        operator: z.enum(["In", "NotIn"]),
        values: z.array(scalarText()).length(1),
      }),
    )
    .optional(),
});

const weight = z.int().min(1).max(100);

const podAffinityTerm = z.strictObject({
  topologyKey: labelKey,
  labelSelector: labelSelector.optional(),
  namespaces: z.array(dnsLabel).optional(),
  namespaceSelector: labelSelector.optional(),
  matchLabelKeys: z.array(labelKey).optional(),
  mismatchLabelKeys: z.array(labelKey).optional(),
});

const podAffinity = z.strictObject({
  requiredDuringSchedulingIgnoredDuringExecution: z.array(podAffinityTerm).optional(),
  preferredDuringSchedulingIgnoredDuringExecution: z.array(z.strictObject({ weight, podAffinityTerm })).optional(),
});

export const affinity = z.strictObject({
  nodeAffinity: z
    .strictObject({
      requiredDuringSchedulingIgnoredDuringExecution: z
        .strictObject({ nodeSelectorTerms: z.array(nodeSelectorTerm).min(1) })
        .optional(),
      preferredDuringSchedulingIgnoredDuringExecution: z
        .array(z.strictObject({ weight, preference: nodeSelectorTerm }))
        .optional(),
    })
    .optional(),
  podAffinity: podAffinity.optional(),
  podAntiAffinity: podAffinity.optional(),
});

export type Taint = z.output<typeof taint>;
export type Toleration = z.output<typeof toleration>;
export type LabelSelector = z.output<typeof labelSelector>;
export type NodeSelectorTerm = z.output<typeof nodeSelectorTerm>;
export type Affinity = z.output<typeof affinity>;

/** Labels and annotations that a component needs on nodes, by node name. */
export type NodeMarks = Readonly<
  Record<string, { readonly labels?: Record<string, string>; readonly annotations?: Record<string, string> }>
>;

export function tolerates(given: Toleration, { key, value = "", effect }: Taint): boolean {
  return (
    (given.effect ?? effect) === effect &&
    (given.key ?? key) === key &&
    (given.operator === "Exists" || (given.value ?? "") === value)
  );
}
