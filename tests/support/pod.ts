/**
 * Runs a pod's containers as processes, with the variables, files, user and capabilities that a kubelet would give.
 *
 * The "image" is a throw-away overlay of this machine's root file system, in mount, process and host-name namespaces
 * of the container's own. So the machine's programs are there, and nothing written reaches it. Needs root.
 *
 *     const pod = new Pod(daemonSet.spec.template.spec, { lookup: lookupIn(objects), nodeName: "edge-1" });
 *     assert.equal((await pod.run("init")).status, 0);
 *     const main = await pod.start("main", { entrypoint: ["/usr/bin/server"] });
 *     await main.waitFor(/listening/);
 *     assert.equal((await pod.probe("main", "liveness")).status, 0);
 *     await pod.stop();
 */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { environmentOf, expand, project, projectionOf } from "./pod-data";

export interface PodOptions {
  /** Gives a ConfigMap or Secret of the pod's namespace, or undefined. It may be async, and is asked at each start. */
  lookup?: (kind: "ConfigMap" | "Secret", name: string) => unknown;
  nodeName?: string;
  podName?: string;
  namespace?: string;
  podIP?: string;
  hostIP?: string;
  /** Other downward API values, by `fieldPath`. */
  fields?: Record<string, string>;
  /** A namespace made with `ip netns add`. By default the test's own. */
  netns?: string;
  /** By default the node's name with `hostNetwork`, else the pod's. */
  hostname?: string;
  /** Entries of /etc/hosts, from name to address. */
  hosts?: Record<string, string>;
  /** What backs a hostPath volume or a claim, by the volume's name. By default a new, empty folder. */
  volumes?: Record<string, string>;
}

/** What stands in for the container's image. */
export interface ImageOptions {
  /** The image's ENTRYPOINT and CMD, which the container's `command` and `args` replace. */
  entrypoint?: string[];
  cmd?: string[];
  /** Replaces the container's `command`, and keeps its `args`. */
  command?: string[];
  /** The image's ENV, USER and WORKDIR, which the pod's spec overrides. */
  env?: Record<string, string>;
  user?: number;
  workingDir?: string;
  /** Files of the image, from path to text. They are executable. */
  files?: Record<string, string>;
  /** Files or folders of this machine, from the container's path to the machine's. They are writable. */
  mounts?: Record<string, string>;
}

const PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** What containerd grants unless told otherwise. */
const DEFAULT_CAPABILITIES =
  "chown dac_override fsetid fowner mknod net_raw setgid setuid setfcap setpcap net_bind_service sys_chroot kill audit_write";

/** A `lookup` over manifests, recorded or read from a cluster. */
export function lookupIn(objects) {
  return (kind, name) => objects.find((object) => object.kind === kind && object.metadata.name === name);
}

/** A container's first process, or a command run inside a container. */
export class Process {
  stdout = "";
  stderr = "";
  /** Both streams, as they came. */
  output = "";
  /** Undefined while it runs. A signal gives its name. */
  status;
  readonly exited: Promise<this>;
  private readonly child;

  constructor([program, ...args]: string[]) {
    this.child = spawn("setpriv", ["--pdeathsig=KILL", program, ...args], { env: { PATH }, stdio: "pipe" });
    this.child.stdin.end();
    for (const stream of ["stdout", "stderr"]) {
      this.child[stream].setEncoding("utf8").on("data", (text) => {
        this[stream] += text;
        this.output += text;
      });
    }
    this.exited = new Promise((resolve, reject) => {
      this.child.on("error", reject).on("close", (code, signal) => {
        this.status = code ?? signal;
        resolve(this);
      });
    });
  }

  get running() {
    return this.status === undefined;
  }

  /** The program's id on this machine. Our own child only waits for it. */
  get pid() {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return undefined;
    const { pid } = this.child;
    return Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"), 10) || undefined;
  }

  /** Resolves once the output matches, and fails if the process ends or the time passes first. */
  async waitFor(pattern: RegExp, seconds = 120) {
    const deadline = Date.now() + seconds * 1000;
    while (!pattern.test(this.output)) {
      assert(this.running && Date.now() < deadline, `No ${pattern} (status ${this.status}) in:\n${this.output}`);
      await sleep(50);
    }
  }

  /** As in a container, a first process ignores SIGTERM unless it handles it. After the grace period it is killed. */
  async stop(signal = "SIGKILL", graceSeconds = 30) {
    const send = (name) => {
      const { pid } = this;
      if (pid) process.kill(pid, name);
      else this.child.kill(name);
    };
    send(signal);
    const timer = setTimeout(() => send("SIGKILL"), graceSeconds * 1000);
    await this.exited;
    clearTimeout(timer);
    return this;
  }
}

const quote = (word) => `'${String(word).replaceAll("'", "'\\''")}'`;
const shell = (texts, ...words) => String.raw({ raw: texts }, ...words.map(quote));

/** Mounts happen after the change of root, so that no symbolic link can lead one onto the machine's own files. */
function setUpScript({ folder, hostname, mounts, files, workingDir, security }) {
  const makeParent = (path) => shell`mkdir -p ${dirname(path)}`;
  return [
    "set -e",
    shell`mount -t tmpfs image ${folder}/layers; cd ${folder}/layers; mkdir upper work root`,
    "mount -t overlay image -o lowerdir=/,upperdir=upper,workdir=work root; cd root",
    `mount -t proc proc proc; mount -t sysfs -o ${security.privileged ? "rw" : "ro"} sysfs sys; mount --rbind /dev dev`,
    "mkdir .machine; pivot_root . .machine; cd /",
    shell`echo ${hostname} >/proc/sys/kernel/hostname`,
    ...files.map(({ from, to }) => `${makeParent(to)}; ${shell`rm -f ${to}; cp -p /.machine${from} ${to}`}`),
    ...mounts.flatMap(({ from, to }) => [
      statSync(from).isDirectory() ? shell`mkdir -p ${to}` : `${makeParent(to)}; ${shell`[ -e ${to} ] || : >${to}`}`,
      shell`mount --bind /.machine${from} ${to}`,
    ]),
    shell`mkdir -p ${workingDir}`,
    ...mounts.filter(({ readOnly }) => readOnly).map(({ to }) => shell`mount -o remount,bind,ro ${to}`),
    shell`: >/.machine${folder}/ready; umount -l /.machine; rmdir /.machine`,
    security.readOnlyRootFilesystem ? "mount -o remount,bind,ro /" : "",
    'exec "$@"',
  ].join("\n");
}

function identityFlags(security) {
  const { runAsUser, runAsGroup = 0, fsGroup, supplementalGroups = [], capabilities = {} } = security;
  assert(!(security.runAsNonRoot && runAsUser === 0), "The container has runAsNonRoot, and its image runs as root");
  const names = (list = []) => list.map((name) => name.toLowerCase().replace(/^cap_/, ""));
  const dropped = names(capabilities.drop);
  const kept = DEFAULT_CAPABILITIES.split(" ").filter((name) => !dropped.includes("all") && !dropped.includes(name));
  const bounds = ["-all", ...[...kept, ...names(capabilities.add)].map((name) => `+${name}`)];
  return [
    `--reuid=${runAsUser}`,
    `--regid=${runAsGroup}`,
    `--groups=${[runAsGroup, fsGroup ?? [], supplementalGroups].flat().join()}`,
    "--pdeathsig=KILL",
    ...(security.privileged ? [] : [`--bounding-set=${bounds.join()}`]),
    ...(security.allowPrivilegeEscalation === false ? ["--no-new-privs"] : []),
  ];
}

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export class Pod {
  private readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "flotilla-pod-")));
  private readonly processes: Process[] = [];
  /** The last start of each container. */
  private readonly started = new Map();
  private readonly sources;
  private readonly hostname;

  constructor(
    private readonly spec,
    private readonly options: PodOptions = {},
  ) {
    folders.push(this.folder);
    const { nodeName = "node", podName = "pod", namespace = "default", hostIP = "127.0.0.1" } = options;
    const fields = {
      "spec.nodeName": nodeName,
      "metadata.name": podName,
      "metadata.namespace": namespace,
      "status.hostIP": hostIP,
      "status.podIP": options.podIP ?? hostIP,
      ...options.fields,
    };
    this.sources = { lookup: options.lookup ?? (() => undefined), fields };
    this.hostname = options.hostname ?? (spec.hostNetwork ? nodeName : podName);
  }

  /** Where an emptyDir, a hostPath volume or a claim is on this machine. All the pod's containers share it. */
  volumePath(name: string) {
    const volume = this.spec.volumes?.find((each) => each.name === name);
    const path = this.options.volumes?.[name] ?? join(this.folder, "volumes", name);
    if (!existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true });
      if (volume?.hostPath?.type?.startsWith("File")) writeFileSync(path, "");
      else mkdirSync(path);
      if (volume?.emptyDir) chmodSync(path, 0o777);
    }
    const { fsGroup } = this.spec.securityContext ?? {};
    if (fsGroup !== undefined && !volume?.hostPath) {
      chownSync(path, -1, fsGroup);
      chmodSync(path, statSync(path).mode | 0o2770);
    }
    return realpathSync(path);
  }

  /** The variables that the spec gives a container. */
  env(name: string) {
    return environmentOf(this.container(name), this.sources);
  }

  /** Starts a container or an init container, and resolves once its files are in place. */
  async start(name: string, image: ImageOptions = {}) {
    const { command: own, args } = this.container(name);
    const env = await this.env(name);
    const expanded = (words) => words?.map((word) => expand(word, env));
    const command = image.command ?? expanded(own);
    const argv = [...(command ?? image.entrypoint ?? []), ...(expanded(args) ?? (command ? [] : (image.cmd ?? [])))];
    assert(argv.length > 0, `Container ${name} has no command: give its image's "entrypoint"`);
    const launched = await this.launch(name, argv, image);
    this.started.set(name, launched);
    return launched.main as Process;
  }

  /** Runs a container to its end. */
  async run(name: string, image: ImageOptions = {}) {
    return (await this.start(name, image)).exited;
  }

  /** Runs a command inside the running container, or else in a new one that is like the last. */
  async exec(name: string, argv: string[], image?: ImageOptions) {
    const last = this.started.get(name);
    const pid = last?.main.pid;
    if (!pid) return (await this.launch(name, argv, image ?? last?.image ?? {})).main.exited;
    return this.spawn(["nsenter", `--target=${pid}`, "--mount", "--uts", "--net", "--pid", ...last.become, ...argv])
      .exited;
  }

  /** Runs a probe once, without its time limit. Status 0 is a pass. `httpGet` and `tcpSocket` need curl and bash. */
  async probe(name: string, kind: "startup" | "readiness" | "liveness", image?: ImageOptions) {
    const container = this.container(name);
    const probe = container[`${kind}Probe`];
    assert(probe, `Container ${name} has no ${kind} probe`);
    if (probe.exec) {
      // The kubelet expands only variables with a literal value here.
      const literal = Object.fromEntries((container.env ?? []).map((each) => [each.name, each.value]));
      return this.exec(
        name,
        probe.exec.command.map((word) => expand(word, literal)),
        image,
      );
    }
    const { host = this.sources.fields["status.podIP"], port, path = "/", scheme } = probe.httpGet ?? probe.tcpSocket;
    const number = container.ports?.find((each) => each.name === port)?.containerPort ?? port;
    const argv = probe.httpGet
      ? ["curl", "--fail", "--silent", "--show-error", "--insecure", `${scheme ?? "http"}://${host}:${number}${path}`]
      : ["bash", "-c", `: </dev/tcp/${host}/${number}`];
    return this.spawn([...this.network(), ...argv]).exited;
  }

  /** Writes the files of a running container's ConfigMap and Secret volumes again, as a kubelet does now and then. */
  async renewFiles(name: string) {
    await this.mountsOf(this.container(name), {}, this.started.get(name).folder);
  }

  /** Kills every process of the pod. Its volumes stay until the test run ends. */
  async stop() {
    await Promise.all(this.processes.splice(0).map((each) => each.stop()));
  }

  private container(name) {
    const found = [...(this.spec.initContainers ?? []), ...this.spec.containers].find((each) => each.name === name);
    assert(found, `The pod has no container ${name}`);
    return found;
  }

  private network() {
    return this.options.netns ? ["nsenter", `--net=/run/netns/${this.options.netns}`] : [];
  }

  private spawn(argv) {
    const started = new Process(argv);
    this.processes.push(started);
    return started;
  }

  private async mountsOf(container, image, folder) {
    const mounts = Object.entries(image.mounts ?? {}).map(([to, from]) => ({ from: realpathSync(from), to }));
    for (const { name, mountPath, subPath = "", readOnly } of container.volumeMounts ?? []) {
      // A volume that the spec lacks is a StatefulSet's claim.
      const volume = this.spec.volumes?.find((each) => each.name === name) ?? {};
      const projected = projectionOf(volume) !== undefined;
      const source = projected ? join(folder, "volumes", name) : this.volumePath(name);
      if (projected) await project(volume, source, this.sources, this.spec.securityContext?.fsGroup);
      const from = join(source, subPath);
      if (!existsSync(from)) {
        mkdirSync(from, { recursive: true });
        chmodSync(from, statSync(source).mode);
      }
      mounts.push({ from, to: mountPath, readOnly: readOnly || projected });
    }
    return mounts.sort((a, b) => a.to.length - b.to.length);
  }

  private filesOf(image, folder) {
    const hosts = { localhost: "127.0.0.1", [this.hostname]: this.sources.fields["status.podIP"] };
    for (const { ip, hostnames } of this.spec.hostAliases ?? []) for (const name of hostnames) hosts[name] = ip;
    const lines = Object.entries({ ...hosts, ...this.options.hosts }).map(([name, address]) => `${address} ${name}\n`);
    return Object.entries({ "/etc/hosts": lines.join(""), ...image.files }).map(([to, text], index) => {
      const from = join(folder, `file-${index}`);
      writeFileSync(from, text, { mode: 0o755 });
      return { from, to };
    });
  }

  private async launch(name, argv, image) {
    const container = this.container(name);
    const folder = mkdtempSync(join(this.folder, `${name}-`));
    mkdirSync(join(folder, "layers"));
    const security = { runAsUser: image.user ?? 0, ...this.spec.securityContext, ...container.securityContext };
    const workingDir = container.workingDir ?? image.workingDir ?? "/";
    const env = { PATH, HOME: "/", HOSTNAME: this.hostname, ...image.env, ...(await this.env(name)) };
    const variables = Object.entries(env).map(([key, value]) => `${key}=${value}`);
    const become = ["setpriv", ...identityFlags(security), "env", "-i", `--chdir=${workingDir}`, ...variables];
    const mounts = await this.mountsOf(container, image, folder);
    const files = this.filesOf(image, folder);
    const script = setUpScript({ folder, hostname: this.hostname, mounts, files, workingDir, security });
    const unshare = ["unshare", "--mount", "--uts", "--pid", "--kill-child"];
    const main = this.spawn([...this.network(), ...unshare, "sh", "-c", script, "sh", ...become, ...argv]);
    while (main.running && !existsSync(join(folder, "ready"))) await sleep(10);
    assert(existsSync(join(folder, "ready")), `Container ${name} could not be set up:\n${main.output}`);
    return { main, become, image, folder };
  }
}
