/** What a change means for the order of a deployment, and for the Pulumi stacks that a fleet is in. */
import { groupBy } from "../../../components/common";
import { pulumiStackOf } from "../../../fleet/groups";
import type { Comparison } from "../compare/comparison";
import type { Change } from "./changes";
import type { LinkChange } from "./links";
import type { Places } from "./places";
import type { Rotation } from "./rotations";

/** The clusters of one stack that change in one wave. */
export interface WaveStep {
  readonly wave: number;
  readonly stack: string;
  readonly clusters: readonly string[];
}

export interface Hazard {
  /**
   * `move`: they change stacks. `dropped`: they leave without being retired, in a fleet that refuses that. `vanished`:
   * likewise, with their whole group. `lock-out`: the hub's new key or endpoint may cut them off.
   */
  readonly kind: "move" | "dropped" | "vanished" | "lock-out";
  readonly clusters: readonly string[];
  readonly from?: string;
  readonly to?: string;
}

export function findOrder({ stack }: Comparison, changes: readonly Change[], places: Places): WaveStep[] {
  const changed = new Set(changes.map(({ cluster }) => cluster));
  const steps = [...places.after.values()]
    .filter(({ name, wave }) => changed.has(name) && wave !== undefined)
    .map(({ name, wave = 0, group }) => ({ name, wave, stack: pulumiStackOf(stack, { group }) }));
  return Array.from(groupBy(steps, ({ wave, stack }) => `${wave} ${stack}`).values(), (own) => ({
    wave: own[0].wave,
    stack: own[0].stack,
    clusters: own.map(({ name }) => name),
  })).sort((a, b) => a.wave - b.wave || a.stack.localeCompare(b.stack, "en"));
}

function findLeavers({ stack, after }: Comparison, changes: readonly Change[], places: Places): Hazard[] {
  const groups = new Set([...places.after.values()].map(({ group }) => group));
  const holding = new Set(changes.map(({ cluster }) => cluster));
  const all = [...places.before.values()].flatMap((old): (Omit<Hazard, "clusters"> & { name: string })[] => {
    const [now, from] = [places.after.get(old.id), pulumiStackOf(stack, old)];
    if (now)
      return now.group === old.group ? [] : [{ kind: "move", name: now.name, from, to: pulumiStackOf(stack, now) }];
    // A retired cluster has nothing left to change.
    if (!holding.has(old.name) || !(after.guardsRemovals || old.group)) return [];
    return [{ kind: old.group === undefined || groups.has(old.group) ? "dropped" : "vanished", name: old.name, from }];
  });
  return Array.from(groupBy(all, ({ kind, from, to }) => `${kind} ${from} ${to}`).values(), (own) => {
    const [{ name: _, ...shared }] = own;
    return { ...shared, clusters: own.map(({ name }) => name) };
  });
}

function findLockOut(
  rotations: readonly Rotation[],
  links: readonly LinkChange[],
  changes: readonly Change[],
  places: Places,
): Hazard[] {
  const hub = [...places.after.values()].find(({ role }) => role === "hub")?.name;
  const hasNewKey =
    rotations.some(({ cluster, credential }) => cluster === hub && credential === "wireguard") ||
    changes.some(
      ({ cluster, action, kind, object }) =>
        cluster === hub && action === "update" && kind === "Secret" && object.endsWith("/kilo-gateway"),
    );
  const hubEnds = links.flatMap(({ ends }) => ends).filter(({ cluster }) => cluster === hub);
  const hasMoved = hubEnds.some(({ before, after }) => before && after && before.endpoint !== after.endpoint);
  const exposed = [...places.after.values()].filter(({ id, mayNeedMesh }) => mayNeedMesh && places.before.has(id));
  return (hasNewKey || hasMoved) && exposed.length > 0
    ? [{ kind: "lock-out", clusters: exposed.map(({ name }) => name) }]
    : [];
}

/** A live review has the preflight's own verdict on these. */
export function findHazards(
  comparison: Comparison,
  {
    changes,
    rotations,
    links,
  }: { changes: readonly Change[]; rotations: readonly Rotation[]; links: readonly LinkChange[] },
  places: Places,
): Hazard[] {
  return comparison.base === undefined
    ? []
    : [...findLeavers(comparison, changes, places), ...findLockOut(rotations, links, changes, places)];
}

export function blocksDeployment({ kind }: Hazard): boolean {
  return kind !== "lock-out";
}
