/** This section never omits a deletion. When space is short, it uses a shorter form. */
import { count, groupBy } from "../../../components/common";
import type { Change } from "../findings/changes";
import type { Report } from "../report";
import { bytes } from "./layout";
import { acrossClusters, code, codeList, shortList } from "./text";

/** Groups the changes by the set of clusters on which they happen. */
export function byClusters(changes: readonly Change[]): [clusters: string[], changes: Change[]][] {
  const distinct = acrossClusters(changes, ({ action, object, note, immutableFields }) => [
    action,
    object,
    note,
    immutableFields,
  ]);
  return Array.from(groupBy(distinct, ([, clusters]) => clusters.join()).values(), (group) => [
    group[0][1],
    group.map(([change]) => change),
  ]);
}

/** Each kind once, with its objects' names. */
export function namesByKind(changes: readonly Change[]): string[] {
  return Array.from(
    groupBy(changes, ({ kind }) => kind),
    ([kind, group]) => `${code(kind)} ${codeList(group.map(({ object }) => object.slice(kind.length + 1)))}`,
  );
}

function verbOf({ action }: Change): string {
  return action === "delete" ? "**Delete** " : "**Replace** ";
}

function explain(change: Change): string {
  const { object, immutableFields, note } = change;
  const cause = immutableFields ? `, for its ${codeList(immutableFields)}` : "";
  return `- ${verbOf(change)}${code(object)}${cause}${note ? `: ${note}` : ""}`;
}

function explained(changes: readonly Change[]): string[] {
  return byClusters(changes).flatMap(([clusters, group]) => [
    `On ${codeList(clusters)}:`,
    group.map(explain).join("\n"),
  ]);
}

function named(changes: readonly Change[]): string[] {
  return [...groupBy(changes, verbOf)].flatMap(([verb, ofVerb]) => [
    `${verb}on:`,
    byClusters(ofVerb)
      .map(([clusters, group]) => `- ${codeList(clusters)}: ${namesByKind(group).join("; ")}`)
      .join("\n"),
  ]);
}

/** Says "everything" for a cluster that is removed, and names the rest. */
function removedWhole({ clusters }: Report, changes: readonly Change[]): string[] {
  const removed = new Set(clusters.filter(({ after }) => !after).map(({ name }) => name));
  const rest = changes.filter(({ cluster }) => !removed.has(cluster));
  const whole = `**Delete** everything that is not retained (${count(changes.length - rest.length, "object")})`;
  return [...(removed.size > 0 ? [`${whole} on ${codeList([...removed])}.`] : []), ...named(rest)];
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
    () => explained(changes),
    () => named(changes),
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
