import type * as pulumi from "@pulumi/pulumi";
import { KiloMesh, kiloRequirements } from "../../../components/kilo";
import { kiloNodeMarks } from "../../../components/kilo/nodes";
import type { Site } from "../../site";
import type { Stack } from "../../stack/stack";
import type { Deployed, Feature, PerCluster } from "../feature";
import type { Mesh } from "../mesh";
import { checkMesh } from "./check";
import { type FleetMember, linkedPairs, memberOf } from "./topology";

export const kiloFeature: Feature = {
  check: checkMesh,
  requirements(_stack, cluster) {
    const member = memberOf(cluster);
    if (!member) return [];
    return kiloRequirements(member.settings).map((each) => ({ ...each, path: member.place(each.path ?? []) }));
  },
  credentials: (_stack, { kilo }) => (kilo?.gateway && kilo.gateway.privateKeyFrom === undefined ? ["wireguard"] : []),
  nodeMarks(_stack, cluster) {
    const member = memberOf(cluster);
    return member ? kiloNodeMarks(member.settings) : {};
  },
};

function deployOn(site: Site, { cluster, settings }: FleetMember): Deployed<KiloMesh> {
  const secret = cluster.kilo?.gateway?.privateKeyFrom;
  const privateKey = secret === undefined ? undefined : site.secret(secret);
  const args = { ...settings, ...site.scopeArgs, gateway: settings.gateway && { ...settings.gateway, privateKey } };
  const component = new KiloMesh(site.name("kilo"), args, site.options());
  const { gateway } = component;
  const outputs = {
    cni: settings.cni,
    ...(gateway && { gateway: { node: settings.gateway?.node, address: gateway.address, ...gateway.asPeer } }),
  };
  return { component, outputs };
}

export function deployKilo(stack: Stack, sites: readonly Site[]): Mesh & { readonly deployed: PerCluster<KiloMesh> } {
  const deployed = new Map<string, Deployed<KiloMesh>>();
  for (const site of sites) {
    const member = memberOf(site.cluster);
    if (member) deployed.set(site.cluster.name, deployOn(site, member));
  }
  const toHub = new Map<string, pulumi.Resource[]>();
  for (const pair of linkedPairs(stack)) {
    const [near, far] = pair.map(({ name }) => deployed.get(name)?.component) as [KiloMesh, KiloMesh];
    const gateways = [near, far].flatMap(({ gateway }) => gateway?.daemonSet ?? []);
    const peers = near.link(far);
    if (pair[0].role === "hub") toHub.set(pair[1].name, [...gateways, ...peers]);
  }
  return {
    deployed,
    podNetwork: ({ name, kilo }) => (kilo?.cni === "kilo" ? (deployed.get(name)?.component.daemonSets ?? []) : []),
    linkToHub: ({ name }) => toHub.get(name) ?? [],
  };
}
