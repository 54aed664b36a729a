import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { deepMerge, type PlainObject, valueAt } from "../components/common";
import { addressAt } from "../sandbox/cluster/addresses";
import { PROJECT } from "../sandbox/workspace";

const CLUSTERS = "flotilla:clusters";
const SPOKES = ["gpu-east", "edge-west"] as const;
/** MultiKueue dispatches a queue to at most 20 clusters, so each group of that many copies has queues of its own. */
const GROUP = 20;

function forGroup(byQueue: unknown, index: number): PlainObject {
  const group = Math.floor(index / GROUP);
  return Object.fromEntries(
    Object.entries(byQueue as PlainObject).map(([queue, value]) => [`${queue}-${group}`, value]),
  );
}

/** A copy of one of dev's spokes, with addresses of its own. */
function spoke(model: PlainObject, name: string, index: number): PlainObject {
  const block = (offset: number): string => addressAt("10.128.0.0/9", index * 4096 + offset);
  const network = {
    podCidr: `${block(0)}/21`,
    serviceCidr: `${block(2048)}/22`,
    wireguardCidr: `${block(3072)}/24`,
    nodeCidrs: [`${block(3328)}/24`],
  };
  const reach = valueAt(model, ["kilo", "gateway", "endpoint"])
    ? { kilo: { gateway: { endpoint: `${name}.example.com:51820` } } }
    : { apiServer: `https://${block(3073)}:6443` };
  const kueue = { quotas: forGroup(valueAt(model, ["kueue", "quotas"]), index) };
  return { ...deepMerge(model, { context: name, network, ...reach }), kueue };
}

/**
 * Writes `dev` with copies of its two spokes, up to `size` clusters, and returns the stack file. `change` is merged
 * over its config. The clusters stand in an extended file, because Pulumi carries at most 128 KiB of config.
 */
export function writeFleet(folder: string, name: string, size: number, change: PlainObject = {}): string {
  const { config } = parse(readFileSync(join(PROJECT, "Pulumi.dev.yaml"), "utf8")) as { config: PlainObject };
  const clusters = config[CLUSTERS] as Record<string, PlainObject>;
  const queues = valueAt(config, ["flotilla:kueue", "queues"]) as PlainObject;
  const devQueues = { ...queues };
  for (let index = 0, missing = size - Object.keys(clusters).length; index < missing; index++) {
    const model = SPOKES[index % SPOKES.length] ?? SPOKES[0];
    const copy = `${model}-${index}`;
    clusters[copy] = spoke(clusters[model] ?? {}, copy, index);
    Object.assign(queues, forGroup(devQueues, index));
  }
  const [all, file] = [`${name}-clusters.yaml`, join(folder, `Pulumi.${name}.yaml`)];
  writeFileSync(join(folder, all), stringify({ config }, { aliasDuplicateObjects: false }));
  writeFileSync(file, stringify({ config: { "flotilla:extends": [all], ...change } }));
  return file;
}
