/** Why one cluster has not admitted a job, from what Kueue has written. */
import { groupBy } from "../../../components/common";
import { dispatchCheckName } from "../../../components/kueue";
import { conditionOf } from "../../status/health";
import { isHeld } from "../usage";
import { known } from "../visit";
import { type Facts, isTrue, type Workload } from "./facts";

export interface Reason {
  /** Starts in lower case, and has no full stop. */
  readonly text: string;
  /** It would not fit even if nothing else ran. */
  readonly isTooLarge?: boolean;
}

const SHORT = /insufficient unused quota for (\S+) in flavor (\S+), (\S+) more needed/g;
const TOO_LARGE = /insufficient quota for (\S+) in flavor (\S+), .*? > maximum capacity \(([^)]+)\)/g;
const POD_SET = /couldn't assign flavors to pod set \S+: /g;
const LASTING =
  /flavor \S+ doesn't match node affinity|untolerated taint .*? in flavor [\w.-]+|Flavor \S+ (does not support|supports only) Topology\w+/g;
const UNAVAILABLE = /resource (\S+) unavailable in ClusterQueue/;
const PREEMPTING = /Pending the preemption of (\d+) workload/;

export function unpunctuated(message: string): string {
  return message.trim().replace(/\.$/, "");
}

/** What Kueue says in words that are not known here is passed on as it is. */
export function reasonIn(message: string): Reason {
  const [, missing] = UNAVAILABLE.exec(message) ?? [];
  if (missing) return { text: `its queue has no quota of ${missing}`, isTooLarge: true };
  const beyond = [...message.matchAll(TOO_LARGE)];
  // A flavor that can never hold the job is not worth waiting for.
  const short = [...message.matchAll(SHORT)].filter(([, , flavor]) => !beyond.some((each) => each[2] === flavor));
  const [, preempted] = PREEMPTING.exec(message) ?? [];
  if (preempted)
    return { text: `it starts once ${preempted} preempted ${preempted === "1" ? "job has" : "jobs have"} stopped` };
  const byFlavor = (matches: readonly RegExpExecArray[]): string[] =>
    Array.from(
      groupBy(matches, ([, , flavor = ""]) => flavor),
      ([flavor, own]) => {
        const amounts = own.map(([, resource, , amount]) => `${amount} of ${resource}`);
        return `${amounts.join(" and ")} in flavor ${flavor}`;
      },
    );
  if (short.length > 0) return { text: `it lacks ${byFlavor(short).join(", or ")}` };
  // Another flavor may refuse it for a reason that passes, such as a full rack.
  const others = message.replace(TOO_LARGE, "").replace(SHORT, "").replace(POD_SET, "").replace(LASTING, "");
  if (beyond.length === 0 || /\w/.test(others)) return { text: unpunctuated(message.replace(POD_SET, "")) };
  return {
    text: `it asks for more than its queue can ever give, which is ${byFlavor(beyond).join(", and ")}`,
    isTooLarge: true,
  };
}

/** What is wrong with the queue itself. */
export function queueReason({ localQueue, clusterQueue }: Facts, name: string): Reason | undefined {
  const [local, queue] = [known(localQueue), known(clusterQueue)];
  if (localQueue === undefined) return { text: `the queue ${name} is unknown in its namespace` };
  const held = [local, queue].find((each) => each && isHeld(each));
  if (held) return { text: `the queue ${held.metadata.name} is held, by stopPolicy ${held.spec?.stopPolicy}` };
  const inactive = [queue, local].find((each) => each && conditionOf(each, "Active")?.status === "False");
  const message = inactive && conditionOf(inactive, "Active")?.message;
  return inactive && { text: `the queue ${inactive.metadata.name} is not active: ${unpunctuated(message ?? "")}` };
}

/** The checks that hold a job which has its quota, besides the one that dispatches. */
export function checkReason({ localQueue }: Facts, { status }: Workload): Reason | undefined {
  const dispatch = dispatchCheckName(known(localQueue)?.spec?.clusterQueue ?? "");
  const open = (status?.admissionChecks ?? []).filter(({ name, state }) => state !== "Ready" && name !== dispatch);
  const names = open.map(({ name, message }) => (message ? `${name} (${unpunctuated(message)})` : name));
  return open.length > 0 ? { text: `it has its quota, and waits for the check ${names.join(" and ")}` } : undefined;
}

/** For a Workload that this cluster has not admitted. */
export function waitingReason(facts: Facts, workload: Workload): Reason {
  if (isTrue(workload, "QuotaReserved"))
    return checkReason(facts, workload) ?? { text: "it has its quota, and is about to start" };
  if (isTrue(workload, "BlockedOnPreemptionGates"))
    return { text: "it could preempt here, once the hub gives this spoke its turn" };
  const message = conditionOf(workload, "QuotaReserved")?.message;
  const behind = { text: "Kueue has not tried it yet, as when earlier jobs wait in a StrictFIFO queue" };
  return queueReason(facts, workload.spec?.queueName ?? "") ?? (message ? reasonIn(message) : behind);
}
