/** The one section that leaves nothing out. To fit, it only gets terser. */
import { count, groupBy } from "../../../components/common";
import type { Change } from "../findings/changes";
import type { Report } from "../report";
import { bytes } from "./layout";
import { acrossClusters, code, codeList, shortList } from "./text";

/** A paragraph for each set of clusters, with a list of the changes that exactly those have. */
export function byClusters(
  changes: readonly Change[],
  lines: (changes: readonly Change[]) => string[],
  list = codeList,
): string[] {
  const distinct = acrossClusters(changes, (change) => [
    change.action,
    change.object,
    change.note,
    change.immutableFields,
  ]);
  return Array.from(groupBy(distinct, ([, clusters]) => clusters.join()).values(), (group) =>
    [`On ${list(group[0][1])}:\n`, ...lines(group.map(([change]) => change))].join("\n"),
  );
}

/** A line for each kind, with the objects' names. */
export function namesByKind(changes: readonly Change[], verb = ""): string[] {
  return Array.from(
    groupBy(changes, ({ kind }) => kind),
    ([kind, group]) => `- ${verb}${code(kind)}: ${codeList(group.map(({ object }) => object.slice(kind.length + 1)))}`,
  );
}

function verbOf({ action }: Change): string {
  return action === "delete" ? "**Delete** " : "**Replace** ";
}

function explained(changes: readonly Change[]): string[] {
  return changes.map((change) => {
    const { object, immutableFields, note } = change;
    const cause = immutableFields ? `, for its ${codeList(immutableFields)}` : "";
    return `- ${verbOf(change)}${code(object)}${cause}${note ? `: ${note}` : ""}`;
  });
}

function named(changes: readonly Change[]): string[] {
  return [...groupBy(changes, verbOf)].flatMap(([verb, group]) => namesByKind(group, verb));
}

/** Says "everything" for a cluster that is removed, and names the rest. */
function removedWhole({ clusters }: Report, changes: readonly Change[]): string[] {
  const removed = new Set(clusters.filter(({ after }) => !after).map(({ name }) => name));
  const rest = changes.filter(({ cluster }) => !removed.has(cluster));
  const whole = `**Delete** everything that is not retained (${count(changes.length - rest.length, "object")})`;
  return [...(removed.size > 0 ? [`${whole} on ${codeList([...removed])}.`] : []), ...byClusters(rest, named)];
}

function counted(changes: readonly Change[], list: typeof codeList): string[] {
  const clusters = [...new Set(changes.map(({ cluster }) => cluster))];
  const lines = Array.from(
    groupBy(changes, (change) => `${verbOf(change)}${code(change.kind)}`),
    ([what, group]) => `- ${what}: ${group.length}`,
  );
  return [
    "**The names alone exceed this report's size, so they are counted. `--json` names each.**",
    `On ${list(clusters)}:`,
    lines.join("\n"),
  ];
}

/** The fullest form that fits into `room` bytes. */
export function deletionsSection(report: Report, room: number): string[] {
  const changes = ["delete", "replace"].flatMap((wanted) => report.changes.filter(({ action }) => action === wanted));
  if (changes.length === 0) return [];
  const forms = [
    () => byClusters(changes, explained),
    () => byClusters(changes, named),
    () => removedWhole(report, changes),
    () => counted(changes, codeList),
    () => counted(changes, shortList),
  ];
  let text = "";
  for (const form of forms) {
    text = ["### Deleted or replaced", ...form()].join("\n\n");
    if (bytes(text) <= room) break;
  }
  return [text];
}
