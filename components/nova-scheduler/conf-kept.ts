/** Decides which entries of `conf` reach nova.conf. */
import { error, type Problem } from "../common";
import type { Settings } from "./args";
import { type Conf, type Entry, readConf, sourceOf } from "./conf";
import { hasStockImage, mountOver } from "./conf-pod";
import { nameOf } from "./ini";
import { faultOfValue, isTrue, OTHER_SECTIONS, SCHEDULER_SECTIONS, shown } from "./options";
import { warning } from "./warnings";

/** Nothing keeps the entry. A list, even an empty one, leaves it out. */
type Verdict = readonly Problem[] | undefined;

/** The options that another key sets: that key, and the value that it gives if that is no secret. */
function owners({ messaging, placement }: Settings): Readonly<Record<string, readonly [string, unknown?]>> {
  return {
    "DEFAULT.transport_url": ["messaging"],
    "api_database.connection": ["database"],
    "database.connection": ["database"],
    "oslo_messaging_rabbit.ssl": ["messaging.tls", messaging.tls !== undefined],
    "oslo_messaging_rabbit.ssl_ca_file": ["messaging.tls"],
    "oslo_messaging_rabbit.ssl_cert_file": ["messaging.tls"],
    "oslo_messaging_rabbit.ssl_key_file": ["messaging.tls"],
    "placement.username": ["placement.account", placement.account.user],
    "placement.password": ["placement.account"],
    "placement.cafile": ["placement.tls"],
    "placement.certfile": ["placement.tls"],
    "placement.keyfile": ["placement.tls"],
    "placement.auth_url": ["placement.authUrl", placement.authUrl],
    "placement.project_name": ["placement.project", placement.project],
    "placement.project_domain_name": ["placement.projectDomain", placement.projectDomain],
    "placement.user_domain_name": ["placement.userDomain", placement.userDomain],
    "placement.region_name": ["placement.region", placement.region],
    "placement.endpoint_override": ["placement.endpoint", placement.endpoint],
  };
}

function lastText(entry: Entry): string {
  return sourceOf(entry).at(-1) ?? "";
}

function judgeOwned(entry: Entry, settings: Settings): Verdict {
  const [name, text] = [nameOf(entry), lastText(entry)];
  const refused = (cause: string, fix: string): Verdict =>
    text === "" ? [] : [error("conflict", entry.path, cause, fix)];
  if (name === "DEFAULT.host") {
    const cause = "With [DEFAULT] host, all pods share one queue, and one would answer the probes of another.";
    return refused(cause, "Remove it. For names that last, set kind: StatefulSet.");
  }
  if (name === "placement.auth_type") {
    const fix = "Remove it. Another kind of login goes in the Secret of placement.account.existingSecret.";
    return /^(v3)?password$/.test(text) ? [] : refused("Flotilla writes [placement] auth_type = password itself.", fix);
  }
  const [owner, value] = owners(settings)[name] ?? [];
  if (owner === undefined) return undefined;
  if (value === (typeof value === "boolean" ? isTrue(text) : text)) return [];
  return refused(`Flotilla writes ${shown(name)} itself, from ${owner}.`, `Remove it. To change it, set ${owner}.`);
}

const SECRET_KEY =
  /(^|_)(password|passphrase|secret|secret_key|secret_id|hmac_keys|token_id)$|^((admin_|access_)?token|fixed_key)$/;
const SECRET_IN_TEXT = /:\/\/[^/\s]*:(?!\d+\/)\S+@|:\/\/[^/\s]*:[^/\s]+@|(^|[?&;_])passw(or)?d[=:][^&;\s]/;

function holdsCredential(entry: Entry): boolean {
  const texts = sourceOf(entry);
  const isSwitch = entry.option?.type === "boolean" || texts.every((text) => /^(true|false|)$/i.test(text));
  const isFormat = /^logging_/.test(entry.key);
  return (SECRET_KEY.test(entry.key) && !isSwitch) || (!isFormat && texts.some((text) => SECRET_IN_TEXT.test(text)));
}

/** A scheduler may log in to Neutron, and a section that nova lacks may be a custom filter's. */
function isNeverNeeded({ section, key }: Entry): boolean {
  if (section === "neutron") return key === "metadata_proxy_shared_secret";
  const isAnothers = [...OTHER_SECTIONS, "keystone_authtoken", "cell0_database"].includes(section);
  return isAnothers && ![...SCHEDULER_SECTIONS, "profiler"].includes(section);
}

function judgeCredential(entry: Entry): Verdict {
  if (!holdsCredential(entry)) return undefined;
  const name = shown(nameOf(entry));
  if (isNeverNeeded(entry)) {
    const cause = `${name} holds a credential that a scheduler does not need, so it is left out of nova.conf.`;
    return [warning("nova-credential-left-out", entry.path, cause, "Remove it, since it stands here unencrypted.")];
  }
  const cause = `${name} holds a credential, and conf goes into a ConfigMap and every diff.`;
  return [error("misplaced-secret", entry.path, cause, "Put it in a Secret, and list that under snippets.")];
}

/** Where an option cannot be empty, an empty value is a placeholder. */
function judgeEmpty(entry: Entry): Verdict {
  const { option } = entry;
  if (!option || lastText(entry) !== "") return undefined;
  return faultOfValue(option, "") || option.name === "oslo_concurrency.lock_path" ? [] : undefined;
}

/** The chart makes this file from other values, and nova stops if it is missing. */
const CHART_LOGGING = "/etc/nova/logging.conf";

function judgeChartLogging(entry: Entry, settings: Settings): Verdict {
  if (entry.option?.name !== "DEFAULT.log_config_append" || lastText(entry) !== CHART_LOGGING) return undefined;
  if (!hasStockImage(settings) || mountOver(settings, CHART_LOGGING)) return undefined;
  const cause = `No volume brings ${CHART_LOGGING}, so ${entry.key} is left out and nova logs to the pod's output.`;
  return [
    warning("nova-file-not-mounted", entry.path, cause, "Remove it, or add the file to volumes and volumeMounts."),
  ];
}

/** `conf` without what is refused, what Flotilla writes itself and what only has a meaning in the chart. */
export function keptConf(settings: Settings): Conf {
  const conf = readConf(settings.conf, settings.release);
  const verdicts = conf.entries.map(
    (entry) =>
      judgeOwned(entry, settings) ?? judgeCredential(entry) ?? judgeEmpty(entry) ?? judgeChartLogging(entry, settings),
  );
  return {
    ...conf,
    entries: conf.entries.filter((_, index) => verdicts[index] === undefined),
    problems: [...conf.problems, ...verdicts.flatMap((verdict) => verdict ?? [])],
  };
}
