import {
  IMAGES,
  type Path,
  parseArgs,
  type Requirement,
  requireNamespace,
  requireObject,
  sortedEntries,
  uniqueBy,
} from "../common";
import { hubArgs, type KueueAddonHubArgs, type KueueAddonSpokeArgs, spokeArgs } from "./args";
import { FRAMEWORKS, KUEUE_GROUP, KUEUE_ITSELF } from "./frameworks";
import { requireConfiguration } from "./kueue-config";
import { KUEUE_API } from "./manifests";
import { type Narrowed, narrow, usesIn } from "./narrow";
import { hubNeeds, type Need, workerNeeds } from "./needs";
import { ocmRequirements } from "./ocm/requirements";
import { requireOwnNamespace, requireOwnQueues } from "./ownership";
import { routesOf } from "./pools";
import { entryOf } from "./quotas";
import type { CheckUses } from "./schema/checks";
import type { SharedSettings } from "./settings";
import { type Duties, homesOf, hubDuties, workerDuties } from "./tenants";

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

function tenants(settings: SharedSettings, duties: Duties): Requirement[] {
  return homesOf(settings, duties).map(({ name, isForeign }) =>
    isForeign
      ? requireNamespace(name, { reason: "it is a queue's tenant that Flotilla does not make" })
      : requireOwnNamespace(name),
  );
}

function undeclared(
  kind: string,
  name: string,
  key: string,
  need: { user: string; path: Path; spec: object },
): Requirement {
  const plural = kind === "Topology" ? "topologies" : `${kind.toLowerCase()}s`;
  return requireObject(KUEUE_API, kind, name, {
    reason: `${need.user} admits nothing without it`,
    fix: `Add it to ${key}, or name one of: kubectl --context CONTEXT get ${plural}.${KUEUE_GROUP}`,
    path: need.path,
    standIn: { spec: need.spec },
  });
}

function topologies({ flavors, topologies: declared }: Narrowed): Requirement[] {
  const all = sortedEntries(flavors).flatMap(([flavor, { topologyName: name }]) =>
    name === undefined || Object.hasOwn(declared, name) ? [] : [{ flavor, name }],
  );
  return uniqueBy(all, ({ name }) => name).map(({ flavor, name }) =>
    undeclared("Topology", name, "topologies", {
      user: `a queue with the flavor ${flavor}`,
      path: ["flavors", flavor, "topologyName"],
      spec: { levels: [{ nodeLabel: "kubernetes.io/hostname" }] },
    }),
  );
}

/** `byQueue` has the checks that apply on the cluster. */
function checks(
  { admissionChecks }: SharedSettings,
  byQueue: readonly [string, CheckUses | undefined][],
): Requirement[] {
  const uses = byQueue.flatMap(([queue, each]) => usesIn(each).map(({ name }) => ({ queue, name })));
  return uniqueBy(uses, ({ name }) => name).flatMap(({ queue, name }): Requirement[] => {
    const check = entryOf(admissionChecks, name);
    const foreign = {
      user: `the queue ${queue}`,
      path: ["queues", queue],
      spec: { controllerName: "example.com/stand-in" },
    };
    if (!check) return [undeclared("AdmissionCheck", name, "admissionChecks", foreign)];
    if (!check.provisioningRequestConfig) return [];
    const need = {
      reason: `the check ${name} asks the cluster's autoscaler for nodes with it`,
      fix: "Run the Cluster Autoscaler with --enable-provisioning-requests, and then restart Kueue. Or list the check only in the kueue.admissionChecks of clusters that have it.",
      path: ["admissionChecks", name],
    };
    return [{ type: "api", apiVersion: "autoscaling.x-k8s.io/v1", kind: "ProvisioningRequest", ...need }];
  });
}

/** An older Kueue's CRD lacks the field, and Pulumi's apply would fail halfway through a run. */
function newFields(needs: readonly Need[]): Requirement[] {
  return needs.flatMap(({ since, path, user }) =>
    since
      ? requireObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", `clusterqueues.${KUEUE_GROUP}`, {
          partOf: KUEUE_ITSELF,
          reason: user,
          fix: `Upgrade Kueue to ${since.version} or later, or remove this key.`,
          path,
          inspect: (crd) =>
            JSON.stringify(crd).includes(`"${since.field}"`) ? undefined : `is too old to have ${since.field}`,
        })
      : [],
  );
}

function ofOwnQueues(own: Narrowed): Requirement[] {
  const uses = sortedEntries(own.queues).map(([name, queue]): [string, CheckUses | undefined] => [
    name,
    queue.admissionChecks,
  ]);
  return [...topologies(own), ...checks(own, uses)];
}

/** What a `KueueAddonHub` expects of its cluster. */
export function kueueAddonHubRequirements(args: KueueAddonHubArgs): Requirement[] {
  const settings = parseArgs("KueueAddonHub", hubArgs, args);
  const [routes, needs] = [routesOf(settings, settings.spokes), hubNeeds(settings, settings.spokes)];
  return [
    ...kueueItself(settings, [...QUEUE_KINDS, ...DISPATCH_KINDS]),
    requireConfiguration(settings, "hub", needs),
    ...newFields(needs),
    ...jobKinds(settings),
    ...tenants(settings, hubDuties(settings, routes)),
    ...ofOwnQueues(narrow(settings, settings)),
    ...checks(
      settings,
      routes.map(({ name }) => [name, entryOf(settings.ownChecks, name)]),
    ),
    ...(settings.mode === "ocm" ? ocmRequirements(settings) : []),
  ];
}

/** What a `KueueAddonSpoke` expects of its cluster. */
export function kueueAddonSpokeRequirements(args: KueueAddonSpokeArgs): Requirement[] {
  const settings = parseArgs("KueueAddonSpoke", spokeArgs, args);
  const own = narrow(settings, settings);
  const needs = workerNeeds(own);
  return [
    ...kueueItself(settings, QUEUE_KINDS),
    requireConfiguration(settings, "worker", needs),
    ...newFields(needs),
    ...jobKinds(settings),
    ...tenants(settings, workerDuties(settings)),
    ...ofOwnQueues(own),
    ...requireOwnQueues(own),
  ];
}
