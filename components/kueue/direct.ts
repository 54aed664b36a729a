/** The hub's steps in `direct` mode. */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { stringify } from "yaml";
import { type Scope, sortedEntries, withTraits } from "../common";
import type { Connection, HubSettings } from "./args";
import { dispatchCheck, multiKueueCluster, multiKueueConfig } from "./manifests";
import { type ByName, byName, type CustomResource, owned, pick } from "./queues";
import type { Pool } from "./quotas";

export interface DirectDispatch {
  /** By spoke. */
  readonly kubeconfigs: ByName<k8s.core.v1.Secret>;
  readonly multiKueueClusters: ByName<CustomResource>;
  /** By queue. */
  readonly multiKueueConfigs: ByName<CustomResource>;
  readonly admissionChecks: ByName<CustomResource>;
}

/** A new mesh can take 3 minutes to carry traffic, and Kueue's next attempt after that comes at 315 s. */
const LEAST_WAIT_SECONDS = 360;
const DEFAULT_WAIT_SECONDS = 660;

const ADDRESS_ANNOTATION = "flotilla/api-server";

/** Built from parts, so that it cannot hold what Kueue refuses: a plugin, a file's path or unverified TLS. */
function kubeconfigFor(name: string, { dependsOn: _, ...parts }: Connection): pulumi.Output<string> {
  return pulumi.secret(parts).apply(({ apiServer, tlsServerName, certificateAuthorityData, token }) => {
    const cluster = {
      server: apiServer,
      "tls-server-name": tlsServerName,
      "certificate-authority-data": certificateAuthorityData,
    };
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name, cluster }],
      users: [{ name, user: { token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      "current-context": name,
    };
    // Go reads YAML 1.1, in which a spoke called `no` needs quotes.
    return stringify(kubeconfig, { version: "1.1", lineWidth: 0 });
  });
}

export function dispatchDirectly(
  scope: Scope,
  parent: pulumi.Resource,
  { namespace, spokes, readiness }: HubSettings,
  pools: readonly Pool[],
): DirectDispatch {
  const connections = sortedEntries(spokes).flatMap(([spoke, { connection }]) =>
    connection ? [{ spoke, connection, secret: `flotilla-multikueue-${spoke}` }] : [],
  );
  const wait = `${Math.max(LEAST_WAIT_SECONDS, readiness.timeoutSeconds ?? DEFAULT_WAIT_SECONDS)}s`;

  const kubeconfigs = byName(connections, ({ spoke, connection, secret }) => [
    spoke,
    new k8s.core.v1.Secret(
      scope.id(`kubeconfig/${spoke}`),
      {
        metadata: scope.metadata({ name: secret, namespace }),
        stringData: { kubeconfig: kubeconfigFor(spoke, connection) },
      },
      { parent, dependsOn: connection.dependsOn, ...withTraits({ heldFor: spoke }) },
    ),
  ]);

  // An old object would still say Active, so a new address gets a new one, and `up` waits for its first connection.
  const multiKueueClusters = byName(connections, ({ spoke, connection: { apiServer, tlsServerName }, secret }) => {
    const manifest = multiKueueCluster(spoke, secret);
    const metadata = scope.metadata({ name: spoke, annotations: { "pulumi.com/waitFor": "condition=Active" } });
    const address = pulumi.all([apiServer, tlsServerName]).apply((parts) => parts.filter(Boolean).join(" as "));
    return [
      spoke,
      new k8s.apiextensions.CustomResource(
        scope.id(`multikueue-cluster/${spoke}`),
        {
          ...manifest,
          metadata: { ...metadata, annotations: { ...metadata.annotations, [ADDRESS_ANNOTATION]: address } },
        },
        {
          parent,
          dependsOn: pick(kubeconfigs, [spoke]),
          customTimeouts: { create: wait, update: wait },
          replaceOnChanges: [`metadata.annotations["${ADDRESS_ANNOTATION}"]`],
          deleteBeforeReplace: true,
          ...withTraits({ disposable: true }),
        },
      ),
    ];
  });

  const multiKueueConfigs = byName(pools, (pool) => [
    pool.name,
    new k8s.apiextensions.CustomResource(
      scope.id(`multikueue-config/${pool.name}`),
      owned(scope, multiKueueConfig(pool)),
      { parent, dependsOn: pick(multiKueueClusters, pool.spokes) },
    ),
  ]);

  // With its clusters Active, Kueue's first verdict on a check is Active too. To insist on that would hang a run that
  // adds a queue whose only spoke is down and excluded.
  const judged = { "pulumi.com/waitFor": "jsonpath={.status.conditions[0].status}" };
  const admissionChecks = byName(pools, ({ name }) => [
    name,
    new k8s.apiextensions.CustomResource(
      scope.id(`admission-check/${name}`),
      owned(scope, dispatchCheck(name, name), judged),
      { parent, dependsOn: pick(multiKueueConfigs, [name]) },
    ),
  ]);

  return { kubeconfigs, multiKueueClusters, multiKueueConfigs, admissionChecks };
}
