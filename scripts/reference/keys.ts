/** The tables of keys. A shape that several keys take is listed where it first appears. */

import {
  branchesOf,
  type Json,
  propertiesOf,
  schemaOrNothing,
  shapeOf,
  stackKeys,
  toJson,
  typesOf,
} from "../../cli/schema/model";
import { workloadOptions } from "../../components/common";
import { nodeDescription } from "../../components/node-agent";
import { NAMESPACE } from "../../fleet/stack/file";
import { BUILT_IN } from "../../fleet/stack/schema";
import { code, link, table } from "./markdown";

export interface Section {
  readonly heading: string;
  readonly body: string;
}

const WORKLOAD = "Workload options";
const WORKLOAD_KEYS = propertiesOf(toJson(workloadOptions));

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text",
  integer: "whole number",
  number: "number",
  boolean: "boolean",
  null: "null",
};

function rangeOf({ minimum, maximum }: Json): string {
  const [least, most] = [minimum, maximum].map((bound) =>
    Math.abs(bound ?? Infinity) < 2 ** 31 - 1 ? bound : undefined,
  );
  if (least === undefined) return most === undefined ? "" : ` up to ${most}`;
  return most === undefined ? ` from ${least}` : `, ${least} to ${most}`;
}

function typeOf(json: Json): string {
  const branches = branchesOf(json);
  if (branches) return [...new Set(branches.map(typeOf))].join(" or ");
  const choices = json.const === undefined ? json.enum : [json.const];
  if (choices) return choices.map((choice) => code(String(choice))).join(", ");
  const types = typesOf(json);
  const inner = schemaOrNothing(json.items ?? json.additionalProperties);
  if (types.includes("array")) return `list of ${typeOf(inner ?? {})}`;
  if (types.includes("object")) return inner && !json.properties ? `map of ${typeOf(inner)}` : "map";
  // Text also takes a whole number or a boolean that stands for it.
  if (types.includes("string")) return "text";
  return types.map((type) => `${TYPE_NAMES[type]}${rangeOf(json)}`).join(" or ") || "anything";
}

function defaultOf(json: Json, required: boolean): string {
  if (required) return "required";
  const text = typeof json.default === "string" ? json.default : JSON.stringify(json.default);
  return text === undefined || text === "{}" || text === "[]" ? "" : code(text);
}

/** The maps with keys of their own inside a value, each with the path to it. */
function mapsIn(json: Json, path: string): [string, Json][] {
  if (Object.keys(propertiesOf(json)).length > 0) return [[path, json]];
  const [items, entries] = [json.items, json.additionalProperties].map(schemaOrNothing);
  return [
    ...(branchesOf(json) ?? []).flatMap((branch) => mapsIn(branch, path)),
    ...(items ? mapsIn(items, `${path}[]`) : []),
    ...(entries ? mapsIn(entries, `${path}.NAME`) : []),
  ];
}

function takesWorkloadOptions(json: Json): boolean {
  return Object.keys(WORKLOAD_KEYS).every((key) => key in propertiesOf(json));
}

class KeyTables {
  /** For each shape listed so far, a link to it. */
  private readonly listed = new Map<string, string>();

  /** `apart` names the keys that have a section of their own, and `undescribed` stands in for a missing description. */
  section(
    heading: string,
    intro: string,
    json: Json,
    apart: Readonly<Record<string, string>> = {},
    undescribed = "",
  ): Section {
    const rowsOf = (map: Json, prefix: string): string[][] => {
      const shared = heading !== WORKLOAD && takesWorkloadOptions(map);
      const own = Object.entries(propertiesOf(map)).filter(
        ([key, child]) => !shared || JSON.stringify(child) !== JSON.stringify(WORKLOAD_KEYS[key]),
      );
      const rows = own.flatMap(([key, child]) => {
        const path = `${prefix}${key}`;
        const notes = [child.description ?? undescribed];
        const below = apart[path] ? [] : mapsIn(child, path).flatMap((found) => contentsOf(found, notes));
        if (apart[path]) notes.push(`See ${link(apart[path], apart[path])}.`);
        return [
          [code(path), typeOf(child), defaultOf(child, map.required?.includes(key) ?? false), notes.join(" ").trim()],
          ...below,
        ];
      });
      return shared ? [...rows, [code(`${prefix}…`), "", "", `Every ${link("workload option", WORKLOAD)}.`]] : rows;
    };
    const contentsOf = ([path, map]: [string, Json], notes: string[]): string[][] => {
      const earlier = this.listed.get(shapeOf(map));
      if (earlier) {
        notes.push(`Its keys are those of ${earlier}.`);
        return [];
      }
      this.listed.set(shapeOf(map), link(code(path), heading));
      return rowsOf(map, `${path}.`);
    };
    this.listed.set(shapeOf(json), link(heading, heading));
    const rows = mapsIn(json, "").flatMap(([, map]) => rowsOf(map, ""));
    return { heading, body: `${intro}\n\n${table(["Key", "Type", "Default", "Description"], rows)}` };
  }
}

function entryOf(map: Json | undefined): Json {
  return schemaOrNothing(map?.additionalProperties) ?? {};
}

export function keySections(): Section[] {
  const { componentKeys, fleetKeys } = BUILT_IN;
  const keys = stackKeys(BUILT_IN);
  const cluster = entryOf(keys.clusters);
  const tables = new KeyTables();
  const full = (key: string): string => `${NAMESPACE}:${key}`;
  const top: Json = {
    properties: Object.fromEntries(Object.entries(keys).map(([key, json]) => [full(key), json])),
    required: [full("clusters")],
  };
  const components = Object.fromEntries(componentKeys.map((key) => [key, code(key)]));
  // First, so that the others refer to it.
  const workload = tables.section(
    WORKLOAD,
    "A cluster's `workloadDefaults`, each component and each of a component's workloads take these keys.",
    toJson(workloadOptions),
    {},
    "As in Kubernetes.",
  );
  return [
    tables.section("Stack", "The keys under `config:`.", top, {
      [full("clusters")]: "Cluster",
      [full("profiles")]: "Cluster",
      ...Object.fromEntries(fleetKeys.map((key) => [full(key), code(full(key))])),
    }),
    tables.section(
      "Cluster",
      "An entry of `flotilla:clusters` or `flotilla:profiles`.",
      cluster,
      {
        ...components,
        nodes: "Node",
      },
      "As in Kubernetes.",
    ),
    tables.section("Node", "An entry of a cluster's `nodes`.", entryOf(propertiesOf(cluster).nodes), {
      description: "Node description",
    }),
    tables.section(
      "Node description",
      "A node's `description`, in the format of MLSysOps.",
      toJson(nodeDescription),
      {},
      "As in MLSysOps.",
    ),
    ...fleetKeys.map((key) => tables.section(code(full(key)), "Its keys hold for the whole fleet.", keys[key] ?? {})),
    ...componentKeys.map((key) =>
      tables.section(
        code(key),
        `The keys of a cluster's ${code(key)}. \`false\` in their place turns it off.`,
        propertiesOf(cluster)[key] ?? {},
      ),
    ),
    workload,
  ];
}
