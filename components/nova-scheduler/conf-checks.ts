import { error, type Problem, type Problems } from "../common";
import type { Settings } from "./args";
import { type Conf, type Entry, findEntry } from "./conf";
import { checkClasses, hasOwnClasses } from "./conf-classes";
import { keptConf } from "./conf-kept";
import { checkName } from "./conf-names";
import { checkPaths } from "./conf-paths";
import { checkQueues } from "./conf-queues";
import { type Expanded, expand, findOn, knownText, listOf, textOf } from "./conf-variables";
import { nameOf } from "./ini";
import { type Format, faultOfValue, type Option, optionsOf, shown, toNumber } from "./options";
import { isAtLeast } from "./releases";
import { typoOf } from "./typos";
import { warning } from "./warnings";

/** Values of each type, to stand for one that only the pod knows. */
const STAND_INS: Partial<Record<Format["type"], string>> = {
  boolean: "True",
  integer: "1",
  number: "1.0",
  url: "http://host",
  list: "[]",
  multi: "[]",
};

/** The messages never quote the variable, which may be the rest of a password. */
function variableProblem(entry: Entry, fault: NonNullable<Expanded["fault"]>, { release }: Conf): Problem {
  const name = shown(nameOf(entry));
  if (fault === "cycle")
    return error("invalid-value", entry.path, `The variables in ${name} lead in a circle.`, "Write one value out.");
  const inReach = optionsOf(release).filter(({ section }) => section === "DEFAULT" || section === fault.section);
  const keys = inReach.map(({ key }) => key);
  const guess = typoOf(fault.unknown.replace(/^DEFAULT\.|\..*/g, ""), keys);
  const fix = guess ? `Did you mean \${${guess}}?` : "Name an option of this section or of DEFAULT.";
  const cause = `A variable in ${name} leads to no option of nova ${release}, so nova would not start.`;
  return error("unknown-name", entry.path, cause, `${fix} For a dollar sign, write $$.`);
}

/** Nova reads every option when it starts, to log it, so a bad value stops it even if a scheduler has no use for it. */
function checkValue(entry: Entry, option: Option, conf: Conf): Problem[] {
  const lines = option.type === "multi" ? entry.lines : entry.lines.slice(-1);
  return lines.flatMap((line) => {
    const expanded = expand(conf, option, line);
    if (expanded.fault) return [variableProblem(entry, expanded.fault, conf)];
    const text = expanded.parts.map((part) => (typeof part === "string" ? part : (STAND_INS[part.type] ?? "text")));
    const format = knownText(expanded) === undefined ? { ...option, min: undefined, max: undefined } : option;
    const fault = faultOfValue(format, text.join(""));
    const cause = `Nova cannot use this value of ${shown(nameOf(entry))}, and would not start.`;
    return fault ? [error(fault.code, entry.path, cause, fault.fix)] : [];
  });
}

const WEIGHT = [/^[^=]+=\s*[-+]?\.?\d[-+.\de]*$/i, "NAME=NUMBER", "ignores"] as const;

/** Lists whose items nova parses itself: an item's form, and what nova does with any other. */
const ITEM_FORMS: Readonly<Record<string, readonly [RegExp, string, "ignores" | "stops at"]>> = {
  "DEFAULT.default_log_levels": [
    /^[^=]*=(\s*\d+|CRITICAL|FATAL|ERROR|WARN|WARNING|INFO|DEBUG|TRACE|NOTSET)$/,
    "LOGGER=LEVEL, such as amqp=WARN",
    "stops at",
  ],
  "placement.valid_interfaces": [/^(public|internal|admin)$/, "public, internal or admin", "stops at"],
  "metrics.weight_setting": WEIGHT,
  "filter_scheduler.image_props_weight_setting": WEIGHT,
};

function* checkItems(conf: Conf): Problems {
  // With a logging configuration, nova does not look at the levels.
  const isUnread = (name: string): boolean =>
    name === "DEFAULT.default_log_levels" && Boolean(textOf(conf, findEntry(conf, "DEFAULT.log_config_append")));
  for (const [name, [form, wanted, outcome]] of Object.entries(ITEM_FORMS)) {
    const entry = findEntry(conf, name);
    const index = listOf(conf, entry).findIndex((item) => !form.test(item));
    if (!entry || index < 0 || isUnread(name)) continue;
    const [cause, fix] = [`Nova ${outcome} item ${index + 1} of ${shown(name)}.`, `Write each item as ${wanted}.`];
    yield outcome === "ignores"
      ? warning("nova-option-without-effect", entry.path, cause, fix)
      : error("invalid-value", entry.path, cause, fix);
  }
}

function* checkScheduler(conf: Conf, { replicas, snippets }: Settings): Problems {
  const discovery = findEntry(conf, "scheduler.discover_hosts_in_cells_interval");
  if (discovery && toNumber(textOf(conf, discovery)) >= 0 && replicas > 1 && !isAtLeast(conf.release, "2025.1")) {
    const cause = "Before 2025.1, every scheduler discovers hosts at once, and they collide.";
    const fix = "Set replicas: 1, or run nova-manage cell_v2 discover_hosts instead.";
    yield warning("nova-discovery-collides", discovery.path, cause, fix);
  }
  const routed = findOn(conf, "scheduler.query_placement_for_routed_network_aggregates");
  if (routed && snippets.length === 0) {
    const cause = "With routed networks, the scheduler logs in to Neutron, and it has no account there.";
    yield error("missing-key", routed.path, cause, "List a Secret with a [neutron] section under snippets.");
  }
  const required = findOn(conf, "scheduler.placement_aggregate_required_for_tenants");
  if (required && !findOn(conf, "scheduler.limit_tenants_to_placement_aggregate")) {
    const cause = `${required.key} does nothing without limit_tenants_to_placement_aggregate.`;
    const fix = "Remove it, or turn that on if a tenant without an aggregate should get no host.";
    yield warning("nova-option-without-effect", required.path, cause, fix);
  }
}

function* checkService(conf: Conf, { snippets }: Settings): Problems {
  const driver = findEntry(conf, "DEFAULT.servicegroup_driver");
  if (driver && textOf(conf, driver) === "mc" && !findOn(conf, "cache.enabled") && snippets.length === 0) {
    const cause = "The servicegroup_driver mc needs a cache, and [cache] enabled is off.";
    yield error("missing-key", driver.path, cause, "Set [cache] as the rest of the cloud has it.");
  }
  const [down, interval] = [findEntry(conf, "DEFAULT.service_down_time"), findEntry(conf, "DEFAULT.report_interval")];
  if (down && toNumber(textOf(conf, down)) <= (interval ? toNumber(textOf(conf, interval)) : 10)) {
    const cause = "service_down_time is not above report_interval, so nova takes 2.5 times that interval instead.";
    yield warning("nova-option-without-effect", down.path, cause, "Raise it, or remove it.");
  }
}

function* checkBackends(conf: Conf, { database }: Settings): Problems {
  for (const section of database.tls ? ["api_database", "database"] : []) {
    const entry = findEntry(conf, `${section}.connection_parameters`);
    if (!entry || !/(^|&)ssl_/.test(textOf(conf, entry) ?? "ssl_")) continue;
    const cause = "database.tls adds its own ssl_ parameters to these.";
    yield error("conflict", entry.path, cause, "Give plain text with no ssl_ parameter.");
  }
  const scopes = ["domain_id", "domain_name", "trust_id", ...(conf.release === "zed" ? [] : ["system_scope"])];
  for (const key of scopes) {
    const entry = findEntry(conf, `placement.${key}`);
    if (!entry || !textOf(conf, entry)) continue;
    const cause = `The scheduler logs in to placement.project, and Keystone's client refuses ${key} beside a project.`;
    yield error("conflict", entry.path, cause, "Remove it.");
  }
}

export function checkConf(settings: Settings): Problem[] {
  const conf = keptConf(settings);
  const isExtended = hasOwnClasses(conf);
  return [
    ...conf.problems,
    ...conf.entries.flatMap((entry) =>
      entry.option ? checkValue(entry, entry.option, conf) : checkName(entry, conf, isExtended),
    ),
    ...checkItems(conf),
    ...checkClasses(conf, settings),
    ...checkQueues(conf, settings),
    ...checkScheduler(conf, settings),
    ...checkService(conf, settings),
    ...checkBackends(conf, settings),
    ...checkPaths(conf, settings),
  ];
}
