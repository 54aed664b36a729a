/** What no patch may change. */
import { isDeepStrictEqual } from "node:util";
import { isPlainObject, type PlainObject, valueAt } from "../data";
import { formatPath, type Path } from "../paths";
import { CHECKSUM_PREFIX, GENERATION_PREFIX } from "../rollout";
import { MANAGED_BY, MANAGER_ANNOTATION } from "../scope";
import { PatchFailure } from "./failure";
import { stepsOf } from "./json";
import type { Patch } from "./schema";

interface Guard {
  readonly paths: readonly Path[];
  readonly why: string;
  readonly fix: string;
}

export const POD_METADATA: Path = ["spec", "template", "metadata"];

const SECRET_DATA = [["data"], ["stringData"]];
const TO_SECRETS = "Set the value in flotilla:secrets, and name that entry where a key takes one.";
const KEEP = "Leave it as it is. Add to a map key by key, and do not replace the map.";

/** Open Cluster Management's objects: what they deliver, and to which clusters. */
const DELIVERY: Readonly<Record<string, Path[]>> = {
  AddOnTemplate: [["spec", "agentSpec", "workload"]],
  ClusterManagementAddOn: [["spec", "installStrategy"]],
  Placement: [["spec", "predicates"]],
};

function isOwnerMark(key: string): boolean {
  return key.startsWith("flotilla/") || key === MANAGER_ANNOTATION || Object.hasOwn(MANAGED_BY, key);
}

function rollsPods(key: string): boolean {
  return key.startsWith(CHECKSUM_PREFIX) || key.startsWith(GENERATION_PREFIX);
}

export function keysAt(object: unknown, path: Path): string[] {
  const map = valueAt(object, path);
  return isPlainObject(map) ? Object.keys(map) : [];
}

function guardsOf(before: PlainObject, after: unknown): Guard[] {
  const marks = (objects: unknown[], metadata: Path, isMark: (key: string) => boolean): Path[] =>
    [
      [...metadata, "labels"],
      [...metadata, "annotations"],
    ].flatMap((map) => objects.flatMap((object) => keysAt(object, map).filter(isMark)).map((key) => [...map, key]));
  return [
    {
      paths: [["apiVersion"], ["kind"], ...["name", "generateName", "namespace"].map((key) => ["metadata", key])],
      why: "that would make it another object",
      fix: "Take that out of the patch. To choose an object, use target.",
    },
    {
      paths: [
        ["spec", "selector"],
        ["spec", "podSelector"],
      ],
      why: "a selector ties it to its pods",
      fix: "Take that out of the patch.",
    },
    { paths: marks([before, after], ["metadata"], isOwnerMark), why: "Flotilla knows its objects by that", fix: KEEP },
    {
      paths: marks([before], POD_METADATA, (key) => rollsPods(key) || key.startsWith("flotilla/")),
      why: "its pods would no longer restart when their config changes",
      fix: KEEP,
    },
    {
      paths: before.kind === "Secret" ? [...SECRET_DATA, ["type"]] : [],
      why: "a Secret's contents are not for a patch to change",
      fix: TO_SECRETS,
    },
    {
      paths: (valueAt(DELIVERY, [String(before.kind)]) ?? []) as Path[],
      why: "it says what OCM delivers to which spoke",
      fix: "To change a delivered object, patch it under its own spoke.",
    },
  ];
}

/** Follows a field of the object through a merge patch, as far as that has it. Their lists differ in order. */
function inMerge(merge: unknown, object: unknown, [step, ...rest]: Path): Path {
  if (step === undefined) return [];
  const part = valueAt(object, [step]);
  const name = valueAt(part, ["name"]);
  const own = Array.isArray(merge) && name ? merge.findIndex((entry) => valueAt(entry, ["name"]) === name) : step;
  const inner = valueAt(merge, [own]);
  return inner === undefined ? [] : [own, ...inMerge(inner, part, rest)];
}

/** The part of the patch that touches a field of the patched object, as nearly as can be told. */
export function placeIn({ merge, json }: Patch, object: unknown, field: Path): Path {
  if (!json) return inMerge(merge, object, field);
  const touches = (pointer: string): boolean =>
    stepsOf(pointer).every((step, depth) => depth >= field.length || step === "-" || step === String(field[depth]));
  const index = json.findLastIndex(({ path, from = path }) => touches(path) || touches(from));
  return index < 0 ? [] : [index];
}

/** Throws if the patch has changed what it must not. */
export function guard(patch: Patch, before: PlainObject, after: unknown): asserts after is PlainObject {
  for (const { paths, why, fix } of guardsOf(before, after)) {
    const field = paths.find((path) => !isDeepStrictEqual(valueAt(before, path), valueAt(after, path)));
    if (field)
      throw new PatchFailure(
        "conflict",
        placeIn(patch, after, field),
        `it would change ${formatPath(field)}, but ${why}`,
        fix,
      );
  }
}

/** Throws if the patch would so much as read a Secret's data. */
export function guardSecret(patch: Patch, object: PlainObject): void {
  if (object.kind !== "Secret") return;
  const [place] = SECRET_DATA.map((field) => placeIn(patch, object, field)).filter((path) => path.length > 0);
  if (place)
    throw new PatchFailure(
      "misplaced-secret",
      place,
      "a patch is not secret, so it may not touch a Secret's data",
      TO_SECRETS,
    );
}
