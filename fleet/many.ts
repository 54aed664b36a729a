/** In a large fleet, one mistake shows on hundreds of clusters. */
import { ANY, formatPath, groupBy, type Problem, startsWith } from "../components/common";

/** Fewer read better one by one, each with its line. */
const MANY = 3;

function clusterOf({ path }: Problem): string | undefined {
  return startsWith(path, ["clusters", ANY]) ? String(path[1]) : undefined;
}

/** `text` with the cluster's name taken out, also where it starts that of a node. */
function withoutName(text: string, cluster: string): string {
  const isApart = (neighbour = " "): boolean => !/[a-z0-9]/.test(neighbour);
  return text.replaceAll(cluster, (name, at: number) =>
    isApart(text[at - 1]) && isApart(text[at + name.length]) ? "\0" : name,
  );
}

function sameOn(others: readonly (string | undefined)[]): string {
  return `The same on ${others.length} more: ${others.join(", ")}`;
}

/** Each finding once. One that many clusters have names the others. */
export function foldAlike(problems: readonly Problem[]): Problem[] {
  const keyOf = (problem: Problem, index: number): string => {
    const [cluster, { code, path, cause, fix }] = [clusterOf(problem), problem];
    return cluster === undefined
      ? String(index)
      : withoutName([code, formatPath(path.slice(2)), cause, fix].join("\n"), cluster);
  };
  const groups = groupBy(problems.entries(), ([index, problem]) => keyOf(problem, index));
  const kept = [...groups.values()].flatMap((alike): [number, Problem][] => {
    const [[index, first], ...rest] = alike;
    if (alike.length < MANY) return alike;
    const others = rest.map(([, each]) => clusterOf(each));
    return [[index, { ...first, fix: `${first.fix}\n${sameOn(others)}` }]];
  });
  return kept.sort(([a], [b]) => a - b).map(([, problem]) => problem);
}

/** A paragraph for each cluster, but one for many whose paragraphs differ only in their names. */
export function onceIfAlike(paragraphs: readonly { readonly name: string; readonly text: string }[]): string[] {
  const groups = groupBy(paragraphs, ({ name, text }) => withoutName(text, name));
  return paragraphs.flatMap((paragraph) => {
    const [first, ...rest] = groups.get(withoutName(paragraph.text, paragraph.name)) ?? [paragraph];
    if (rest.length + 1 < MANY) return paragraph.text;
    return paragraph === first ? `${first.text}\n  ${sameOn(rest.map(({ name }) => name))}` : [];
  });
}
