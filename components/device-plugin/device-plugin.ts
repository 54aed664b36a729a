import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import {
  allowInCluster,
  allowInNamespace,
  createNamespace,
  enforcing,
  parseArgs,
  rollOnChange,
  rule,
  Scope,
  withPatches,
  withTraits,
} from "../common";
import { resourceNames } from "./advertised";
import { type Daemon, type DevicePluginArgs, devicePluginArgs, type Settings } from "./args";
import { checkDevicePlugin } from "./check";
import { configText } from "./config-format";
import { daemonSetOf } from "./daemon-set";
import { ownRuntimeClass } from "./deployed";
import { accountName, createsNamespace, namespaceOf, objectName } from "./names";
import { daemonTraits } from "./traits";
import { configsOf, daemonsOf, type Usage, usageOf } from "./usage";

/** NVIDIA's device plugin, with GPU feature discovery and the MPS daemon where they are used. */
export class DevicePlugin extends pulumi.ComponentResource {
  readonly namespaceName: string;
  /** The extended resources that the nodes will advertise, such as `nvidia.com/gpu`. */
  readonly resourceNames: readonly string[];
  readonly namespace: k8s.core.v1.Namespace | undefined;
  readonly runtimeClass: k8s.node.v1.RuntimeClass | undefined;
  readonly configMap: k8s.core.v1.ConfigMap | undefined;
  readonly plugin: k8s.apps.v1.DaemonSet | undefined;
  readonly gfd: k8s.apps.v1.DaemonSet | undefined;
  readonly mps: k8s.apps.v1.DaemonSet | undefined;

  private readonly settings: Settings;
  private readonly scope: Scope;
  private readonly usage: Usage;

  constructor(name: string, args: DevicePluginArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, devicePluginArgs, args, checkDevicePlugin);
    super("flotilla:index:DevicePlugin", name, {}, withPatches(name, "devicePlugin", settings, opts));
    this.settings = settings;
    this.scope = new Scope(name, "nvidia-device-plugin", settings, this);
    this.usage = usageOf(settings);
    this.namespaceName = namespaceOf(settings);
    this.resourceNames = resourceNames(settings);

    const daemons = daemonsOf(settings, this.usage);
    const configs = Object.fromEntries(Array.from(configsOf(settings), ([key, config]) => [key, configText(config)]));
    // No lower Pod Security level allows a host path.
    if (createsNamespace(settings))
      this.namespace = createNamespace(this.scope, "namespace", this.namespaceName, enforcing("privileged"));
    this.runtimeClass = this.createRuntimeClass();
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

  private createRuntimeClass(): k8s.node.v1.RuntimeClass | undefined {
    const name = ownRuntimeClass(this.settings);
    if (name === undefined) return undefined;
    const args = { metadata: this.scope.metadata({ name }), handler: name };
    const opts = { ...this.scope.after(), ...withTraits({ provides: true }) };
    return new k8s.node.v1.RuntimeClass(this.scope.id("runtime-class"), args, opts);
  }

  private storeConfigs(data: Record<string, string>): k8s.core.v1.ConfigMap {
    const metadata = this.scope.metadata({ name: objectName(this.settings, "configs"), namespace: this.namespaceName });
    return new k8s.core.v1.ConfigMap(this.scope.id("configs"), { metadata, data }, this.scope.after(this.namespace));
  }

  private accountOf(daemon: Daemon): { name: string; namespace: string } {
    return { name: accountName(this.settings, daemon), namespace: this.namespaceName };
  }

  private createAccount(daemon: Daemon): k8s.core.v1.ServiceAccount {
    const metadata = this.scope.metadata(this.accountOf(daemon));
    return new k8s.core.v1.ServiceAccount(
      this.scope.id(`${daemon}-account`),
      { metadata },
      this.scope.after(this.namespace),
    );
  }

  /** The config manager watches its node's label. */
  private allowWatchingNodes(daemons: readonly Daemon[]): readonly pulumi.Resource[] {
    return allowInCluster(this.scope, {
      child: "node-reader-role",
      name: objectName(this.settings, "role"),
      binding: { child: "node-reader-binding", name: objectName(this.settings, "role-binding") },
      rules: [rule("", ["nodes"], ["get", "list", "watch"])],
      accounts: daemons.map((daemon) => this.accountOf(daemon)),
    });
  }

  /** Feature discovery writes a NodeFeature in its own namespace, and reads its pod to name that object's owners. */
  private allowPublishingFeatures(): readonly pulumi.Resource[] {
    const account = this.accountOf("gfd");
    return allowInNamespace(this.scope, account.namespace, {
      child: "gfd-role",
      name: account.name,
      binding: { child: "gfd-binding", name: account.name },
      rules: [rule("nfd.k8s-sigs.io", ["nodefeatures"], ["get", "create", "update"]), rule("", ["pods"], ["get"])],
      accounts: [account],
      after: [this.namespace],
    });
  }

  private createDaemonSet(
    daemon: Daemon,
    configs: Record<string, string>,
    access: readonly pulumi.Resource[],
  ): k8s.apps.v1.DaemonSet {
    // The config manager watches the node's label and not the files, so only a new pod reads a changed config.
    const rollers = this.configMap ? rollOnChange("configs", configs) : {};
    const args = daemonSetOf(this.scope, this.settings, this.usage, daemon, rollers);
    const opts = {
      ...this.scope.after(this.configMap, this.runtimeClass, ...access),
      ...daemonTraits(this.settings, this.usage, daemon),
    };
    return new k8s.apps.v1.DaemonSet(this.scope.id(daemon), args, opts);
  }
}
