import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { grant, parseArgs, RETAINED, rollOnChange, rule, Scope } from "../common";
import { resourceNames } from "./advertised";
import { type Daemon, type DevicePluginArgs, devicePluginArgs, type Settings } from "./args";
import { checkDevicePlugin } from "./check";
import { configText } from "./config-format";
import { daemonSetOf } from "./daemon-set";
import { accountName, createsNamespace, namespaceOf, objectName } from "./names";
import { ENFORCE_LABEL } from "./requirements";
import { daemonTraits } from "./traits";
import { configsOf, daemonsOf, type Usage, usageOf } from "./usage";

/** NVIDIA's device plugin, with GPU feature discovery and the MPS daemon where they are used. */
export class DevicePlugin extends pulumi.ComponentResource {
  readonly namespaceName: string;
  /** The extended resources that the nodes will advertise, such as `nvidia.com/gpu`. */
  readonly resourceNames: readonly string[];
  readonly namespace: k8s.core.v1.Namespace | undefined;
  readonly configMap: k8s.core.v1.ConfigMap | undefined;
  readonly plugin: k8s.apps.v1.DaemonSet | undefined;
  readonly gfd: k8s.apps.v1.DaemonSet | undefined;
  readonly mps: k8s.apps.v1.DaemonSet | undefined;

  private readonly settings: Settings;
  private readonly scope: Scope;
  private readonly usage: Usage;

  constructor(name: string, args: DevicePluginArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, devicePluginArgs, args, checkDevicePlugin);
    super("flotilla:index:DevicePlugin", name, {}, opts);
    this.settings = settings;
    this.scope = new Scope(name, "nvidia-device-plugin", settings);
    this.usage = usageOf(settings);
    this.namespaceName = namespaceOf(settings);
    this.resourceNames = resourceNames(settings);

    const daemons = daemonsOf(settings, this.usage);
    const configs = Object.fromEntries(Array.from(configsOf(settings), ([key, config]) => [key, configText(config)]));
    this.namespace = createsNamespace(settings) ? this.createNamespace() : undefined;
    this.configMap = Object.keys(configs).length > 0 ? this.storeConfigs(configs) : undefined;
    const accounts = daemons.filter((daemon) => daemon !== "mps");
    const access = [
      ...accounts.map((daemon) => this.createAccount(daemon)),
      ...(this.usage.configs ? this.allowWatchingNodes(accounts) : []),
      ...(settings.gfd && this.usage.featureApi ? this.allowPublishingFeatures() : []),
    ];
    const run = (daemon: Daemon): k8s.apps.v1.DaemonSet | undefined =>
      daemons.includes(daemon) ? this.createDaemonSet(daemon, configs, access) : undefined;
    this.plugin = run("plugin");
    this.gfd = run("gfd");
    this.mps = run("mps");
    this.registerOutputs({});
  }

  private after(...resources: (pulumi.Resource | undefined)[]): pulumi.CustomResourceOptions {
    return { parent: this, dependsOn: resources.filter((resource) => resource !== undefined) };
  }

  private createNamespace(): k8s.core.v1.Namespace {
    // No lower level admits a host path.
    const metadata = this.scope.metadata({ name: this.namespaceName, labels: { [ENFORCE_LABEL]: "privileged" } });
    return new k8s.core.v1.Namespace(this.scope.id("namespace"), { metadata }, { parent: this, ...RETAINED });
  }

  private storeConfigs(data: Record<string, string>): k8s.core.v1.ConfigMap {
    const metadata = this.scope.metadata({ name: objectName(this.settings, "configs"), namespace: this.namespaceName });
    return new k8s.core.v1.ConfigMap(this.scope.id("configs"), { metadata, data }, this.after(this.namespace));
  }

  private accountOf(daemon: Daemon): { name: string; namespace: string } {
    return { name: accountName(this.settings, daemon), namespace: this.namespaceName };
  }

  private createAccount(daemon: Daemon): k8s.core.v1.ServiceAccount {
    const metadata = this.scope.metadata(this.accountOf(daemon));
    return new k8s.core.v1.ServiceAccount(this.scope.id(`${daemon}-account`), { metadata }, this.after(this.namespace));
  }

  /** The config manager watches its node's label. */
  private allowWatchingNodes(daemons: readonly Daemon[]): pulumi.Resource[] {
    const { scope, settings } = this;
    const name = objectName(settings, "role");
    const role = new k8s.rbac.v1.ClusterRole(
      scope.id("node-reader-role"),
      { metadata: scope.metadata({ name }), rules: [rule("", ["nodes"], ["get", "list", "watch"])] },
      this.after(),
    );
    const binding = new k8s.rbac.v1.ClusterRoleBinding(
      scope.id("node-reader-binding"),
      {
        metadata: scope.metadata({ name: objectName(settings, "role-binding") }),
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
        subjects: daemons.map((daemon) => ({ kind: "ServiceAccount", ...this.accountOf(daemon) })),
      },
      this.after(role),
    );
    return [role, binding];
  }

  /** Feature discovery writes a NodeFeature in its own namespace, and reads its pod to name that object's owners. */
  private allowPublishingFeatures(): pulumi.Resource[] {
    const account = this.accountOf("gfd");
    const metadata = this.scope.metadata(account);
    const rules = [rule("nfd.k8s-sigs.io", ["nodefeatures"], ["get", "create", "update"]), rule("", ["pods"], ["get"])];
    const role = new k8s.rbac.v1.Role(this.scope.id("gfd-role"), { metadata, rules }, this.after(this.namespace));
    const binding = new k8s.rbac.v1.RoleBinding(
      this.scope.id("gfd-binding"),
      { metadata, ...grant("Role", account.name, account) },
      this.after(role),
    );
    return [role, binding];
  }

  private createDaemonSet(
    daemon: Daemon,
    configs: Record<string, string>,
    access: readonly pulumi.Resource[],
  ): k8s.apps.v1.DaemonSet {
    // The config manager watches the node's label and not the files, so only a new pod reads a changed config.
    const rollers = this.configMap ? rollOnChange("configs", configs) : {};
    const args = daemonSetOf(this.scope, this.settings, this.usage, daemon, rollers);
    const traits = daemonTraits(this.settings, this.usage, daemon);
    return new k8s.apps.v1.DaemonSet(this.scope.id(daemon), args, {
      ...this.after(this.configMap, ...access),
      ...traits,
    });
  }
}
