import { valueAt } from "../../../components/common";
import { qualifiedKind, type RecordedResource } from "../../../fleet/recording/recording";
import { type Step, subjectOf } from "../compare/comparison";
import type { Places } from "./places";

export interface QuotaChange {
  readonly cluster: string;
  readonly queue: string;
  readonly flavor: string;
  readonly resource: string;
  /** The nominal quota, absent on the side that has none. */
  readonly before?: string;
  readonly after?: string;
}

interface ResourceGroup {
  readonly flavors: readonly {
    readonly name: string;
    readonly resources: readonly { readonly name: string; readonly nominalQuota: string }[];
  }[];
}

type Quota = Pick<QuotaChange, "queue" | "flavor" | "resource"> & { readonly amount: string };

const HOLDERS = ["ClusterQueue", "Cohort"];

function quotasOf(holder: RecordedResource | undefined): Map<string, Quota> {
  const name = String(valueAt(holder?.inputs, ["metadata", "name"]));
  const queue = holder?.inputs.kind === "Cohort" ? `cohort ${name}` : name;
  const groups = (valueAt(holder?.inputs, ["spec", "resourceGroups"]) ?? []) as ResourceGroup[];
  const quotas = groups
    .flatMap(({ flavors }) => flavors)
    .flatMap(({ name: flavor, resources }) =>
      resources.map(({ name: resource, nominalQuota }) => ({ queue, flavor, resource, amount: String(nominalQuota) })),
    );
  return new Map(quotas.map((quota) => [`${quota.queue} ${quota.flavor} ${quota.resource}`, quota]));
}

export function findQuotas(steps: readonly Step[], places: Places): QuotaChange[] {
  return steps
    .filter((step) => step.op !== "same" && HOLDERS.includes(qualifiedKind(subjectOf(step).inputs)))
    .flatMap((step) => {
      const cluster = places.of(subjectOf(step)).name;
      const [old, fresh] = [quotasOf(step.before), quotasOf(step.after)];
      return Array.from(new Map([...old, ...fresh]), ([key, { queue, flavor, resource }]) => ({
        cluster,
        queue,
        flavor,
        resource,
        before: old.get(key)?.amount,
        after: fresh.get(key)?.amount,
      }));
    })
    .filter(({ before, after }) => before !== after);
}
