import { existsSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { valueAt } from "../../components/common";
import type { Manifest } from "../../fleet/recording/recording";
import { readJson, writeJson, writePrivate } from "../system/files";
import { reservePort } from "../system/ports";
import { programOf } from "../tools/cache";
import { kueue, kueueManifests, manifestsOf } from "../tools/kubernetes";
import { type Crd, installCrds, isCrd } from "./apis";
import type { ControlPlane } from "./control-plane";
import { AS_SANDBOX, createIfMissing, namespaceNamed } from "./objects";

// Kueue looks these up by name, and puts its own CA into the webhooks and CRDs.
const SERVICE = "kueue-webhook-service";
const SECRET = "kueue-webhook-server-cert";
const CONVERTED = ["clusterqueues", "localqueues", "cohorts", "workloads", "multikueueclusters"];

interface Settings {
  readonly namespace: string;
  readonly webhookPort: number;
  readonly healthPort: number;
}

interface Webhook {
  readonly clientConfig: { readonly service: { readonly path: string } };
}

function clientConfig({ namespace, webhookPort }: Settings, path: string): object {
  return { service: { name: SERVICE, namespace, port: webhookPort, path } };
}

function withConversion(crd: Crd, settings: Settings): Crd {
  if (!CONVERTED.includes(crd.spec.names.plural)) return crd;
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: clientConfig(settings, "/convert") };
  return { ...crd, spec: { ...crd.spec, conversion: { strategy: "Webhook", webhook } } };
}

function pointedAtLoopback(configuration: Manifest, settings: Settings): Manifest {
  const webhooks = (configuration.webhooks as Webhook[]).map((webhook) => ({
    ...webhook,
    clientConfig: clientConfig(settings, webhook.clientConfig.service.path),
  }));
  return { ...configuration, metadata: { name: `kueue-${configuration.metadata.name}` }, webhooks };
}

function configuration({ namespace, webhookPort, healthPort }: Settings, certDir: string): object {
  return {
    apiVersion: "config.kueue.x-k8s.io/v1beta2",
    kind: "Configuration",
    namespace,
    leaderElection: { leaderElect: false },
    metrics: { bindAddress: "0" },
    health: { healthProbeBindAddress: `127.0.0.1:${healthPort}` },
    webhook: { host: "127.0.0.1", port: webhookPort, certDir },
    integrations: { frameworks: ["batch/job"] },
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
  private readonly folder: string;

  constructor(private readonly plane: ControlPlane) {
    this.folder = join(plane.folder, "kueue");
  }

  /** Creates what Kueue's manifests would, except its Deployment. */
  async install(namespace: string): Promise<void> {
    const { kube } = this.plane;
    const settings = readJson<Settings>(this.settingsFile) ?? {
      namespace,
      webhookPort: await reservePort(),
      healthPort: await reservePort(),
    };
    writeJson(this.settingsFile, settings);
    const metadata = (name: string): Manifest["metadata"] => ({ name, namespace: settings.namespace });
    const manifests = manifestsOf(kueueManifests);
    const objects = [
      namespaceNamed(settings.namespace),
      { apiVersion: "v1", kind: "Secret", metadata: metadata(SECRET) },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: metadata(SERVICE),
        spec: { type: "ExternalName", externalName: "localhost" },
      },
      ...manifests.filter((manifest) => !isCrd(manifest)).map((webhooks) => pointedAtLoopback(webhooks, settings)),
    ];
    for (const object of objects) await createIfMissing(kube, object);
    const crds = manifests.filter(isCrd).map((crd) => withConversion(crd, settings));
    await installCrds(kube, crds);
  }

  /** Does nothing on a cluster where Kueue was never installed. */
  async start(): Promise<void> {
    const settings = readJson<Settings>(this.settingsFile);
    if (!settings) return;
    const { plane } = this;
    const config = join(this.folder, "config.json");
    const certDir = join(this.folder, "certificates");
    writeJson(config, configuration(settings, certDir));
    plane.ensure("kueue", [programOf(kueue), `--kubeconfig=${plane.kubeconfig}`, `--config=${config}`]);

    // Kueue fills its Secret, and then waits for the kubelet to turn that into files.
    await plane.until(["kueue"], "Kueue's certificate", async () => {
      if (existsSync(join(certDir, "tls.crt"))) return true;
      const { namespace } = settings;
      const secret = await plane.kube.get({ apiVersion: "v1", kind: "Secret", name: SECRET, namespace });
      for (const file of ["tls.key", "tls.crt"]) {
        const data = valueAt(secret, ["data", file]);
        if (data) writePrivate(join(certDir, file), atob(String(data)));
      }
      return false;
    });
    await plane.until(["kueue"], "Kueue", () => answersOk(`http://127.0.0.1:${settings.healthPort}/readyz`));
    await plane.until(["kueue"], "Kueue's webhooks", () => this.webhooksAnswer());
  }

  /** The API server learns of Kueue's CA a moment after Kueue is ready. */
  private webhooksAnswer(): Promise<boolean> {
    const probe = { apiVersion: "kueue.x-k8s.io/v1beta2", kind: "ResourceFlavor", metadata: { name: "sandbox-probe" } };
    return this.plane.kube.apply(probe, { ...AS_SANDBOX, dryRun: "All" }).then(Boolean, () => false);
  }

  private get settingsFile(): string {
    return join(this.folder, "settings.json");
  }
}
