/** Which of a fleet's Pulumi stacks holds what of its whole recording. */
import { error, groupBy, type Problem, placeholder, startsWith } from "../../components/common";
import { isAttached } from "../features";
import { isOwn, pulumiStackOf, type Section, sectionsOf } from "../groups";
import { type Cluster, clusterPath } from "../model";
import type { WholeStack } from "../stack/catalog";
import { NAMESPACE } from "../stack/file";
import { NO_SUCH_SECRET } from "../stack/references";
import { type Sources, secretsOf } from "../stack/sources";
import { clusterIdOf, type RecordedResource, type Recording } from "./recording";

const SUPPLIED = new RegExp(`${placeholder("secrets")}~([^~]+)~([0-9a-f]*)`, "g");

/** The tag of each supplied secret that a resource holds. Only an offline recording has these. */
export function suppliedIn({ inputs }: RecordedResource): Map<string, string> {
  return new Map(Array.from(JSON.stringify(inputs).matchAll(SUPPLIED), ([, name = "", tag = ""]) => [name, tag]));
}

/** By the id of the cluster whose stack holds them. A spoke's has the hub's end of its link too. */
export function resourcesByHolder({ hub }: WholeStack, { resources }: Recording): Map<string, RecordedResource[]> {
  return groupBy(resources, (each) => (clusterIdOf(each) === hub?.id && each.traits?.heldFor) || clusterIdOf(each));
}

/** The clusters that a stack's run talks to. */
export function contactedBy<Each extends Cluster>(
  stack: WholeStack & { readonly hub: Each | undefined },
  { group, clusters }: Pick<Section<Each>, "group" | "clusters">,
): Each[] {
  const hub = group !== undefined && stack.hub && isAttached(stack) ? [stack.hub] : [];
  return [...clusters, ...hub].filter(({ retire }) => retire !== "dead");
}

function setting(stack: string, name: string): string {
  const key = /^[\w-]+$/.test(name) ? `${NAMESPACE}:secrets.${name}` : `'${NAMESPACE}:secrets["${name}"]'`;
  return `Add it with: pulumi config set --stack ${stack} --secret --path ${key}`;
}

/** For the secrets that some stack of the fleet has. A ciphertext opens only in the stack that made it. */
export function checkStackSecrets(sources: Sources, stack: WholeStack, recording: Recording): Problem[] {
  const sections = sectionsOf(stack);
  if (!sources.groupFile || sections.every(({ group }) => group === undefined)) return [];
  const held = resourcesByHolder(stack, recording);
  return sections
    .filter((section) => isOwn(stack, section))
    .flatMap((section) => {
      const { secrets, unseenSecrets } = secretsOf(sources, section.group);
      const uses = [
        ...contactedBy(stack, section).flatMap((cluster) =>
          cluster.kubeconfig?.secret ? [{ cluster, name: cluster.kubeconfig.secret }] : [],
        ),
        ...section.clusters.flatMap((cluster) =>
          (held.get(cluster.id) ?? [])
            .flatMap((each) => [...suppliedIn(each).keys()])
            .map((name) => ({ cluster, name })),
        ),
      ];
      const lacking = uses.filter(({ name }) => !unseenSecrets && !Object.hasOwn(secrets, name));
      return Array.from(
        groupBy(lacking, ({ name }) => name),
        ([name, [{ cluster }]]) => {
          const cause = `Stack ${section.name} lacks the secret ${name}, which it needs for cluster ${cluster.name}.`;
          return error("missing-key", clusterPath(cluster), cause, setting(section.name, name));
        },
      );
    });
}

/** For a secret that no stack has: says which one needs it. Its name is not quoted, since it may be the secret itself. */
export function namingStack(stack: WholeStack, problem: Problem): Problem {
  if (!problem.cause.includes(NO_SUCH_SECRET)) return problem;
  const cluster = stack.clusters.find((each) => startsWith(problem.path, clusterPath(each)));
  if (cluster?.group === undefined) return problem;
  const name = pulumiStackOf(stack.name, cluster);
  return {
    ...problem,
    cause: problem.cause.replace(NO_SUCH_SECRET, `This names no entry of the flotilla:secrets of stack ${name}.`),
    fix: problem.fix.replace("pulumi config set", `pulumi config set --stack ${name}`),
  };
}
