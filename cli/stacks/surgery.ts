/** Takes clusters out of one Pulumi state and puts them into another. `pulumi state move` would lose their parents. */
import {
  canonical,
  isPlainObject,
  mapValues,
  type PlainObject,
  uniqueBy,
  unlessEmpty,
  valueAt,
} from "../../components/common";
import { logicalNameOf, type State, type StateResource } from "../../fleet/states";

const ROOT_TYPE = "pulumi:pulumi:Stack";
const FRAME_TYPES = /^(flotilla:|pulumi:providers:)/;

/** One stack's side of a move. */
export interface Side {
  readonly name: string;
  readonly state: State;
  /** The logical names that its program registers. */
  readonly wanted: ReadonlySet<string>;
}

export interface Cargo {
  readonly ids: readonly string[];
  /** The logical names of the hub's objects that exist for these clusters. */
  readonly onHub: ReadonlySet<string>;
  /** Those of the hub's provider and components, as far as the destination has them too. They are copied. */
  readonly hubFrame: ReadonlySet<string>;
}

function resourcesOf({ state }: Side): readonly StateResource[] {
  return state.deployment.resources ?? [];
}

function isCargo({ ids, onHub }: Cargo, resource: StateResource): boolean {
  const name = logicalNameOf(resource);
  return onHub.has(name) || ids.some((id) => name.startsWith(`${id}/`));
}

/** A provider is named by its URN and its id. */
function providerUrn({ provider }: StateResource): string | undefined {
  return provider?.slice(0, provider.lastIndexOf("::"));
}

function withResources({ state }: Side, resources: readonly StateResource[]): State {
  // Pulumi refuses a state in which a resource names one that does not stand before it.
  const earlier = new Set<unknown>();
  const known = (urns: unknown): unknown => (Array.isArray(urns) ? urns.filter((urn) => earlier.has(urn)) : urns);
  const linked = resources.map((resource) => {
    const { dependencies, propertyDependencies: byProperty } = resource;
    const links = {
      dependencies: known(dependencies),
      propertyDependencies: isPlainObject(byProperty) ? mapValues(byProperty, known) : undefined,
    };
    earlier.add(resource.urn);
    return { ...resource, ...links };
  });
  return { ...state, deployment: { ...state.deployment, resources: linked } };
}

function entriesOf(root: StateResource | undefined, keeps: (id: unknown) => boolean): PlainObject {
  const entries = Object.entries((root?.outputs?.clusters ?? {}) as PlainObject);
  return Object.fromEntries(entries.filter(([, entry]) => keeps(valueAt(entry, ["id"]))));
}

function behindIn(root: StateResource | undefined): string[] {
  return (root?.outputs?.behind ?? []) as string[];
}

/** The source's resources as the destination would name them. Helm releases' URNs stand in the outputs too. */
function renamed(source: Side, destination: Side): StateResource[] {
  const root = resourcesOf(source).find(({ type }) => type === ROOT_TYPE)?.urn ?? "";
  const [from, to] = [source, destination].map(({ name }) => `urn:pulumi:${name}::`) as [string, string];
  const rename = (_: string, value: unknown): unknown => {
    if (typeof value !== "string" || !value.startsWith(from)) return value;
    const rest = value.slice(from.length);
    return to + (value === root ? rest.slice(0, -source.name.length) + destination.name : rest);
  };
  return JSON.parse(JSON.stringify(resourcesOf(source)), rename);
}

/** `outputs` are those that tell which of the fleet's stacks it is. */
export function withCargo(destination: Side, source: Side, cargo: Cargo, outputs: PlainObject): State {
  const all = renamed(source, destination);
  const byUrn = new Map(all.map((each) => [each.urn, each]));
  const needed = new Set<StateResource>();
  const need = (resource: StateResource | undefined): void => {
    if (!resource || needed.has(resource)) return;
    needed.add(resource);
    for (const urn of [resource.parent, providerUrn(resource)]) need(byUrn.get(urn ?? ""));
  };
  for (const each of all) if (isCargo(cargo, each) || cargo.hubFrame.has(logicalNameOf(each))) need(each);

  // A run that has left the cluster out has made its fence here.
  const staying = resourcesOf(destination).filter((each) => !isCargo(cargo, each));
  const present = new Map(staying.map((each) => [each.urn, each]));
  const arriving = all
    .filter((each) => needed.has(each) && !present.has(each.urn))
    .map((each) => {
      const provider = present.get(providerUrn(each) ?? "");
      return provider ? { ...each, provider: `${provider.urn}::${provider.id}` } : each;
    });
  const [oldRoot, ownRoot] = [all, staying].map((some) => some.find(({ type }) => type === ROOT_TYPE));
  const moved = entriesOf(oldRoot, (id) => cargo.ids.includes(String(id)));
  const behind = unlessEmpty(
    uniqueBy([...behindIn(ownRoot), ...behindIn(oldRoot).filter((name) => name in moved)], String),
  );
  const rootOutputs = canonical({
    ...ownRoot?.outputs,
    ...outputs,
    behind,
    clusters: { ...entriesOf(ownRoot, () => true), ...moved },
  });
  return withResources(
    destination,
    [...staying, ...arriving].map((each) => (each.type === ROOT_TYPE ? { ...each, outputs: rootOutputs } : each)),
  );
}

export function withoutCargo(source: Side, cargo: Cargo, outputs: PlainObject): State {
  const named = new Set<unknown>();
  // Backwards, so that a wave or a provider goes once nothing that stays names it.
  const staying = resourcesOf(source)
    .toReversed()
    .filter((each) => {
      const isIdle = FRAME_TYPES.test(each.type) && !source.wanted.has(logicalNameOf(each)) && !named.has(each.urn);
      if (isCargo(cargo, each) || isIdle) return false;
      named.add(each.parent).add(providerUrn(each));
      return true;
    })
    .toReversed();
  const withOutputs = (root: StateResource): StateResource => {
    const [clusters, moved] = [false, true].map((isMoved) =>
      entriesOf(root, (id) => cargo.ids.includes(String(id)) === isMoved),
    );
    const behind = unlessEmpty(behindIn(root).filter((name) => !(moved && name in moved)));
    return { ...root, outputs: canonical({ ...root.outputs, ...outputs, behind, clusters }) };
  };
  return withResources(
    source,
    staying.map((each) => (each.type === ROOT_TYPE ? withOutputs(each) : each)),
  );
}
