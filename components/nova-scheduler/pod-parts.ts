/** What the scheduler's pods and the Jobs' pods share. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import {
  type Container,
  type Mounted,
  mounted,
  type Pod,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  readScripts,
  SCRIPTS_FOLDER,
  type Scope,
} from "../common";
import type { Settings } from "./args";
import type { Backend } from "./backend-args";
import { tlsFolder } from "./config";
import { DEFAULTS } from "./defaults";
import { imageOf } from "./pinned-image";

/** The user `nova` in OpenStack-Helm's images. */
const NOVA_ID = 42424;

/** Readable through the pod's `fsGroup`, and by nobody else. */
export const PRIVATE_MODE = 0o440;

/** oslo.config reads its files in the locale's encoding. */
export const UTF8 = { name: "PYTHONUTF8", value: "1" };

/** The image has no bytecode and the root is read-only, so each probe would compile its libraries again. */
const BYTECODE_CACHE = { name: "PYTHONPYCACHEPREFIX", value: "/tmp/pycache" };

const scriptNames = readdirSync(join(__dirname, "scripts")).filter((name) => name.endsWith(".py"));
export const SCRIPTS = readScripts(__dirname, scriptNames);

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

export function baseVolumes({ name }: Settings): Mounted[] {
  return [
    mounted({ name: "tmp", emptyDir: {} }, "/tmp"),
    mounted({ name: "scripts", configMap: { name: `${name}-scripts` } }, SCRIPTS_FOLDER, true),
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
  const volume = { name: `${backend}-tls`, projected: { defaultMode: PRIVATE_MODE, sources } };
  return [mounted(volume, tlsFolder(backend), true)];
}

export function novaContainer(scope: Scope, settings: Settings, volumes: readonly Mounted[]): Omit<Container, "name"> {
  return {
    ...scope.image("novaScheduler", imageOf(settings)),
    env: [UTF8, BYTECODE_CACHE],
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
    nodeSelector: settings.nodeSelector ? undefined : DEFAULTS.nodeSelector,
    securityContext: { ...RESTRICTED_POD, runAsUser: NOVA_ID, runAsGroup: NOVA_ID, fsGroup: NOVA_ID },
    volumes: volumes.map(({ volume }) => volume),
  };
}
