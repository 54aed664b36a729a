import { parse } from "yaml";
import { isRelease } from "../../../fleet/recording/releases";
import { planOf } from "../../support/offline";

/** A hub and a spoke. `kueue` goes into the fleet's key, `own` into the spoke's, and `cluster` into the spoke itself. */
export function stackWith({ queue = {}, ...kueue } = {}, own = {}, cluster = {}, rest = {}) {
  const queues = { batch: { namespaces: ["team"], flavors: ["cpu"], ...queue } };
  const quotas = { batch: { cpu: { cpu: 4, memory: "4Gi" } } };
  return {
    kueue: { mode: "direct", install: {}, flavors: { cpu: {} }, queues, ...kueue },
    clusters: {
      hub: { role: "hub", context: "hub" },
      spoke: { context: "spoke", kueue: { quotas, ...own }, ...cluster },
    },
    ...rest,
  };
}

export function releaseIn({ recording }, cluster) {
  return recording.resources.filter(isRelease).find(({ name }) => name === `${cluster}/kueue/install/release`);
}

export async function releaseOn(cluster, ...settings) {
  return releaseIn(await planOf(stackWith(...settings)), cluster);
}

export async function configOn(cluster, ...settings) {
  return parse((await releaseOn(cluster, ...settings)).inputs.values.managerConfig.controllerManagerConfigYaml);
}
