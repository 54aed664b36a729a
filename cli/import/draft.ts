/** From Kueue's objects to the keys of a stack. A field without a key goes in as it is, for the schema to find. */
import { isDeepStrictEqual } from "node:util";
import {
  canonical,
  ENFORCE_LABEL,
  isBuiltInNamespace,
  type Path,
  type PlainObject,
  unlessEmpty,
  valueAt,
} from "../../components/common";
import { NAME_LABEL, PROVISIONING_CONTROLLER } from "../../components/kueue";
import { withoutServerFields } from "../../fleet/features/objects/exported";
import { describeObject, type Manifest } from "../../fleet/recording/recording";
import { type KueueObject, listIn, type Note } from "./select";

type Entries = Record<string, PlainObject>;

export interface Draft {
  /** For `flotilla:kueue`. */
  readonly shared: PlainObject;
  /** For the cluster's `kueue`. */
  readonly capacity: { readonly quotas: Entries; readonly cohortQuotas: Entries };
  /** For each object that has an entry in `shared`, where that is. */
  readonly entries: ReadonlyMap<KueueObject, Path>;
}

/** A stack file takes a whole number as it is, and any other amount as text. */
function amountOf(value: unknown): unknown {
  const isWhole = /^(0|[1-9]\d{0,14})$/.test(String(value));
  return isWhole ? Number(value) : typeof value === "number" ? String(value) : value;
}

function weighted({ fairSharing, ...rest }: PlainObject): PlainObject {
  const weight = amountOf(valueAt(fairSharing, ["weight"]) ?? 1);
  return fairSharing ? { ...rest, fairSharing: { ...fairSharing, weight } } : rest;
}

function quotasIn(resourceGroups: unknown): [flavor: string, quota: PlainObject][] {
  const quotaOf = ({ name, ...amounts }: PlainObject): [unknown, unknown] => {
    const entries = Object.entries({ nominalQuota: 0, ...amounts }).map(([key, amount]) => [key, amountOf(amount)]);
    return [name, entries.length === 1 ? entries[0]?.[1] : Object.fromEntries(entries)];
  };
  return listIn(resourceGroups)
    .flatMap(({ flavors }) => listIn(flavors))
    .map(({ name, resources }) => [String(name), Object.fromEntries(listIn(resources).map(quotaOf))]);
}

/** Nothing where the stack's default comes to the same. */
function selectorFor(selector: unknown, feeders: readonly KueueObject[]): unknown {
  const values = [...new Set(feeders.map(({ metadata }) => metadata.namespace))].sort();
  const usual = values.length > 0 ? { matchExpressions: [{ key: NAME_LABEL, operator: "In", values }] } : undefined;
  return isDeepStrictEqual(selector, usual) ? undefined : (selector ?? false);
}

/** The queue's `namespaces` can say all of it. */
function isPlain({ metadata, spec = {} }: KueueObject): boolean {
  const { clusterQueue, stopPolicy = "None", ...rest } = spec;
  return clusterQueue === metadata.name && stopPolicy === "None" && !unlessEmpty(rest);
}

function queueEntry({ spec = {} }: KueueObject, feeders: readonly KueueObject[]): PlainObject {
  const { resourceGroups, cohortName, namespaceSelector, admissionChecksStrategy, ...rest } = spec;
  const checks = listIn(valueAt(admissionChecksStrategy, ["admissionChecks"])).map(({ name, onFlavors }) =>
    Array.isArray(onFlavors) && onFlavors.length > 0 ? { name, onFlavors } : name,
  );
  return {
    namespaces: unlessEmpty(feeders.filter(isPlain).map(({ metadata }) => metadata.namespace)),
    namespaceSelector: selectorFor(namespaceSelector, feeders),
    flavors: quotasIn(resourceGroups).map(([flavor]) => flavor),
    cohort: cohortName,
    admissionChecks: unlessEmpty(checks),
    ...weighted(rest),
  };
}

function tenantEntry(namespace: Manifest | undefined): PlainObject {
  const { [ENFORCE_LABEL]: podSecurity, ...labels } =
    (namespace && withoutServerFields(namespace).metadata.labels) ?? {};
  return canonical({ podSecurity, labels: unlessEmpty(labels) });
}

class Drafter {
  private readonly maps = {
    flavors: {} as Entries,
    topologies: {} as Entries,
    cohorts: {} as Entries,
    queues: {} as Entries,
    tenants: {} as Entries,
    priorityClasses: {} as Entries,
    admissionChecks: {} as Entries,
  };
  private readonly capacity: Draft["capacity"] = { quotas: {}, cohortQuotas: {} };
  private readonly entries = new Map<KueueObject, Path>();
  private readonly existingNamespaces: string[] = [];

  constructor(
    private readonly objects: readonly KueueObject[],
    private readonly namespaces: readonly Manifest[],
    private readonly note: Note,
  ) {}

  draft(): Draft {
    for (const each of this.ofKind("Topology")) this.add("topologies", each, { ...each.spec });
    for (const each of this.ofKind("ResourceFlavor")) this.add("flavors", each, { ...each.spec });
    for (const each of this.ofKind("WorkloadPriorityClass"))
      this.add("priorityClasses", each, { value: each.value ?? 0, description: each.description });
    for (const each of this.ofKind("AdmissionCheck")) this.addCheck(each);
    for (const each of this.ofKind("Cohort")) this.addCohort(each);
    this.addTenants(this.ofKind("ClusterQueue").flatMap((each) => this.addQueue(each)));
    const { maps, existingNamespaces, capacity, entries } = this;
    return { shared: { mode: "local", ...maps, existingNamespaces }, capacity, entries };
  }

  private ofKind(wanted: string): KueueObject[] {
    return this.objects.filter(({ kind }) => kind === wanted);
  }

  private add(map: keyof Drafter["maps"], object: KueueObject, entry: PlainObject): void {
    this.maps[map][object.metadata.name] = entry;
    this.entries.set(object, [map, object.metadata.name]);
  }

  private addCheck(check: KueueObject): void {
    const { controllerName, parameters, ...rest } = check.spec ?? {};
    const { name } = check.metadata;
    const config = this.ofKind("ProvisioningRequestConfig").find(
      ({ metadata }) => metadata.name === valueAt(parameters, ["name"]),
    );
    if (controllerName !== PROVISIONING_CONTROLLER || !config) {
      this.add("admissionChecks", check, { ...check.spec });
      return;
    }
    const own = { name: config.metadata.name === name ? undefined : config.metadata.name, ...config.spec };
    this.add("admissionChecks", check, { ...rest, provisioningRequestConfig: own });
    this.entries.set(config, ["admissionChecks", name, "provisioningRequestConfig"]);
  }

  private addQuota(map: keyof Draft["capacity"], holder: KueueObject): boolean {
    const quotas = quotasIn(holder.spec?.resourceGroups);
    for (const [flavor] of quotas.filter(([name]) => !Object.hasOwn(this.maps.flavors, name))) {
      this.note(
        `The input lacks ResourceFlavor ${flavor} of ${describeObject(holder)}. Give it its labels under flavors.`,
      );
      this.maps.flavors[flavor] = {};
    }
    if (quotas.length > 0) this.capacity[map][holder.metadata.name] = Object.fromEntries(quotas);
    return quotas.length > 0;
  }

  private addCohort(cohort: KueueObject): void {
    const { resourceGroups: _, ...rest } = cohort.spec ?? {};
    this.addQuota("cohortQuotas", cohort);
    this.add("cohorts", cohort, weighted(rest));
  }

  /** Returns its LocalQueues. A queue without quota has no entry. */
  private addQueue(queue: KueueObject): KueueObject[] {
    if (!this.addQuota("quotas", queue)) return [];
    const feeders = this.ofKind("LocalQueue").filter(({ spec }) => spec?.clusterQueue === queue.metadata.name);
    this.add("queues", queue, queueEntry(queue, feeders));
    return feeders;
  }

  private addTenants(localQueues: readonly KueueObject[]): void {
    const names = [...new Set(localQueues.map(({ metadata }) => metadata.namespace ?? ""))].sort();
    for (const name of names) {
      const namespace = this.namespaces.find(({ metadata }) => metadata.name === name);
      const own = localQueues.filter((each) => each.metadata.namespace === name && !isPlain(each));
      for (const each of own) this.entries.set(each, ["tenants", name, "localQueues", each.metadata.name]);
      const entries = Object.fromEntries(own.map(({ metadata, spec }) => [metadata.name, weighted({ ...spec })]));
      const tenant = { ...tenantEntry(namespace), ...(own.length > 0 && { localQueues: entries }) };
      if (unlessEmpty(tenant)) this.maps.tenants[name] = tenant;
      if (!namespace && !isBuiltInNamespace(name)) this.existingNamespaces.push(name);
    }
    for (const namespace of this.namespaces) {
      if (!names.includes(namespace.metadata.name))
        this.note(`Left out ${describeObject(namespace)}. It has no LocalQueue.`);
      else if (unlessEmpty(withoutServerFields(namespace).metadata.annotations))
        this.note(`Left out the annotations of ${describeObject(namespace)}.`);
    }
  }
}

/** A tenant's namespace is the stack's to make only if it is among `namespaces`. */
export function draftOf(objects: readonly KueueObject[], namespaces: readonly Manifest[], note: Note): Draft {
  return new Drafter(objects, namespaces, note).draft();
}
