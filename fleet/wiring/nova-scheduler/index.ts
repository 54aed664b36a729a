import type * as pulumi from "@pulumi/pulumi";
import { type Problem, placeholder, under } from "../../../components/common";
import { NovaScheduler, novaSchedulerRequirements } from "../../../components/nova-scheduler";
import { CREDENTIALS } from "../../../components/nova-scheduler/accounts";
import type { Settings } from "../../../components/nova-scheduler/args";
import { type Account, BACKENDS, type Backend, isGenerated } from "../../../components/nova-scheduler/backend-args";
import { checkNovaScheduler } from "../../../components/nova-scheduler/checks";
import type { Site } from "../../site";
import { checkSecretName } from "../../stack/references";
import { type Cluster, clusterPath, type Stack } from "../../stack/stack";
import type { Deployed, Feature, PerCluster } from "../feature";
import type { Mesh } from "../mesh";
import type { NovaEntry } from "./schema";

/** By default a placeholder stands for each password, since checks and requirements need none. */
function argsOf(
  { id: clusterId, images, workloadDefaults, readiness, rotate }: Cluster,
  entry: NovaEntry,
  secret: (name: string) => pulumi.Input<string> = () => placeholder("password"),
): Settings {
  const account = (backend: Backend): Account => {
    const { passwordFrom, ...rest } = entry[backend].account;
    return passwordFrom === undefined ? rest : { ...rest, password: secret(passwordFrom) };
  };
  // The fleet itself refuses a generation of an account that is not generated.
  const generation = (backend: Backend): number =>
    isGenerated(entry[backend].account) ? (rotate[CREDENTIALS[backend]] ?? 1) : 1;
  return {
    ...entry,
    database: { ...entry.database, account: account("database") },
    messaging: { ...entry.messaging, account: account("messaging") },
    placement: { ...entry.placement, account: account("placement") },
    generations: {
      database: generation("database"),
      messaging: generation("messaging"),
      placement: generation("placement"),
    },
    clusterId,
    images,
    workloadDefaults,
    readiness,
    logWarnings: false,
  };
}

function checkCluster(stack: Stack, cluster: Cluster): Problem[] {
  const entry = cluster.novaScheduler;
  if (!entry) return [];
  return under(clusterPath(cluster, "novaScheduler"), [
    ...checkNovaScheduler(argsOf(cluster, entry), "passwordFrom"),
    ...BACKENDS.flatMap((backend) => {
      const { passwordFrom } = entry[backend].account;
      return passwordFrom === undefined
        ? []
        : checkSecretName(stack, [backend, "account", "passwordFrom"], passwordFrom);
    }),
  ]);
}

export const novaSchedulerFeature: Feature = {
  check: (stack) => stack.clusters.flatMap((cluster) => checkCluster(stack, cluster)),
  requirements: (_stack, cluster) =>
    cluster.novaScheduler
      ? under(clusterPath(cluster, "novaScheduler"), novaSchedulerRequirements(argsOf(cluster, cluster.novaScheduler)))
      : [],
  credentials: (_stack, { novaScheduler }) =>
    BACKENDS.filter((backend) => novaScheduler && isGenerated(novaScheduler[backend].account)).map(
      (backend) => CREDENTIALS[backend],
    ),
};

/** A password leaves the stack only where somebody else must create the account, and then as a secret. */
function accountOutputs(component: NovaScheduler, entry: NovaEntry, backend: Backend): Record<string, unknown> {
  const made = component.accounts[backend];
  if (!made) return { secret: entry[backend].account.existingSecret };
  const { user, password, grants, secretName: secret } = made;
  return entry[backend].account.export ? { secret, user, password, grants } : { secret, user };
}

function deploy(site: Site, entry: NovaEntry, mesh: Mesh): Deployed<NovaScheduler> {
  const component = new NovaScheduler(
    site.name("nova-scheduler"),
    { ...argsOf(site.cluster, entry, site.secret), ...site.scopeArgs },
    site.options(mesh.podNetwork(site.cluster)),
  );
  const accounts = Object.fromEntries(BACKENDS.map((backend) => [backend, accountOutputs(component, entry, backend)]));
  const { namespace, name, release } = entry;
  return { component, outputs: { namespace, name, release, accounts } };
}

export function deployNovaSchedulers(_stack: Stack, sites: readonly Site[], mesh: Mesh): PerCluster<NovaScheduler> {
  return new Map(
    sites.flatMap((site) => {
      const { name, novaScheduler } = site.cluster;
      return novaScheduler ? [[name, deploy(site, novaScheduler, mesh)] as const] : [];
    }),
  );
}
