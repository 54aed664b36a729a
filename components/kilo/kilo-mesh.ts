import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import {
  allowInCluster,
  asWorkload,
  createCrd,
  createNamespace,
  derive,
  enforcing,
  formatProblem,
  generatePassword,
  isError,
  mapValues,
  ProblemsError,
  parseArgs,
  rule,
  Scope,
  UserError,
  withPatches,
} from "../common";
import { firstAddress } from "./addresses";
import {
  type Gateway,
  type KiloMeshArgs,
  type KiloSettings,
  kiloMeshArgs,
  type PeerSettings,
  rotationOf,
} from "./args";
import { checkHandshake, checkKilo } from "./check";
import { cniConfigData } from "./cni";
import { gatewayDaemonSet, mainDaemonSet, PART_OF, userspaceDaemonSet } from "./daemon-sets";
import { GATEWAY_NAME, NAME } from "./flavours";
import { privateKeyFromPassword, publicKeyOf, suppliedPrivateKey } from "./keys";
import { createsNamespace } from "./namespace";
import { kiloNodeMarks } from "./nodes";
import { gatewayAsPeer, PEER_CRD, PEER_CRD_NAME } from "./peers";
import { createPeer, type KiloRemoteEnd, MESH_TYPE, type Peer } from "./remote-end";
import { POD_MONITOR_API } from "./requirements";
import { type Member, RouteTable } from "./routes";

export interface KiloGateway {
  readonly secret: k8s.core.v1.Secret;
  readonly daemonSet: k8s.apps.v1.DaemonSet;
  /** Its address inside the tunnels. */
  readonly address: string;
  /** What the far end of a tunnel needs to know. It fits an entry of another mesh's `peers`, and holds no secret. */
  readonly asPeer: PeerSettings;
}

const AS_GATEWAY = asWorkload("The cluster's link to the hub drops for some seconds.", {
  interruptsOnHub: "**Every link of the mesh drops**: for seconds, or about 3 minutes for an idle spoke behind NAT.",
});

const RULES = [
  rule("", ["nodes"], ["list", "patch", "watch"]),
  rule("kilo.squat.ai", ["peers"], ["list", "watch"]),
  { ...rule("apiextensions.k8s.io", ["customresourcedefinitions"], ["get"]), resourceNames: [PEER_CRD_NAME] },
];

/** Kilo on one cluster: a WireGuard mesh between its locations, and through its gateway to other clusters. */
export class KiloMesh extends pulumi.ComponentResource {
  /** Only if the component makes it. */
  readonly namespace?: k8s.core.v1.Namespace;
  readonly crd: k8s.apiextensions.v1.CustomResourceDefinition;
  readonly serviceAccount: k8s.core.v1.ServiceAccount;
  readonly clusterRole: k8s.rbac.v1.ClusterRole;
  readonly clusterRoleBinding: k8s.rbac.v1.ClusterRoleBinding;
  readonly nodePatches: Readonly<Record<string, k8s.core.v1.NodePatch>>;
  /** Only where Kilo is the CNI. */
  readonly cniConfig?: k8s.core.v1.ConfigMap;
  readonly daemonSet: k8s.apps.v1.DaemonSet;
  /** Only with `wireguard: mixed`. */
  readonly userspaceDaemonSet?: k8s.apps.v1.DaemonSet;
  readonly gateway?: KiloGateway;
  /** By name: those of `peers`, and one for each linked cluster. */
  readonly peers: Record<string, Peer>;
  readonly podMonitor?: k8s.apiextensions.CustomResource;

  private readonly settings: KiloSettings;
  private readonly scope: Scope;
  /** The name and namespace of most objects. */
  private readonly object: { readonly name: string; readonly namespace: string };
  private readonly member: Member;
  private readonly routes: RouteTable;

  constructor(name: string, args: KiloMeshArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, kiloMeshArgs, args, checkKilo);
    super(MESH_TYPE, name, {}, withPatches(name, "kilo", settings, opts));
    this.settings = settings;
    this.scope = new Scope(name, NAME, settings, this);
    this.object = { name: NAME, namespace: settings.namespace };
    this.member = { settings, title: name, place: (path) => [name, ...path] };
    this.routes = new RouteTable(this.member);

    this.namespace = createsNamespace(settings)
      ? createNamespace(this.scope, "namespace", settings.namespace, enforcing("privileged"))
      : undefined;
    this.crd = createCrd(this.scope, "crd", PEER_CRD_NAME, PEER_CRD);
    this.serviceAccount = this.createAccount();
    const access = {
      child: "cluster-role",
      name: NAME,
      rules: RULES,
      accounts: [this.object],
      after: [this.serviceAccount],
    };
    [this.clusterRole, this.clusterRoleBinding] = allowInCluster(this.scope, access);
    this.nodePatches = settings.patchNodes ? this.markNodes() : {};
    this.cniConfig = settings.cni === "kilo" ? this.configureCni() : undefined;
    this.daemonSet = this.run("daemon-set", mainDaemonSet(this.scope, settings));
    this.userspaceDaemonSet =
      settings.wireguard === "mixed"
        ? this.run("userspace-daemon-set", userspaceDaemonSet(this.scope, settings))
        : undefined;
    this.gateway = settings.gateway && this.runGateway(settings.gateway);
    this.peers = mapValues(settings.peers, (peer, peerName) => createPeer(this.scope, peerName, peer, this.crd));
    this.podMonitor = this.monitor();
    this.registerOutputs({});
  }

  /** Between them, they run one pod on each node. */
  get daemonSets(): k8s.apps.v1.DaemonSet[] {
    return [this.daemonSet, this.userspaceDaemonSet, this.gateway?.daemonSet].filter((each) => each !== undefined);
  }

  /** Links two clusters by a Peer in each, named by the other's `clusterId`. Returns this cluster's, then the other's. */
  link(other: KiloMesh): [Peer, Peer] {
    const subject = `The link between ${this.scope.name} and ${other.scope.name}`;
    const [near, far] = [this.settings.gateway, other.settings.gateway];
    if (!(near && far && this.gateway && other.gateway)) throw new UserError(`${subject} needs a gateway on each.`);
    if (this.settings.clusterId === other.settings.clusterId) {
      throw new UserError(`${subject} needs a different clusterId on each.`);
    }
    const problems = [
      ...checkHandshake(this.member, other.member),
      ...this.routes.link(other.member, far),
      ...other.routes.link(this.member, near),
    ];
    if (problems.some(isError)) throw new ProblemsError(problems, subject);
    if (this.settings.logWarnings) for (const problem of problems) void pulumi.log.warn(formatProblem(problem));
    return [
      this.admit(other.settings.clusterId, other.gateway.asPeer),
      other.admit(this.settings.clusterId, this.gateway.asPeer),
    ];
  }

  /** The same for a mesh that another stack deploys. The caller has checked the link. */
  linkRemote(other: KiloRemoteEnd): [Peer, Peer] {
    if (!this.gateway) throw new UserError(`A link of ${this.scope.name} needs a gateway.`);
    return [this.admit(other.clusterId, other.asPeer), other.admit(this.settings.clusterId, this.gateway.asPeer)];
  }

  private createAccount(): k8s.core.v1.ServiceAccount {
    const metadata = this.scope.metadata(this.object);
    return new k8s.core.v1.ServiceAccount(
      this.scope.id("service-account"),
      { metadata },
      this.scope.after(this.namespace),
    );
  }

  private markNodes(): Record<string, k8s.core.v1.NodePatch> {
    return mapValues(kiloNodeMarks(this.settings), ({ labels, annotations }, name) => {
      // The node is not ours, so it gets no managed-by label.
      const metadata = { ...this.scope.metadata({ name, annotations }), labels };
      return new k8s.core.v1.NodePatch(this.scope.id(`node-${name}`), { metadata }, { parent: this });
    });
  }

  private configureCni(): k8s.core.v1.ConfigMap {
    const args = { metadata: this.scope.metadata(this.object), data: cniConfigData(this.settings) };
    return new k8s.core.v1.ConfigMap(this.scope.id("cni-config"), args, this.scope.after(this.namespace));
  }

  /** No DaemonSet waits for another: when a node moves from one to another, the old pod must free the host port. */
  private run(child: string, args: k8s.apps.v1.DaemonSetArgs, gatewayKey?: k8s.core.v1.Secret): k8s.apps.v1.DaemonSet {
    const needs = [this.crd, this.clusterRoleBinding, this.cniConfig, ...Object.values(this.nodePatches), gatewayKey];
    // It may have no pod, because the other DaemonSets may cover every node.
    const standsBy = this.settings.gateway || this.settings.wireguard === "mixed" ? true : undefined;
    const traits = gatewayKey
      ? AS_GATEWAY
      : asWorkload("Each node in turn loses its mesh routes for some seconds.", { standsBy });
    // In a new namespace its pods would wait for the host port that the old ones hold.
    const opts = { ...this.scope.after(...needs), ...traits, deleteBeforeReplace: true };
    return new k8s.apps.v1.DaemonSet(this.scope.id(child), args, opts);
  }

  private privateKey(gateway: Gateway): pulumi.Output<string> {
    const { privateKey, node } = gateway;
    if (privateKey !== undefined) {
      return derive(pulumi.secret(privateKey), "private-key", (text) => suppliedPrivateKey(text, this.scope.name));
    }
    // A former gateway's interface keeps the old key, so a new node gets a new one.
    const credential = { ...rotationOf(gateway), keepers: { node } };
    const { result } = generatePassword(this.scope.id("gateway-key"), credential, { parent: this });
    return derive(result, "private-key", privateKeyFromPassword);
  }

  private runGateway(gateway: Gateway): KiloGateway {
    const key = this.privateKey(gateway);
    const publicKey = pulumi.unsecret(derive(key, "public", publicKeyOf));
    const metadata = this.scope.metadata({ ...this.object, name: GATEWAY_NAME });
    const args = { metadata, stringData: { key } };
    const secret = new k8s.core.v1.Secret(this.scope.id("gateway-secret"), args, this.scope.after(this.namespace));
    const daemonSet = gatewayDaemonSet(this.scope, this.settings, gateway, publicKey);
    return {
      secret,
      daemonSet: this.run("gateway-daemon-set", daemonSet, secret),
      address: firstAddress(this.settings.network.wireguardCidr as string),
      asPeer: gatewayAsPeer(this.settings, gateway, publicKey),
    };
  }

  private admit(clusterId: string, gateway: PeerSettings): Peer {
    const peer = createPeer(this.scope, clusterId, gateway, this.crd, clusterId);
    this.peers[clusterId] = peer;
    return peer;
  }

  private monitor(): k8s.apiextensions.CustomResource | undefined {
    const { podMonitor } = this.settings.metrics;
    if (!podMonitor) return undefined;
    const spec = {
      selector: { matchLabels: PART_OF },
      podMetricsEndpoints: [{ port: "metrics", path: "/metrics", interval: `${podMonitor.intervalSeconds}s` }],
    };
    const args = {
      ...POD_MONITOR_API,
      metadata: this.scope.metadata({ ...this.object, labels: podMonitor.labels }),
      spec,
    };
    return new k8s.apiextensions.CustomResource(this.scope.id("pod-monitor"), args, this.scope.after(this.namespace));
  }
}
