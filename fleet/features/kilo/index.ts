import { IMAGES, under } from "../../../components/common";
import { KiloMesh, type KiloRemoteEnd, kiloNodeMarks, kiloRequirements, WARNINGS } from "../../../components/kilo";
import type { Feature, PerCluster } from "../feature";
import type { Offers } from "../offers";
import { attachment } from "./attachment";
import { checkMesh } from "./check";
import { checkServer } from "./check-server";
import { checkLockOut } from "./hub-change";
import { type Cluster, keys, type Stack } from "./schema";
import { linkedPairs, memberOf } from "./topology";

type Component = KiloMesh | KiloRemoteEnd;

function mesh({ hub }: Stack, deployed: PerCluster<Component>): Offers["mesh"] {
  const meshOn = (cluster: Cluster): KiloMesh | undefined => {
    const { component } = deployed.get(cluster.name) ?? {};
    return component instanceof KiloMesh ? component : undefined;
  };
  return {
    podNetwork: (cluster: Cluster) => (cluster.kilo?.cni === "kilo" && meshOn(cluster)?.daemonSets) || [],
    linkToHub(spoke: Cluster) {
      const [near, far] = [hub && deployed.get(hub.name)?.component.peers[spoke.id], meshOn(spoke)];
      if (!hub || !near || !far?.gateway) return [];
      return [meshOn(hub)?.gateway?.daemonSet ?? [], far.gateway.daemonSet, near, far.peers[hub.id] ?? []].flat();
    },
    isBehindNat: ({ kilo }: Cluster) => kilo?.gateway !== undefined && kilo.gateway.endpoint === undefined,
  };
}

export const kilo: Feature<typeof keys, Component, never> = {
  title: "Kilo",
  keys,
  images: { kilo: IMAGES.kilo, wireguardGo: IMAGES.wireguardGo },
  warnings: WARNINGS,
  credentials: {
    wireguard: {
      description: "The Kilo gateway's private key.",
      isGenerated: (_stack, { kilo }) => kilo?.gateway !== undefined && kilo.gateway.privateKeyFrom === undefined,
    },
  },
  offers: { mesh, distribution: () => (cluster: Cluster) => cluster.kilo?.distribution },
  check: checkMesh,
  checkServer,
  checkHubChange: checkLockOut,
  attachment,
  requirements(_stack, cluster) {
    const member = memberOf(cluster);
    return member ? under(member.place, kiloRequirements(member.settings)) : [];
  },
  nodeMarks(_stack, cluster) {
    const member = memberOf(cluster);
    return member ? kiloNodeMarks(member.settings) : {};
  },
  deploy({ cluster, site, name }) {
    const settings = memberOf(cluster)?.settings;
    if (!settings) return undefined;
    const secret = cluster.kilo?.gateway?.privateKeyFrom;
    const privateKey = secret === undefined ? undefined : site.secret(secret);
    const component = new KiloMesh(
      name,
      { ...settings, gateway: settings.gateway && { ...settings.gateway, privateKey } },
      site.options(),
    );
    const { gateway } = component;
    const generation = secret === undefined ? settings.gateway?.generation : 0;
    const outputs = {
      cni: settings.cni,
      ...(gateway && {
        gateway: { node: settings.gateway?.node, generation, address: gateway.address, ...gateway.asPeer },
      }),
    };
    return { component, outputs };
  },
  connect(stack, deployed) {
    for (const pair of linkedPairs(stack)) {
      const [near, far] = pair.map(({ name }) => deployed.get(name)?.component);
      // Another stack has a spoke that is missing here, and both ends of its links.
      if (!near || !(far instanceof KiloMesh)) continue;
      if (near instanceof KiloMesh) near.link(far);
      else far.linkRemote(near);
    }
  },
};
