/** A hub and stores from an inventory, for the unit and the live tests. */
import { join } from "node:path";
import { parse } from "yaml";
import { deepMerge, formatPath, ProblemsError } from "../../../components/common";
import { planFile } from "../../../fleet/plan";
import { folderWith, stackFileText } from "../../support/offline";

export const STORES = parse(`
inventory: [stores.csv]
kueue:
  mode: direct
  flavors: { cpu: {} }
  queues:
    north: { namespaces: [retail], flavors: [cpu] }
    south: { namespaces: [retail], flavors: [cpu] }
profiles:
  store:
    group: \${vars.region}
    wave: \${vars.wave}
    context: \${cluster.name}
    apiServer: mesh
    network:
      podCidr: 10.42.0.0/16
      serviceCidr: 10.43.0.0/16
      wireguardCidr: 10.5.\${vars.number}.0/24
    nodes:
      \${cluster.name}-1:
        labels: { example.com/city: "\${vars.city}" }
    kilo:
      distribution: k3s
      gateway: { node: "\${cluster.name}-1", keepalive: 25 }
      advertise: []
    kueue:
      quotas:
        \${vars.region}:
          cpu: { cpu: "\${vars.cores}", memory: 8Gi }
clusters:
  hub:
    role: hub
    context: hub
    network: { podCidr: 10.10.0.0/16, serviceCidr: 10.11.0.0/16, wireguardCidr: 10.4.0.0/24 }
    nodes: { hub-1: {} }
    kilo: { gateway: { node: hub-1, endpoint: "198.51.100.10:51820" } }
`);

export const HEADER = "name,profiles,number,region,wave,city,cores";

export const ROWS = [
  "store-11,store,11,north,0,oslo,2",
  "store-12,store,12,north,1,bergen,4",
  "store-21,store,21,south,2,porto,2",
];

export const csvOf = (rows = ROWS) => [HEADER, ...rows, ""].join("\n");

/** The path of `Pulumi.prod.yaml`, in a project of its own. `change` is merged over the stack. */
export function storesFile(change = {}, csv = csvOf(), files = {}) {
  const { secrets, ...settings } = deepMerge(STORES, change);
  const text = stackFileText({ ...settings, ...(secrets && { secrets }) });
  const project = {
    "Pulumi.yaml": "name: flotilla\nruntime: nodejs\n",
    "Pulumi.prod.yaml": text,
    "index.js": "",
    "stores.csv": csv,
  };
  return join(folderWith({ ...project, ...files }), "Pulumi.prod.yaml");
}

/** Errors and warnings, with the files' names alone in their places. */
export async function findingsIn(file) {
  const problems = await planFile(file).then(
    (plan) => plan.placed(plan.warnings),
    (cause) => (cause instanceof ProblemsError ? cause.problems : Promise.reject(cause)),
  );
  const short = (place) => place?.replace(/^.*\//, "");
  return problems.map((each) => ({
    ...each,
    path: formatPath(each.path),
    place: short(each.place),
    row: short(each.row),
    text: `${each.cause} ${each.fix}`,
  }));
}
