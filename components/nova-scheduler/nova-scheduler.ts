import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import {
  asWorkload,
  CHECKSUM_PREFIX,
  checksum,
  deployment,
  FIRST_GENERATION,
  generatePassword,
  type Metadata,
  parseArgs,
  rollOnChange,
  rollOnGeneration,
  rollOnSecretChange,
  Scope,
  statefulSet,
  withPatches,
  withTraits,
} from "../common";
import { type Action, accountJob, jobSuffix, needsJob } from "./account-jobs";
import { generatedUser, grantsOf, rotationOf, secretName, secretSuffix, suppliedPassword } from "./accounts";
import { argsSchema, type NovaSchedulerArgs, type Settings } from "./args";
import { BACKENDS, type Backend, isGenerated, snippetKey } from "./backend-args";
import { checkNovaScheduler } from "./checks";
import { type Addresses, accountSnippet, novaConf } from "./config";
import { DEFAULTS } from "./defaults";
import { SCRIPTS } from "./pod-parts";
import { schedulerSelector, schedulerWorkload } from "./scheduler-pod";

/** An account whose Secret this component makes. */
export interface NovaAccount {
  readonly user: pulumi.Output<string>;
  /** Marked as a secret. */
  readonly password: pulumi.Output<string>;
  /** What a generated account needs: its databases, its virtual host, or its roles. */
  readonly grants: readonly string[];
  readonly secretName: string;
  readonly secret: k8s.core.v1.Secret;
}

type ByBackend<T> = Readonly<Partial<Record<Backend, T>>>;
type Annotations = Record<string, pulumi.Input<string>>;

function byBackend<T>(make: (backend: Backend) => T | undefined): ByBackend<T> {
  return Object.fromEntries(BACKENDS.map((backend) => [backend, make(backend)]).filter(([, made]) => made));
}

/** OpenStack's scheduler of virtual machines, added to a control plane that exists. */
export class NovaScheduler extends pulumi.ComponentResource {
  readonly serviceAccount: k8s.core.v1.ServiceAccount;
  readonly config: k8s.core.v1.ConfigMap;
  readonly scripts: k8s.core.v1.ConfigMap;
  /** All but those in an `existingSecret`. */
  readonly accounts: ByBackend<NovaAccount>;
  readonly createJobs: ByBackend<k8s.batch.v1.Job>;
  readonly workload: k8s.apps.v1.Deployment | k8s.apps.v1.StatefulSet;
  readonly retireJobs: ByBackend<k8s.batch.v1.Job>;
  readonly disruptionBudget: k8s.policy.v1.PodDisruptionBudget | undefined;

  readonly #settings: Settings;
  readonly #scope: Scope;
  readonly #addresses: pulumi.Output<Addresses>;
  #identity: pulumi.Output<string> | undefined;

  constructor(name: string, args: NovaSchedulerArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, argsSchema, args, (parsed) => checkNovaScheduler(parsed));
    super("flotilla:index:NovaScheduler", name, {}, withPatches(name, "novaScheduler", settings, opts));
    this.#settings = settings;
    this.#scope = new Scope(name, "nova-scheduler", settings, this);
    this.#addresses = pulumi.output({
      databaseHost: settings.database.host,
      brokerHosts: settings.messaging.hosts,
      managementUrl: settings.messaging.managementUrl,
      authUrl: settings.placement.authUrl,
      endpoint: settings.placement.endpoint,
    });
    const conf = this.#addresses.apply((addresses) => novaConf(settings, addresses));

    this.serviceAccount = this.createServiceAccount();
    this.config = this.createConfigMap("config", { "nova.conf": conf });
    this.scripts = this.createConfigMap("scripts", SCRIPTS);
    this.accounts = byBackend((backend) => this.createAccount(backend));
    this.createJobs = byBackend((backend) => this.runJob(backend, "create", []));
    this.workload = this.createWorkload(conf);
    this.retireJobs = byBackend((backend) => this.runJob(backend, "retire", [this.workload]));
    this.disruptionBudget = this.limitDisruptions();
    this.registerOutputs({});
  }

  private metadata(suffix?: string): Metadata {
    const { name, namespace } = this.#settings;
    return this.#scope.metadata({ name: suffix === undefined ? name : `${name}-${suffix}`, namespace });
  }

  private createServiceAccount(): k8s.core.v1.ServiceAccount {
    const args = { metadata: this.metadata(), automountServiceAccountToken: false };
    return new k8s.core.v1.ServiceAccount(this.#scope.id("service-account"), args, { parent: this });
  }

  private createConfigMap(suffix: string, data: Record<string, pulumi.Input<string>>): k8s.core.v1.ConfigMap {
    const args = { metadata: this.metadata(suffix), data };
    return new k8s.core.v1.ConfigMap(this.#scope.id(suffix), args, { parent: this });
  }

  /** A random value that lasts as long as the component. It marks its accounts, and salts the checksums of passwords. */
  private identity(): pulumi.Output<string> {
    const credential = { credential: "novaIdentity", generation: FIRST_GENERATION };
    this.#identity ??= generatePassword(this.#scope.id("identity"), credential, { parent: this }).result;
    return this.#identity;
  }

  /** Each generation is a resource of its own, so a rotation that stopped halfway can go on or go back. */
  private login(backend: Backend): Pick<NovaAccount, "user" | "password"> {
    const { user, password } = this.#settings[backend].account;
    if (user !== undefined && password !== undefined)
      return { user: pulumi.output(user), password: suppliedPassword(this.#scope.name, backend, password) };
    const rotation = rotationOf(this.#settings, backend);
    const id = this.#scope.id(`password-${secretSuffix(this.#settings, backend)}`);
    const { result } = generatePassword(id, rotation, { parent: this });
    return { user: generatedUser(this.identity(), rotation.generation, result), password: pulumi.secret(result) };
  }

  private createAccount(backend: Backend): NovaAccount | undefined {
    const settings = this.#settings;
    const { account } = settings[backend];
    if (account.existingSecret !== undefined) return undefined;
    const login = this.login(backend);
    const snippet = pulumi
      .all([this.#addresses, login.user, login.password])
      .apply(([addresses, user, password]) => accountSnippet(backend, settings, addresses, { user, password }));
    const forCreator = isGenerated(account) ? { username: login.user, password: login.password } : undefined;
    const suffix = secretSuffix(settings, backend);
    const secret = new k8s.core.v1.Secret(
      this.#scope.id(`account-${suffix}`),
      { metadata: this.metadata(suffix), stringData: { [snippetKey(backend, account)]: snippet, ...forCreator } },
      { parent: this, ...withTraits({ disposable: isGenerated(account) }) },
    );
    return { ...login, grants: grantsOf(settings, backend), secretName: secretName(settings, backend), secret };
  }

  private rollOnAccount(backend: Backend): Annotations {
    const account = this.accounts[backend];
    if (!account) return {};
    const generated = isGenerated(this.#settings[backend].account);
    return {
      ...(generated ? rollOnGeneration(rotationOf(this.#settings, backend)) : {}),
      ...rollOnSecretChange(`${backend}-account`, [account.user, account.password], this.identity()),
    };
  }

  private runJob(backend: Backend, action: Action, after: pulumi.Resource[]): k8s.batch.v1.Job | undefined {
    const account = this.accounts[backend];
    if (!account || !needsJob(this.#settings, backend, action)) return undefined;
    const job = { backend, action, addresses: this.#addresses, annotations: this.rollOnAccount(backend) };
    const id = this.#scope.id(jobSuffix(this.#settings, backend, action));
    return new k8s.batch.v1.Job(id, accountJob(this.#scope, this.#settings, job), {
      ...this.#scope.after(this.serviceAccount, this.scripts, account.secret, ...after),
      ...withTraits({ disposable: true, awaited: true }),
    });
  }

  private createWorkload(conf: pulumi.Output<string>): k8s.apps.v1.Deployment | k8s.apps.v1.StatefulSet {
    const scope = this.#scope;
    const { name, kind, replicas, revision, rollout } = this.#settings;
    const workload = schedulerWorkload(scope, this.#settings, {
      [`${CHECKSUM_PREFIX}config`]: conf.apply(checksum),
      ...rollOnChange("scripts", SCRIPTS),
      ...(revision === undefined ? {} : rollOnChange("revision", revision)),
      ...Object.fromEntries(BACKENDS.flatMap((backend) => Object.entries(this.rollOnAccount(backend)))),
    });
    const secrets = Object.values(this.accounts).map(({ secret }) => secret);
    const dependsOn = [this.serviceAccount, this.config, this.scripts, ...secrets, ...Object.values(this.createJobs)];
    const opts = {
      parent: this,
      dependsOn,
      ...asWorkload("Requests to place a VM wait whenever no replica is ready."),
    };
    const { maxSurge = DEFAULTS.maxSurge, maxUnavailable = DEFAULTS.maxUnavailable, revisionHistoryLimit } = rollout;
    if (kind === "StatefulSet") {
      // With the default policy, a pod that never became ready would block its own repair.
      const spec = { replicas, revisionHistoryLimit, serviceName: name, podManagementPolicy: "Parallel" };
      return new k8s.apps.v1.StatefulSet(scope.id("stateful-set"), statefulSet(scope, workload, spec), opts);
    }
    const strategy = { type: "RollingUpdate", rollingUpdate: { maxSurge, maxUnavailable } };
    const spec = { replicas, revisionHistoryLimit, strategy };
    return new k8s.apps.v1.Deployment(scope.id("deployment"), deployment(scope, workload, spec), opts);
  }

  private limitDisruptions(): k8s.policy.v1.PodDisruptionBudget | undefined {
    const { enabled, maxUnavailable } = this.#settings.disruptionBudget;
    if (!enabled) return undefined;
    const spec = {
      selector: { matchLabels: schedulerSelector(this.#settings) },
      maxUnavailable,
      // While a backend is down no pod is ready, and that must not block the drain which might fix it.
      unhealthyPodEvictionPolicy: "AlwaysAllow",
    };
    const args = { metadata: this.metadata(), spec };
    return new k8s.policy.v1.PodDisruptionBudget(this.#scope.id("disruption-budget"), args, { parent: this });
  }
}
