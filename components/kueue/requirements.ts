import { IMAGES, parseArgs, type Requirement, requireNamespace, requireObject, uniqueBy } from "../common";
import { hubArgs, type KueueAddonHubArgs, type KueueAddonSpokeArgs, spokeArgs } from "./args";
import { FRAMEWORKS, KUEUE_ITSELF } from "./frameworks";
import { requireAdmissionFairSharing, requireConfiguration } from "./kueue-config";
import { KUEUE_API } from "./manifests";
import { ocmRequirements } from "./ocm/requirements";
import { requireOwnNamespace, requireOwnQueues } from "./ownership";
import { isForeign } from "./queues";
import { entryOf, flavorNamesOf, poolsOf, type Share, sharesOf, tenantsOf } from "./quotas";
import type { SharedSettings } from "./settings";

const QUEUE_KINDS = ["ClusterQueue", "LocalQueue", "ResourceFlavor"];
const DISPATCH_KINDS = ["AdmissionCheck", "MultiKueueCluster", "MultiKueueConfig"];

function kueueItself({ namespace }: SharedSettings, kinds: readonly string[]): Requirement[] {
  const chart = `oci://registry.k8s.io/kueue/charts/kueue --version ${IMAGES.kueue.tag.slice(1)}`;
  const need = {
    partOf: KUEUE_ITSELF,
    reason: `Kueue 0.16 or later must be installed in ${namespace}`,
    fix: `helm upgrade --install kueue ${chart} --kube-context CONTEXT --namespace ${namespace} --create-namespace --wait`,
  };
  return [
    ...kinds.map((kind): Requirement => ({ type: "api", apiVersion: KUEUE_API, kind, ...need })),
    requireNamespace(namespace, need),
  ];
}

function jobKinds({ frameworks }: SharedSettings): Requirement[] {
  return frameworks.flatMap((name, index): Requirement[] => {
    const { apiVersion, kind, install } = FRAMEWORKS[name];
    if (install === undefined) return [];
    const fix = `Remove ${name} from frameworks, or install its controller and then restart Kueue:\n${install}`;
    return [{ type: "api", apiVersion, kind, reason: `frameworks lists ${name}`, fix, path: ["frameworks", index] }];
  });
}

function tenants(settings: SharedSettings, shares: readonly Share[]): Requirement[] {
  return tenantsOf(shares).map((name) =>
    isForeign(settings, name)
      ? requireNamespace(name, { reason: "it is a queue's tenant that Flotilla does not make" })
      : requireOwnNamespace(name),
  );
}

function topologies({ flavors }: SharedSettings, shares: readonly Share[]): Requirement[] {
  const all = flavorNamesOf(shares).flatMap((flavor) => {
    const name = entryOf(flavors, flavor)?.topologyName;
    return name === undefined ? [] : [{ flavor, name }];
  });
  return uniqueBy(all, ({ name }) => name).map(({ flavor, name }) =>
    requireObject(KUEUE_API, "Topology", name, {
      reason: `a queue with the flavor ${flavor} admits nothing without it`,
      fix: "Create it, declare it under objects, or name one of: kubectl --context CONTEXT get topologies.kueue.x-k8s.io",
      path: ["flavors", flavor, "topologyName"],
      standIn: { spec: { levels: [{ nodeLabel: "kubernetes.io/hostname" }] } },
    }),
  );
}

/** What a `KueueAddonHub` expects of its cluster. */
export function kueueAddonHubRequirements(args: KueueAddonHubArgs): Requirement[] {
  const settings = parseArgs("KueueAddonHub", hubArgs, args);
  const pools = poolsOf(settings, settings.spokes);
  return [
    ...kueueItself(settings, [...QUEUE_KINDS, ...DISPATCH_KINDS]),
    requireConfiguration(settings, "hub"),
    ...requireAdmissionFairSharing(settings, pools),
    ...jobKinds(settings),
    ...tenants(settings, pools),
    ...(settings.mode === "ocm" ? ocmRequirements(settings) : []),
  ];
}

/** What a `KueueAddonSpoke` expects of its cluster. */
export function kueueAddonSpokeRequirements(args: KueueAddonSpokeArgs): Requirement[] {
  const settings = parseArgs("KueueAddonSpoke", spokeArgs, args);
  const shares = sharesOf(settings, settings.quotas);
  return [
    ...kueueItself(settings, QUEUE_KINDS),
    requireConfiguration(settings, "worker"),
    ...requireAdmissionFairSharing(settings, shares),
    ...jobKinds(settings),
    ...tenants(settings, shares),
    ...topologies(settings, shares),
    ...requireOwnQueues(settings, shares),
  ];
}
