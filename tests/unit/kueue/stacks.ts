/** Stacks for the Kueue tests, without the `flotilla:` prefix. */
import fc from "fast-check";
import { deepMerge, mapValues } from "../../../components/common";

/** A hub and two spokes, with `kueue` and `clusters` merged over them as a stack file would be. */
export function fleet(kueue = {}, clusters = {}) {
  const base = {
    kueue: {
      mode: "direct",
      flavors: { cpu: {}, a100: { nodeLabels: { accelerator: "a100" } } },
      queues: {
        batch: { namespaces: ["team-a"], flavors: ["cpu"] },
        training: { namespaces: ["team-b", "team-a"], flavors: ["a100"] },
      },
    },
    clusters: {
      hub: { role: "hub", context: "hub" },
      east: {
        context: "east",
        kueue: {
          quotas: {
            batch: { cpu: { cpu: 16, memory: "64Gi" } },
            training: { a100: { cpu: 64, memory: "256Gi", "nvidia.com/gpu": 8 } },
          },
        },
      },
      west: { context: "west", kueue: { quotas: { batch: { cpu: { cpu: "6500m", memory: "512Mi" } } } } },
    },
  };
  return deepMerge(base, { kueue, clusters });
}

export const numbered = (prefix, amount) => Array.from({ length: amount }, (_, index) => `${prefix}${index}`);

export const mapOf = (keys, value) => Object.fromEntries(keys.map((key, index) => [key, value(key, index)]));

/** One cluster with one queue of `flavors` flavors. Each has `resources` resources: the same ones, or its own. */
export function sized({ flavors, resources, shared }) {
  const names = numbered("f", flavors);
  const quota = (flavor) => mapOf(numbered(`example.com/${shared ? "" : flavor}r`, resources), () => 1);
  return {
    kueue: {
      mode: "local",
      flavors: mapOf(names, () => ({})),
      queues: { big: { namespaces: ["team-a"], flavors: names } },
    },
    clusters: { solo: { context: "solo", kueue: { quotas: { big: mapOf(names, quota) } } } },
  };
}

export const AT_THE_LIMITS = [
  { flavors: 64, resources: 8, shared: true },
  { flavors: 8, resources: 64, shared: true },
  { flavors: 16, resources: 16, shared: false },
];

const sometimes = (keys) => fc.record(keys, { requiredKeys: [], noNullPrototype: true });
const plain = (keys) => fc.record(keys, { noNullPrototype: true });
const rarely = (usual, ...odd) => fc.oneof({ arbitrary: usual, weight: 40 }, fc.constantFrom(...odd));
const dictionary = (keys, value, minKeys = 1) =>
  fc.dictionary(fc.constantFrom(...keys), value, { minKeys, maxKeys: keys.length, noNullPrototype: true });

export const amount = fc
  .tuple(
    fc.oneof(fc.nat(3000).map(String), fc.constantFrom("0", "1000", "1024", "0.5", ".25", "1.", "007", "1.953125")),
    fc.constantFrom("", "", "m", "k", "M", "G", "Ki", "Mi", "Gi", "Ti", "e3", "E-2"),
  )
  .map((parts) => parts.join(""));

const FLAVORS = ["a", "b.example", "c", "d"];
const effect = fc.constantFrom("NoSchedule", "PreferNoSchedule", "NoExecute");
const search = fc.constantFrom("TryNextFlavor", "TryNextFlavor", "MayStopSearch");

const flavor = sometimes({
  nodeLabels: rarely(
    dictionary(["zone", "example.com/kind"], fc.constantFrom("", "x", 1, true)),
    {},
    mapOf(numbered("l", 9), () => "x"),
  ),
  nodeTaints: fc.array(plain({ key: fc.constantFrom("a", "b", "c/d"), value: fc.constantFrom("", "x"), effect }), {
    maxLength: 2,
  }),
  tolerations: fc.array(
    rarely(
      fc.constantFrom(
        { operator: "Exists" },
        { key: "a", operator: "Exists", value: "" },
        { key: "a", value: "x", effect: "NoExecute", tolerationSeconds: 5 },
      ),
      {},
      { key: "a", tolerationSeconds: 5 },
    ),
    { maxLength: 3 },
  ),
}).chain((each) =>
  each.nodeLabels
    ? fc.constantFrom(each, { ...each, topologyName: "racks" })
    : rarely(fc.constant(each), { topologyName: "racks" }),
);

const queue = fc
  .tuple(
    plain({
      namespaces: fc.shuffledSubarray(["team-a", "team-b", "default"], { minLength: 1 }),
      flavors: fc.shuffledSubarray(FLAVORS, { minLength: FLAVORS.length }),
      cohort: fc.constantFrom("all", "all", "all", "other.example", null),
    }),
    sometimes({
      queueingStrategy: fc.constantFrom("StrictFIFO", "BestEffortFIFO"),
      stopPolicy: fc.constantFrom("None", "Hold", "HoldAndDrain"),
      fairSharing: plain({ weight: rarely(amount, "1n", "2n", "0.1n") }),
      flavorFungibility: sometimes({
        whenCanBorrow: search,
        whenCanPreempt: search,
        preference: fc.constantFrom(null, "BorrowingOverPreemption", "PreemptionOverBorrowing"),
      }),
      preemption: sometimes({
        withinClusterQueue: fc.constantFrom("Never", "LowerPriority", "LowerOrNewerEqualPriority"),
        reclaimWithinCohort: fc.constantFrom("Never", "LowerPriority", "Any"),
        borrowWithinCohort: fc.constantFrom(
          { policy: "Never" },
          { policy: "LowerPriority" },
          { policy: "LowerPriority", maxPriorityThreshold: -7 },
        ),
      }),
    }),
  )
  .map(([required, optional]) => ({ ...required, ...optional }));

const quota = rarely(
  fc.oneof(
    { arbitrary: amount, weight: 4 },
    plain({ nominalQuota: amount, borrowingLimit: amount }),
    amount.map((nominalQuota) => ({ nominalQuota, lendingLimit: nominalQuota })),
  ),
  { nominalQuota: "1k", lendingLimit: "1Ki" },
  "7Ei",
  "1e30",
);

const quotas = dictionary(FLAVORS, dictionary(["cpu", "memory", "example.com/fpga", "pods"], quota));

/** Fleets of one queue, of which many break one of Kueue's rules. */
export const anyFleet = plain({
  mode: fc.constantFrom("direct", "local"),
  flavors: plain(mapOf(FLAVORS, () => flavor)),
  queue,
  spokes: dictionary(["east", "west"], quotas),
}).map(({ mode, flavors, queue, spokes }) => ({
  kueue: { mode, flavors, queues: { any: queue } },
  clusters: {
    hub: { role: "hub", context: "hub" },
    ...mapValues(spokes, (byFlavor, context) => ({ context, kueue: { quotas: { any: byFlavor } } })),
  },
}));
