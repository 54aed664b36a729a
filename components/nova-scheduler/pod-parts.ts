/** What the scheduler's pods and the Jobs' pods share. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Container,
  type Pod,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  type Scope,
  type Volume,
  type VolumeMount,
} from "../common";
import type { Settings } from "./args";
import type { Backend } from "./backend-args";
import { tlsFolder } from "./config";
import { imageTag } from "./releases";

/** The user `nova` in OpenStack-Helm's images. */
const NOVA_ID = 42424;
const SCRIPTS_FOLDER = "/opt/flotilla";

/** Readable through the pod's `fsGroup`, and by nobody else. */
export const PRIVATE_MODE = 0o440;

let scriptTexts: Record<string, string> | undefined;

export function scripts(): Record<string, string> {
  const folder = join(__dirname, "scripts");
  scriptTexts ??= Object.fromEntries(
    readdirSync(folder)
      .filter((file) => file.endsWith(".py"))
      .map((file) => [file, readFileSync(join(folder, file), "utf8")]),
  );
  return scriptTexts;
}

export function runScript(file: string): string[] {
  return ["python3", `${SCRIPTS_FOLDER}/${file}`];
}

export function labelsOf({ name }: Settings, component: string): Record<string, string> {
  return {
    "app.kubernetes.io/name": "nova",
    "app.kubernetes.io/instance": name,
    "app.kubernetes.io/component": component,
  };
}

/** A volume, and where it goes. */
export interface Mounted {
  readonly volume: Volume;
  readonly mounts: readonly VolumeMount[];
}

export function mountedAt(mountPath: string, volume: Volume): Mounted {
  return { volume, mounts: [{ name: volume.name, mountPath, readOnly: volume.emptyDir ? undefined : true }] };
}

export function baseVolumes({ name }: Settings): Mounted[] {
  return [
    mountedAt("/tmp", { name: "tmp", emptyDir: {} }),
    mountedAt(SCRIPTS_FOLDER, { name: "scripts", configMap: { name: `${name}-scripts` } }),
  ];
}

/** A whole folder, so that a renewed certificate reaches the next connection. */
export function tlsVolumes(settings: Settings, backend: Backend): Mounted[] {
  const { tls } = settings[backend];
  if (!tls) return [];
  const clientItems = ["tls.crt", "tls.key"].map((key) => ({ key, path: key }));
  const sources = [
    { secret: { name: tls.caSecret, items: [{ key: tls.caKey, path: "ca.crt" }] } },
    ...(tls.clientSecret === undefined ? [] : [{ secret: { name: tls.clientSecret, items: clientItems } }]),
  ];
  return [mountedAt(tlsFolder(backend), { name: `${backend}-tls`, projected: { defaultMode: PRIVATE_MODE, sources } })];
}

export function novaContainer(scope: Scope, settings: Settings, volumes: readonly Mounted[]): Omit<Container, "name"> {
  return {
    ...scope.image("novaScheduler", imageTag(settings.release)),
    // oslo.config reads its files in the locale's encoding.
    env: [{ name: "PYTHONUTF8", value: "1" }],
    resources: { requests: { cpu: "100m", memory: "256Mi" } },
    securityContext: RESTRICTED_CONTAINER,
    terminationMessagePolicy: "FallbackToLogsOnError",
    volumeMounts: volumes.flatMap(({ mounts }) => mounts),
  };
}

export function novaPod(settings: Settings, volumes: readonly Mounted[]): Omit<Pod, "containers"> {
  return {
    serviceAccountName: settings.name,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    // Selectors merge by key, so a default that always applied could never be taken away.
    nodeSelector: settings.nodeSelector ? undefined : { "openstack-control-plane": "enabled" },
    securityContext: { ...RESTRICTED_POD, runAsUser: NOVA_ID, runAsGroup: NOVA_ID, fsGroup: NOVA_ID },
    volumes: volumes.map(({ volume }) => volume),
  };
}
