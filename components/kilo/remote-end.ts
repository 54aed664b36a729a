import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Scope, withTraits } from "../common";
import type { Gateway, KiloSettings, PeerSettings } from "./args";
import { NAME } from "./flavours";
import { gatewayAsPeer, LINK_LABEL, PEER_API, peerSpec } from "./peers";

export const MESH_TYPE = "flotilla:index:KiloMesh";

export type Peer = k8s.apiextensions.CustomResource;

/** Its name is fixed, so that a change is an update. Replacing a Peer would cut its tunnel for minutes. */
export function createPeer(
  scope: Scope,
  name: string,
  peer: PeerSettings,
  crd?: pulumi.Resource,
  heldFor?: string,
): Peer {
  const labels = heldFor === undefined ? undefined : { [LINK_LABEL]: heldFor };
  const args = { ...PEER_API, metadata: scope.metadata({ name, labels }), spec: peerSpec(peer) };
  return new k8s.apiextensions.CustomResource(scope.id(`peer-${name}`), args, {
    ...scope.after(crd),
    ...withTraits({ heldFor }),
  });
}

/**
 * Stands for a mesh that another stack deploys, and holds that mesh's Peers for this stack's clusters. It has the type
 * of a `KiloMesh`, so a Peer's URN is the same in either stack but for the stack's name.
 */
export class KiloRemoteEnd extends pulumi.ComponentResource {
  readonly peers: Record<string, Peer> = {};
  readonly asPeer: PeerSettings;
  private readonly scope: Scope;

  constructor(
    name: string,
    settings: KiloSettings,
    gateway: Gateway,
    publicKey: string,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super(MESH_TYPE, name, {}, opts);
    this.scope = new Scope(name, NAME, settings, this);
    this.asPeer = gatewayAsPeer(settings, gateway, publicKey);
    this.registerOutputs({});
  }

  get clusterId(): string {
    return this.scope.settings.clusterId;
  }

  admit(clusterId: string, gateway: PeerSettings): Peer {
    const peer = createPeer(this.scope, clusterId, gateway, undefined, clusterId);
    this.peers[clusterId] = peer;
    return peer;
  }
}
