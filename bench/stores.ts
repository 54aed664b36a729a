/** A hub and stores from an inventory, in groups. Each group has a queue of its own. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import type { PlainObject } from "../components/common";
import { addressAt } from "../sandbox/cluster/addresses";

const SHARED = `
flotilla:accept: [moving-tag]
flotilla:profiles:
  store:
    group: \${vars.region}
    context: \${cluster.name}
    apiServer: mesh
    network: { podCidr: 10.42.0.0/16, serviceCidr: 10.43.0.0/16, wireguardCidr: "\${vars.range}" }
    nodes:
      \${cluster.name}-1:
        labels: { example.com/city: "\${vars.city}" }
    kilo: { distribution: k3s, advertise: [], gateway: { node: "\${cluster.name}-1" } }
    kueue:
      quotas:
        \${vars.region}: { cpu: { cpu: 4, memory: 8Gi } }
  agents:
    nodeAgent: {}
    nodes:
      \${cluster.name}-2: {}
flotilla:clusters:
  hub:
    role: hub
    context: hub
    network: { podCidr: 10.10.0.0/16, serviceCidr: 10.11.0.0/16, wireguardCidr: 10.4.0.0/24 }
    nodes: { hub-1: {} }
    kilo: { gateway: { node: hub-1, endpoint: "198.51.100.10:51820" } }
`;

export interface Stores {
  readonly sites: number;
  readonly groupSize: number;
  /** Besides `store`. */
  readonly profiles?: string;
  /** That of the first site. */
  readonly city?: string;
}

/** Returns the stack file. */
export function writeStores(
  folder: string,
  name: string,
  { sites, groupSize, profiles = "", city = "oslo" }: Stores,
): string {
  const regionOf = (index: number): string => `region-${Math.floor(index / groupSize)}`;
  const indexes = Array.from({ length: sites }, (_, index) => index);
  const rows = indexes.map((index) =>
    [
      `store-${index}`,
      `store ${profiles}`,
      regionOf(index),
      `${addressAt("10.128.0.0/9", index * 256)}/24`,
      index === 0 ? city : "oslo",
    ].join(),
  );
  const queues = Object.fromEntries(
    indexes.map((index) => [regionOf(index), { namespaces: ["retail"], flavors: ["cpu"] }]),
  );
  const config: PlainObject = {
    ...parse(SHARED),
    "flotilla:inventory": [`${name}.csv`],
    "flotilla:kueue": { mode: "direct", flavors: { cpu: {} }, queues },
  };
  const file = join(folder, `Pulumi.${name}.yaml`);
  writeFileSync(join(folder, `${name}.csv`), ["name,profiles,region,range,city", ...rows].join("\n"));
  writeFileSync(file, stringify({ config }, { aliasDuplicateObjects: false }));
  return file;
}
