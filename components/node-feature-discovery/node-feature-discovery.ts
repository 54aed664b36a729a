import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import {
  allowInCluster,
  allowInNamespace,
  asWorkload,
  type Crd,
  canonical,
  createCrd,
  createNamespace,
  enforcing,
  mapValues,
  type PolicyRule,
  parseArgs,
  rule,
  Scope,
  toYaml,
  withPatches,
  withTraits,
} from "../common";
import { type NodeFeatureDiscoveryArgs, nodeFeatureDiscoveryArgs, type Settings } from "./args";
import { checkNodeFeatureDiscovery } from "./check";
import { API, CRDS, GROUP } from "./crds";
import { foundLabels } from "./labels";
import { createsNamespace } from "./requirements";
import type { Rule } from "./rule-format";
import { GC, gcOf, MASTER, masterOf, pruneJobOf, WORKER, WORKER_CONFIG, workerOf } from "./workloads";

const MASTER_RULES = [
  rule("", ["nodes", "nodes/status"], ["get", "list", "patch", "update"]),
  rule("", ["namespaces"], ["list", "watch"]),
  rule(GROUP, ["nodefeatures", "nodefeaturerules"], ["get", "list", "watch"]),
];

/** The worker reads its own pod, to name the owners of its NodeFeature. */
const WORKER_RULES = [
  rule(GROUP, ["nodefeatures"], ["create", "delete", "get", "update"]),
  rule("", ["pods"], ["get"]),
];

const GC_RULES = [
  rule("", ["nodes"], ["list", "watch"]),
  rule(GROUP, ["nodefeatures"], ["delete", "list"]),
  rule("topology.node.k8s.io", ["noderesourcetopologies"], ["delete", "list"]),
];

/** Node Feature Discovery. Its worker searches each node, and its master labels the node with what was found. */
export class NodeFeatureDiscovery extends pulumi.ComponentResource {
  readonly namespaceName: string;
  /** What a node with an NVIDIA GPU gets. */
  readonly gpuLabels: Readonly<Record<string, string>>;
  readonly namespace: k8s.core.v1.Namespace | undefined;
  readonly crds: readonly Crd[];
  readonly master: k8s.apps.v1.Deployment;
  /** These three are left out under `prune`. */
  readonly worker: k8s.apps.v1.DaemonSet | undefined;
  readonly gc: k8s.apps.v1.Deployment | undefined;
  readonly rules: Readonly<Record<string, k8s.apiextensions.CustomResource>> = {};
  /** Only under `prune`. */
  readonly prune: k8s.batch.v1.Job | undefined;

  private readonly settings: Settings;
  private readonly scope: Scope;

  constructor(name: string, args: NodeFeatureDiscoveryArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, nodeFeatureDiscoveryArgs, args, checkNodeFeatureDiscovery);
    super("flotilla:index:NodeFeatureDiscovery", name, {}, withPatches(name, "nodeFeatureDiscovery", settings, opts));
    const scope = new Scope(name, "node-feature-discovery", settings, this);
    this.settings = settings;
    this.scope = scope;
    this.namespaceName = settings.namespace;
    this.gpuLabels = foundLabels(settings).onGpu;

    // No lower Pod Security level allows a host path.
    if (createsNamespace(settings))
      this.namespace = createNamespace(scope, "namespace", settings.namespace, enforcing("privileged"));
    this.crds = (settings.createCrds ? CRDS : []).map((crd) =>
      createCrd(scope, crd.child, crd.name, crd.spec, { provides: true }),
    );
    this.master = new k8s.apps.v1.Deployment(scope.id("master"), masterOf(scope, settings), {
      ...this.withAccess("master", MASTER, MASTER_RULES),
      ...asWorkload("Nothing stops; changes to labels wait."),
    });
    if (settings.prune) {
      this.prune = this.createPruneJob();
    } else {
      this.worker = this.createWorker();
      this.gc = new k8s.apps.v1.Deployment(scope.id("gc"), gcOf(scope, settings), {
        ...this.withAccess("gc", GC, GC_RULES),
        ...asWorkload("Nothing stops."),
      });
      this.rules = mapValues(settings.rules, (each, key) => this.createRule(key, each));
    }
    this.registerOutputs({});
  }

  /** Makes a program's account and rights, and gives the options of its workload. */
  private withAccess(
    child: string,
    name: string,
    rules: PolicyRule[],
    ...after: pulumi.Resource[]
  ): pulumi.CustomResourceOptions {
    const { scope, namespace } = this;
    const account = { name, namespace: this.namespaceName };
    const made = new k8s.core.v1.ServiceAccount(
      scope.id(`${child}-account`),
      { metadata: scope.metadata(account) },
      scope.after(namespace),
    );
    const access = { child: `${child}-role`, name, rules, accounts: [account], after: [namespace] };
    const rights = name === WORKER ? allowInNamespace(scope, account.namespace, access) : allowInCluster(scope, access);
    return scope.after(made, ...rights, ...this.crds, ...after);
  }

  private createWorker(): k8s.apps.v1.DaemonSet {
    const { scope, settings } = this;
    const metadata = scope.metadata({ name: WORKER_CONFIG.name, namespace: this.namespaceName });
    const data = { [WORKER_CONFIG.key]: toYaml(canonical(settings.worker.config), { version: "1.1" }) };
    const config = new k8s.core.v1.ConfigMap(
      scope.id("worker-config"),
      { metadata, data },
      scope.after(this.namespace),
    );
    return new k8s.apps.v1.DaemonSet(scope.id("worker"), workerOf(scope, settings), {
      ...this.withAccess("worker", WORKER, WORKER_RULES, config),
      ...asWorkload("Nothing stops; each node keeps its labels.", { findsLabels: foundLabels(settings) }),
    });
  }

  private createRule(name: string, each: Rule): k8s.apiextensions.CustomResource {
    const { scope } = this;
    const spec = { rules: [{ name, ...canonical(each) }] };
    const args = { apiVersion: API, kind: "NodeFeatureRule", metadata: scope.metadata({ name }), spec };
    // After the worker, which must tolerate the rule's taints before they appear.
    return new k8s.apiextensions.CustomResource(scope.id(`rule-${name}`), args, scope.after(this.master, this.worker));
  }

  private createPruneJob(): k8s.batch.v1.Job {
    const { scope, settings } = this;
    const traits = withTraits({ awaited: true, disposable: true, findsLabels: foundLabels(settings) });
    return new k8s.batch.v1.Job(scope.id("prune"), pruneJobOf(scope, settings), {
      ...scope.after(this.master),
      ...traits,
    });
  }
}
