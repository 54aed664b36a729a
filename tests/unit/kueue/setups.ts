/** Public setups of Kueue, and what `flotilla import` makes of them. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { imported } from "../../../cli/commands/import";
import { readFile } from "../../../cli/import/read";
import { parseQuantity } from "../../../components/common";
import { isObject } from "../../../fleet/recording/recording";
import { planOf, ROOT } from "../../support/offline";

export const FOLDER = join(ROOT, "tests", "fixtures", "kueue-setups");

export const TWO_SIDED = "kueue-multikueue-topology.yaml";

export const SETUPS = readdirSync(FOLDER).filter((name) => name !== TWO_SIDED);

export const manifestsOf = (setup) => readFile(join(FOLDER, setup));

/** Kueue's objects as the imported stack would deploy them. */
export async function roundTrip(manifests) {
  const { settings, notes } = imported({ manifests });
  const { recording } = await planOf(settings);
  const objects = recording.resources.filter(isObject).map(({ inputs }) => inputs);
  return {
    settings,
    notes,
    objects: objects.filter(({ apiVersion }) => apiVersion.startsWith("kueue.")),
    all: objects,
  };
}

export const byName = (a, b) => a.name.localeCompare(b.name);

/** What an object means to Kueue: without defaults, spellings of amounts, and the order of resources. */
export function essenceOf({ kind, metadata, spec = {}, value, description }) {
  const meant = (key, part) => {
    if (/^(nominalQuota|borrowingLimit|lendingLimit|weight)$/.test(key)) return parseQuantity(String(part)).toFixed();
    if (key === "resources") return part.toSorted(byName);
    if (key === "coveredResources") return part.toSorted();
    return key === "stopPolicy" && part === "None" ? undefined : part;
  };
  const name = [kind, metadata.namespace, metadata.name].join(" ");
  return JSON.parse(JSON.stringify({ name, spec, value, description }, meant));
}
