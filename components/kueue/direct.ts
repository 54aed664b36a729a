/** The hub's steps in `direct` mode. */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { stringify } from "yaml";
import { type Scope, sortedEntries, withTraits } from "../common";
import type { Connection, HubSettings } from "./args";
import { dispatchCheck, dispatchChild, multiKueueCluster, multiKueueConfig } from "./hub-manifests";
import type { Pool } from "./pools";
import { type ByName, byName, type CustomResource, createObject, pick } from "./queues";

/** By spoke. */
interface Connections {
  readonly kubeconfigs: ByName<k8s.core.v1.Secret>;
  readonly multiKueueClusters: ByName<CustomResource>;
}

export interface DirectDispatch extends Connections {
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

/** The hub's connections to those of `spokes` that have one. */
export function connectSpokes(scope: Scope, namespace: string, spokes: HubSettings["spokes"]): Connections {
  const { readiness } = scope.settings;
  const connections = sortedEntries(spokes).flatMap(([name, { connection }]) =>
    connection ? [{ name, connection, secret: `flotilla-multikueue-${name}` }] : [],
  );
  const wait = `${Math.max(LEAST_WAIT_SECONDS, readiness.timeoutSeconds ?? DEFAULT_WAIT_SECONDS)}s`;

  const kubeconfigs = byName(connections, ({ name, connection, secret }) => {
    const metadata = scope.metadata({ name: secret, namespace });
    const stringData = { kubeconfig: kubeconfigFor(name, connection) };
    const opts = { ...scope.after(...connection.dependsOn), ...withTraits({ heldFor: name }) };
    return new k8s.core.v1.Secret(scope.id(`kubeconfig/${name}`), { metadata, stringData }, opts);
  });

  // A new address replaces the object, so that `up` waits for a connection to it. An updated one would stay Active.
  const multiKueueClusters = byName(connections, ({ name, connection: { apiServer, tlsServerName }, secret }) => {
    const own = scope.metadata({ name, annotations: { "pulumi.com/waitFor": "condition=Active" } });
    const address = pulumi.all([apiServer, tlsServerName]).apply((parts) => parts.filter(Boolean).join(" as "));
    const metadata = { ...own, annotations: { ...own.annotations, [ADDRESS_ANNOTATION]: address } };
    const args = { ...multiKueueCluster(name, secret), metadata };
    return new k8s.apiextensions.CustomResource(scope.id(`multikueue-cluster/${name}`), args, {
      ...scope.after(...pick(kubeconfigs, [name])),
      customTimeouts: { create: wait, update: wait },
      replaceOnChanges: [`metadata.annotations["${ADDRESS_ANNOTATION}"]`],
      deleteBeforeReplace: true,
      ...withTraits({ disposable: true, heldFor: name }),
    });
  });

  return { kubeconfigs, multiKueueClusters };
}

export function dispatchDirectly(scope: Scope, settings: HubSettings, pools: readonly Pool[]): DirectDispatch {
  const { kubeconfigs, multiKueueClusters } = connectSpokes(scope, settings.namespace, settings.spokes);
  const multiKueueConfigs = byName(pools, (pool) => {
    const after = pick(multiKueueClusters, pool.spokes);
    return createObject(scope, `multikueue-config/${pool.name}`, multiKueueConfig(pool), { after });
  });

  // Pulumi waits for any status, not for Active. Otherwise a run that adds a queue would hang if the queue's only
  // spoke is down and excluded. If the spokes are Active, the first status is Active anyway.
  const annotations = { "pulumi.com/waitFor": "jsonpath={.status.conditions[0].status}" };
  const admissionChecks = byName(pools, ({ name }) => {
    const after = pick(multiKueueConfigs, [name]);
    return createObject(scope, dispatchChild(name), dispatchCheck(name, name), { after, annotations });
  });

  return { kubeconfigs, multiKueueClusters, multiKueueConfigs, admissionChecks };
}
