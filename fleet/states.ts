/** Reads the Pulumi states of a fleet, with the user's own CLI and login. */
import { count, error, groupBy, type PlainObject, type Problem, STACK_ANNOTATION, valueAt } from "../components/common";
import { pulumiStackOf } from "./groups";
import type { Stack } from "./model";
import { run } from "./run";
import { splitStackName } from "./stack/group-files";

export interface StateResource extends PlainObject {
  readonly urn: string;
  readonly type: string;
  readonly id?: string;
  readonly custom?: boolean;
  readonly parent?: string;
  readonly provider?: string;
  readonly outputs?: PlainObject;
}

export interface State {
  readonly version: number;
  readonly deployment: PlainObject & {
    readonly resources?: readonly StateResource[];
    readonly pending_operations?: readonly unknown[];
  };
}

export function logicalNameOf({ urn }: Pick<StateResource, "urn">): string {
  return urn.split("::").slice(3).join("::");
}

export class States {
  /** `prefix` is what stands before a stack's name, as `acme/platform/`. */
  constructor(
    readonly folder: string,
    readonly prefix = "",
  ) {}

  pulumi(
    args: readonly string[],
    { input, cwd = this.folder, env }: { input?: string; cwd?: string; env?: NodeJS.ProcessEnv } = {},
  ): Promise<string> {
    return run(`"pulumi ${args.join(" ")}" failed.`, ["pulumi", ...args, "--non-interactive"], cwd, env, input);
  }

  /** The stacks that exist under the fleet's name or a group's. One may be a fleet of its own. */
  async list(fleet: string): Promise<string[]> {
    const [organization] = this.prefix.split("/");
    const flags = organization && organization !== "organization" ? ["--organization", organization] : [];
    const stacks: { name: string }[] = JSON.parse(await this.pulumi(["stack", "ls", "--json", ...flags]));
    // Pulumi Cloud writes the organization before a stack that is not in the default one.
    const own = stacks
      .map(({ name }) => name.split("/"))
      .filter((parts) => parts.length === 1 || parts[0] === organization);
    return own
      .map((parts) => parts.at(-1) ?? "")
      .filter((name) => name === fleet || splitStackName(name)?.fleet === fleet);
  }

  async export(stack: string, ...flags: readonly string[]): Promise<State> {
    return JSON.parse(await this.pulumi(["stack", "export", "--stack", this.prefix + stack, ...flags]));
  }

  /** Each secret reads `[secret]`. */
  async outputs(stack: string): Promise<PlainObject> {
    return JSON.parse(await this.pulumi(["stack", "output", "--json", "--stack", this.prefix + stack]));
  }
}

/** A cluster of which a stack's state holds Kubernetes objects. */
export interface Holding {
  readonly stack: string;
  readonly id: string;
  readonly objects: number;
}

/** Nothing for a state that is another fleet's. */
export function holdingsIn({ name: fleet, hub }: Stack, stack: string, { deployment }: State): Holding[] {
  const objects = (deployment.resources ?? []).filter(({ type }) => type.startsWith("kubernetes:"));
  const owners = objects.map((each) => valueAt(each, ["inputs", "metadata", "annotations", STACK_ANNOTATION]));
  if (stack !== fleet && owners.includes(stack)) return [];
  // A project's own program may have made objects under other names.
  const sites = (deployment.resources ?? []).map(logicalNameOf).filter((name) => name.endsWith("/cluster"));
  return Array.from(
    groupBy(objects, (each) => logicalNameOf(each).split("/")[0] ?? ""),
    ([id, own]) => ({ stack, id, objects: own.length }),
  ).filter(({ id }) => sites.includes(`${id}/cluster`) && (stack === fleet || id !== hub?.id));
}

export async function readHoldings(states: States, fleet: Stack, stacks: readonly string[]): Promise<Holding[]> {
  const holdings: Holding[] = [];
  // One at a time, since each state is megabytes.
  for (const stack of stacks) holdings.push(...holdingsIn(fleet, stack, await states.export(stack)));
  return holdings;
}

/** One deleted line is then enough to drop a cluster. */
export function guardsRemovals({ hasInventory, members, part }: Stack): boolean {
  return hasInventory || part?.group !== undefined || members.some(({ group }) => group !== undefined);
}

/** Refuses a cluster that is in another stack's state than the description says, or that the description has dropped. */
export function checkHoldings(fleet: Stack, holdings: readonly Holding[]): Problem[] {
  const members = new Map(fleet.members.map((member) => [member.id, member]));
  return holdings.flatMap(({ stack, id, objects }) => {
    const member = members.get(id);
    const home = member && pulumiStackOf(fleet.name, member);
    if (member && home !== stack) {
      const cause = `Cluster ${member.name} belongs in stack ${home}, and stack ${stack} still has it.`;
      return error(
        "would-lose",
        ["clusters", member.name, "group"],
        cause,
        `Run: flotilla move ${member.name} --stack ${fleet.name}`,
      );
    }
    if (member || (stack === fleet.name && !guardsRemovals(fleet))) return [];
    const isVanished = stack !== fleet.name && !fleet.members.some((each) => pulumiStackOf(fleet.name, each) === stack);
    const outcome = isVanished
      ? "Its whole group has vanished, so nothing would look after them."
      : "They would be deleted with no preflight.";
    const cause = `Cluster ${id} has left the fleet, and stack ${stack} still holds ${count(objects, "object")} of it. ${outcome}`;
    const fix =
      "Put it back with retire: true, or retire: dead if it is gone for good. Remove it after that run. If you renamed it, set its id to the old name.";
    return error("would-lose", ["clusters"], cause, fix);
  });
}
