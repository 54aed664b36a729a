/** Keeps a run from deleting, or making a second time, a cluster that has changed stacks or left the fleet. */
import type { Problem } from "../components/common";
import { groupsAmong, ownClusters, pulumiStackOf } from "./groups";
import type { Seen } from "./live/preflight";
import { checkRemovals, type LastUp, stackPrefix } from "./memory";
import type { Stack } from "./model";
import { checkHoldings, guardsRemovals, readHoldings, States } from "./states";

/** The outputs only raise the suspicion. They may be older than the state, which is then read with Pulumi's CLI. */
export async function checkWhereabouts(
  stack: Stack,
  { memory, groups: oldGroups }: LastUp,
  seen: readonly Seen[],
): Promise<Problem[]> {
  if (!guardsRemovals(stack) && oldGroups.length === 0) return checkRemovals(stack, memory);
  const [own, groups] = [new Set(ownClusters(stack).map(({ id }) => id)), groupsAmong(stack.members)];
  const hasLeavers = [...memory].some(([id, { holdsObjects }]) => holdsObjects && !own.has(id));
  const vanished = oldGroups
    .filter((group) => !groups.includes(group))
    .map((group) => pulumiStackOf(stack.name, { group }));
  const isSplit = groups.length + oldGroups.length > 0;
  const arrivals = seen.filter(
    ({ cluster, isDeployed }) => isSplit && isDeployed && own.has(cluster.id) && !memory.has(cluster.id),
  );
  if (!hasLeavers && vanished.length === 0 && arrivals.length === 0) return [];

  const [states, running] = [new States(stack.folder, stackPrefix()), pulumiStackOf(stack.name, stack.part ?? {})];
  const suspects = (await states.list(stack.name)).filter(
    (name) => arrivals.length > 0 || name === running || vanished.includes(name),
  );
  const holdings = (await readHoldings(states, stack, suspects)).filter(
    (each) => each.stack === running || vanished.includes(each.stack) || own.has(each.id),
  );
  return [...checkHoldings(stack, holdings), ...(guardsRemovals(stack) ? [] : checkRemovals(stack, memory))];
}
