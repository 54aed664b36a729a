/** Reads Kueue's own configuration, which decides what its hub watches on a spoke. */
import { parseDocument } from "yaml";
import { type ObjectRequirement, requireObject, toYaml, valueAt } from "../common";
import { FRAMEWORKS, KUEUE_ITSELF } from "./frameworks";
import { configurationFor, type Need } from "./needs";
import type { SharedSettings } from "./settings";

export const CONFIG_KEY = "controller_manager_config.yaml";

export function configurationIn(configMap: unknown): unknown {
  return parseDocument(String(valueAt(configMap, ["data", CONFIG_KEY]))).toJS();
}

function listAt(configuration: unknown, ...path: string[]): unknown[] {
  const list = valueAt(configuration, path);
  return Array.isArray(list) ? list : [];
}

interface Fault {
  /** Completes "The configuration ...". */
  readonly fault: string;
  readonly path: readonly string[];
}

const FRAMEWORKS_PATH = ["integrations", "frameworks"];

function faultOfWorker(configuration: unknown, wanted: readonly string[]): Fault | undefined {
  const enabled = listAt(configuration, ...FRAMEWORKS_PATH);
  const lacking = wanted.filter((name) => !enabled.includes(name));
  return lacking.length > 0 ? { fault: `does not enable ${lacking.join(", ")}`, path: FRAMEWORKS_PATH } : undefined;
}

function faultOfHub(configuration: unknown, wanted: readonly string[]): Fault | undefined {
  const [gate, external] = [
    ["featureGates", "MultiKueue"],
    ["multiKueue", "externalFrameworks"],
  ];
  if (valueAt(configuration, gate) === false) return { fault: "turns the feature gate MultiKueue off", path: gate };
  const builtIn = listAt(configuration, ...FRAMEWORKS_PATH).filter((name) => Object.hasOwn(FRAMEWORKS, String(name)));
  const added = listAt(configuration, ...external).map((entry) => valueAt(entry, ["name"]));
  const others = [...builtIn, ...added].map(String).filter((name) => !wanted.includes(name));
  if (others.length === 0) return faultOfWorker(configuration, wanted);
  return { fault: `also enables ${others.join(", ")}`, path: added.length > 0 ? external : FRAMEWORKS_PATH };
}

/** Why the queues would not work under this configuration of Kueue. */
export function faultOfConfiguration(
  configuration: unknown,
  { frameworks }: Pick<SharedSettings, "frameworks">,
  role: "hub" | "worker",
): Fault | undefined {
  return (role === "hub" ? faultOfHub : faultOfWorker)(configuration, frameworks);
}

/** `needs` go only into the stand-in. To judge them takes the flags of Kueue's Deployment too. */
export function requireConfiguration(
  settings: SharedSettings,
  role: "hub" | "worker",
  needs: readonly Need[],
): ObjectRequirement {
  const { namespace, configMap, frameworks } = settings;
  const kubectl = `kubectl --context CONTEXT --namespace ${namespace}`;
  return requireObject("v1", "ConfigMap", configMap, {
    namespace,
    keys: [CONFIG_KEY],
    partOf: KUEUE_ITSELF,
    path: ["frameworks"],
    reason:
      role === "hub"
        ? "the hub's Kueue connects to a spoke only if it may watch there every kind of job that it enables"
        : "Kueue admits only the kinds of job that it enables",
    fix: [
      `Make Kueue's integrations.frameworks ${role === "hub" ? "exactly" : "include"} [${frameworks.join(", ")}], or change frameworks to match:`,
      `${kubectl} edit configmap ${configMap}`,
      `${kubectl} rollout restart deployment --selector control-plane=controller-manager`,
      "If Kueue's ConfigMap has another name, set configMap.",
    ].join("\n"),
    inspect: (object) => faultOfConfiguration(configurationIn(object), settings, role)?.fault,
    standIn: { data: { [CONFIG_KEY]: toYaml({ integrations: { frameworks }, ...configurationFor(needs) }) } },
  });
}
