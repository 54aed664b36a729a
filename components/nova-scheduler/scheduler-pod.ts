import type * as k8s from "@pulumi/kubernetes";
import type { Affinity, Mounted, Scope, Workload } from "../common";
import { secretName } from "./accounts";
import type { ProbeKind, Settings } from "./args";
import { BACKENDS, snippetKey } from "./backend-args";
import { keptConf } from "./conf-kept";
import { writableVolumes } from "./conf-paths";
import { DEFAULTS } from "./defaults";
import { baseVolumes, labelsOf, novaContainer, novaPod, PRIVATE_MODE, runScript, tlsVolumes } from "./pod-parts";

/** Flags apply from left to right. Without the second, nova would read the snippets first and let nova.conf win. */
const CONFIG_FLAGS = ["--config-file", "/etc/nova/nova.conf", "--config-dir", "/etc/nova/nova.conf.d"];

/** Leaves the probe time to say why it failed before the kubelet kills it. */
const PROBE_MARGIN_SECONDS = 3;

interface ConfigFile {
  readonly kind: "secret" | "configMap";
  readonly name: string;
  readonly key: string;
  readonly path: string;
}

/** Nova sorts the snippets as text, so the numbers have a fixed width. */
function configFiles(settings: Settings): ConfigFile[] {
  return [
    { kind: "configMap", name: `${settings.name}-config`, key: "nova.conf", path: "nova.conf" },
    ...BACKENDS.map((backend) => ({
      kind: "secret" as const,
      name: secretName(settings, backend),
      key: snippetKey(backend, settings[backend].account),
      path: `nova.conf.d/50-${backend}.conf`,
    })),
    ...settings.snippets.map(({ secret, configMap = "", key }, index) => ({
      kind: secret === undefined ? ("configMap" as const) : ("secret" as const),
      name: secret ?? configMap,
      key,
      path: `nova.conf.d/60-snippet-${String(index + 1).padStart(2, "0")}.conf`,
    })),
  ];
}

/**
 * A file mounted by `subPath` stays as it was when its container started. So the probes read what the scheduler
 * read, and a bad change cannot make the old pods fail theirs.
 */
function configVolume(settings: Settings): Mounted {
  const files = configFiles(settings);
  const sources = files.map(({ kind, name, key, path }) => ({ [kind]: { name, items: [{ key, path }] } }));
  return {
    volume: { name: "config", projected: { defaultMode: PRIVATE_MODE, sources } },
    mounts: files.map(({ path }) => ({
      name: "config",
      mountPath: `/etc/nova/${path}`,
      subPath: path,
      readOnly: true,
    })),
  };
}

function probe({ probes }: Settings, kind: ProbeKind): k8s.types.input.core.v1.Probe | undefined {
  const { enabled, ...timing } = probes[kind];
  const deadline = `--deadline=${timing.timeoutSeconds - PROBE_MARGIN_SECONDS}`;
  return enabled
    ? { exec: { command: [...runScript("probe.py"), kind, deadline, ...CONFIG_FLAGS] }, ...timing }
    : undefined;
}

export function schedulerSelector(settings: Settings): Record<string, string> {
  return labelsOf(settings, "scheduler");
}

function antiAffinity(settings: Settings): Affinity | undefined {
  const { type, topologyKey, weight = DEFAULTS.antiAffinityWeight } = settings.antiAffinity;
  const term = {
    labelSelector: { matchLabels: schedulerSelector(settings) },
    topologyKey,
    // Only pods of one revision repel each other, or the extra pod of a rollout might find no node.
    matchLabelKeys: settings.kind === "Deployment" ? ["pod-template-hash"] : undefined,
  };
  if (type === "none") return undefined;
  if (type === "required") return { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  return { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight, podAffinityTerm: term }] } };
}

export function schedulerWorkload(scope: Scope, settings: Settings, annotations: Workload["annotations"]): Workload {
  const volumes = [
    ...baseVolumes(settings),
    configVolume(settings),
    ...writableVolumes(keptConf(settings), settings),
    ...BACKENDS.flatMap((backend) => tlsVolumes(settings, backend)),
  ];
  const container = novaContainer(scope, settings, volumes);
  return {
    name: settings.name,
    namespace: settings.namespace,
    selector: schedulerSelector(settings),
    annotations,
    options: [settings],
    mainContainers: ["wait", "nova-scheduler"],
    pod: {
      ...novaPod(settings, volumes),
      affinity: antiAffinity(settings),
      terminationGracePeriodSeconds: settings.terminationGracePeriodSeconds,
      initContainers: [{ name: "wait", ...container, command: runScript("wait.py"), args: CONFIG_FLAGS }],
      containers: [
        {
          name: "nova-scheduler",
          ...container,
          command: ["nova-scheduler"],
          args: CONFIG_FLAGS,
          startupProbe: probe(settings, "startup"),
          readinessProbe: probe(settings, "readiness"),
          livenessProbe: probe(settings, "liveness"),
        },
      ],
    },
  };
}
