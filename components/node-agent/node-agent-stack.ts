import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import {
  allowInNamespace,
  asWorkload,
  createCrd,
  createNamespace,
  daemonSet,
  deployment,
  enforcing,
  FIRST_GENERATION,
  generatePassword,
  grant,
  mapValues,
  parseArgs,
  RETAINED,
  type Rotation,
  rollOnChange,
  rollOnGeneration,
  rollOnSecretChange,
  Scope,
  statefulSet,
  withPatches,
} from "../common";
import { agentWorkload } from "./agents";
import {
  clusterNameOf,
  DEFAULT_STORAGE,
  type NodeAgentStackArgs,
  nodeAgentStackSchema,
  podSecurityOf,
  rotationOf,
  type Settings,
} from "./args";
import { checkNodeAgentStack } from "./check";
import { CRD_SPECS } from "./crds";
import { AGENT_SCRIPTS, agentFiles, type Files, nodeNames } from "./files";
import {
  AGENTS,
  type AgentKey,
  API_GROUP,
  APP_NAMESPACE,
  CLUSTER_PASSWORD_KEY,
  COLLECTOR_ACCOUNT,
  NAMESPACE,
  NODE_PASSWORD_KEY,
  REDIS,
  REDIS_PASSWORD_KEY,
  REDIS_PORT,
  SCRIPTS,
  XMPP,
  XMPP_PORT,
} from "./names";
import { networkPolicies } from "./network";
import { APP_RULES, CLUSTER_RULES, TELEMETRY_RULES } from "./rbac";
import { ejabberdWorkload, REDIS_AUTH_FILE, redisWorkload, serviceHost, serviceSpec, xmppFiles } from "./servers";

const AGENTS_RESTART = "The agents take no orders until they have logged in again. Applications keep running.";
const OWN_AGENT_RESTARTS =
  "Only the agents of those nodes restart, a minute or two after `up`. Applications keep running.";

/** What a pod waits for, and the annotations that roll it when that changes. */
interface Needs {
  readonly resources: readonly pulumi.Resource[];
  readonly annotations?: Record<string, pulumi.Input<string>>;
}

function together(...needs: readonly Needs[]): Required<Needs> {
  return {
    resources: needs.flatMap(({ resources }) => resources),
    annotations: Object.assign({}, ...needs.map(({ annotations }) => annotations)),
  };
}

/** MLSysOps agents on a cluster's described nodes, with the cluster agent and the servers that they need. */
export class NodeAgentStack extends pulumi.ComponentResource {
  readonly namespace: k8s.core.v1.Namespace;
  readonly appNamespace: k8s.core.v1.Namespace;
  readonly crds: readonly k8s.apiextensions.v1.CustomResourceDefinition[];
  /** Absent with `externalXmpp`. */
  readonly ejabberd: k8s.apps.v1.StatefulSet | undefined;
  /** Absent with `externalRedis`. */
  readonly redis: k8s.apps.v1.Deployment | undefined;
  readonly clusterAgent: k8s.apps.v1.Deployment;
  readonly daemonSet: k8s.apps.v1.DaemonSet;
  /** The cluster agent's XMPP user, and `cluster_id` in descriptions. */
  readonly clusterName: string;
  readonly xmppDomain: pulumi.Input<string>;
  readonly redisHost: pulumi.Input<string>;

  private readonly settings: Settings;
  private readonly scope: Scope;

  constructor(name: string, args: NodeAgentStackArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, nodeAgentStackSchema, args, checkNodeAgentStack);
    super("flotilla:index:NodeAgentStack", name, {}, withPatches(name, "nodeAgent", settings, opts));
    this.settings = settings;
    this.scope = new Scope(name, "mlsysops", settings, this);
    this.clusterName = clusterNameOf(settings);
    this.xmppDomain = settings.externalXmpp?.domain ?? serviceHost(XMPP, settings);
    this.redisHost = settings.externalRedis?.host ?? serviceHost(REDIS, settings);

    this.namespace = createNamespace(this.scope, "namespace", NAMESPACE, enforcing(podSecurityOf(settings)));
    this.appNamespace = createNamespace(this.scope, "app-namespace", APP_NAMESPACE, enforcing(settings.appPodSecurity));
    this.crds = Object.entries(CRD_SPECS).map(([plural, spec]) =>
      createCrd(this.scope, `crd-${plural}`, `${plural}.${API_GROUP}`, spec),
    );
    const policies = this.createNetworkPolicies();
    const salt = this.password("salt", { credential: "salt", generation: FIRST_GENERATION });
    const xmppLogin = this.createXmppSecret(salt);
    const redisLogin = this.createRedisSecret(salt);
    this.ejabberd = settings.externalXmpp ? undefined : this.createEjabberd(together(policies, xmppLogin));
    this.redis = settings.externalRedis ? undefined : this.createRedis(together(policies, redisLogin));
    const scripts = this.createFiles("scripts", SCRIPTS, AGENT_SCRIPTS);
    const forAgents = together(policies, xmppLogin, redisLogin, scripts, this.createServices());
    this.clusterAgent = this.createClusterAgent(together(forAgents, this.createPermissions()));
    this.daemonSet = this.createNodeAgents(together(forAgents, { resources: [this.clusterAgent] }));
    this.registerOutputs({});
  }

  private metadata(name: string): k8s.types.input.meta.v1.ObjectMeta {
    return this.scope.metadata({ name, namespace: NAMESPACE });
  }

  private after(...resources: readonly pulumi.Resource[]): pulumi.CustomResourceOptions {
    return this.scope.after(this.namespace, ...resources);
  }

  private asWorkload(interrupts: string, needs: readonly pulumi.Resource[]): pulumi.CustomResourceOptions {
    return { ...this.after(...needs), ...asWorkload(interrupts) };
  }

  private createNetworkPolicies(): Needs {
    const policies = mapValues(networkPolicies(this.settings), (spec, name) => {
      const id = this.scope.id(`${name.replace("mlsysops-", "")}-network-policy`);
      return new k8s.networking.v1.NetworkPolicy(id, { metadata: this.metadata(name), spec }, this.after());
    });
    return { resources: Object.values(policies) };
  }

  private createFiles(child: string, name: string, data: Files): Needs {
    const map = new k8s.core.v1.ConfigMap(this.scope.id(child), { metadata: this.metadata(name), data }, this.after());
    return { resources: [map], annotations: rollOnChange(child, data) };
  }

  private password(child: string, rotation: Rotation, account?: string): pulumi.Output<string> {
    const keepers = account === undefined ? undefined : { account };
    return generatePassword(this.scope.id(child), { ...rotation, keepers }, { parent: this }).result;
  }

  /**
   * Pods restart when the passwords change, not only when the generation does. If a rotation is interrupted and then
   * reverted, the old generation gets new passwords, and a server that did not restart would refuse them.
   */
  private createSecret(
    credential: "xmpp" | "redis",
    name: string,
    values: Record<string, pulumi.Input<string>>,
    salt: pulumi.Output<string>,
  ): Needs {
    const args = { metadata: this.metadata(name), stringData: values };
    return {
      resources: [new k8s.core.v1.Secret(this.scope.id(`${credential}-secret`), args, this.after())],
      annotations: {
        ...rollOnGeneration(rotationOf(this.settings, credential)),
        ...rollOnSecretChange(`${credential}-secret`, values, salt),
      },
    };
  }

  private createXmppSecret(salt: pulumi.Output<string>): Needs {
    const { externalXmpp } = this.settings;
    const rotation = rotationOf(this.settings, "xmpp");
    const generated = (account: string) => this.password(`xmpp-${account}-password`, rotation, account);
    const values = {
      [NODE_PASSWORD_KEY]: externalXmpp?.nodePassword ?? generated("node"),
      [CLUSTER_PASSWORD_KEY]: externalXmpp?.clusterPassword ?? generated("cluster"),
    };
    return this.createSecret("xmpp", XMPP, values, salt);
  }

  private createRedisSecret(salt: pulumi.Output<string>): Needs {
    const { externalRedis } = this.settings;
    if (externalRedis) {
      const { password } = externalRedis;
      if (password === undefined) return { resources: [] };
      return this.createSecret("redis", REDIS, { [REDIS_PASSWORD_KEY]: password }, salt);
    }
    const password = this.password("redis-password", rotationOf(this.settings, "redis"));
    const values = { [REDIS_PASSWORD_KEY]: password, [REDIS_AUTH_FILE]: pulumi.interpolate`requirepass ${password}\n` };
    return this.createSecret("redis", REDIS, values, salt);
  }

  private createVolume(): Needs {
    const { storage = DEFAULT_STORAGE } = this.settings.ejabberd ?? {};
    if (storage === false) return { resources: [] };
    const spec = {
      accessModes: ["ReadWriteOnce"],
      storageClassName: storage.className,
      resources: { requests: { storage: storage.size } },
    };
    const args = { metadata: this.metadata(XMPP), spec };
    const opts = { ...this.after(), ...RETAINED };
    return { resources: [new k8s.core.v1.PersistentVolumeClaim(this.scope.id("xmpp-volume"), args, opts)] };
  }

  private createEjabberd(needs: Needs): k8s.apps.v1.StatefulSet {
    const files = this.createFiles("xmpp-config", XMPP, xmppFiles(this.settings));
    const { resources, annotations } = together(needs, files, this.createVolume());
    // Under the default policy, a pod that never became ready is not replaced by the update that would fix it.
    const rest = { replicas: 1, serviceName: XMPP, podManagementPolicy: "Parallel" };
    const args = statefulSet(this.scope, ejabberdWorkload(this.scope, this.settings, annotations), rest);
    const opts = this.asWorkload("The cluster's agents cannot reach each other.", resources);
    return new k8s.apps.v1.StatefulSet(this.scope.id("xmpp"), args, opts);
  }

  private createRedis({ resources, annotations }: Needs): k8s.apps.v1.Deployment {
    const workload = redisWorkload(this.scope, this.settings, annotations);
    const args = deployment(this.scope, workload, { replicas: 1, strategy: { type: "Recreate" } });
    const opts = this.asWorkload("The agents lose Redis and what it held.", resources);
    return new k8s.apps.v1.Deployment(this.scope.id("redis"), args, opts);
  }

  /** The agents also depend on the servers, because Pulumi does not wait for the pods of an unchanged Service. */
  private createServices(): Needs {
    const servers = [
      { server: this.ejabberd, child: "xmpp-service", name: XMPP, spec: serviceSpec(XMPP, "xmpp-client", XMPP_PORT) },
      { server: this.redis, child: "redis-service", name: REDIS, spec: serviceSpec(REDIS, "redis", REDIS_PORT) },
    ];
    const resources = servers.flatMap(({ server, child, name, spec }) => {
      if (!server) return [];
      const args = { metadata: this.metadata(name), spec };
      return [server, new k8s.core.v1.Service(this.scope.id(child), args, this.after(server))];
    });
    return { resources };
  }

  private createPermissions(): Needs {
    const { scope } = this;
    const name = AGENTS.clusterAgent.workload;
    const account = { name, namespace: NAMESPACE };
    const to = { name, accounts: [account], after: [this.namespace, this.appNamespace] };
    const metadata = scope.metadata({ name });
    const role = new k8s.rbac.v1.ClusterRole(
      scope.id("cluster-role"),
      { metadata, rules: CLUSTER_RULES },
      this.after(),
    );
    const binding = { metadata, ...grant("ClusterRole", name, account) };
    const resources: pulumi.Resource[] = [
      new k8s.core.v1.ServiceAccount(scope.id("account"), { metadata: this.metadata(name) }, this.after()),
      new k8s.rbac.v1.ClusterRoleBinding(scope.id("cluster-role-binding"), binding, this.after(role)),
      ...allowInNamespace(scope, APP_NAMESPACE, { child: "app-role", rules: APP_RULES, ...to }),
    ];
    if (this.settings.telemetry) {
      const collectors = { metadata: this.metadata(COLLECTOR_ACCOUNT), automountServiceAccountToken: false };
      resources.push(
        new k8s.core.v1.ServiceAccount(scope.id("collector-account"), collectors, this.after()),
        ...allowInNamespace(scope, NAMESPACE, { child: "telemetry-role", rules: TELEMETRY_RULES, ...to }),
      );
    }
    return { resources };
  }

  private createAgentFiles(key: AgentKey): Record<"config" | "descriptions" | "policies", Needs> {
    const { layer, configMaps } = AGENTS[key];
    const files = agentFiles(key, this.settings);
    const create = (part: keyof typeof files): Needs =>
      this.createFiles(`${layer}-${part}`, configMaps[part], files[part]);
    return { config: create("config"), descriptions: create("descriptions"), policies: create("policies") };
  }

  private createClusterAgent(needs: Needs): k8s.apps.v1.Deployment {
    const { resources, annotations } = together(needs, ...Object.values(this.createAgentFiles("clusterAgent")));
    const workload = agentWorkload("clusterAgent", this.scope, this.settings, annotations);
    // Two at once would both act on every application.
    const args = deployment(this.scope, workload, { replicas: 1, strategy: { type: "Recreate" } });
    const opts = this.asWorkload(AGENTS_RESTART, [...resources, ...this.crds]);
    return new k8s.apps.v1.Deployment(this.scope.id("cluster-agent"), args, opts);
  }

  private createNodeAgents(needs: Needs): k8s.apps.v1.DaemonSet {
    const { config, descriptions, policies } = this.createAgentFiles("agent");
    // start.py restarts an agent whose own description changes. Another set of nodes rolls all, as it does their peers.
    const described = { ...descriptions, annotations: rollOnChange("described-nodes", nodeNames(this.settings)) };
    const { resources, annotations } = together(needs, config, described, policies);
    const watchesNodeFiles = {
      resource: this.scope.id(`${AGENTS.agent.layer}-descriptions`),
      what: "description",
      interrupts: OWN_AGENT_RESTARTS,
    };
    const args = daemonSet(this.scope, agentWorkload("agent", this.scope, this.settings, annotations));
    const opts = { ...this.after(...resources), ...asWorkload(AGENTS_RESTART, { watchesNodeFiles }) };
    return new k8s.apps.v1.DaemonSet(this.scope.id("node-agent"), args, opts);
  }
}
