/** Finds nova.conf's sections in the values of OpenStack-Helm's chart. */
import { parseDocument } from "yaml";
import { error, isPlainObject, type Path, type PlainObject, type Problem } from "../common";
import { OTHER_SECTIONS, SCHEDULER_SECTIONS } from "./options";
import { warning } from "./warnings";

export interface Sections {
  readonly sections: PlainObject;
  readonly path: Path;
  readonly problems: readonly Problem[];
}

/** Keys at the top of a values file. Nova has no section of any of these names. */
const VALUES_KEYS = ["dependencies", "endpoints", "images", "labels", "manifests", "pod"];
/** Keys of the chart's `conf` that stand for other files. */
const FILE_KEYS = ["ceph", "logging", "nova_api_uwsgi", "nova_ironic", "paste", "policy", "rabbitmq"];

function holdsMaps(value: unknown): value is PlainObject {
  return isPlainObject(value) && Object.values(value).some(isPlainObject);
}

function isAlone(map: PlainObject, key: string): boolean {
  return isPlainObject(map[key]) && Object.keys(map).length === 1;
}

function isValuesFile(map: PlainObject): boolean {
  return holdsMaps(map.conf) || VALUES_KEYS.some((key) => holdsMaps(map[key]));
}

function isChartConf(map: PlainObject): boolean {
  const keys = Object.keys(map);
  // Overrides may change only the other files.
  const hasNoSection = !keys.some((key) => SCHEDULER_SECTIONS.includes(key) || OTHER_SECTIONS.includes(key));
  return holdsMaps(map.nova) || isAlone(map, "nova") || (hasNoSection && keys.some((key) => FILE_KEYS.includes(key)));
}

function leftOut(path: Path, keys: readonly string[], fix: string): Problem[] {
  const cause = `Only conf.nova of the chart's values goes into nova.conf. These are left out: ${keys.join(", ")}.`;
  return keys.length === 0 ? [] : [warning("nova-chart-values-ignored", path, cause, fix)];
}

/** `map` is the chart's `conf`, whose other keys are other files. */
function underNova(map: PlainObject, path: Path): Sections {
  const { nova, ...others } = map;
  const isSection = (key: string): boolean => SCHEDULER_SECTIONS.includes(key);
  const cause = "This section stands beside nova, not under it, so it is left out. The chart leaves it out too.";
  const fix = "Remove it. Move it under nova only if its options should start to apply.";
  const files = Object.keys(others).filter((key) => !isSection(key));
  return {
    sections: isPlainObject(nova) ? nova : {},
    path: [...path, "nova"],
    problems: [
      ...leftOut(path, files, "Keep only nova."),
      ...Object.keys(others)
        .filter(isSection)
        .map((key) => warning("nova-option-ignored", [...path, key], cause, fix)),
    ],
  };
}

/** `map` is the sections themselves, the chart's `conf` or a whole values file. */
export function findSections(map: PlainObject, path: Path): Sections {
  const { conf, ...others } = map;
  if (isPlainObject(conf) && isAlone(map, "conf")) return findSections(conf, [...path, "conf"]);
  if (isValuesFile(map)) {
    const inner = underNova(isPlainObject(conf) ? conf : {}, [...path, "conf"]);
    const fix = "Keep only conf.nova. Set the image, the replicas and the accounts with novaScheduler's own keys.";
    return { ...inner, problems: [...leftOut(path, Object.keys(others), fix), ...inner.problems] };
  }
  return isChartConf(map) ? underNova(map, path) : { sections: map, path, problems: [] };
}

/** A nova.conf has a heading before its first option, and YAML has a key or a marker there. */
export function isYaml(text: string): boolean {
  const [first = ""] = /^[ \t]*[^\s#;].*/m.exec(text) ?? [];
  return /^\s*(---|%YAML|\{|["']?[-\w.]+["']?:(\s|$))/.test(first) && !/^\[.+\]\s*$/m.test(text);
}

export function readValuesFile(text: string, path: Path): Sections {
  const refused = (cause: string, fix: string): Sections => ({
    sections: {},
    path,
    problems: [error("unreadable-file", path, cause, fix)],
  });
  // Every value stays as it was typed, as it does in a stack file.
  const document = parseDocument(text, { schema: "failsafe", customTags: ["null"], merge: true, logLevel: "error" });
  // The library's own messages quote the file, which may hold passwords.
  const [fault] = document.errors;
  if (fault?.code === "MULTIPLE_DOCS") return refused("This text holds several YAML documents.", "Keep one.");
  if (fault) return refused(`Line ${fault.linePos?.[0].line} of this text is not valid YAML.`, "Correct it.");
  let values: unknown;
  try {
    values = document.toJS() ?? {};
  } catch {
    return refused("An alias or a merge key in this text cannot be resolved.", "Define each anchor before its use.");
  }
  return isPlainObject(values) ? findSections(values, path) : refused("This text holds no YAML map.", "Give one.");
}
