/** Kueue admits a job by its quota alone. These warn of flavors whose admitted pods would then find no node. */
import { groupBy, type Problem, type Problems, under } from "../../../components/common";
import { entryOf, type Flavor, sharesOf, usableResources, warning } from "../../../components/kueue";
import { clusterPath } from "../../model";
import { checkFindable, finderAmong } from "../../recording/found-labels";
import { fits, type Host, hostsOf, obstacle } from "../../recording/placement";
import { podOf, type RecordedObject, type RecordedPod } from "../../recording/recording";
import type { Offers } from "../offers";
import { hasQuota, ownSettings, settingsOf } from "./members";
import type { Cluster, Stack } from "./schema";

type Gpus = ReturnType<Offers["gpus"]>;

const MOST_REASONS = 3;

/** Labels that the kubelet, a cloud or Node Feature Discovery gives a node, with values that the stack cannot know. */
const FOUND_ON_NODE =
  /^(kubernetes\.io\/arch$|node\.kubernetes\.io\/instance-type$|(topology|feature\.node|beta|failure-domain\.beta)\.kubernetes\.io\/)/;

/** Likewise, those that GPU feature discovery gives. */
const FOUND_ON_GPU = /^nvidia\.com\/(?!gpu\.present$)(cuda|gfd|gpu|mig|vgpu)[-.]/;

/** A cluster's declared nodes and pools, and what the device plugin does on them. */
interface Nodes {
  readonly hosts: readonly Host[];
  readonly gpus: Gpus;
  readonly withPlugin: ReadonlySet<Host>;
  readonly withDiscovery: ReadonlySet<Host>;
}

function nodesOf(cluster: Cluster, objects: readonly RecordedObject[], gpus: Gpus): Nodes {
  const hosts = hostsOf(cluster, objects);
  const hostsWith = (name: string | undefined): Set<Host> => {
    const workload = objects.find(({ inputs }) => inputs.kind === "DaemonSet" && inputs.metadata.name === name);
    const pod = workload && podOf(workload);
    const fitting = hosts.filter((host) => pod && fits(pod, "DaemonSet", host));
    // One that matches no host has its own warning, and may yet run on any by a label that is found there.
    return new Set(pod && fitting.length === 0 ? hosts : fitting);
  };
  return { hosts, gpus, withPlugin: hostsWith(gpus?.advertisedBy), withDiscovery: hostsWith(gpus?.labelledBy) };
}

function mayBeFound({ gpus, withDiscovery }: Nodes, host: Host, key: string): boolean {
  if (key === "kubernetes.io/hostname") return host.pool;
  // Without a device plugin in the stack, somebody else runs NVIDIA's programs.
  const fromNvidia = gpus ? FOUND_ON_GPU.test(key) && withDiscovery.has(host) : key.startsWith("nvidia.com/");
  return !Object.hasOwn(host.labels, key) && (fromNvidia || FOUND_ON_NODE.test(key));
}

/** An admitted pod, as far as the host is known. Only jobs that tolerate the flavor's taints are admitted. */
function admittedPod(nodes: Nodes, { nodeLabels, nodeTaints, tolerations }: Flavor, host: Host): RecordedPod {
  const known = Object.entries(nodeLabels).filter(([key]) => !mayBeFound(nodes, host, key));
  return { containers: [], nodeSelector: Object.fromEntries(known), tolerations: [...tolerations, ...nodeTaints] };
}

/** Each reason, with the first host to which it applies. */
function reasons(hosts: readonly Host[], reasonOf: (host: Host) => string | undefined): string {
  return [...groupBy(hosts, (host) => reasonOf(host) ?? "")]
    .slice(0, MOST_REASONS)
    .map(([reason, [{ name, pool }]]) => `\n  ${pool ? "pool " : ""}${name} ${reason}`)
    .join("");
}

function* checkGpu({ gpus, withPlugin }: Nodes, name: string, hosts: readonly Host[], resource: string): Problems {
  if (!gpus || !resource.startsWith("nvidia.com/")) return;
  const reasonOf = (host: Host): string | undefined => {
    if (!withPlugin.has(host)) return "does not run the device plugin";
    return gpus.mayInclude(resource, host.labels) ? undefined : "has a config that does not advertise it";
  };
  if (!hosts.every(reasonOf)) return;
  const cause = `No declared node or pool of flavor ${name} will advertise ${resource}, so jobs would be admitted and never start.`;
  const fix =
    "Check the flavor's nodeLabels against the device plugin's nodes and configs. If those nodes bring a plugin of their own, list the resource in kueue.externalResources.";
  yield warning("kueue-gpu-not-on-flavor", [resource], cause + reasons(hosts, reasonOf), fix);
}

/** Paths start at the flavor's quota. */
function* checkFlavor(nodes: Nodes, name: string, flavor: Flavor, resources: readonly string[]): Problems {
  const obstacleOn = (host: Host): string | undefined => obstacle(admittedPod(nodes, flavor, host), "Job", host);
  const matching = nodes.hosts.filter((host) => fits(admittedPod(nodes, flavor, host), "Job", { ...host, taints: [] }));
  const open = matching.filter((host) => obstacleOn(host) === undefined);
  if (matching.length === 0) {
    const cause = `Flavor ${name} matches no declared node or pool, so jobs would be admitted and never start.`;
    const fix = "Check its nodeLabels, or declare the node or pool that it is for.";
    yield warning("kueue-flavor-matches-no-node", [], cause + reasons(nodes.hosts, obstacleOn), fix);
  } else if (open.length === 0) {
    const cause = `Every declared node or pool of flavor ${name} is tainted, so a job with no toleration would be admitted and never start.`;
    const fix =
      "Add the taint to the flavor's tolerations to let every job in, or to its nodeTaints to admit only jobs that tolerate it.";
    yield warning("kueue-flavor-nodes-tainted", [], cause + reasons(matching, obstacleOn), fix);
  } else {
    for (const resource of resources) yield* checkGpu(nodes, name, open, resource);
  }
}

export function checkNodes(
  { kueue }: Stack,
  cluster: Cluster,
  objects: readonly RecordedObject[],
  { gpus }: Pick<Offers, "gpus">,
): Problem[] {
  if (!kueue || !hasQuota(kueue, cluster)) return [];
  const finder = finderAmong(objects);
  const nodes = nodesOf(cluster, objects, gpus(cluster));
  const { quotas, externalResources } = settingsOf(cluster);
  const { flavors } = ownSettings(kueue, cluster);
  const problems = sharesOf(kueue, quotas).flatMap((share) =>
    share.flavors.flatMap((quota) => {
      const flavor = entryOf(flavors, quota.name);
      const usable = usableResources(share.queue, quota);
      if (!flavor || usable.length === 0) return [];
      const own = usable.filter((resource) => !externalResources.includes(resource));
      const path = clusterPath(cluster, "kueue", "quotas", share.name, quota.name);
      const labels = [Object.keys(flavor.nodeLabels)];
      const neverFound = finder
        ? checkFindable(cluster, finder, labels, { subject: `Flavor ${quota.name}`, path })
        : [];
      if (neverFound.length > 0 || nodes.hosts.length === 0) return neverFound;
      return under(path, checkFlavor(nodes, quota.name, flavor, own));
    }),
  );
  // Many queues may have quota in one flavor.
  return Array.from(groupBy(problems, ({ cause }) => cause).values(), ([first]) => first);
}
