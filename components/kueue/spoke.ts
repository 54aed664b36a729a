import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { allowInCluster, Patcher, parseArgs, type Rotation, Scope, UserError, withTraits } from "../common";
import { type Connection, type KueueAddonSpokeArgs, type KueueWorker, type SpokeSettings, spokeArgs } from "./args";
import { checkSpoke } from "./checks";
import { workerRules } from "./frameworks";
import { workerParts } from "./manifests";
import { narrow } from "./narrow";
import { effectsOfPatches } from "./patched";
import { type ByName, createQueues, PART, type Queues } from "./queues";
import { capacityIn } from "./settings";
import { createTenants, workerDuties } from "./tenants";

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
  /** These four are empty in `ocm` mode, where the hub's add-on delivers the objects. */
  readonly resourceFlavors: Queues["resourceFlavors"];
  readonly clusterQueues: Queues["clusterQueues"];
  readonly localQueues: Queues["localQueues"];
  readonly priorityClasses: Queues["priorityClasses"];
  /** In `direct` mode. */
  readonly hubAccount?: HubAccount;
  /** Give this to the hub, as an entry of its `spokes`. */
  readonly worker: KueueWorker;

  constructor(name: string, args: KueueAddonSpokeArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, spokeArgs, args, checkSpoke);
    const patcher = new Patcher(settings.patches);
    super(SPOKE_TYPE, name, {}, patcher.optionsOf(name, "kueue", settings, opts));
    const scope = new Scope(name, PART, settings, this);
    const { mode, hubAccess } = settings;

    this.namespaces = createTenants(scope, settings, workerDuties(settings));
    const parts = mode === "ocm" ? [] : workerParts(narrow(settings, settings));
    const queues = createQueues(scope, parts, this.namespaces);
    this.resourceFlavors = queues.resourceFlavors;
    this.clusterQueues = queues.clusterQueues;
    this.localQueues = queues.localQueues;
    this.priorityClasses = queues.priorityClasses;
    this.worker = { ...capacityIn(settings), ...effectsOfPatches(settings, patcher) };
    if (hubAccess) {
      this.hubAccount = this.admitHub(scope, settings, hubAccess);
      this.worker.connection = connectionTo(name, hubAccess, this.hubAccount.token);
    }
    this.registerOutputs({});
  }

  private admitHub(scope: Scope, { namespace, frameworks }: SpokeSettings, access: HubAccess): HubAccount {
    const account = { name: ACCOUNT, namespace };
    const args = { metadata: scope.metadata(account), automountServiceAccountToken: false };
    const serviceAccount = new k8s.core.v1.ServiceAccount(scope.id("service-account"), args, { parent: this });
    const rights = { name: ACCOUNT, rules: workerRules(frameworks), accounts: [account], after: [serviceAccount] };
    const [role, binding] = allowInCluster(scope, { child: "cluster-role", ...rights });
    const rotation: Rotation = { credential: "multikueue", generation: access.generation };
    // A new name makes Pulumi create the new token first, and delete the old one only after the hub has switched.
    const metadata = scope.metadata({
      name: `${ACCOUNT}-token-${rotation.generation}`,
      namespace,
      annotations: { "kubernetes.io/service-account.name": ACCOUNT },
    });
    // The hub depends only on the token, and the token on the rest of the spoke. If the hub depended on each queue,
    // a run that excludes this spoke would fail as soon as the spoke had a new queue.
    const queues = [this.clusterQueues, this.localQueues, this.priorityClasses].flatMap((each) => Object.values(each));
    const dependsOn = [serviceAccount, binding, ...queues, ...access.dependsOn];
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
