/** The hub's end of a group's links. */
import { error, type Problem, valueAt } from "../../../components/common";
import { advertisedRanges, KiloRemoteEnd, LINK_LABEL, overlap, PEER_API, rangeOf } from "../../../components/kilo";
import type { KubeClient } from "../../live/client";
import type { Attachment } from "../feature";
import { deployedGateway, newKeySetting } from "./hub-change";
import type { keys, Stack } from "./schema";
import { memberOf } from "./topology";

/** For a preview, and for a recording. */
const UNKNOWN_KEY = "(the hub's key, once it is deployed)";

/** A group's stack does not read the other groups' settings, so it holds its ranges against the hub's Peers. */
async function checkRanges({ clusters, hub }: Stack, client: KubeClient): Promise<Problem[]> {
  const peers = await client.list(PEER_API, { labelSelector: LINK_LABEL });
  const taken = peers
    .filter(({ metadata }) => !clusters.some(({ id }) => id === metadata.name))
    .flatMap((peer) =>
      (valueAt(peer, ["spec", "allowedIPs"]) as string[]).map((cidr) => ({
        ...rangeOf(cidr),
        peer: peer.metadata.name,
      })),
    );
  const members = clusters.filter((each) => each !== hub && each.kilo?.gateway).flatMap((each) => memberOf(each) ?? []);
  return members.flatMap(({ settings, place }) =>
    advertisedRanges(settings).flatMap(({ cidr, path }) => {
      const other = taken.find((range) => overlap(range, rangeOf(cidr)));
      const fix = "Give this cluster another range. If the other has a new one, deploy its stack first.";
      return other
        ? error("overlap", place(path), `${cidr} overlaps ${other.text}, which the hub routes to ${other.peer}.`, fix)
        : [];
    }),
  );
}

export const attachment: Attachment<typeof keys, KiloRemoteEnd> = {
  isNeeded: ({ hub }) => hub?.kilo?.gateway !== undefined,
  isReady: (outputs) => deployedGateway(outputs, "publicKey") !== undefined,
  isOutdated: async ({ hub }, deployed) => hub !== undefined && (await newKeySetting(hub, deployed)) !== undefined,
  checkServer: checkRanges,
  deploy({ cluster, site, name }, outputs) {
    const settings = memberOf(cluster)?.settings;
    const publicKey = String(deployedGateway(outputs, "publicKey") ?? UNKNOWN_KEY);
    return settings?.gateway && new KiloRemoteEnd(name, settings, settings.gateway, publicKey, site.options());
  },
};
