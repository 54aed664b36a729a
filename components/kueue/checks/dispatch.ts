/** Rules on the queues that a hub dispatches. */
import { dnsLabel, error, type Problem, type Problems, parseQuantity, sortedEntries, under } from "../../common";
import { TOO_LARGE } from "../amounts";
import { dispatchCheckName, HUB_FLAVOR, topologyFlavorName } from "../hub-manifests";
import { flavorOn, usesIn } from "../narrow";
import { placementCheckName } from "../ocm/manifests";
import { nominalSums, type Pool, poolsOf, type Route } from "../pools";
import { entryOf, flavorNamesOf, sharesOf } from "../quotas";
import { dispatchShape } from "../schema/queues";
import type { Capacity, SharedSettings } from "../settings";
import { warning } from "../warnings";
import { atMost, MOST } from "./capacity";

type Spokes = Readonly<Record<string, Capacity>>;

const MOST_SPOKES = 20;

function* checkPool(pool: Pool): Problems {
  const { name, spokes, quota, topologies } = pool;
  if (spokes.length > MOST_SPOKES) {
    const cause = `${spokes.length} spokes have quota in this queue, and MultiKueue dispatches to at most ${MOST_SPOKES}.`;
    const fix = `Split it: add a queue such as ${name}-2 with the same namespaces and flavors, and move to it the quotas of ${spokes.slice(MOST_SPOKES).join(", ")}.`;
    yield error("too-large", [], cause, fix);
  }
  if (!dnsLabel.safeParse(name).success) {
    const cause = "The name of a queue that the hub dispatches has at most 63 characters, and no dot.";
    yield error("invalid-value", [], cause, "Rename it.");
  }
  const resources = Object.keys(quota).length;
  yield* atMost([], resources, MOST.resourcesInGroup, "resources in the hub's one flavor");
  if (topologies.length > 0)
    yield* atMost(
      [],
      resources * (topologies.length + 1),
      MOST.pairsInGroup,
      "pairs of flavor and resource on the hub",
    );
  for (const [resource, sum] of Object.entries(nominalSums(pool))) {
    const cause = `The spokes' quotas of ${resource} add up to more than Kueue can count.`;
    if (parseQuantity(sum).gte(TOO_LARGE)) yield error("too-large", [], cause, "Keep their sum below 8Ei.");
  }
}

/** A flavor on the hub whose Topology is missing would stop the whole queue, so only a declared one gets there. */
function* checkUndeclaredTopologies(settings: SharedSettings, spokes: Spokes, routes: readonly Route[]): Problems {
  const names = new Set(routes.map(({ name }) => name));
  const missing = new Map<string, string>();
  for (const spoke of Object.values(spokes)) {
    for (const flavor of flavorNamesOf(sharesOf(settings, spoke.quotas).filter(({ name }) => names.has(name)))) {
      const topology = flavorOn(settings, spoke, flavor)?.topologyName;
      if (topology !== undefined && !Object.hasOwn(settings.topologies, topology)) missing.set(flavor, topology);
    }
  }
  for (const [flavor, topology] of missing) {
    const cause = `The hub does not know the topology ${topology}, so it never admits a job that asks for one of its levels.`;
    const fix = `Add ${topology} to topologies, with the levels that it has on the spokes.`;
    yield warning("kueue-topology-not-on-hub", ["flavors", flavor, "topologyName"], cause, fix);
  }
}

function* checkReservedNames(settings: SharedSettings, pools: readonly Pool[]): Problems {
  const cause = "The hub needs this name for an object by which it dispatches.";
  for (const name of pools.flatMap((pool) => [dispatchCheckName(pool.name), placementCheckName(pool.name)]))
    if (Object.hasOwn(settings.admissionChecks, name))
      yield error("duplicate", ["admissionChecks", name], cause, "Rename it.");
}

/** Paths start at the map that holds `queues`. */
export function checkPools(settings: SharedSettings, spokes: Spokes): Problem[] {
  const pools = poolsOf(settings, spokes);
  return [
    ...pools.flatMap((pool) => under(["queues", pool.name], checkPool(pool))),
    ...checkUndeclaredTopologies(settings, spokes, pools),
    ...checkReservedNames(settings, pools),
  ];
}

/** In mode local. */
export function checkNoDispatch(settings: SharedSettings): Problem[] {
  const holders = [
    { path: [], holder: settings },
    ...sortedEntries(settings.queues).map(([name, holder]) => ({ path: ["queues", name], holder })),
  ];
  const cause = "This applies only to a hub that dispatches, and the mode is local.";
  return holders.flatMap(({ path, holder }) =>
    (Object.keys(dispatchShape) as (keyof typeof dispatchShape)[])
      .filter((key) => holder[key] !== undefined)
      .map((key) => error("no-effect", [...path, key], cause, "Remove this key. null removes an inherited one.")),
  );
}

function* checkHubChecks(settings: SharedSettings, { ownChecks }: Capacity, { name }: Route): Problems {
  for (const [index, use] of usesIn(entryOf(ownChecks, name)).entries()) {
    const path = ["ownChecks", name, index];
    const fix = "Move it to the queue's admissionChecks, or to a spoke.";
    if (use.onFlavors || entryOf(settings.admissionChecks, use.name)?.provisioningRequestConfig)
      yield error(
        "no-effect",
        path,
        `The hub sends the jobs of queue ${name} on, and gives them no flavor or node.`,
        fix,
      );
  }
}

/** The hub's own capacity beside the queues that it dispatches. Paths start at the map that holds its `quotas`. */
export function* checkBesideRoutes(settings: SharedSettings, hub: Capacity, routes: readonly Route[]): Problems {
  const reserved = [HUB_FLAVOR, ...Object.keys(settings.topologies).map(topologyFlavorName)];
  for (const { name, flavors } of sharesOf(settings, hub.quotas)) {
    const route = routes.find((each) => each.name === name);
    const cause = `A queue runs its jobs either on the hub or on spokes, and ${route?.spokes[0]} has quota in this one.`;
    if (route) yield error("conflict", ["quotas", name], cause, "Give the hub a queue of its own.");
    for (const flavor of flavors.filter((each) => reserved.includes(each.name)))
      yield error(
        "duplicate",
        ["quotas", name, flavor.name],
        "The hub dispatches with a flavor of this name.",
        "Rename the flavor.",
      );
  }
  for (const route of routes) yield* checkHubChecks(settings, hub, route);
}
