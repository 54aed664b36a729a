/** What would keep Kueue from starting, or its queues from working. Each path starts within the configuration. */
import {
  error,
  isBefore,
  nearest,
  type Problem,
  type Problems,
  selects,
  uniqueBy,
  valueAt,
} from "../../../../components/common";
import { faultOfConfiguration, ORCHESTRATION, warning } from "../../../../components/kueue";
import { dispatches, needsOf } from "../members";
import type { Configured } from "./config";
import { type Config, KEYS_SINCE_0_17 } from "./config-format";
import { GATES, LOCKED, NEEDED_BY, NEW_IN_0_17, NEW_IN_0_18, ON_BY_DEFAULT } from "./gates";
import { enabledKinds } from "./guards";
import type { Installation } from "./levels";
import { PINNED_VERSION } from "./schema";

/** A later Kueue may know a name that the pinned one does not. */
function unlessLater(version: string, problem: Problem): Problem {
  if (problem.code !== "unknown-key" || !isBefore(PINNED_VERSION, version)) return problem;
  const cause = `Kueue ${PINNED_VERSION} does not know this. If ${version} does not either, it will not start.`;
  return warning("kueue-config-unchecked", problem.path, cause, `Check it against the documentation of ${version}.`);
}

function* checkAge(config: Config, version: string): Problems {
  const paths = isBefore(version, "0.17")
    ? [...KEYS_SINCE_0_17, ...NEW_IN_0_17.map((gate) => ["featureGates", gate])]
    : [];
  for (const path of paths.filter((each) => valueAt(config, each) !== undefined))
    yield error(
      "image-too-old",
      path,
      `This came with Kueue 0.17, and ${version} would not start.`,
      "Remove it, or upgrade.",
    );
}

function* checkGates({ featureGates: gates = {} }: Config, version: string): Problems {
  const isLater = (gate: string): boolean => gate === NEW_IN_0_18 && !isBefore(version, "0.18");
  for (const [gate, isOn] of Object.entries(gates).filter(([name]) => !isLater(name))) {
    const [path, guess] = [["featureGates", gate], nearest(gate, GATES)];
    if (!GATES.includes(gate))
      yield error(
        "unknown-key",
        path,
        "Kueue has no such gate, and would not start.",
        guess ? `Did you mean "${guess}"?` : "Remove it.",
      );
    if (!isOn && LOCKED.includes(gate) && !isBefore(version, "0.17"))
      yield error("invalid-value", path, "Since Kueue 0.17 this gate cannot be turned off.", "Remove it.");
  }
  const isOn = (gate: string): boolean =>
    gates[gate] ?? (ON_BY_DEFAULT.includes(gate) && !(NEW_IN_0_17.includes(gate) && isBefore(version, "0.17")));
  for (const [needed, users] of Object.entries(NEEDED_BY)) {
    const stranded = isOn(needed) ? [] : users.filter(isOn);
    const cause = `${needed} is off, and Kueue would not start while these are on: ${stranded.join(", ")}.`;
    if (stranded.length > 0) yield error("conflict", ["featureGates"], cause, `Turn ${needed} on, or those off.`);
  }
}

function* checkNeeds(installation: Installation, config: Config): Problems {
  const { kueue, cluster } = installation;
  const users = [
    ...needsOf(installation, kueue, cluster).filter(({ gate }) => gate !== ORCHESTRATION),
    { gate: "VisibilityOnDemand", user: "no namespace can be deleted while the chart's APIServices have no server" },
  ];
  for (const { gate = "", user } of uniqueBy(users, (each) => each.gate ?? ""))
    if (config.featureGates?.[gate] === false)
      yield error("conflict", ["featureGates", gate], `Kueue needs this gate, because ${user}.`, "Remove it.");
  const fault =
    config.integrations?.frameworks &&
    faultOfConfiguration(config, kueue, dispatches(kueue, cluster) ? "hub" : "worker");
  if (fault) {
    const fix = `Remove ${fault.path.join(".")}. The kinds of job follow from frameworks in flotilla:kueue.`;
    yield error("conflict", fault.path, `On cluster ${cluster.name}, this configuration ${fault.fault}.`, fix);
  }
}

function* checkExternalKinds(config: Config): Problems {
  const lists = {
    integrations: config.integrations?.externalFrameworks,
    multiKueue: config.multiKueue?.externalFrameworks?.map(({ name }) => name),
  };
  for (const [key, names = []] of Object.entries(lists)) {
    const index = names.findIndex((name) => enabledKinds(config).includes(name.replace(/\.[^.]+/, "")));
    const cause = `${names[index]} is one of the frameworks that Kueue has built in, and it is enabled.`;
    if (index >= 0) yield error("duplicate", [key, "externalFrameworks", index], cause, "Remove it here.");
  }
}

function* checkNamespaces({ kueue: { namespace } }: Installation, config: Config): Problems {
  if (config.namespace !== undefined && config.namespace !== namespace)
    yield error(
      "conflict",
      ["namespace"],
      `Kueue is installed in ${namespace}.`,
      "Remove this, and set namespace in flotilla:kueue.",
    );
  const selector = config.managedJobsNamespaceSelector;
  const matched = ["kube-system", namespace].filter(
    (name) => selector && selects(selector, { "kubernetes.io/metadata.name": name }),
  );
  if (matched.length === 0) return;
  const fix = `Add the expression { key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, ${namespace}] }.`;
  yield error(
    "invalid-value",
    ["managedJobsNamespaceSelector"],
    `Kueue does not start if this matches ${matched.join(" or ")}.`,
    fix,
  );
}

export function checkConfig(installation: Installation, { known, problems }: Configured, version: string): Problem[] {
  return [
    ...[...problems, ...checkGates(known, version)].map((problem) => unlessLater(version, problem)),
    ...checkAge(known, version),
    ...checkNeeds(installation, known),
    ...checkExternalKinds(known),
    ...checkNamespaces(installation, known),
  ];
}
