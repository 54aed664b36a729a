/** The folders that `conf` makes nova write to, in a pod whose own files are read-only. */
import { posix } from "node:path";
import { error, type Mounted, mounted, type Problem, type Problems, SCRIPTS_FOLDER, uniqueBy } from "../common";
import type { Settings } from "./args";
import { type Conf, type Entry, findEntry } from "./conf";
import { isWithin, mountOver } from "./conf-pod";
import { expandEntry, findOn, textOf } from "./conf-variables";
import { nameOf } from "./ini";
import { warning } from "./warnings";

export const DEFAULT_LOCK_PATH = "/tmp";

/** An empty volume at or above one of these would hide what the scheduler runs. */
const NEEDED = ["/bin", "/dev/null", "/etc/ssl", "/lib", "/usr/bin", "/usr/lib", "/var/lib/openstack", SCRIPTS_FOLDER];
/** No volume can be mounted in these. */
const CLOSED = ["/proc", "/sys", "/etc/nova/tls", SCRIPTS_FOLDER];

/** Stands for what only the pod knows, such as `$host`. No value can hold it. */
const UNKNOWN = "\0";

interface Written {
  readonly entry: Entry;
  /** Nothing if it is relative, or if it starts with what only the pod knows. */
  readonly folder: string | undefined;
}

function pathOf(conf: Conf, entry: Entry | undefined): string {
  const { parts = [] } = expandEntry(conf, entry) ?? {};
  return parts.map((part) => (typeof part === "string" ? part : UNKNOWN)).join("");
}

function absolute(folder: string): string | undefined {
  return folder.startsWith("/") && !folder.includes(UNKNOWN) ? posix.normalize(folder) : undefined;
}

function canMount(folder: string): boolean {
  return !NEEDED.some((each) => isWithin(each, folder)) && !CLOSED.some((each) => isWithin(folder, each));
}

/** Nova makes missing folders for its locks, so a volume above the part that only the pod knows will do. */
function locks(conf: Conf): Written | undefined {
  // Flotilla's own lock path wins over one that has a former name.
  const entry = conf.entries.find((each) => nameOf(each) === "oslo_concurrency.lock_path");
  const path = pathOf(conf, entry);
  const [known = ""] = path.split(UNKNOWN);
  return entry && path !== ""
    ? { entry, folder: absolute(known === path ? path : posix.dirname(`${known}x`)) }
    : undefined;
}

/** `file` is within `folder`, which nova does not make. */
function logs(conf: Conf): (Written & { readonly file: string }) | undefined {
  if (pathOf(conf, findEntry(conf, "DEFAULT.log_config_append")) !== "") return undefined;
  const [inFolder, inFile] = [findEntry(conf, "DEFAULT.log_dir"), findEntry(conf, "DEFAULT.log_file")];
  const [folder, name] = [pathOf(conf, inFolder), pathOf(conf, inFile)];
  const isWhole = folder === "" || name.startsWith("/");
  const file = isWhole ? name : posix.join(folder, name || "nova-scheduler.log");
  const entry = isWhole ? inFile : inFolder;
  if (!entry || file === "" || /^\/(dev\/|proc\/\w+\/fd\/)/.test(file)) return undefined;
  return { entry, file, folder: absolute(posix.dirname(file)) };
}

function lockVolume(conf: Conf): string | undefined {
  const { folder } = locks(conf) ?? {};
  return folder && !isWithin(folder, "/tmp") && canMount(folder) ? folder : undefined;
}

function logVolume(conf: Conf, settings: Settings): string | undefined {
  const { folder, file = "" } = logs(conf) ?? {};
  if (!folder || folder === "/tmp" || !canMount(folder)) return undefined;
  const mount = mountOver(settings, file);
  const isThere = mount && (!mount.isEmpty || isWithin(mount.path, folder));
  return isThere ? undefined : folder;
}

export function writableVolumes(conf: Conf, settings: Settings): Mounted[] {
  const wanted = Object.entries({ "log-files": logVolume(conf, settings), locks: lockVolume(conf) }).flatMap(
    ([name, folder]) => (folder ? [{ name, folder }] : []),
  );
  return uniqueBy(wanted, ({ folder }) => posix.resolve(folder)).map(({ name, folder }) =>
    mounted({ name, emptyDir: {} }, folder),
  );
}

function checkWritable({ entry, folder }: Written, settings: Settings, example: string): Problem | undefined {
  const refused = (why: string): Problem =>
    error("cannot-start", entry.path, `${entry.key} ${why}.`, `Remove it, or give a path such as ${example}.`);
  if (!folder) return refused("leads to no fixed, absolute folder, and the pod's own files are read-only");
  const mount = mountOver(settings, folder);
  if (mount) return mount.isReadOnly ? refused("leads to a volume that is read-only") : undefined;
  return canMount(folder) ? undefined : refused("leads to a folder that is read-only, and that no volume can replace");
}

function* checkLogs(conf: Conf, settings: Settings): Problems {
  const written = logs(conf);
  // A volume may also be mounted as the one file.
  if (!written || mountOver(settings, written.file)?.isReadOnly === false) return;
  const problem = checkWritable(written, settings, "/var/log/nova");
  if (problem) yield problem;
  else if (!isWithin(written.file, "/tmp")) {
    const cause = `With ${written.entry.key}, nova logs to a file that is lost with the pod, and not to its output.`;
    yield warning("nova-log-in-file", written.entry.path, cause, "Remove it, or mount a volume of your own there.");
  }
}

export function* checkPaths(conf: Conf, settings: Settings): Problems {
  // Nothing else in a scheduler takes a lock.
  const takesLocks =
    findOn(conf, "oslo_messaging_rabbit.use_queue_manager") &&
    !findOn(conf, "oslo_concurrency.disable_process_locking");
  const written = locks(conf);
  const problem = takesLocks && written && checkWritable(written, settings, "/var/lock");
  if (problem) yield problem;
  yield* checkLogs(conf, settings);
  const entry = findEntry(conf, "DEFAULT.log_config_append");
  const file = textOf(conf, entry);
  if (entry && file && !mountOver(settings, file)) {
    const cause = `No volume brings the file in ${entry.key}, and nova stops unless the image has it.`;
    const fix = "Remove it, to log to the pod's output, or add the file to volumes and volumeMounts.";
    yield warning("nova-file-not-mounted", entry.path, cause, fix);
  }
}
