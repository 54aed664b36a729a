/** Which labels a node can get, as far as that follows from the settings. */
import type { FoundLabels } from "../common";
import { PCI_FIELDS, type Settings, type WorkerConfig } from "./args";
import type { Rule } from "./rule-format";

export const LABEL_PREFIX = "feature.node.kubernetes.io/";

const NVIDIA = "10de";
/** A "3D controller", which is what a data centre's GPU is. */
const GPU_CLASS = "0302";

/** The sources whose labels start with their name. `custom` has only built-in rules, for RDMA. */
const OTHER_SOURCES = ["cpu", "kernel", "memory", "network", "storage", "system", "usb"];

function literally(text: string): string {
  return text.replace(/[^\w/-]/g, "\\$&");
}

/** A later entry wins. */
export function isListed(source: string, list: readonly string[]): boolean {
  return list.findLast((each) => ["all", source, `-${source}`].includes(each))?.startsWith("-") === false;
}

function givesLabels(source: string, { core }: WorkerConfig): boolean {
  return isListed(source, core.labelSources) && (source === "custom" || isListed(source, core.featureSources));
}

function pciPattern({ sources: { pci } }: WorkerConfig): string {
  const classes = pci.deviceClassWhitelist.map((start) => `${start.toLowerCase()}[0-9a-f]{${4 - start.length}}`);
  const fields = PCI_FIELDS.filter((field) => pci.deviceLabelFields.includes(field));
  const parts = fields.map((field) => (field === "class" ? `(${classes.join("|")})` : "[0-9a-f]{4}"));
  return `pci-${parts.join("_")}\\.(present|sriov\\.capable)`;
}

/** A template's action may give any text, so only what stands around it is known. */
function templatePatterns(template = ""): string[] {
  const keys = template
    .replace(/\{\{.*?\}\}/gs, "\0")
    .split("\n")
    .map(
      (line) => line.split("=")[0]?.replace(/^[\s\0]+(?=\w)|\s+/g, (start) => (start.includes("\0") ? "\0" : "")) ?? "",
    );
  return keys
    .filter((key) => /\w/.test(key))
    .map((key) => `(${literally(LABEL_PREFIX)})?${key.split("\0").map(literally).join(".*")}`);
}

function rulePatterns({ labels = {}, labelsTemplate }: Rule): string[] {
  const keys = Object.keys(labels).map((key) => (key.includes("/") ? key : `${LABEL_PREFIX}${key}`));
  return [...keys.map(literally), ...templatePatterns(labelsTemplate)];
}

/** Empty if the label would hold more than a class and a vendor, which differs from GPU to GPU. */
export function gpuLabels(config: WorkerConfig): Record<string, string> {
  const { deviceClassWhitelist: classes, deviceLabelFields: fields } = config.sources.pci;
  const isKnown = fields.includes("vendor") && fields.every((field) => field === "vendor" || field === "class");
  if (!isKnown || !givesLabels("pci", config) || !classes.some((start) => GPU_CLASS.startsWith(start))) return {};
  return { [`${LABEL_PREFIX}pci-${fields.includes("class") ? `${GPU_CLASS}_` : ""}${NVIDIA}.present`]: "true" };
}

export function foundLabels({ worker: { config }, rules, prune }: Settings): FoundLabels {
  const builtIn = [
    ...OTHER_SOURCES.filter((source) => givesLabels(source, config)).map((source) => `${source}-.+`),
    ...(givesLabels("pci", config) ? [pciPattern(config)] : []),
    ...(givesLabels("custom", config) ? ["(custom-)?rdma\\..+"] : []),
  ];
  const patterns = [`${literally(LABEL_PREFIX)}(${builtIn.join("|")})`, ...Object.values(rules).flatMap(rulePatterns)];
  const found = prune ? { patterns: [], onGpu: {} } : { patterns, onGpu: gpuLabels(config) };
  return { program: "Node Feature Discovery", prefix: LABEL_PREFIX, ...found };
}
