import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { grant, parseArgs, Scope, UserError, withTraits } from "../common";
import { type Connection, type KueueAddonSpokeArgs, type KueueWorker, type SpokeSettings, spokeArgs } from "./args";
import { checkSpoke } from "./check";
import { workerRules } from "./frameworks";
import { workerQueues } from "./manifests";
import { type ByName, createNamespaces, createQueues, PART, type Queues } from "./queues";
import { sharesOf } from "./quotas";

export const SPOKE_TYPE = "flotilla:index:KueueAddonSpoke";

const ACCOUNT = "flotilla-multikueue";

type HubAccess = NonNullable<SpokeSettings["hubAccess"]>;

/** The hub's identity on a spoke. */
export interface HubAccount {
  readonly serviceAccount: k8s.core.v1.ServiceAccount;
  readonly role: k8s.rbac.v1.ClusterRole;
  readonly binding: k8s.rbac.v1.ClusterRoleBinding;
  readonly token: k8s.core.v1.Secret;
}

/** A cluster that runs jobs: the hub's, or in `local` mode its own. It runs no pod of its own. */
export class KueueAddonSpoke extends pulumi.ComponentResource implements Queues {
  /** The tenant namespaces that it has made. They outlive it. */
  readonly namespaces: ByName<k8s.core.v1.Namespace>;
  /** These three are empty in `ocm` mode, where the hub's add-on delivers the objects. */
  readonly resourceFlavors: Queues["resourceFlavors"];
  readonly clusterQueues: Queues["clusterQueues"];
  readonly localQueues: Queues["localQueues"];
  /** In `direct` mode. */
  readonly hubAccount?: HubAccount;
  /** Give this to the hub, as an entry of its `spokes`. */
  readonly worker: KueueWorker;

  constructor(name: string, args: KueueAddonSpokeArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, spokeArgs, args, checkSpoke);
    super(SPOKE_TYPE, name, {}, opts);
    const scope = new Scope(name, PART, settings);
    const { mode, quotas, stopPolicy, hubAccess } = settings;
    const shares = sharesOf(settings, quotas);

    this.namespaces = createNamespaces(scope, this, settings, shares);
    const manifests = workerQueues(settings, mode === "ocm" ? [] : shares, stopPolicy);
    const queues = createQueues(scope, this, manifests, this.namespaces);
    this.resourceFlavors = queues.resourceFlavors;
    this.clusterQueues = queues.clusterQueues;
    this.localQueues = queues.localQueues;
    this.worker = { quotas, stopPolicy };
    if (hubAccess) {
      this.hubAccount = this.admitHub(scope, settings, hubAccess);
      this.worker.connection = connectionTo(name, hubAccess, this.hubAccount.token);
    }
    this.registerOutputs({});
  }

  private admitHub(scope: Scope, { namespace, frameworks }: SpokeSettings, access: HubAccess): HubAccount {
    const account = { name: ACCOUNT, namespace };
    const serviceAccount = new k8s.core.v1.ServiceAccount(
      scope.id("service-account"),
      { metadata: scope.metadata(account), automountServiceAccountToken: false },
      { parent: this },
    );
    const role = new k8s.rbac.v1.ClusterRole(
      scope.id("cluster-role"),
      { metadata: scope.metadata({ name: ACCOUNT }), rules: workerRules(frameworks) },
      { parent: this },
    );
    const binding = new k8s.rbac.v1.ClusterRoleBinding(
      scope.id("cluster-role-binding"),
      { metadata: scope.metadata({ name: ACCOUNT }), ...grant("ClusterRole", ACCOUNT, account) },
      { parent: this, dependsOn: [serviceAccount, role] },
    );
    // A new name makes Pulumi create the new token first, and delete the old one only after the hub has switched.
    const metadata = scope.metadata({
      name: `${ACCOUNT}-token-${access.generation}`,
      namespace,
      annotations: { "kubernetes.io/service-account.name": ACCOUNT },
    });
    // The hub depends on the token alone, which so stands for the whole spoke. Were the hub to depend on each queue,
    // a run that excludes this spoke would fail as soon as the spoke had a new one.
    const dependsOn = [serviceAccount, binding, ...Object.values(this.localQueues), ...access.dependsOn];
    const rotation = { credential: "multikueue", generation: access.generation };
    const token = new k8s.core.v1.Secret(
      scope.id("token"),
      { metadata, type: "kubernetes.io/service-account-token" },
      { parent: this, dependsOn, ...withTraits({ disposable: true, rotation }) },
    );
    return { serviceAccount, role, binding, token };
  }
}

function connectionTo(spoke: string, { apiServer, tlsServerName }: HubAccess, secret: k8s.core.v1.Secret): Connection {
  const field = (key: string): pulumi.Output<string> =>
    secret.data.apply((data) => {
      const value = data?.[key];
      if (value) return value;
      throw new UserError(
        `${spoke} has no token for the hub yet. If the spoke is excluded and was never deployed, remove its quotas until it can be reached.`,
      );
    });
  return {
    apiServer,
    tlsServerName,
    certificateAuthorityData: field("ca.crt"),
    token: field("token").apply(atob),
    dependsOn: [secret],
  };
}
