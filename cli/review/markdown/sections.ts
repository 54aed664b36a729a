import { count } from "../../../components/common";
import { excludeFlag } from "../../../fleet/fence";
import { RELEASE_KIND } from "../../../fleet/recording/releases";
import type { Action, Change } from "../findings/changes";
import type { Rotation } from "../findings/rotations";
import type { Report } from "../report";
import { chartsSection } from "./charts";
import { clustersSection } from "./cluster-table";
import { byClusters, namesByKind } from "./deletions";
import { fieldDiffs } from "./field-diffs";
import type { Section } from "./layout";
import { meshSection } from "./mesh";
import { hazardsSection, orderSection } from "./stacks";
import { acrossClusters, code, codeList, fenced, row, shortList, tableHead } from "./text";

const LINES_PER_MESSAGE = 80;

function messages(texts: readonly string[]): string[] {
  return texts.map((text) => fenced("text", text, LINES_PER_MESSAGE));
}

function performing({ changes }: Report, wanted: Action): Change[] {
  return changes.filter(({ action }) => action === wanted);
}

function skippedSection({ skipped }: Report): Section {
  return {
    title: "Skipped",
    lead: "**This report says nothing about these clusters.** `pulumi up` stops unless it gets each one's flag.\n",
    items: skipped.map(({ id, cause }) => `- ${code(cause)} Add ${code(excludeFlag(id))}.`),
  };
}

function blockedSection({ changes }: Report): Section {
  const guarded = changes.filter(({ blocked }) => blocked === "protected");
  const protection = [
    `- **Protection refuses ${count(guarded.length, "change")}** on`,
    `${shortList([...new Set(guarded.map(({ cluster }) => cluster))])}.`,
    "First deploy `protect: false` for the cluster that is losing something, with no other change. Then deploy this.",
  ].join(" ");
  const refused = changes.filter(({ blocked }) => blocked === "immutable");
  const immutable = acrossClusters(refused, ({ object, immutableFields }) => [object, immutableFields]).map(
    ([{ object, immutableFields = [] }, clusters]) =>
      `- **Kubernetes refuses** this change to ${codeList(immutableFields)} of ${code(object)} on ${shortList(clusters)}. ` +
      "Undo it, give the object a new name, or delete it and run `pulumi up --refresh`.",
  );
  const leaps = acrossClusters(
    changes.filter(({ blocked }) => blocked === "version"),
    ({ note }) => note,
  ).map(([{ note = "" }, clusters]) => `- **The preflight refuses** this on ${shortList(clusters)}: ${code(note)}`);
  return { title: "Blocked", items: [...(guarded.length > 0 ? [protection] : []), ...immutable, ...leaps] };
}

function driftSection({ drift }: Report): Section {
  const missing = acrossClusters(
    drift.filter((each) => each.missing),
    ({ object }) => object,
  ).map(([{ object }, clusters]) => `${code(object)} is **missing** on ${shortList(clusters)}`);
  return {
    title: "Drift",
    lead:
      "Somebody changed these in the clusters. The rest of the report includes undoing that, which takes " +
      "`PULUMI_K8S_ENABLE_PATCH_FORCE=true pulumi up --refresh`.",
    items: [...missing, ...fieldDiffs(drift)],
    spaced: true,
  };
}

function restartsSection({ restarts }: Report): Section {
  const groups = acrossClusters(restarts, ({ object, reasons, interrupts }) => [object, reasons, interrupts]);
  return {
    title: "Restarts",
    lead: tableHead(["Workload", "Clusters", "Because of", "Meanwhile"]),
    items: groups.map(([{ object, reasons, interrupts = "" }, clusters]) =>
      row([code(object), shortList(clusters), shortList(reasons), interrupts]),
    ),
  };
}

function movesSection({ moves }: Report): Section {
  return {
    title: "Nodes",
    lead: tableHead(["Workload", "Clusters", "No longer selects", "Now selects"]),
    items: acrossClusters(moves, ({ object, joins, leaves }) => [object, joins, leaves]).map(
      ([{ object, joins, leaves }, clusters]) => row([code(object), ...[clusters, leaves, joins].map(shortList)]),
    ),
  };
}

function describeRotation({ source, from, to }: Rotation): string {
  if (source === "supplied") return "new ciphertext in `flotilla:secrets`";
  return from === to ? `generated anew, at generation ${to}` : `generation ${from} → ${to}`;
}

function rotationsSection({ rotations }: Report): Section {
  return {
    title: "Credentials",
    lead: tableHead(["Credential", "Clusters", "Change"]),
    items: acrossClusters(rotations, (rotation) => [rotation.credential, describeRotation(rotation)]).map(
      ([rotation, clusters]) => row([code(rotation.credential), shortList(clusters), describeRotation(rotation)]),
    ),
  };
}

function quotasSection({ quotas }: Report): Section {
  return {
    title: "Quotas",
    lead: tableHead(["Clusters", "Queue", "Flavor", "Resource", "Before", "After"]),
    items: acrossClusters(quotas, ({ cluster: _, ...quota }) => quota).map(
      ([{ queue, flavor, resource, before, after }, clusters]) =>
        row([
          shortList(clusters),
          ...[queue, flavor, resource, before, after].map((text) => (text ? code(text) : "none")),
        ]),
    ),
  };
}

function accessSection({ access }: Report): Section {
  const part = (verb: string, texts: readonly string[]): string[] =>
    texts.length > 0 ? [`  - ${verb} ${texts.map(code).join("; ")}`] : [];
  const alarmsFirst = access.toSorted((a, b) => Number(!a.alarms) - Number(!b.alarms));
  return {
    title: "Access",
    items: acrossClusters(alarmsFirst, ({ cluster: _, ...change }) => change).map(
      ([{ object, grants, revokes, alarms }, clusters]) =>
        [
          `- ${code(object)} on ${shortList(clusters)}${alarms ? ` **${alarms.join(", and ")}**` : ""}`,
          ...part("grants", grants),
          ...part("no longer grants", revokes),
        ].join("\n"),
    ),
  };
}

function objectsSection(title: string, changes: readonly Change[]): Section {
  const items = byClusters(changes).map(([clusters, group]) =>
    [`On ${shortList(clusters)}:\n`, ...namesByKind(group).map((line) => `- ${line}`)].join("\n"),
  );
  return { title, items, spaced: true };
}

/** The sections that say why the change cannot be deployed. They come before the deletions. */
export function obstacleSections(report: Report): Section[] {
  const errors = { title: "Errors", items: messages(report.errors), spaced: true };
  return [skippedSection(report), errors, blockedSection(report), hazardsSection(report)];
}

export function detailSections(report: Report): Section[] {
  const created = performing(report, "create");
  const differing = report.changes.filter(({ kind, fields }) => kind !== RELEASE_KIND && fields.length > 0);
  return [
    {
      ...objectsSection("Released", performing(report, "release")),
      lead: "These leave the stack, but are not deleted: they stay in the cluster with their data.",
    },
    {
      ...objectsSection("Forgotten", performing(report, "forget")),
      lead: "These are forgotten, not deleted: their cluster is retired as dead, and still runs them if it comes back.",
    },
    driftSection(report),
    chartsSection(report),
    restartsSection(report),
    movesSection(report),
    rotationsSection(report),
    clustersSection(report),
    orderSection(report),
    meshSection(report),
    quotasSection(report),
    accessSection(report),
    { title: count(report.warnings.length, "warning"), items: messages(report.warnings), spaced: true, folded: true },
    { ...objectsSection(count(created.length, "new object"), created), folded: true },
    {
      title: `Changed fields of ${count(differing.length, "object")}`,
      items: fieldDiffs(differing),
      spaced: true,
      folded: true,
    },
  ];
}
