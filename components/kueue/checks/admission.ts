import { isDeepStrictEqual } from "node:util";
import { canonical, error, type Problems, repeats, sortedEntries, suggest, under } from "../../common";
import { DISPATCH_CONTROLLER, PROVISIONING_CONTROLLER } from "../manifests";
import { usesIn } from "../narrow";
import type { AdmissionCheck, CheckUses } from "../schema/checks";
import type { Queue } from "../schema/queues";
import type { SharedSettings } from "../settings";

const MOST_PARAMETERS = 100;

function* checkDefinition({ provisioningRequestConfig: config, controllerName, parameters }: AdmissionCheck): Problems {
  if (!config && controllerName === undefined)
    yield error("missing-key", [], "Nobody would run this check.", "Add provisioningRequestConfig or controllerName.");
  if (config && (controllerName !== undefined || parameters)) {
    const key = controllerName === undefined ? "parameters" : "controllerName";
    yield error("conflict", [key], "provisioningRequestConfig already decides this.", "Remove this key.");
  }
  if (controllerName === DISPATCH_CONTROLLER)
    yield error("conflict", ["controllerName"], "Flotilla makes the checks that dispatch.", "Use mode: direct or ocm.");
  if (!config && controllerName === PROVISIONING_CONTROLLER && !parameters)
    yield error("missing-key", [], "This controller needs a configuration.", "Use provisioningRequestConfig instead.");
  if (Object.keys(config?.parameters ?? {}).length > MOST_PARAMETERS) {
    const cause = `Kueue allows ${MOST_PARAMETERS} of these.`;
    yield error("too-large", ["provisioningRequestConfig", "parameters"], cause, "Remove some.");
  }
  for (const [again] of repeats(config?.managedResources?.entries() ?? [], ([, resource]) => resource)) {
    const path = ["provisioningRequestConfig", "managedResources", again[0]];
    yield error("duplicate", path, `"${again[1]}" is listed twice.`, "Remove one.");
  }
}

/** Paths start at `admissionChecks`. */
export function* checkDefinitions({ admissionChecks }: SharedSettings): Problems {
  const entries = sortedEntries(admissionChecks);
  for (const [name, check] of entries) yield* under([name], checkDefinition(check));
  const configs = entries.flatMap(([check, { provisioningRequestConfig: config }]) =>
    config ? [{ check, config: canonical({ ...config, name: config.name ?? check }) }] : [],
  );
  for (const { check, config } of configs) {
    const cause = "A ProvisioningRequestConfig's name has at most 63 characters, and no dot.";
    if (config.name.length > 63 || config.name.includes("."))
      yield error("missing-key", [check, "provisioningRequestConfig"], cause, "Give it a name of its own.");
  }
  for (const [{ check, config }, first] of repeats(configs, (each) => each.config.name)) {
    const cause = `The check ${first.check} has another ProvisioningRequestConfig that is called ${config.name} too.`;
    if (!isDeepStrictEqual(config, first.config))
      yield error("duplicate", [check, "provisioningRequestConfig"], cause, "Give each its own name.");
  }
}

/** Paths start at the list. `earlier` are the checks that the queue has besides. */
export function* checkUses({ flavors }: Queue, uses: CheckUses | undefined, earlier?: CheckUses): Problems {
  const seen = usesIn(earlier).map(({ name }) => name);
  for (const [index, { name, onFlavors = [] }] of usesIn(uses).entries()) {
    if (seen.includes(name))
      yield error("duplicate", [index], `The queue has the check "${name}" twice.`, "Remove one.");
    seen.push(name);
    for (const [place, flavor] of onFlavors.entries()) {
      const cause = `The queue does not list the flavor "${flavor}".`;
      if (!flavors.includes(flavor))
        yield error("unknown-name", [index, "onFlavors", place], cause, suggest(flavor, flavors));
    }
  }
}
