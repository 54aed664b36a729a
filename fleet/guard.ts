import * as pulumi from "@pulumi/pulumi";
import { error, type Problem, valueAt } from "../components/common";
import { attachmentsOf } from "./features";
import type { DeployedHub } from "./features/feature";
import { fenceOff, headline, type Unseen } from "./fence";
import type { FleetArgs } from "./fleet";
import { isOwn, ownClusters } from "./groups";
import { forgetReleases, urnsOf } from "./helm/tracking";
import { findAccess, type PulumiValues } from "./live/access";
import { KubeClient } from "./live/client";
import { preflight } from "./live/preflight";
import { hubOutputsIn, readLastUp } from "./memory";
import { type Cluster, clusterPath } from "./model";
import type { Plan } from "./plan";
import { whenRestored } from "./rebuilt";
import { contactedBy } from "./recording/sections";
import { NO_ACCESS } from "./retire";
import type { Access } from "./site";
import { NAMESPACE } from "./stack/file";
import type { FullStack } from "./stack/schema";
import { decode } from "./stack/sources";
import { warning } from "./warnings";
import { checkWhereabouts } from "./whereabouts";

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

/** A preview goes on without it, as that of a new fleet must. */
function checkHubIsDeployed(stack: FullStack, hubOutputs: unknown): Problem[] {
  if (pulumi.runtime.isDryRun() || attachmentsOf(stack).every((each) => each.isReady(hubOutputs))) return [];
  const cause = `This group's links end on the hub, which stack ${stack.name} has not deployed yet.`;
  return [
    error("unmet-requirement", ["clusters"], cause, `Run pulumi up --stack ${stack.name} first, or flotilla up.`),
  ];
}

async function checkHubChanges(
  stack: FullStack,
  outputs: unknown,
  known: ReadonlyMap<string, Access>,
): Promise<Problem[]> {
  const hub: DeployedHub = {
    outputs,
    secret: async (name) => suppliedSecret(name),
    async addressesOf(clusters) {
      const { access } = await findAccess(
        clusters.filter((each) => !isOwn(stack, each)),
        FROM_ENGINE,
      );
      return new Map([...known, ...access].map(([name, { server }]) => [name, server]));
    },
  };
  return (
    await Promise.all(stack.catalog.features.map((feature) => feature.checkHubChange?.(stack, hub) ?? []))
  ).flat();
}

/**
 * Finds each cluster's credentials and runs the preflight. Throws with every problem, before any object is registered.
 * It also throws if the preflight could not see a cluster, and the run does not exclude that cluster.
 */
export async function checkClusters(checked: Plan): Promise<FleetArgs> {
  const { stack } = checked;
  const contacted = contactedBy(stack, { ...stack.part, clusters: ownClusters(stack) });
  const isAttached = contacted.some((cluster) => !isOwn(stack, cluster));
  const [{ access, problems }, last, ofFleet] = await Promise.all([
    findAccess(contacted, FROM_ENGINE),
    readLastUp("last-up", pulumi.getStack()),
    isAttached ? readLastUp("fleet", stack.name) : undefined,
  ]);
  const { memory } = last;
  const hubOutputs = hubOutputsIn((ofFleet ?? last).clusters, stack);
  const ofHub = [...(ofFleet?.memory ?? [])].filter(([id]) => id === stack.hub?.id);
  const { seen, unseen, ...answers } = await preflight(checked, access, new Map([...memory, ...ofHub]));
  const all = [
    ...checked.warnings,
    ...problems,
    ...answers.problems,
    ...(await checkWhereabouts(stack, last, seen)),
    ...(isAttached ? checkHubIsDeployed(stack, hubOutputs) : []),
    ...(await checkHubChanges(stack, hubOutputs, access)),
  ];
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
    unbuilt: new Set(
      unseen
        .filter(({ cluster }) => isOwn(stack, cluster) && !memory.has(cluster.id))
        .map(({ cluster }) => cluster.name),
    ),
    hubOutputs,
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
