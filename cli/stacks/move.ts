/** Moves clusters' state into the stack that their `group` names. Each step can be repeated. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { canonical, type PlainObject, UserError, unlessEmpty, valueAt } from "../../components/common";
import { groupsAmong, pulumiStackOf } from "../../fleet/groups";
import type { Cluster, Part } from "../../fleet/model";
import { type Plan, plan } from "../../fleet/plan";
import { clusterIdOf, isObject, type RecordedResource } from "../../fleet/recording/recording";
import { holdingsIn, logicalNameOf, type State } from "../../fleet/states";
import type { Backend } from "./backend";
import { type Cargo, type Side, withCargo, withoutCargo } from "./surgery";

const BACKUPS = join(".flotilla", "backups");

export interface Move {
  readonly from: Part;
  readonly to: Part;
  readonly clusters: readonly Cluster[];
}

/** What one stack's program registers. A group that has no cluster left registers nothing. */
async function registeredBy(whole: Plan, part: Part): Promise<readonly RecordedResource[]> {
  const isEmpty = whole.stack.clusters.every(({ group }) => group !== part.group);
  return isEmpty ? [] : (await plan({ ...whole.sources, problems: [], part })).recording.resources;
}

/** With its secrets encrypted, as the backend has them. The folder keeps itself out of git. */
async function backUp(backend: Backend, stack: string): Promise<string> {
  const folder = join(backend.folder, BACKUPS);
  const file = join(folder, `${stack}.${new Date().toISOString().replaceAll(":", "-")}.json`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, ".gitignore"), "*\n");
  writeFileSync(file, JSON.stringify(await backend.export(stack)), { mode: 0o600, flag: "wx" });
  return relative(".", file);
}

async function sideOf(backend: Backend, name: string, registered: readonly RecordedResource[]): Promise<Side> {
  const state = await backend.export(name, "--show-secrets");
  if (state.deployment.pending_operations?.length)
    throw new UserError(
      `Stack ${name} is being updated, or its last update was cut off. Nothing was moved.\n  Wait for it, or run: pulumi refresh --stack ${name}`,
    );
  return { name, state, wanted: new Set(registered.map((each) => each.name)) };
}

/** The secrets go through a pipe in plain text, and Pulumi encrypts them with the stack's own key. */
async function write(backend: Backend, stack: string, state: State): Promise<void> {
  if (!state.deployment.secrets_providers)
    throw new UserError(
      `The state of ${stack} names no key, so its secrets could not be encrypted. It was not changed.\n  Run pulumi refresh --stack ${stack}, and try again.`,
    );
  await backend.pulumi(["stack", "import", "--stack", backend.prefix + stack], { input: JSON.stringify(state) });
}

/** The state's own traits also name what the description no longer has. */
function cargoOf(
  { stack: { hub } }: Plan,
  ids: readonly string[],
  source: Side,
  arriving: readonly RecordedResource[],
): Cargo {
  const onHub = arriving.filter((each) => clusterIdOf(each) === hub?.id);
  const site = source.state.deployment.resources?.find((each) => logicalNameOf(each) === `${hub?.id}/cluster`);
  const traits = [
    ...Object.entries(site?.outputs?.traits ?? {}),
    ...onHub.map(({ name, traits }) => [name, traits] as const),
  ];
  return {
    ids,
    onHub: new Set(traits.filter(([, each]) => ids.includes(String(valueAt(each, ["heldFor"])))).map(([name]) => name)),
    hubFrame: new Set(
      onHub.filter((each) => !isObject(each) && /^(flotilla|pulumi):/.test(each.type)).map(({ name }) => name),
    ),
  };
}

function outputsOf({ stack }: Plan, { group }: Part): PlainObject {
  const groups = unlessEmpty(groupsAmong(stack.members));
  return group === undefined ? { groups } : canonical({ fleet: stack.name, hub: stack.hub?.name });
}

/** The destination gets them first. Until the source has let go, it refuses to run, and a second try only does that. */
export async function carryOut(
  whole: Plan,
  backend: Backend,
  { from, to, clusters }: Move,
  log: (line: string) => void,
): Promise<void> {
  const [fromName, toName] = [from, to].map((part) => pulumiStackOf(whole.stack.name, part)) as [string, string];
  const [leaving, arriving] = [await registeredBy(whole, from), await registeredBy(whole, to)];
  if (!(await backend.list(whole.stack.name)).includes(toName)) await backend.create({ ...to, name: toName });
  for (const name of [fromName, toName]) log(`Backed up ${name} to ${await backUp(backend, name)}`);
  const [source, destination] = await Promise.all([
    sideOf(backend, fromName, leaving),
    sideOf(backend, toName, arriving),
  ]);
  const ids = clusters.map(({ id }) => id);
  const arrived = holdingsIn(whole.stack, toName, destination.state).map(({ id }) => id);
  const missing = ids.filter((id) => !arrived.includes(id));
  if (missing.length > 0)
    await write(
      backend,
      toName,
      withCargo(destination, source, cargoOf(whole, missing, source, arriving), outputsOf(whole, to)),
    );
  await write(backend, fromName, withoutCargo(source, cargoOf(whole, ids, source, arriving), outputsOf(whole, from)));
  log(`Moved ${clusters.map(({ name }) => name).join(", ")} from ${fromName} to ${toName}. No cluster was changed.`);
}
