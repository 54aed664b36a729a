import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { mapValues, Patcher, Scope, type ScopeSettings, type Traits, traitsOf } from "../components/common";
import { type Cluster, type NodeMetadata, scopeOf } from "./model";
import { stackKeyOf } from "./recording/recording";

/** How to reach a cluster. */
export interface Access {
  /** A kubeconfig that holds this cluster's context alone. */
  readonly kubeconfig: string;
  readonly server: string;
  readonly tlsServerName?: string;
}

export interface SiteArgs<Own extends Cluster = Cluster> {
  readonly cluster: Own;
  readonly access: Access;
  readonly nodes: Readonly<Record<string, NodeMetadata>>;
  /** Gives an entry of `flotilla:secrets`. */
  readonly secret: (name: string) => pulumi.Output<string>;
  /** By default, one that throws if a patch fails. */
  readonly patcher?: Patcher;
}

export const SITE_TYPE = "flotilla:fleet:Cluster";

/** The parent of everything on one cluster, with its one provider and its nodes' labels. */
export class Site<Own extends Cluster = Cluster> extends pulumi.ComponentResource {
  readonly cluster: Own;
  /** Everything on the cluster, by logical name. */
  readonly resources: ReadonlyMap<string, pulumi.Resource>;
  /** The address and certificate name in the cluster's kubeconfig. */
  readonly address: Omit<Access, "kubeconfig">;
  readonly secret: SiteArgs["secret"];
  /** Spread this into each component's arguments. */
  readonly scopeArgs: ScopeSettings;
  /** It reaches every resource by itself. Give it the objects that get to the cluster in another way. */
  readonly patcher: Patcher;
  readonly provider: k8s.Provider;
  readonly nodePatches: Readonly<Record<string, k8s.core.v1.NodePatch>>;

  constructor(
    { cluster, access, nodes, secret, patcher = new Patcher(cluster.patches) }: SiteArgs<Own>,
    opts: pulumi.ComponentResourceOptions,
  ) {
    const resources = new Map<string, pulumi.Resource>();
    const traits: Record<string, Traits | undefined> = {};
    const collect: pulumi.ResourceTransformation = (child) => {
      resources.set(child.name, child.resource);
      traits[child.name] = traitsOf(child.opts);
      return undefined;
    };
    // Before the fleet's own transformations, which see the objects as they will be.
    const patch = patcher.transformation((name) => stackKeyOf({ name }));
    super(
      SITE_TYPE,
      `${cluster.id}/cluster`,
      {},
      { ...opts, transformations: [collect, patch, ...(opts.transformations ?? [])] },
    );
    this.resources = resources;
    this.cluster = cluster;
    this.address = { server: access.server, tlsServerName: access.tlsServerName };
    this.secret = secret;
    this.patcher = patcher;
    this.scopeArgs = scopeOf(cluster);
    this.provider = this.connect(access);
    this.nodePatches = this.markNodes(nodes);
    // A live review reads the traits from the state. The promise waits until the components have been added.
    this.registerOutputs({ traits: Promise.resolve().then(() => traits) });
  }

  /** A component's logical name: the cluster's id, then its stack key in kebab case. */
  name(component: string): string {
    return `${this.cluster.id}/${component.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  }

  /** A component's options. It comes after the nodes' labels, or its DaemonSets would be "ready" on no node. */
  options(dependsOn: readonly pulumi.Resource[] = []): pulumi.ComponentResourceOptions {
    return { parent: this, providers: [this.provider], dependsOn: [...Object.values(this.nodePatches), ...dependsOn] };
  }

  private connect({ kubeconfig }: Access): k8s.Provider {
    const args: k8s.ProviderArgs & { upsertExistingObjects: boolean } = {
      // The contents and not a path, so that a later delete goes to the cluster that the object was made on.
      kubeconfig: pulumi.secret(kubeconfig),
      // With this fixed, a new address or CA replaces nothing.
      clusterIdentifier: this.cluster.id,
      enableServerSideApply: true,
      // Adopting, adding a component back and recovering all create what exists, which fails from provider 4.29 on.
      upsertExistingObjects: true,
      enableConfigMapMutable: true,
      enableSecretMutable: true,
      // Drops objects from the state without asking the cluster, so no other cluster may ever have it.
      deleteUnreachable: this.cluster.retire === "dead",
      // Lets `forgetReleases` pass without the chart.
      skipUpdateUnreachable: this.cluster.retire === "dead" || undefined,
      kubeClientSettings: { timeout: this.cluster.requestTimeoutSeconds },
    };
    return new k8s.Provider(this.name("provider"), args, { parent: this });
  }

  private markNodes(nodes: SiteArgs["nodes"]): Record<string, k8s.core.v1.NodePatch> {
    const scope = new Scope(this.name("nodes"), "nodes", this.scopeArgs);
    return mapValues(nodes, ({ labels, annotations }, name) => {
      // The node is not ours, so it gets no managed-by label.
      const metadata = { ...scope.metadata({ name, annotations }), labels };
      return new k8s.core.v1.NodePatch(scope.id(name), { metadata }, { parent: this, provider: this.provider });
    });
  }
}
