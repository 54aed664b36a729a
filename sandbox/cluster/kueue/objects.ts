/** What Kueue's own manifests hold, less the Deployment, with each webhook pointed at a process on loopback. */
import { LABELS } from "../../../fleet/features/kueue/install/values";
import type { Manifest } from "../../../fleet/recording/recording";
import { kueueManifests, manifestsOf } from "../../tools/kubernetes";
import { type Crd, isCrd } from "../apis";

// Kueue looks these up by name, and puts its own CA into the webhooks and CRDs.
const SERVICE = "kueue-webhook-service";
export const SECRET = "kueue-webhook-server-cert";
const CONVERTED = ["clusterqueues", "localqueues", "cohorts", "workloads", "multikueueclusters"];

export interface KueueSettings {
  readonly namespace: string;
  readonly webhookPort: number;
  readonly healthPort: number;
}

interface Webhook {
  readonly clientConfig: { readonly service: { readonly path: string } };
}

function clientConfig({ namespace, webhookPort }: KueueSettings, path: string): object {
  return { service: { name: SERVICE, namespace, port: webhookPort, path } };
}

function withConversion(crd: Crd, settings: KueueSettings): Crd {
  if (!CONVERTED.includes(crd.spec.names.plural)) return crd;
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: clientConfig(settings, "/convert") };
  return { ...crd, spec: { ...crd.spec, conversion: { strategy: "Webhook", webhook } } };
}

function pointedAtLoopback(configuration: Manifest, settings: KueueSettings): Manifest {
  const webhooks = (configuration.webhooks as Webhook[]).map((webhook) => ({
    ...webhook,
    clientConfig: clientConfig(settings, webhook.clientConfig.service.path),
  }));
  return { ...configuration, metadata: { name: `kueue-${configuration.metadata.name}` }, webhooks };
}

export function kueueObjects(settings: KueueSettings): Manifest[] {
  const metadata = (name: string): Manifest["metadata"] => ({ name, namespace: settings.namespace });
  const objects = [
    { apiVersion: "v1", kind: "Secret", metadata: metadata(SECRET) },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: metadata(SERVICE),
      spec: { type: "ExternalName", externalName: "localhost" },
    },
    ...manifestsOf(kueueManifests).map((each) =>
      isCrd(each) ? withConversion(each, settings) : pointedAtLoopback(each, settings),
    ),
  ];
  return objects.map((object) => ({ ...object, metadata: { ...object.metadata, labels: LABELS } }));
}
