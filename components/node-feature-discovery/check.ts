import {
  checkImageAge,
  error,
  type ImageSettings,
  type Path,
  type Problem,
  type Problems,
  sortedEntries,
  under,
} from "../common";
import type { Settings, WorkerConfig } from "./args";
import { gpuLabels, isListed, LABEL_PREFIX } from "./labels";
import { EARLIER_RULES, type Rule } from "./rule-format";
import { warning } from "./warnings";

const OUTPUTS = [
  "labels",
  "labelsTemplate",
  "annotations",
  "extendedResources",
  "taints",
  "vars",
  "varsTemplate",
] as const;

/** Of the names under kubernetes.io, the master sets only its own. It drops any other, with a line in its log. */
function checkKey(path: Path, key: string, own: readonly string[]): Problem[] {
  const domain = `.${key.split("/").at(-2) ?? ""}`;
  if (!domain.endsWith(".kubernetes.io") || own.some((each) => domain.endsWith(`.${each}.node.kubernetes.io`)))
    return [];
  const fix = `Use a domain of your own, or ${LABEL_PREFIX}`;
  return [error("no-effect", path, "Node Feature Discovery sets no such name under kubernetes.io.", fix)];
}

function* checkOutputs(rule: Rule): Problems {
  for (const part of ["labels", "annotations", "extendedResources"] as const)
    for (const key of Object.keys(rule[part] ?? {}))
      yield* checkKey([part, key], key, part === "labels" ? ["feature", "profile"] : ["feature"]);
  for (const [index, { key }] of (rule.taints ?? []).entries()) {
    const path = ["taints", index, "key"];
    yield* checkKey(path, key, ["feature"]);
    if (!key.includes("/"))
      yield error(
        "no-effect",
        path,
        "Node Feature Discovery sets no taint without a prefix.",
        `Write ${LABEL_PREFIX}${key}.`,
      );
  }
  if (OUTPUTS.every((part) => rule[part] === undefined))
    yield warning("nfd-rule-without-effect", [], "This rule sets nothing.", "Give it labels, or remove it.");
}

function* checkSources({ matchFeatures = [], matchAny = [] }: Rule, { core }: WorkerConfig): Problems {
  const terms = [...matchFeatures, ...matchAny.flatMap((each) => each.matchFeatures)];
  const sources = terms
    .filter(({ feature }) => feature !== EARLIER_RULES)
    .map(({ feature }) => feature.replace(/\..*/, ""));
  for (const source of new Set(sources.filter((each) => !isListed(each, core.featureSources)))) {
    const cause = `This rule asks the source ${source}, which the worker does not read.`;
    yield warning("nfd-rule-without-effect", [], cause, "Add it to worker.config.core.featureSources.");
  }
}

export function* checkNodeFeatureDiscovery({ worker, rules, images }: Settings & { images: ImageSettings }): Problems {
  yield* checkImageAge(images, "nodeFeatureDiscovery", [{ what: "the health check on port 8080", since: "v0.18.0" }]);
  for (const [name, rule] of sortedEntries(rules))
    yield* under(["rules", name], [...checkOutputs(rule), ...checkSources(rule, worker.config)]);
  if (Object.keys(gpuLabels(worker.config)).length > 0) return;
  yield warning(
    "nfd-no-gpu-label",
    ["worker", "config"],
    `With this config, no node gets ${LABEL_PREFIX}pci-10de.present, by which NVIDIA's programs find their nodes.`,
    'Keep the source pci, the class "03" and deviceLabelFields: [vendor]. Add other labels with a rule.',
  );
}
