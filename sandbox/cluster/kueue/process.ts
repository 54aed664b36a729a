import { get } from "node:http";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { deepMerge, type PlainObject, type Requirement, valueAt } from "../../../components/common";
import { CONFIG_KEY, configurationIn } from "../../../components/kueue";
import { CONFIG_API } from "../../../fleet/features/kueue/install/config-format";
import { GATES } from "../../../fleet/features/kueue/install/gates";
import { readJson, writeJson, writePrivate } from "../../system/files";
import { reservePort } from "../../system/ports";
import { programOf } from "../../tools/cache";
import { kueue } from "../../tools/kubernetes";
import { installCrds, isCrd } from "../apis";
import type { ControlPlane } from "../control-plane";
import { AS_SANDBOX, createIfMissing, namespaceNamed } from "../objects";
import { requiredObjects, standInFor } from "../stand-ins";
import { writeChart } from "./chart";
import { type KueueSettings, kueueObjects, SECRET } from "./objects";

const DEFAULT_CONFIG = { apiVersion: CONFIG_API, kind: "Configuration", integrations: { frameworks: ["batch/job"] } };

/** The other kinds of job have only a stand-in for their CRD, and a later Kueue's gate would stop this one. */
function runnable(config: unknown): PlainObject {
  const gates = Object.entries(valueAt(config, ["featureGates"]) ?? {}).filter(([gate]) => GATES.includes(gate));
  return { ...(config as PlainObject), ...DEFAULT_CONFIG, featureGates: Object.fromEntries(gates) };
}

/** What a process on a shared machine needs otherwise than a pod. */
function onThisMachine({ namespace, webhookPort, healthPort }: KueueSettings, certDir: string): PlainObject {
  return {
    namespace,
    leaderElection: { leaderElect: false },
    metrics: { bindAddress: "0" },
    pprofBindAddress: "",
    health: { healthProbeBindAddress: `127.0.0.1:${healthPort}` },
    webhook: { host: "127.0.0.1", port: webhookPort, certDir },
    internalCertManagement: { enable: true },
    // That server would listen on a fixed port and write to /visibility.
    featureGates: { VisibilityOnDemand: false },
  };
}

function answersOk(url: string): Promise<boolean> {
  return new Promise((resolve) => {
    get(url, { agent: false }, (response) => resolve(response.resume().statusCode === 200)).on("error", () =>
      resolve(false),
    );
  });
}

/** The real Kueue, as a process beside a cluster's API server. */
export class Kueue {
  readonly chartFolder: string;
  private readonly folder: string;

  constructor(private readonly plane: ControlPlane) {
    this.folder = join(plane.folder, "kueue");
    this.chartFolder = join(this.folder, "chart");
  }

  /** As if somebody had installed it from its manifests, and configured it as the requirements ask. */
  async install(namespace: string, requirements: readonly Requirement[]): Promise<void> {
    const { kube } = this.plane;
    const objects = kueueObjects(await this.settle(namespace));
    for (const object of [namespaceNamed(namespace), ...objects.filter((each) => !isCrd(each))])
      await createIfMissing(kube, object);
    await installCrds(kube, objects.filter(isCrd));
    const required = requiredObjects(requirements).find(({ keys }) => keys?.includes(CONFIG_KEY));
    const configMap = required && standInFor(required);
    const config = runnable(configMap ? configurationIn(configMap) : {});
    if (isDeepStrictEqual(config, readJson(this.givenFile))) return;
    if (configMap) await kube.apply(configMap, { ...AS_SANDBOX, force: "true" });
    this.configure(config);
    await this.plane.stop(["kueue"]);
  }

  /** For a stack that installs it. The cluster gets nothing. */
  async offerChart(namespace: string, version: string): Promise<void> {
    writeChart(this.chartFolder, await this.settle(namespace), version);
  }

  /** For the next start. */
  configure(config: PlainObject): void {
    writeJson(this.givenFile, config);
  }

  /** Does nothing on a cluster where Kueue was never configured. */
  async start(): Promise<void> {
    const [settings, given] = [readJson<KueueSettings>(this.settingsFile), readJson<PlainObject>(this.givenFile)];
    if (!settings || !given) return;
    const { plane } = this;
    const config = join(this.folder, "config.json");
    const certDir = join(this.folder, "certificates");
    writeJson(config, deepMerge(given, onThisMachine(settings, certDir)));
    plane.ensure("kueue", [programOf(kueue), `--kubeconfig=${plane.kubeconfig}`, `--config=${config}`]);

    await plane.until(["kueue"], "Kueue", async () => {
      await this.mountCertificate(settings, certDir);
      return answersOk(`http://127.0.0.1:${settings.healthPort}/readyz`);
    });
    await plane.until(["kueue"], "Kueue's webhooks", () => this.webhooksAnswer());
  }

  /** Kueue fills its Secret, and then waits for the kubelet to turn that into files. */
  private async mountCertificate({ namespace }: KueueSettings, certDir: string): Promise<void> {
    const secret = await this.plane.kube.get({ apiVersion: "v1", kind: "Secret", name: SECRET, namespace });
    for (const file of ["tls.key", "tls.crt"]) {
      const data = valueAt(secret, ["data", file]);
      if (data) writePrivate(join(certDir, file), atob(String(data)));
    }
  }

  /** The API server learns of Kueue's CA a moment after Kueue is ready. */
  private webhooksAnswer(): Promise<boolean> {
    const probe = { apiVersion: "kueue.x-k8s.io/v1beta2", kind: "ResourceFlavor", metadata: { name: "sandbox-probe" } };
    return this.plane.kube.apply(probe, { ...AS_SANDBOX, dryRun: "All" }).then(Boolean, () => false);
  }

  /** The ports stay, since the cluster's webhooks name them. */
  private async settle(namespace: string): Promise<KueueSettings> {
    const ports = readJson<KueueSettings>(this.settingsFile) ?? {
      webhookPort: await reservePort(),
      healthPort: await reservePort(),
    };
    const settings = { namespace, ...ports };
    writeJson(this.settingsFile, settings);
    return settings;
  }

  private get settingsFile(): string {
    return join(this.folder, "settings.json");
  }

  private get givenFile(): string {
    return join(this.folder, "given-config.json");
  }
}
