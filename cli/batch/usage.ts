/** How full each queue is. */
import { compareText, groupBy, parseQuantity } from "../../components/common";
import { dispatchCheckName, KUEUE_API, sharesOf, UNLIMITED_PODS } from "../../components/kueue";
import { dispatches, routesIn, settingsOf } from "../../fleet/features/kueue/members";
import type { Cluster } from "../../fleet/features/kueue/schema";
import type { KubeClient, LiveObject } from "../../fleet/live/client";
import { conditionOf } from "../status/health";
import { table } from "../table";
import { type Batch, FORBIDDEN, ifAllowed, known } from "./visit";

const KIND = { apiVersion: KUEUE_API, kind: "ClusterQueue" };
const BAR_WIDTH = 10;

interface Flavors<Amounts> {
  readonly name: string;
  readonly resources: readonly ({ readonly name: string } & Amounts)[];
}

export interface ClusterQueue extends LiveObject {
  readonly spec?: {
    readonly cohortName?: string;
    readonly stopPolicy?: string;
    readonly admissionChecksStrategy?: { readonly admissionChecks?: readonly { readonly name: string }[] };
    readonly resourceGroups?: readonly {
      readonly flavors: readonly Flavors<{ nominalQuota: string; borrowingLimit?: string }>[];
    }[];
  };
  readonly status?: {
    readonly flavorsReservation?: readonly Flavors<{ total?: string; borrowed?: string }>[];
    readonly pendingWorkloads?: number;
    readonly reservingWorkloads?: number;
    readonly admittedWorkloads?: number;
  };
}

interface ResourceUsage {
  readonly flavor: string;
  readonly resource: string;
  readonly quota: string;
  /** By the jobs that hold quota, borrowing included. */
  readonly used: string;
  readonly borrowed: string;
}

/** One queue on one cluster. */
export interface Usage {
  readonly queue: string;
  readonly cluster: string;
  readonly cohort?: string;
  /** Its jobs run on spokes, and are counted there too. */
  readonly dispatches: boolean;
  readonly state: "open" | "held" | "inactive";
  readonly running: number;
  /** For quota, for a check or for a spoke. */
  readonly waiting: number;
  readonly resources: readonly ResourceUsage[];
}

function resourcesOf({ spec, status }: ClusterQueue): ResourceUsage[] {
  const flavors = (spec?.resourceGroups ?? []).flatMap((group) => group.flavors);
  return flavors.flatMap(({ name: flavor, resources }) =>
    resources.flatMap(({ name: resource, nominalQuota, borrowingLimit }) => {
      const held = status?.flavorsReservation?.find(({ name }) => name === flavor)?.resources;
      const { total: used = "0", borrowed = "0" } = held?.find(({ name }) => name === resource) ?? {};
      // These only fill up a group of flavors.
      const isShut = nominalQuota === "0" && used === "0" && (borrowingLimit === "0" || !spec?.cohortName);
      const isFiller = isShut || (resource === "pods" && nominalQuota === UNLIMITED_PODS);
      return isFiller ? [] : [{ flavor, resource, quota: String(nominalQuota), used, borrowed }];
    }),
  );
}

export function isHeld({ spec }: Pick<ClusterQueue, "spec">): boolean {
  return (spec?.stopPolicy ?? "None") !== "None";
}

export function usageOf(cluster: string, object: ClusterQueue): Usage {
  const { metadata, spec, status } = object;
  const { pendingWorkloads = 0, reservingWorkloads = 0, admittedWorkloads: running = 0 } = status ?? {};
  const checks = spec?.admissionChecksStrategy?.admissionChecks ?? [];
  return {
    queue: metadata.name,
    cluster,
    cohort: spec?.cohortName,
    dispatches: checks.some(({ name }) => name === dispatchCheckName(metadata.name)),
    state: isHeld(object) ? "held" : conditionOf(object, "Active")?.status === "True" ? "open" : "inactive",
    running,
    waiting: pendingWorkloads + reservingWorkloads - running,
    resources: resourcesOf(object),
  };
}

/** All of a cluster's queues. A tenant may not list them, and gets those of the stack that it may read. */
export async function readUsage(
  { stack, kueue }: Batch,
  cluster: Cluster,
  client: KubeClient,
): Promise<{ usages: Usage[]; isPartial: boolean }> {
  const listed = await ifAllowed(client.list(KIND));
  const names = [
    ...(dispatches(kueue, cluster) ? routesIn(stack).keys() : []),
    ...sharesOf(kueue, settingsOf(cluster).quotas).map(({ name }) => name),
  ];
  const isPartial = listed === FORBIDDEN;
  const queues = isPartial ? await Promise.all(names.map((name) => ifAllowed(client.get({ ...KIND, name })))) : listed;
  return { usages: queues.flatMap((each) => known(each) ?? []).map((each) => usageOf(cluster.name, each)), isPartial };
}

/** A little use shows as one block, and only a full queue as all of them. A plus stands for more than the quota. */
function barOf({ quota, used }: ResourceUsage): string {
  const [whole, part] = [parseQuantity(quota), parseQuantity(used)];
  const share = (): number => Math.max(1, part.times(BAR_WIDTH).div(whole).round(0, 0).toNumber());
  const filled = part.eq(0) ? 0 : part.gte(whole) ? BAR_WIDTH : share();
  return "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled) + (part.gt(whole) ? "+" : "");
}

function rowsOf({ cluster, dispatches, state, running, waiting, resources }: Usage): string[][] {
  const head = [state === "open" ? cluster : `${cluster} (${state})`, String(running), String(waiting)];
  // The hub's own amounts are a multiple of the spokes', and would read as capacity.
  if (dispatches || resources.length === 0) return [[...head, dispatches ? "all spokes" : ""]];
  return resources.map((each, index) => [
    ...(index === 0 ? head : ["", "", ""]),
    each.flavor === resources[index - 1]?.flavor ? "" : each.flavor,
    ...[each.resource, barOf(each), each.used, each.quota, each.borrowed === "0" ? "" : each.borrowed],
  ]);
}

export function usageTable(usages: readonly Usage[]): string {
  const queues = [...groupBy(usages, ({ queue }) => queue)].sort(([a], [b]) => compareText(a, b));
  return table([
    ["QUEUE", "CLUSTER", "RUNNING", "WAITING", "FLAVOR", "RESOURCE", "", "USED", "QUOTA", "BORROWED"],
    ...queues.flatMap(([queue, own]) => own.flatMap(rowsOf).map((row, index) => [index === 0 ? queue : "", ...row])),
  ]);
}
