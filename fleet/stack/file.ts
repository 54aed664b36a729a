import { isPlainObject, nearest, type Path, type PlainObject, type Problem } from "../../components/common";
import { warning } from "../warnings";
import { checkConflicts } from "./conflicts";
import { checkDirectives } from "./directives";
import { BLANK, Fault, NO_VALUE } from "./marks";
import { checkTopLevel, findClusters } from "./strays";
import { fatal, readText, type Where } from "./text";
import { parseTree, type Tree } from "./tree";

export { displayPath } from "./text";

export const NAMESPACE = "flotilla";

/** A stack file, with the place of each value. */
export interface StackFile {
  /** Everything under `config:`, by full key. Values may be marks. */
  readonly config: PlainObject;
  readonly usesEnvironment: boolean;
  /** Problems that only the file's text shows, and not `config`. */
  readonly problems: readonly Problem[];
  /** `file:line:column` of the value at a path that starts with a `flotilla:` key, without that prefix. */
  placeOf(path: Path): string | undefined;
}

/** Pulumi gives a key without a namespace to the project, and still reads the old form `namespace:config:key`. */
function fullKey(key: string, project = NAMESPACE): string {
  return key.includes(":") ? key.replace(":config:", ":") : `${project}:${key}`;
}

function isMapOrEmpty(tree: Tree | undefined): boolean {
  return tree === undefined || tree.value === null || tree.value === BLANK || isPlainObject(tree.value);
}

/** Pulumi ignores unknown keys beside `config:`, so a slip there would read as "remove all that this key deploys". */
function strayKeys(root: Tree): [Tree, Fault][] {
  return [...(root.children ?? [])].flatMap(([key, tree]): [Tree, Fault][] => {
    if (key.startsWith(`${NAMESPACE}:`)) {
      return [
        [
          tree,
          new Fault(
            `${key} stands outside config:, where nothing reads it.`,
            "Indent it under config:.",
            "unknown-key",
          ),
        ],
      ];
    }
    if (key === "config" || !nearest(key, ["config"])) return [];
    return [[tree, new Fault(`Nothing reads "${key}".`, 'Did you mean "config"?', "unknown-key")]];
  });
}

/** Pass `project` for a stack's own file. For an extended file, `namedBy` is the place of its `extends` entry. */
export function readStackFile(
  file: string,
  { project, namedBy }: { project?: string; namedBy?: Where } = {},
): StackFile {
  const text = readText(file, namedBy ? undefined : "Name a stack with --stack NAME, or a file with --file PATH.");
  if (text instanceof Fault) throw fatal([namedBy, text]);
  const parsed = parseTree(file, text);
  const { root, directives, placeAt } = parsed;
  const config = root.children?.get("config");
  if (!isMapOrEmpty(root) || !isMapOrEmpty(config)) {
    const fault = new Fault("This is not a stack file.", `Put its ${NAMESPACE}: keys in a map under config:.`);
    throw fatal([placeAt((config ?? root).offset), fault]);
  }
  const faults = strayKeys(root);
  if (namedBy && !config && faults.length === 0) {
    const fix = `An extended file has the form of a stack file: put its ${NAMESPACE}: keys under config:.`;
    faults.push([root, new Fault("This file has no config:, so it adds nothing.", fix)]);
  }
  const problems = [
    ...checkConflicts(file, text),
    ...checkDirectives(directives, namedBy ? 0 : root.offset, placeAt),
    ...checkTopLevel(parsed),
  ];
  const warn = ({ offset }: Tree, problem: Problem): void => {
    problems.push({ ...problem, place: placeAt(offset) });
  };
  if (config?.value === BLANK) warn(config, warning("blank-value", ["config"], NO_VALUE.cause, NO_VALUE.fix));
  const entries = new Map<string, Tree>();
  for (const [written, tree] of config?.children ?? []) {
    const key = fullKey(written, project);
    const isOurs = key.startsWith(`${NAMESPACE}:`);
    if (!isOurs && !written.includes(":")) {
      const cause = `Pulumi gives a key without a prefix to the project "${project}", so Flotilla does not read it.`;
      warn(
        tree,
        warning(
          "unread-key",
          [written],
          cause,
          `Write ${NAMESPACE}:${written} if it is for Flotilla, or ${key} if not.`,
        ),
      );
    } else if (!isOurs || (namedBy && key === `${NAMESPACE}:secrets`)) {
      problems.push(...findClusters(parsed, tree, [key]));
    }
    const first = entries.get(key);
    if (first)
      faults.push([tree, new Fault(`${key} is also set at ${placeAt(first.offset)}.`, "Join the two.", "duplicate")]);
    if (key.split(":").length > 2)
      faults.push([tree, new Fault("This key has two colons.", "Write it as namespace:name.", "unknown-key")]);
    entries.set(key, tree);
  }
  if (faults.length > 0) throw fatal(...faults.map(([{ offset }, fault]) => [placeAt(offset), fault] as const));
  return {
    config: Object.fromEntries(Array.from(entries, ([key, { value }]) => [key, value])),
    usesEnvironment: (root.children?.get("environment")?.children?.size ?? 0) > 0,
    problems,
    placeOf([first, ...rest]) {
      let found = first === undefined ? config : entries.get(fullKey(String(first)));
      for (const step of rest) found = found?.children?.get(String(step));
      return found && placeAt(found.offset);
    },
  };
}
