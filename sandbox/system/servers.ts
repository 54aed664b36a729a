import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { UserError } from "../../components/common";
import { readJson, writeJson } from "./files";
import { lastLines, spawnTethered, type Tethered } from "./processes";
import { until } from "./wait";

interface ServerRecord {
  readonly pid: number;
  readonly identity: string;
}

/** Process ids are reused, so a process is identified by the boot id and its start time. */
function identityOf(pid: number): string | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return undefined;
  }
  // proc_pid_stat(5): the state is field 3, the threads 20 and the start time 22. The name before them may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  // A zombie's ports stay open until its last thread has ended.
  if (fields[0] === "Z" && fields[17] === "1") return undefined;
  return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}/${fields[19]}`;
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** The long-running processes of one sandbox. Each has a record in its folder, by which a later command finds it. */
export class Servers {
  private readonly started = new Map<string, Tethered>();

  constructor(private readonly folder: string) {}

  /** Starts the server unless it runs. It ends with this process, unless `release` is called. */
  ensure(name: string, argv: readonly string[]): void {
    if (this.isRunning(name)) return;
    mkdirSync(join(this.folder, "logs"), { recursive: true });
    const log = openSync(this.logFile(name), "a");
    // None of the user's environment: no proxy, kubeconfig or KWOK setting may reach these.
    const env = { HOME: this.folder, GOGC: "200" };
    const server = spawnTethered(argv, ["ignore", log, log], { cwd: this.folder, env });
    closeSync(log);
    server.child.unref();
    this.started.set(name, server);
    const { pid } = server.child;
    if (pid) writeJson(this.recordFile(name), { pid, identity: identityOf(pid) ?? "ended" });
  }

  isRunning(name: string): boolean {
    return this.pidOf(name) !== undefined;
  }

  pidOf(name: string): number | undefined {
    const record = readJson<ServerRecord>(this.recordFile(name));
    return record && identityOf(record.pid) === record.identity ? record.pid : undefined;
  }

  names(): string[] {
    const records = join(this.folder, "run");
    const files = existsSync(records) ? readdirSync(records).filter((file) => file.endsWith(".json")) : [];
    return files.map((file) => basename(file, ".json"));
  }

  /** Waits for `check`. If one of the named servers has died, it fails at once with the last lines of its log. */
  async until(names: readonly string[], what: string, check: () => Promise<boolean>): Promise<void> {
    await until(`${what} (the logs are in ${join(this.folder, "logs")})`, () => {
      const dead = names.find((name) => !this.isRunning(name));
      if (!dead) return check();
      const log = this.logFile(dead);
      throw new UserError(`${dead} has stopped. The end of ${log}:\n${lastLines(readFileSync(log, "utf8"))}`);
    });
  }

  /** Uses SIGKILL: there is no data to save, and an API server may take a minute to stop gracefully. */
  async stop(names: readonly string[] = this.names()): Promise<void> {
    for (const pid of names.map((name) => this.pidOf(name))) {
      if (pid) killGroup(pid);
    }
    await until("the sandbox's processes to end", async () => !names.some((name) => this.isRunning(name)));
    for (const name of names) {
      rmSync(this.recordFile(name), { force: true });
      this.started.delete(name);
    }
  }

  /** Lets the servers that this process started outlive it. They still end if somebody deletes the folder. */
  async release(): Promise<void> {
    await Promise.all([...this.started].map(([name, server]) => server.release(this.recordFile(name))));
    this.started.clear();
  }

  private recordFile(name: string): string {
    return join(this.folder, "run", `${name}.json`);
  }

  private logFile(name: string): string {
    return join(this.folder, "logs", `${name}.log`);
  }
}
