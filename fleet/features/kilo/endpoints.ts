import { formatPath, type Problem } from "../../../components/common";
import {
  isSiteLocal,
  type Listener,
  listenersOf,
  type Member,
  parseEndpoint,
  sharedEndpoints,
} from "../../../components/kilo";

function publicKeyOf({ member, name }: Listener): unknown {
  return member.settings.peers[name]?.publicKey;
}

/** Several clusters may have one peer, and a peer may stand for another cluster's node. */
function haveOtherKeys(one: Listener, other: Listener): boolean {
  const peers = [one, other].filter(({ kind }) => kind === "peer").length;
  return peers === 0 || (peers === 2 && publicKeyOf(one) !== publicKeyOf(other));
}

/** One endpoint in clusters that share no tunnel. Those that `known` has a problem with are not reported again. */
export function checkFleetEndpoints(members: readonly Member[], known: readonly Problem[]): Problem[] {
  const listeners = members.flatMap(listenersOf);
  const faulty = new Set(known.map(({ path }) => formatPath(path)));
  const reported = new Set(
    listeners.filter(({ path }) => faulty.has(formatPath(path))).map(({ endpoint }) => endpoint),
  );
  return sharedEndpoints(
    listeners.filter(({ endpoint }) => !reported.has(endpoint) && !isSiteLocal(parseEndpoint(endpoint)?.host ?? "")),
    (one, other) => one.member !== other.member && haveOtherKeys(one, other) && "perhaps",
  );
}
