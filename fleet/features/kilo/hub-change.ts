/** A new key or endpoint of the hub cuts every link, until each spoke has been told. */
import { error, type Problem, valueAt } from "../../../components/common";
import {
  advertisedRanges,
  hostRange,
  overlap,
  publicKeyOf,
  rangeOf,
  suppliedPrivateKey,
} from "../../../components/kilo";
import { isOwn } from "../../groups";
import { clusterPath, generationOf } from "../../model";
import type { DeployedHub } from "../feature";
import type { Cluster, Stack } from "./schema";
import { memberOf } from "./topology";

const MOST_NAMED = 10;

export function deployedGateway(outputs: unknown, key: string): unknown {
  return valueAt(outputs, ["kilo", "gateway", key]);
}

/** The setting that gives the hub another key than the one that is deployed. */
export async function newKeySetting(
  hub: Cluster,
  { outputs, secret }: Pick<DeployedHub, "outputs" | "secret">,
): Promise<string[] | undefined> {
  const { node, privateKeyFrom } = hub.kilo?.gateway ?? {};
  const [oldKey, oldGeneration] = [deployedGateway(outputs, "publicKey"), deployedGateway(outputs, "generation")];
  const suppliedAt = ["kilo", "gateway", "privateKeyFrom"];
  if (node === undefined || oldKey === undefined) return undefined;
  if (privateKeyFrom !== undefined)
    return publicKeyOf(suppliedPrivateKey(String(await secret(privateKeyFrom)), hub.name)) === oldKey
      ? undefined
      : suppliedAt;
  if (deployedGateway(outputs, "node") !== node) return ["kilo", "gateway", "node"];
  // Release 0.1.0 did not keep the generation. A supplied key has 0.
  return (oldGeneration ?? generationOf(hub, "wireguard")) === generationOf(hub, "wireguard")
    ? undefined
    : ["rotate", "wireguard"];
}

/** Behind NAT, an address in any range that the spoke advertises is taken to be reached through its tunnel. */
export function isInMesh(spoke: Cluster, address: string): boolean {
  const { settings } = memberOf(spoke) ?? {};
  const host = URL.canParse(address) ? hostRange(new URL(address).hostname, []) : undefined;
  if (!settings?.gateway || !host) return false;
  const isBehindNat = settings.gateway.endpoint === undefined;
  return advertisedRanges(settings).some(
    ({ kind, cidr }) => (kind === "wireguard" || isBehindNat) && overlap(rangeOf(cidr), host),
  );
}

/** What the stack file alone can say: it has no public address, and the hub too dials it through the mesh. */
export function mayNeedMesh(spoke: Cluster): boolean {
  return spoke.kilo?.gateway?.endpoint === undefined && isInMesh(spoke, spoke.apiServer ?? "");
}

function named(spokes: readonly Cluster[]): string {
  const more = spokes.length > MOST_NAMED ? ` and ${spokes.length - MOST_NAMED} more` : "";
  return (
    spokes
      .slice(0, MOST_NAMED)
      .map(({ name }) => name)
      .join(", ") + more
  );
}

export async function checkLockOut(stack: Stack, deployed: DeployedHub): Promise<Problem[]> {
  const { hub } = stack;
  if (!hub?.kilo?.gateway || deployedGateway(deployed.outputs, "publicKey") === undefined) return [];
  const movesEndpoint = deployedGateway(deployed.outputs, "endpoint") !== hub.kilo.gateway.endpoint;
  // A group's stack goes on with the deployed key, whatever the file says.
  const keyAt = isOwn(stack, hub) ? await newKeySetting(hub, deployed) : undefined;
  if (!keyAt && !movesEndpoint) return [];
  const spokes = stack.clusters.filter((each) => each !== hub && each.kilo?.gateway);
  const addresses = await deployed.addressesOf(spokes);
  const cutOff = spokes.filter((each) => isInMesh(each, addresses.get(each.name) ?? ""));
  const unknown = spokes.filter((each) => !addresses.has(each.name) && each.kilo?.gateway?.endpoint === undefined);
  const [path, what] = [clusterPath(hub, ...(keyAt ?? ["kilo", "gateway", "endpoint"])), keyAt ? "key" : "endpoint"];
  const findings = [
    {
      spokes: cutOff,
      cause: `The hub's new ${what} would cut off these sites, which Pulumi reaches only through the mesh, before it could tell them`,
      fix: "For this run, point each one's kubeconfig at another route: see docs/many-sites.md. Or take the change back.",
    },
    {
      spokes: unknown,
      cause: `The hub's new ${what} cuts the mesh, and this stack cannot see how Pulumi reaches these sites behind NAT`,
      fix: "Give this run their kubeconfigs too. One that is a secret needs the same entry in this stack's flotilla:secrets.",
    },
  ];
  return findings
    .filter((each) => each.spokes.length > 0)
    .map((each) => error("no-route", path, `${each.cause}: ${named(each.spokes)}.`, each.fix));
}
