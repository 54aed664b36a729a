import {
  dnsSubdomain,
  ENFORCE_LABEL,
  error,
  type Problem,
  type Problems,
  selects,
  sortedEntries,
  suggest,
  under,
} from "../../common";
import { addressOf, type LocalQueue, localQueuesOf, NAME_LABEL } from "../local-queues";
import { sharesByPastUse } from "../needs";
import { entryOf } from "../quotas";
import type { LocalQueueSettings, Tenant } from "../schema/tenants";
import type { SharedSettings } from "../settings";
import { isForeign, labelsOf } from "../tenants";
import { warning } from "../warnings";
import { checkWeight } from "./values";

/** Jobs give a LocalQueue's name as the value of a label. */
const LONGEST_NAME = 63;

export function* checkTenantName({ namespace }: SharedSettings, tenant: string): Problems {
  const cause = `Kueue leaves the jobs in ${tenant} alone, so they would skip the queue.`;
  if (["kube-system", namespace].includes(tenant)) yield error("invalid-value", [], cause, "Use another namespace.");
}

function* checkLocalQueue({ queues }: SharedSettings, tenant: string, name: string, own: LocalQueueSettings): Problems {
  const { clusterQueue = name } = own;
  const queue = entryOf(queues, clusterQueue);
  const path = own.clusterQueue === undefined ? [] : ["clusterQueue"];
  yield* checkWeight(own);
  if (!queue) {
    const fix = suggest(clusterQueue, Object.keys(queues), "Add it to queues.");
    const orName = own.clusterQueue === undefined ? " Or name the queue that it feeds in clusterQueue." : "";
    return yield error("unknown-name", path, `There is no queue "${clusterQueue}".`, fix + orName);
  }
  if (clusterQueue !== name && entryOf(queues, name)?.namespaces.includes(tenant)) {
    const cause = `The queue ${name} lists this namespace, which gives it a LocalQueue of this name.`;
    yield error("conflict", path, cause, "Give this LocalQueue another name, or take the namespace off that list.");
  }
  if (own.fairSharing && !sharesByPastUse(queue)) {
    const cause = `The queue ${clusterQueue} does not share by past use, so this weight does nothing.`;
    const fix = "Give the queue admissionScope: { admissionMode: UsageBasedAdmissionFairSharing }, or remove this key.";
    yield warning("kueue-weight-without-effect", ["fairSharing"], cause, fix);
  }
}

function* checkMembers(tenant: Tenant): Problems {
  for (const key of ["submitters", "viewers"] as const) {
    for (const [index, { kind, name, namespace }] of tenant[key].entries()) {
      if (kind !== "ServiceAccount" && namespace !== undefined)
        yield error("no-effect", [key, index, "namespace"], `A ${kind} has no namespace.`, "Remove this key.");
      if (kind === "ServiceAccount" && !dnsSubdomain.safeParse(name).success) {
        const fix = "Write its name alone, and its namespace under namespace.";
        yield error("invalid-value", [key, index, "name"], "No ServiceAccount can have this name.", fix);
      }
    }
  }
  if (tenant.submitters.length === 0 || tenant.podSecurity !== undefined) return;
  const cause =
    "This namespace has no Pod Security level, so a submitter can run a privileged pod and take over a node.";
  yield warning("kueue-no-pod-security", ["submitters"], cause, "Set podSecurity to baseline or restricted.");
}

function* checkLabels({ labels }: Tenant): Problems {
  const instead = { [ENFORCE_LABEL]: "Set podSecurity.", [NAME_LABEL]: "Remove it. Kubernetes sets it." };
  for (const [key, fix] of Object.entries(instead))
    if (Object.hasOwn(labels, key)) yield error("conflict", ["labels", key], "This label cannot be set here.", fix);
}

function* checkUsable(settings: SharedSettings, localQueue: LocalQueue): Problems {
  const { namespace, name, clusterQueue } = localQueue;
  const tenant = entryOf(settings.tenants, namespace);
  const path = entryOf(tenant?.localQueues, name)
    ? ["tenants", namespace, "localQueues", name]
    : ["queues", name, "namespaces"];
  if (name.length > LONGEST_NAME) {
    const cause = `A job names its LocalQueue in a label, which holds ${LONGEST_NAME} characters.`;
    yield error("too-large", path, cause, "Give the LocalQueue a shorter name, under tenants.");
  }
  const selector = entryOf(settings.queues, clusterQueue)?.namespaceSelector;
  const labels = { ...labelsOf(tenant), [NAME_LABEL]: namespace };
  // Somebody else's namespace may have any label.
  if (selector === undefined || (selector && (isForeign(settings, namespace) || selects(selector, labels)))) return;
  const cause = `The namespaceSelector of queue ${clusterQueue} does not match this namespace, so the jobs in ${addressOf(localQueue)} would wait for ever.`;
  const fix = `Give it the label under tenants.${namespace}.labels, or change the selector.`;
  yield warning("kueue-namespace-not-selected", path, cause, fix);
}

export function checkExistingNamespaces(tenants: ReadonlySet<string>, existing: readonly string[]): Problem[] {
  return existing.flatMap((name, index) => {
    const cause = `No queue has the namespace "${name}".`;
    return tenants.has(name) ? [] : error("unknown-name", ["existingNamespaces", index], cause, suggest(name, tenants));
  });
}

export function* checkTenants(settings: SharedSettings): Problems {
  for (const [namespace, tenant] of sortedEntries(settings.tenants)) {
    const ofQueues = sortedEntries(tenant.localQueues).flatMap(([name, own]) =>
      under(["localQueues", name], checkLocalQueue(settings, namespace, name, own)),
    );
    const problems = [
      ...checkTenantName(settings, namespace),
      ...ofQueues,
      ...checkMembers(tenant),
      ...checkLabels(tenant),
    ];
    yield* under(["tenants", namespace], problems);
  }
  for (const localQueue of localQueuesOf(settings)) yield* checkUsable(settings, localQueue);
}
