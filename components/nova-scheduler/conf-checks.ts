import { error, nearest, type Problem, suggest } from "../common";
import type { Settings } from "./args";
import { type Conf, type Entry, findEntry, isOn, readConf, textOf } from "./conf";
import { nameOf } from "./ini";
import {
  ALL_FILTERS,
  CLOSED_SECTIONS,
  DEFAULT_FILTERS,
  filtersOf,
  isAtLeast,
  OPTIONS,
  type Option,
  REMOVED_FILTERS,
  type Release,
} from "./releases";
import { warning } from "./warnings";

/** Options that another key sets, with that key. */
const SET_ELSEWHERE: readonly (readonly [RegExp, string])[] = [
  [/^DEFAULT\.transport_url$/, "messaging"],
  [/^(api_)?database\.connection$/, "database"],
  [/^oslo_messaging_rabbit\.ssl(_(ca|cert|key)_file)?$/, "messaging.tls"],
  [/^placement\.(username|password)$/, "placement.account"],
  [/^placement\.(ca|cert|key)file$/, "placement.tls"],
  [/^placement\.(auth_type|auth_url)$/, "placement.authUrl"],
  [/^placement\.project_name$/, "placement.project"],
  [/^placement\.project_domain_name$/, "placement.projectDomain"],
  [/^placement\.user_domain_name$/, "placement.userDomain"],
  [/^placement\.region_name$/, "placement.region"],
  [/^placement\.endpoint_override$/, "placement.endpoint"],
];

const SECRET_KEY = /(^|_)(password|secret|secret_key|secret_id|hmac_keys|token_id)$|^(admin_|access_)?token$/;
const URL_WITH_PASSWORD = /:\/\/[^/\s]*:[^/\s]+@/;

function checkOwner(entry: Entry): Problem | undefined {
  const { section, key, path, lines } = entry;
  const [, owner] = SET_ELSEWHERE.find(([pattern]) => pattern.test(nameOf(entry))) ?? [];
  if (owner)
    return error("conflict", path, `Flotilla writes [${section}] ${key} itself.`, `Remove it, and set ${owner}.`);
  if (nameOf(entry) === "DEFAULT.host") {
    const cause = "With [DEFAULT] host, all pods share one queue, and one would answer the probes of another.";
    return error("conflict", path, cause, "Remove it. For names that last, set kind: StatefulSet.");
  }
  const isSecret = SECRET_KEY.test(key) && lines.some((line) => line !== "" && typeof line !== "boolean");
  if (!isSecret && !URL_WITH_PASSWORD.test(JSON.stringify(lines))) return undefined;
  const cause = `[${section}] ${key} holds a credential, and conf goes into a ConfigMap and every diff.`;
  return error("misplaced-secret", path, cause, "Put it in a Secret, and list that under snippets.");
}

function checkUnknown({ section, key, path }: Entry): Problem | undefined {
  const home = CLOSED_SECTIONS.find((other) => OPTIONS.has(`${other}.${key}`));
  const ignored = `Nova has no option ${key} in [${section}], and would ignore it.`;
  if (key === "rabbit_quorum_queues") return error("unknown-key", path, ignored, 'Did you mean "rabbit_quorum_queue"?');
  // Other sections have a `workers` of their own.
  const isOurs = CLOSED_SECTIONS.includes(section) || nearest(section, CLOSED_SECTIONS) !== undefined;
  if (home && (isOurs || section === "DEFAULT")) return error("unknown-key", path, ignored, `Move it to ${home}.`);
  if (!CLOSED_SECTIONS.includes(section)) return undefined;
  const keys = [...OPTIONS.keys()].filter((name) => name.startsWith(`${section}.`));
  const known = keys.map((name) => name.slice(section.length + 1));
  return error("unknown-key", path, ignored, `${suggest(key, known)} An option of a custom filter goes in a snippet.`);
}

const FORMATS: Partial<Record<Option["type"], readonly [RegExp, string]>> = {
  boolean: [/^(true|false|[01]|on|off|yes|no)$/i, "true or false"],
  integer: [/^[-+]?\d+$/, "a whole number"],
  number: [/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i, "a number"],
};

function checkKnown(entry: Entry, { type, min, since, removedIn }: Option, release: Release): Problem | undefined {
  const { key, path } = entry;
  if (since && !isAtLeast(release, since))
    return error(
      "unknown-key",
      path,
      `${key} came with ${since}, and release is ${release}.`,
      "Remove it, or raise release.",
    );
  if (removedIn && isAtLeast(release, removedIn))
    return error("unknown-key", path, `${key} was removed in ${removedIn}, and release is ${release}.`, "Remove it.");
  const text = textOf(entry);
  const [format, wanted] = FORMATS[type] ?? [];
  if (text === undefined || !format) return undefined;
  if (!format.test(text))
    return error("wrong-type", path, `Nova cannot read this value of ${key}.`, `Write it as ${wanted}.`);
  if (min === undefined || Number(text) >= min) return undefined;
  return error("invalid-value", path, `${key} is out of range.`, `It must be at least ${min}.`);
}

function checkEntry(entry: Entry, release: Release): Problem[] {
  const option = OPTIONS.get(nameOf(entry));
  const problem = checkOwner(entry) ?? (option ? checkKnown(entry, option, release) : checkUnknown(entry));
  return problem ? [problem] : [];
}

function checkFilters(conf: Conf, release: Release): Problem[] {
  const entry = findEntry(conf, "filter_scheduler.enabled_filters");
  const text = textOf(entry);
  if (!entry || text === undefined) return [];
  const enabled = text
    .replace(/,+$/, "")
    .split(",")
    .map((name) => name.trim());
  const custom = (findEntry(conf, "filter_scheduler.available_filters")?.lines ?? [])
    .filter((line) => line !== ALL_FILTERS)
    .map((line) => String(line).replace(/^.*\./, ""));
  const known = [...filtersOf(release), ...custom];
  // A name in lower case is a function, which may return any classes.
  const isOpen = custom.some((name) => !/^[A-Z]/.test(name));
  const unknown = enabled
    .filter((name) => text !== "" && !known.includes(name))
    .flatMap((name) => {
      const cause = `Nova ${release} has no filter ${JSON.stringify(name)}, and would not start.`;
      if (Object.hasOwn(REMOVED_FILTERS, name))
        return [
          error("unknown-name", entry.path, cause, `Remove it: it has been gone since ${REMOVED_FILTERS[name]}.`),
        ];
      const fix = `${suggest(name, known)} A filter of your own needs its class in available_filters.`;
      return isOpen ? [] : [error("unknown-name", entry.path, cause, fix)];
    });
  const missing = Object.entries(DEFAULT_FILTERS).filter(([name]) => !enabled.includes(name));
  if (missing.length === 0) return unknown;
  const effects = missing.map(([name, effect]) => `without ${name}, ${effect}`).join("; ");
  const fix = `Add ${missing.map(([name]) => name).join(", ")}, unless you mean that.`;
  return [
    ...unknown,
    warning("nova-default-filter-missing", entry.path, `enabled_filters replaces nova's defaults: ${effects}.`, fix),
  ];
}

function checkQueues(conf: Conf): Problem[] {
  const mirrored = findEntry(conf, "oslo_messaging_rabbit.rabbit_ha_queues");
  if (!mirrored || !isOn(mirrored) || !isOn(findEntry(conf, "oslo_messaging_rabbit.rabbit_quorum_queue"))) return [];
  const cause = "rabbit_ha_queues and rabbit_quorum_queue are both on, and a queue cannot be both.";
  return [error("conflict", mirrored.path, cause, "Keep the one that the rest of the cloud uses.")];
}

function checkDiscovery(conf: Conf, { release, replicas }: Settings): Problem[] {
  const entry = findEntry(conf, "scheduler.discover_hosts_in_cells_interval");
  if (!entry || !(Number(textOf(entry)) >= 0) || replicas < 2 || isAtLeast(release, "2025.1")) return [];
  const cause = "Before 2025.1, every scheduler discovers hosts at once, and they collide.";
  return [
    warning(
      "nova-discovery-collides",
      entry.path,
      cause,
      "Set replicas: 1, or run nova-manage cell_v2 discover_hosts instead.",
    ),
  ];
}

function checkNeutron(conf: Conf, { snippets }: Settings): Problem[] {
  const entry = findEntry(conf, "scheduler.query_placement_for_routed_network_aggregates");
  if (!entry || !isOn(entry) || snippets.length > 0) return [];
  const cause = "With routed networks, the scheduler logs in to Neutron, and it has no account there.";
  return [error("missing-key", entry.path, cause, "List a Secret with a [neutron] section under snippets.")];
}

function checkLogFiles(conf: Conf, { volumeMounts = [], workloadDefaults }: Settings): Problem[] {
  const given = [...volumeMounts, ...(workloadDefaults.volumeMounts ?? [])];
  const mounts = ["/tmp", "/dev", ...given.map(({ mountPath }) => mountPath)];
  const isMounted = (file: string): boolean =>
    mounts.some((mount) => `${file}/`.startsWith(mount.replace(/\/?$/, "/")));
  return ["log_dir", "log_file", "log_config_append"].flatMap((key) => {
    const entry = findEntry(conf, `DEFAULT.${key}`);
    const file = textOf(entry);
    if (!entry || !file?.startsWith("/") || isMounted(file)) return [];
    const cause = `${key} is on no volume, and the pod's own files are read-only.`;
    const fix = "Remove it, to log to the pod's output, or add it to volumes and volumeMounts.";
    // An image of the user's own may bring its logging configuration.
    if (key === "log_config_append") return [warning("nova-file-not-mounted", entry.path, cause, fix)];
    return [error("cannot-start", entry.path, cause, fix)];
  });
}

function checkDatabaseParameters(conf: Conf, { database }: Settings): Problem[] {
  return conf.entries
    .filter((entry) => /^(api_)?database\.connection_parameters$/.test(nameOf(entry)))
    .filter((entry) => database.tls && /(^|&)ssl_/.test(textOf(entry) ?? "ssl_"))
    .map(({ path }) =>
      error(
        "conflict",
        path,
        "database.tls adds its own ssl_ parameters to these.",
        "Give plain text with no ssl_ parameter.",
      ),
    );
}

export function checkConf(settings: Settings): Problem[] {
  const conf = readConf(settings.conf);
  return [
    ...conf.problems,
    ...conf.entries.flatMap((entry) => checkEntry(entry, settings.release)),
    ...checkFilters(conf, settings.release),
    ...checkQueues(conf),
    ...checkDiscovery(conf, settings),
    ...checkNeutron(conf, settings),
    ...checkLogFiles(conf, settings),
    ...checkDatabaseParameters(conf, settings),
  ];
}
