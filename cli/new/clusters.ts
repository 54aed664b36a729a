import { repeats, UserError } from "../../components/common";
import { KubeClient } from "../../fleet/live/client";
import { accessTo, ambientKubeconfigs } from "../../fleet/live/kubeconfig";
import { entryText } from "../init/entry";
import { type ClusterFacts, readFacts } from "../init/facts";
import { labelFrom, nameFrom } from "../init/names";

/** By context. Where two would get one name, as every kubeadm cluster's `kubernetes` does, the later gets a number. */
export function clusterNames(contexts: readonly string[]): Map<string, string> {
  const wanted = new Map(contexts.map((context) => [context, nameFrom(context) || "cluster"]));
  const reserved = new Set(wanted.values());
  const names = new Map<string, string>();
  for (const [context, first] of wanted) {
    let name = first;
    if ([...names.values()].includes(first)) {
      for (let number = 2; reserved.has(name); number++) name = `${labelFrom(first, 58)}-${number}`;
    }
    reserved.add(name);
    names.set(context, name);
  }
  return names;
}

async function factsOrFailure(context: string): Promise<ClusterFacts | string> {
  try {
    return await readFacts(new KubeClient(accessTo(context, ambientKubeconfigs()).kubeconfig));
  } catch (cause) {
    if (cause instanceof UserError) return `--context ${context}: ${cause.message}`;
    throw cause;
  }
}

/** Each context's entry for `flotilla:clusters`. Throws with every cluster that cannot be read. */
export async function readEntries(contexts: readonly string[]): Promise<string[]> {
  const clusters: { name: string; context: string; facts: ClusterFacts }[] = [];
  const failures: string[] = [];
  // In turn, because a context's credential plugin may ask for a login.
  for (const [context, name] of clusterNames(contexts)) {
    console.error(`Reading the cluster of context ${context}.`);
    const facts = await factsOrFailure(context);
    if (typeof facts === "string") failures.push(facts);
    else clusters.push({ name, context, facts });
  }
  for (const [again, first] of repeats(clusters, ({ facts }) => facts.uid)) {
    failures.push(`The contexts ${first.context} and ${again.context} lead to the same cluster.\n  Leave one out.`);
  }
  if (failures.length > 0) throw new UserError([...failures, "Nothing was written."].join("\n\n"));
  return clusters.map(({ facts, ...keys }) => entryText(keys, facts));
}
