/** Which of a fleet's stacks run, and in what order. */
import pLimit from "p-limit";
import { suggest, UserError } from "../../components/common";
import { attachmentsOf } from "../../fleet/features";
import { batchesOf, type Section, sectionsOf } from "../../fleet/groups";
import { hubOutputsIn } from "../../fleet/memory";
import type { Plan } from "../../fleet/plan";
import { checkHoldings, readHoldings } from "../../fleet/states";
import { suppliedSecret } from "../live-stack";
import type { StackOptions } from "../stack-option";
import type { Backend } from "./backend";
import { digester, standingOf } from "./inputs";

export interface ScheduleOptions extends StackOptions {
  readonly parallel: number;
  readonly only?: readonly string[];
  readonly newHub?: boolean;
  readonly behind?: boolean;
  readonly all?: boolean;
}

export interface Job extends Section {
  readonly digest: string;
  readonly exists: boolean;
  /** Why it does not run. */
  readonly skip?: string;
  /** The clusters that its last update left out. Read only for `--behind`. */
  readonly behind: readonly string[];
}

/** The groups build on what the hub's stack gives them, so it goes first if that is missing or about to change. */
async function isHubFirst(
  { stack }: Plan,
  backend: Backend,
  existing: readonly string[],
  options: StackOptions,
): Promise<boolean> {
  const attachments = attachmentsOf(stack);
  if (attachments.length === 0 || stack.clusters.every(({ group }) => group === undefined)) return false;
  const outputs = existing.includes(stack.name)
    ? hubOutputsIn((await backend.outputs(stack.name)).clusters, stack)
    : undefined;
  const secret = (name: string): Promise<string> => suppliedSecret(name, { fleet: stack.name }, options);
  const verdicts = attachments.map(
    async (each) => !each.isReady(outputs) || (await each.isOutdated?.(stack, { outputs, secret })),
  );
  return (await Promise.all(verdicts)).some(Boolean);
}

function chosenAmong(sections: readonly Section[], only: readonly string[] | undefined): readonly Section[] {
  const names = sections.map(({ name }) => name);
  for (const name of only ?? [])
    if (!names.includes(name)) throw new UserError(`The fleet has no stack "${name}".\n  ${suggest(name, names)}`);
  return sections.filter(({ name }) => only?.includes(name) ?? true);
}

export async function behindIn(backend: Backend, stack: string): Promise<string[]> {
  return ((await backend.outputs(stack)).behind ?? []) as string[];
}

/** A catch-up may bring a site only to what the rest of its stack has, and only once the earlier waves have that too. */
function catchUpSkip(behind: readonly string[], standing: string, earlier: string | undefined): string | undefined {
  if (behind.length === 0) return "nobody is behind";
  if (standing === "changed") return "it has other changes, or its last update failed: run flotilla up";
  return earlier && `${earlier} comes first, and has changes: run flotilla up`;
}

/** Throws if a state holds a cluster that does not belong in it. It creates and changes nothing. */
export async function schedule(plan: Plan, backend: Backend, options: ScheduleOptions): Promise<Job[][]> {
  const { stack } = plan;
  const [existing, digestOf] = await Promise.all([backend.list(stack.name), digester(plan, backend)]);
  const [sections, limit] = [sectionsOf(stack), pLimit(options.parallel)];
  const hubFirst = !options.behind && (await isHubFirst(plan, backend, existing, options));
  const chosen = options.newHub
    ? sections.filter(({ group }) => hubFirst && group === undefined)
    : chosenAmong(sections, options.only);
  const read = await limit.map(chosen, async (section) => {
    const [digest, exists] = [digestOf(section), existing.includes(section.name)];
    const standing = standingOf(exists ? await backend.lastUpdate(section.name) : undefined, digest);
    return {
      ...section,
      digest,
      exists,
      standing,
      behind: options.behind && exists ? await behindIn(backend, section.name) : [],
    };
  });
  const jobs = read.map(({ standing, ...job }): Job => {
    if (!options.behind) return { ...job, skip: standing === "current" && !options.all ? "unchanged" : undefined };
    const earlier = read.find((each) => each.standing === "changed" && each.firstWave < job.lastWave);
    return { ...job, skip: catchUpSkip(job.behind, standing, earlier?.name) };
  });

  const suspects = existing.filter(
    (name) => !sections.some((each) => each.name === name) || jobs.some((each) => each.name === name && !each.skip),
  );
  plan.refuseErrors(
    checkHoldings(stack, (await limit.map(suspects, (name) => readHoldings(backend, stack, [name]))).flat()),
  );
  const isFirst = ({ group }: Job): boolean => hubFirst && group === undefined;
  return [jobs.filter(isFirst), ...batchesOf(jobs.filter((each) => !isFirst(each)))].filter(
    (batch) => batch.length > 0,
  );
}
