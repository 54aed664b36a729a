import { IMAGES, under } from "../../../components/common";
import { KiloMesh, kiloNodeMarks, kiloRequirements, WARNINGS } from "../../../components/kilo";
import type { Feature, PerCluster } from "../feature";
import type { Offers } from "../offers";
import { checkMesh } from "./check";
import { checkServer } from "./check-server";
import { type Cluster, keys, type Stack } from "./schema";
import { linkedPairs, memberOf } from "./topology";

function mesh({ hub }: Stack, deployed: PerCluster<KiloMesh>): Offers["mesh"] {
  const on = (cluster: Cluster | undefined): KiloMesh | undefined => cluster && deployed.get(cluster.name)?.component;
  return {
    podNetwork: (cluster: Cluster) => (cluster.kilo?.cni === "kilo" && on(cluster)?.daemonSets) || [],
    linkToHub(spoke: Cluster) {
      const [near, far] = [on(hub), on(spoke)];
      if (!hub || !near?.gateway || !far?.gateway) return [];
      return [
        near.gateway.daemonSet,
        far.gateway.daemonSet,
        near.peers[spoke.id] ?? [],
        far.peers[hub.id] ?? [],
      ].flat();
    },
  };
}

export const kilo: Feature<typeof keys, KiloMesh, never> = {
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
    const outputs = {
      cni: settings.cni,
      ...(gateway && { gateway: { node: settings.gateway?.node, address: gateway.address, ...gateway.asPeer } }),
    };
    return { component, outputs };
  },
  connect(stack, deployed) {
    for (const pair of linkedPairs(stack)) {
      const [near, far] = pair.map(({ name }) => deployed.get(name)?.component) as [KiloMesh, KiloMesh];
      near.link(far);
    }
  },
};
