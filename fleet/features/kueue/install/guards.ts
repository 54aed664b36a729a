/** The kinds of job that Kueue looks at, each as `Kind.group`. */
import { apiGroupOf } from "../../../../components/common";
import { FRAMEWORKS } from "../../../../components/kueue";
import type { Config } from "./config-format";

const KINDS: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.entries(FRAMEWORKS).map(([name, each]) => [name, `${each.kind}.${apiGroupOf(each)}`])),
  deployment: "Deployment.apps",
  "sparkoperator.k8s.io/sparkapplication": "SparkApplication.sparkoperator.k8s.io",
};

/** The chart's webhooks for these fail open, unless the framework is enabled. */
const COMMON = ["deployment", "pod", "statefulset"];

export function enabledKinds({ integrations }: Config): string[] {
  return (integrations?.frameworks ?? []).flatMap((name) => KINDS[name] ?? []);
}

export function guardedKinds(config: Config): string[] {
  const always = Object.entries(KINDS).flatMap(([name, kind]) => (COMMON.includes(name) ? [] : [kind]));
  return [...new Set([...always, ...enabledKinds(config)])].sort();
}
