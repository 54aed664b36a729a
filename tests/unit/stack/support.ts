import assert from "node:assert/strict";
import { join } from "node:path";
import { formatProblem, UserError } from "../../../components/common";
import { mergeSources } from "../../../fleet/stack/settings";
import { type Sources, sourcesFromFile } from "../../../fleet/stack/sources";
import { parseStack } from "../../../fleet/stack/stack";
import { folderWith } from "../../support/offline";

export const STACK = "Pulumi.test.yaml";

/** A stack file with one cluster `a`, whose further lines start at line 5, column 7. */
export function withCluster(...lines: string[]) {
  return `config:\n  flotilla:clusters:\n    a:\n      context: a\n${lines.map((line) => `      ${line}\n`).join("")}`;
}

/** Reads `STACK` among `files`, or a text as that file. Each problem is as a user sees it, less the folder. */
export function read(files, sourcesOf: (file: string) => Sources = sourcesFromFile) {
  const folder = folderWith(typeof files === "string" || Buffer.isBuffer(files) ? { [STACK]: files } : files);
  const relative = (text: string) => text.replaceAll(`${folder}/`, "");
  try {
    const sources = sourcesOf(join(folder, STACK));
    const settings = mergeSources(sources);
    const { stack, problems } = parseStack(settings);
    return {
      sources,
      stack,
      cluster: stack?.clusters[0],
      problems: problems.map((problem) => relative(formatProblem(problem, settings.placeOf(problem.path)))),
      placeOf: (path: string) => relative(settings.placeOf(path.split(".")) ?? ""),
    };
  } catch (cause) {
    if (!(cause instanceof UserError)) throw cause;
    return { problems: relative(cause.message).split("\n\n") };
  }
}

/** The first cluster of a stack that must have no problem, not even a warning. */
export function clusterOf(files) {
  const { cluster, problems } = read(files);
  assert.deepEqual(problems, []);
  return cluster;
}

/** Asserts that there is one problem for each pattern, in that order. */
export function assertProblems({ problems }, ...patterns: RegExp[]) {
  assert.equal(problems.length, patterns.length, problems.join("\n\n"));
  for (const [index, pattern] of patterns.entries()) assert.match(problems[index], new RegExp(pattern, "s"));
}
