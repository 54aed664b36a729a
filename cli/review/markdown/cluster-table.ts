import { groupBy } from "../../../components/common";
import type { Action } from "../findings/changes";
import type { ClusterChange } from "../findings/clusters";
import type { Report } from "../report";
import type { Section } from "./layout";
import { acrossClusters, code, row, shortList, tableHead } from "./text";

const ACTIONS: readonly Action[] = ["delete", "replace", "update", "create"];

function remarksOn(
  { before, after, protection }: ClusterChange,
  removedByContext: ReadonlyMap<string, string>,
): string[] {
  if (!after) return ["**removed**"];
  if (!before) {
    const twin = removedByContext.get(after.context);
    return [twin ? `new, on the context of a removed cluster: **to rename that, set** ${code(`id: ${twin}`)}` : "new"];
  }
  return [
    ...(before.name === after.name ? [] : [`renamed from ${code(before.name)}`]),
    ...(before.role === after.role ? [] : [`now a ${after.role}`]),
    ...(before.context === after.context ? [] : [`context ${code(before.context)} → ${code(after.context)}`]),
    ...(protection ? [protection === "lifted" ? "**protection lifted**" : "protection added"] : []),
  ];
}

/** A row for each cluster that changes, and one row for clusters that change alike. */
export function clustersSection({ clusters, changes, restarts }: Report): Section {
  const changesOf = groupBy(changes, ({ cluster }) => cluster);
  const restartsOf = groupBy(restarts, ({ cluster }) => cluster);
  const removed = new Map(
    clusters.flatMap(({ id, before, after }) => (before && !after ? [[before.context, id]] : [])),
  );
  const rows = clusters.map((cluster) => {
    const own = changesOf.get(cluster.name) ?? [];
    const amounts = ACTIONS.map((wanted) => own.filter(({ action }) => action === wanted).length);
    const cells = [...amounts, restartsOf.get(cluster.name)?.length].map((amount) => amount || "");
    return { cluster: cluster.name, cells: [...cells, remarksOn(cluster, removed).join(", ")] };
  });
  const changing = rows.filter(({ cells }) => cells.some(Boolean));
  return {
    title: "Clusters",
    lead: tableHead(["Cluster", "Delete", "Replace", "Update", "Create", "Restart", "Note"]),
    items: acrossClusters(changing, ({ cells }) => cells).map(([{ cells }, names]) =>
      row([shortList(names), ...cells]),
    ),
  };
}
