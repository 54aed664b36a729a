/** A queue's reach on a cluster: the most that it can hold there while all others are idle, borrowing included. */
import Big from "big.js";
import { groupBy, parseQuantity } from "../common";
import { counted, least, sumOf } from "./amounts";
import { lineOf } from "./cohorts";
import { cohortSharesOf, type ResourceGroup, resourceGroupsOf, type Share, sharesOf } from "./quotas";
import type { Quota } from "./schema/quotas";
import type { Capacity, SharedSettings } from "./settings";

export interface FlavorReach {
  readonly name: string;
  /** For each resource of its group. */
  readonly amounts: ReadonlyMap<string, Big>;
}

export interface Reach {
  readonly share: Share;
  /** A job takes all that it needs of one group from one of that group's flavors. */
  readonly groups: readonly (readonly FlavorReach[])[];
}

/** A queue or a cohort. */
interface Member {
  /** Its name, if it is a cohort. */
  readonly cohort?: string;
  readonly parent?: string;
  /** By `keyOf`. */
  readonly quotas: ReadonlyMap<string, Quota>;
}

function keyOf(flavor: string, resource: string): string {
  return `${flavor} ${resource}`;
}

function memberOf(parent: string | undefined, groups: readonly ResourceGroup[]): Member {
  const flavors = groups.flatMap((group) => group.flavors);
  const quotas = flavors.flatMap(({ name, resources }) =>
    resources.map((each) => [keyOf(name, each.name), each] as const),
  );
  return { parent, quotas: new Map(quotas) };
}

function amountIn({ quotas }: Member, key: string, part: keyof Quota): Big | undefined {
  const text = quotas.get(key)?.[part];
  return text === undefined ? undefined : parseQuantity(text);
}

/** The queues and cohorts of one cluster, with Kueue's rules for lending among them. */
class Tree {
  private readonly children: ReadonlyMap<string, readonly Member[]>;
  private readonly totals = new Map<string, Big>();

  constructor(
    private readonly cohorts: ReadonlyMap<string, Member>,
    queues: readonly Member[],
  ) {
    this.children = groupBy([...cohorts.values(), ...queues], ({ parent = "" }) => parent);
  }

  /** What it keeps for itself, and as much of what its parent can reach as it may borrow. */
  reach(member: Member, key: string): Big {
    const [held, parent] = [this.held(member, key), this.cohorts.get(member.parent ?? "")];
    if (!parent) return held;
    const unlimited = held.minus(this.lent(member, key)).plus(this.reach(parent, key));
    return least(unlimited, amountIn(member, key, "borrowingLimit")?.plus(held));
  }

  private lent(member: Member, key: string): Big {
    return least(this.held(member, key), amountIn(member, key, "lendingLimit"));
  }

  /** Its own quota, and what its children lend to it. */
  private held(member: Member, key: string): Big {
    const own = amountIn(member, key, "nominalQuota") ?? new Big(0);
    if (member.cohort === undefined) return own;
    const memo = keyOf(member.cohort, key);
    const total =
      this.totals.get(memo) ??
      own.plus(sumOf((this.children.get(member.cohort) ?? []).map((child) => this.lent(child, key))));
    this.totals.set(memo, total);
    return total;
  }
}

function cohortsOf(settings: SharedSettings, capacity: Capacity, shares: readonly Share[]): Map<string, Member> {
  const groups = new Map(cohortSharesOf(capacity).map((each) => [each.name, resourceGroupsOf(each)]));
  const cohorts = new Map<string, Member>();
  for (const first of [...shares.map(({ queue }) => queue.cohort), ...groups.keys()]) {
    const line = lineOf(settings, first);
    for (const [index, name] of line.entries())
      if (!cohorts.has(name)) cohorts.set(name, { ...memberOf(line[index + 1], groups.get(name) ?? []), cohort: name });
  }
  return cohorts;
}

/** For each queue in which the cluster has quota. */
export function reachOn(settings: SharedSettings, capacity: Capacity): Reach[] {
  const shares = sharesOf(settings, capacity.quotas);
  const queues = shares.map((share) => {
    const groups = resourceGroupsOf(share);
    return { share, groups, member: memberOf(share.queue.cohort, groups) };
  });
  const tree = new Tree(
    cohortsOf(settings, capacity, shares),
    queues.map(({ member }) => member),
  );
  return queues.map(({ share, groups, member }) => ({
    share,
    groups: groups.map(({ coveredResources, flavors }) =>
      flavors.map(({ name }) => ({
        name,
        amounts: new Map(coveredResources.map((each) => [each, counted(each, tree.reach(member, keyOf(name, each)))])),
      })),
    ),
  }));
}
