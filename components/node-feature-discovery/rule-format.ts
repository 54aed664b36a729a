/** One rule of a NodeFeatureRule, in upstream's format. Its name is its key. */
import { z } from "zod";
import { labelKey, matching, refusal, scalarText, taint } from "../common";

/** What each source of the worker offers to rules. */
export const FEATURES = {
  cpu: ["coprocessor", "cpuid", "cstate", "model", "pstate", "rdt", "security", "sst", "topology"],
  kernel: ["config", "enabledmodule", "kvm", "loadedmodule", "selinux", "version"],
  local: ["feature", "label"],
  memory: ["hugepages", "numa", "nv", "swap"],
  network: ["device", "virtual"],
  pci: ["device"],
  storage: ["block"],
  system: ["dmiid", "name", "osrelease"],
  usb: ["device"],
} as const;

/** What the rules before this one have set. */
export const EARLIER_RULES = "rule.matched";

/** The least and the most values that each operator takes. */
const OPERATORS = {
  In: [1, Infinity],
  NotIn: [1, Infinity],
  InRegexp: [1, Infinity],
  Exists: [0, 0],
  DoesNotExist: [0, 0],
  Gt: [1, 1],
  Ge: [1, 1],
  Lt: [1, 1],
  Le: [1, 1],
  GtLt: [2, 2],
  GeLe: [2, 2],
  IsTrue: [0, 0],
  IsFalse: [0, 0],
} as const;

type Operator = keyof typeof OPERATORS;

const expression = z
  .strictObject({
    op: z.enum(Object.keys(OPERATORS) as [Operator, ...Operator[]]).describe("How the value is compared."),
    value: z.array(scalarText()).optional().describe("What it is compared with."),
    type: z.literal("version").optional().describe("Compares as versions, not as whole numbers."),
  })
  .refine(
    ({ op, value = [] }) => value.length >= OPERATORS[op][0] && value.length <= OPERATORS[op][1],
    refusal(
      "The values do not fit the operator.",
      "In, NotIn and InRegexp take one or more. Gt, Ge, Lt and Le take one, GtLt and GeLe two, and the others none.",
    ),
  )
  .refine(
    ({ op, value = [], type }) =>
      !/^[GL]/.test(op) || value.every((each) => (type ? /^\d+(\.\d+){0,2}/ : /^[-+]?\d+$/).test(each)),
    refusal("This operator compares whole numbers.", "Give one. For a value such as 6.1, add type: version."),
  );

const names = Object.entries(FEATURES).flatMap(([source, features]) => features.map((each) => `${source}.${each}`));

const matchFeatures = z.array(
  z.strictObject({
    feature: z.enum([EARLIER_RULES, ...names]).describe("What the worker has found."),
    matchExpressions: z.record(z.string(), expression).optional().describe("A condition for each of its elements."),
    matchName: expression.optional().describe("A condition on the names of its elements."),
  }),
);

const outputValue = scalarText(
  matching(
    "([A-Za-z0-9]([-\\w.]{0,61}[A-Za-z0-9])?)?|@\\w+\\.\\w+\\..+",
    "a label's value or a reference",
    "Use at most 63 letters, digits, and inner hyphens, underscores and dots. Or name what was found, as @kernel.version.major.",
  ),
);

export const rule = z.strictObject({
  labels: z
    .record(labelKey, outputValue)
    .optional()
    .describe("A key without a prefix gets `feature.node.kubernetes.io/`."),
  labelsTemplate: z.string().optional().describe("A Go template that gives further labels, one `key=value` a line."),
  annotations: z
    .record(labelKey, scalarText(z.string().max(1024)))
    .optional()
    .describe("Annotations of the node."),
  extendedResources: z.record(labelKey, outputValue).optional().describe("Resources that the node then offers."),
  taints: z.array(taint).optional().describe("Taints of the node. The worker tolerates them."),
  vars: z.record(z.string(), scalarText()).optional().describe("Values for later rules alone."),
  varsTemplate: z.string().optional().describe("A Go template that gives further `vars`."),
  matchFeatures: matchFeatures.optional().describe("A node must meet all of these."),
  matchAny: z
    .array(z.strictObject({ matchFeatures: matchFeatures.describe("One alternative.") }))
    .optional()
    .describe("A node must also meet one of these."),
});

export type Rule = z.output<typeof rule>;
