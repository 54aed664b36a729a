import * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../components/common";
import { fenceOff, headline, type Unseen } from "./fence";
import type { FleetArgs } from "./fleet";
import { forgetReleases, urnsOf } from "./helm/tracking";
import { findAccess, type PulumiValues } from "./live/access";
import { KubeClient } from "./live/client";
import { preflight } from "./live/preflight";
import { checkRemovals, readMemory } from "./memory";
import { type Cluster, clusterPath } from "./model";
import type { Plan } from "./plan";
import { whenRestored } from "./rebuilt";
import { livingClusters, NO_ACCESS } from "./retire";
import type { Access } from "./site";
import { NAMESPACE } from "./stack/file";
import { decode } from "./stack/sources";
import { warning } from "./warnings";

function suppliedSecret(name: string): string {
  return String(valueAt(decode(pulumi.runtime.getConfig(`${NAMESPACE}:secrets`)), [name]));
}

const FROM_ENGINE: PulumiValues = {
  secret: async (name) => suppliedSecret(name),
  async stackOutput({ id }, name, output) {
    const { value, secretValue } = await new pulumi.StackReference(`${id}/kubeconfig`, { name }).getOutputDetails(
      output,
    );
    return secretValue ?? value;
  },
};

/**
 * Finds each cluster's credentials and runs the preflight. Throws with every problem, before any object is registered.
 * It also throws if the preflight could not see a cluster, and the run does not exclude that cluster.
 */
export async function checkClusters(checked: Plan): Promise<FleetArgs> {
  const { stack } = checked;
  const [{ access, problems }, memory] = await Promise.all([
    findAccess(livingClusters(stack), FROM_ENGINE),
    readMemory(),
  ]);
  const { seen, unseen, ...answers } = await preflight(checked, access, memory);
  const all = [...checked.warnings, ...problems, ...answers.problems, ...checkRemovals(stack, memory)];
  const asProblem = (each: Unseen) =>
    warning("cluster-not-seen", clusterPath(each.cluster, "context"), headline([each]), each.fix);
  checked.refuseErrors([...all, ...unseen.map(asProblem)]);
  for (const text of checked.format(all)) await pulumi.log.warn(text.replace(/^warning: /, ""));
  await fenceOff(unseen);

  const accessTo = ({ name }: Cluster): Access => access.get(name) ?? NO_ACCESS;
  const seenById = new Map(seen.map((each) => [each.cluster.id, each]));
  return {
    stack,
    unreachable: new Set(unseen.map(({ cluster }) => cluster.name)),
    access: accessTo,
    order: checked.order,
    secret: (name) => pulumi.secret(suppliedSecret(name)),
    imports: Object.assign({}, ...seen.map(({ imports }) => imports)),
    releases(site) {
      const { cluster } = site;
      const before = memory.get(cluster.id)?.releases;
      if (cluster.retire === "dead") return forgetReleases(site, before);
      return seenById.has(cluster.id) ? urnsOf(site, checked.releasesOf(cluster)) : before;
    },
    uid(site) {
      const { cluster } = site;
      const found = seenById.get(cluster.id);
      if (!found) return cluster.retire === "dead" ? undefined : memory.get(cluster.id)?.uid;
      if (!found.isRebuilt) return found.uid;
      const client = new KubeClient(accessTo(cluster).kubeconfig, cluster.requestTimeoutSeconds);
      return whenRestored(site, client, checked.objectsOf(cluster)).apply(() => found.uid);
    },
  };
}
