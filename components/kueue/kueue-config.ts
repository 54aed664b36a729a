/** Reads Kueue's own configuration, which decides what its hub watches on a spoke. */
import { parseDocument, stringify } from "yaml";
import { type ObjectRequirement, requireObject, valueAt } from "../common";
import { FRAMEWORKS } from "./frameworks";
import type { SharedSettings } from "./settings";

const KEY = "controller_manager_config.yaml";

function configurationIn(configMap: unknown): unknown {
  return parseDocument(String(valueAt(configMap, ["data", KEY]))).toJS();
}

function listAt(configuration: unknown, ...path: string[]): unknown[] {
  const list = valueAt(configuration, path);
  return Array.isArray(list) ? list : [];
}

function faultOfWorker(configuration: unknown, wanted: readonly string[]): string | undefined {
  const enabled = listAt(configuration, "integrations", "frameworks");
  const lacking = wanted.filter((name) => !enabled.includes(name));
  return lacking.length > 0 ? `does not enable ${lacking.join(", ")}` : undefined;
}

function faultOfHub(configuration: unknown, wanted: readonly string[]): string | undefined {
  if (valueAt(configuration, ["featureGates", "MultiKueue"]) === false) return "turns the feature gate MultiKueue off";
  const watched = [
    ...listAt(configuration, "integrations", "frameworks").filter((name) => Object.hasOwn(FRAMEWORKS, String(name))),
    ...listAt(configuration, "multiKueue", "externalFrameworks").map((entry) => valueAt(entry, ["name"])),
  ];
  const others = watched.map(String).filter((name) => !wanted.includes(name));
  return others.length > 0 ? `also enables ${others.join(", ")}` : faultOfWorker(configuration, wanted);
}

export function requireConfiguration(settings: SharedSettings, role: "hub" | "worker"): ObjectRequirement {
  const { namespace, configMap, frameworks } = settings;
  const kubectl = `kubectl --context CONTEXT --namespace ${namespace}`;
  const fault = role === "hub" ? faultOfHub : faultOfWorker;
  return requireObject("v1", "ConfigMap", configMap, {
    namespace,
    keys: [KEY],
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
    inspect: (object) => fault(configurationIn(object), frameworks),
    standIn: { data: { [KEY]: stringify({ integrations: { frameworks } }) } },
  });
}
