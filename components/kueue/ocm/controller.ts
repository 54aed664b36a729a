/** The add-on's controller, installed on the hub directly. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import {
  allowInCluster,
  allowInNamespace,
  asWorkload,
  deployment,
  type EnvVar,
  fieldEnv,
  type Pod,
  type PolicyRule,
  RESTRICTED_CONTAINER,
  RESTRICTED_POD,
  rule,
  type Scope,
  variables,
} from "../../common";
import type { OcmSettings } from "../args";
import { KUEUE_GROUP } from "../frameworks";
import { CLUSTER_GROUP, CONTROLLER_ACCOUNT } from "./manifests";

const NAME = "kueue-addon-controller";
const ROLE = "open-cluster-management:kueue-addon:controller";

const READ = ["get", "list", "watch"];
const WRITE = ["create", "delete", "patch", "update"];

const CLUSTER_RULES = [
  // Each spoke's token is in the namespace of its name, and the controller watches them all at once.
  rule("", ["configmaps", "secrets"], READ),
  rule("", ["events"], ["create", "patch", "update"]),
  rule(CLUSTER_GROUP, ["managedclusters", "placementdecisions", "placements"], READ),
  rule("multicluster.x-k8s.io", ["clusterprofiles"], READ),
  rule("rbac.open-cluster-management.io", ["clusterpermissions"], [...READ, ...WRITE]),
  rule("authentication.open-cluster-management.io", ["managedserviceaccounts"], [...READ, ...WRITE]),
  rule(KUEUE_GROUP, ["admissionchecks", "multikueueclusters", "multikueueconfigs"], [...READ, ...WRITE]),
  rule(KUEUE_GROUP, ["admissionchecks/status"], ["patch", "update"]),
];

const LEADER_RULES = [
  rule("coordination.k8s.io", ["leases"], [...READ, "create", "patch", "update"]),
  // It finds its own pod, to attach events to.
  rule("", ["pods"], READ),
];

const KUBECONFIG_RULES = [rule("", ["secrets"], WRITE)];

function environment(kueueNamespace: string, { clusterProxy }: OcmSettings): EnvVar[] {
  return [
    { name: "KUEUE_NAMESPACE", value: kueueNamespace },
    fieldEnv("POD_NAME", "metadata.name"),
    fieldEnv("POD_NAMESPACE", "metadata.namespace"),
    fieldEnv("SERVICE_ACCOUNT_NAME", "spec.serviceAccountName"),
    ...variables({ CLUSTER_PROXY_URL: clusterProxy?.url }),
    ...variables({ CLUSTER_PROXY_IMPERSONATION_ENABLED: clusterProxy?.impersonation ? "true" : undefined }),
  ];
}

function controllerPod(scope: Scope, kueueNamespace: string, ocm: OcmSettings): Pod {
  const health = { httpGet: { path: "/healthz", port: 8443, scheme: "HTTPS" }, timeoutSeconds: 5 };
  return {
    serviceAccountName: CONTROLLER_ACCOUNT,
    securityContext: { ...RESTRICTED_POD, runAsUser: 10001 },
    containers: [
      {
        name: NAME,
        ...scope.image("kueueAddon"),
        args: ["/kueue-addon-controller", "hub"],
        env: environment(kueueNamespace, ocm),
        resources: { requests: { cpu: "10m", memory: "64Mi" } },
        securityContext: RESTRICTED_CONTAINER,
        readinessProbe: health,
        livenessProbe: { ...health, initialDelaySeconds: 30 },
        // It writes its self-signed serving certificate there.
        volumeMounts: [{ name: "tmp", mountPath: "/tmp" }],
      },
    ],
    volumes: [{ name: "tmp", emptyDir: {} }],
  };
}

/** The Deployment depends on all its roles, so an object whose finalizer it removes needs only this one dependency. */
export function createController(scope: Scope, kueueNamespace: string, ocm: OcmSettings): k8s.apps.v1.Deployment {
  const account = { name: CONTROLLER_ACCOUNT, namespace: ocm.namespace };
  const args = { metadata: scope.metadata(account) };
  const serviceAccount = new k8s.core.v1.ServiceAccount(scope.id("controller-service-account"), args, scope.after());
  const to = { accounts: [account], after: [serviceAccount] };
  const allowIn = (namespace: string, use: string, rules: PolicyRule[]): readonly pulumi.Resource[] =>
    allowInNamespace(scope, namespace, { child: `controller-${use}-role`, name: `${NAME}-${use}`, rules, ...to });
  const rights = [
    ...allowInCluster(scope, { child: "controller-cluster-role", name: ROLE, rules: CLUSTER_RULES, ...to }),
    ...allowIn(ocm.namespace, "leader", LEADER_RULES),
    ...allowIn(kueueNamespace, "kubeconfigs", KUBECONFIG_RULES),
  ];
  const workload = {
    name: NAME,
    namespace: ocm.namespace,
    selector: { app: NAME },
    pod: controllerPod(scope, kueueNamespace, ocm),
    options: [ocm.controller],
  };
  return new k8s.apps.v1.Deployment(scope.id("controller"), deployment(scope, workload, { replicas: 1 }), {
    ...scope.after(...rights),
    ...asWorkload("The hub learns of no new spoke or token. Jobs keep running."),
  });
}
