import { isDeepStrictEqual } from "node:util";
import { deepMerge, formatPath, type PlainObject, PROJECT_ANNOTATION, valueAt } from "../../components/common";
import { type KubeClient, type LiveObject, type ManagedFields, referenceTo } from "../../fleet/live/client";
import { RefusedError } from "../../fleet/live/failures";
import { describeOwner, managerOf, ownerOf, sameOwner } from "../../fleet/live/ownership";
import { isAddition } from "../../fleet/recording/origin";
import { isPatch, type Manifest, qualifiedKind, type RecordedObject } from "../../fleet/recording/recording";
import { differences } from "../differences";
import { asRehearsed, unseenChanges } from "./rehearsed";

/** The further owners that the user lets adopt take objects from. Helm and kubectl need no consent. */
export interface Consent {
  readonly fromStack?: string;
  readonly fromManager?: readonly string[];
}

/** What taking one object over would do. */
export interface Handover {
  readonly wanted: RecordedObject;
  readonly live: LiveObject;
  /** The existing fields that the next `pulumi up` drops or changes, as `drops spec.x`. */
  readonly losses: readonly string[];
  /** Why it cannot be taken over, with the fix. */
  readonly obstacle?: string;
}

const INSTALLER = /^(helm|kubectl|before-first-apply|flotilla\/)/;
const DRY_RUN = { dryRun: "All" };
const MOST_TRIES = 5;

/** Added fields are left out, and so are all values, which may be secret. */
export function lossesBetween(live: unknown, wanted: unknown): string[] {
  return differences(live, wanted, { ignoreOrder: true })
    .filter(({ before }) => before !== undefined)
    .map(({ path, after }) => `${after === undefined ? "drops" : "changes"} ${formatPath(path)}`);
}

/** Other tools also label namespaces and nodes, so only Flotilla's own fields are taken over there. */
function isShared(wanted: RecordedObject): boolean {
  return isPatch(wanted) || qualifiedKind(wanted.inputs) === "Namespace";
}

function handedOver(
  wanted: RecordedObject,
  { manager, subresource }: ManagedFields,
  { fromManager = [] }: Consent,
): boolean {
  if (subresource) return false;
  return isShared(wanted) ? manager.startsWith("flotilla/") : INSTALLER.test(manager) || fromManager.includes(manager);
}

/** The object without its status and without the metadata of the server and its controllers. */
function declaredPart({ status: _, metadata, ...body }: LiveObject, kept: readonly ManagedFields[]): PlainObject {
  const ours = (part: "labels" | "annotations"): PlainObject =>
    Object.fromEntries(
      Object.entries(metadata[part] ?? {}).filter(
        ([key]) =>
          key !== "deprecated.daemonset.template.generation" &&
          !kept.some(({ fieldsV1 }) => valueAt(fieldsV1, ["f:metadata", `f:${part}`, `f:${key}`])),
      ),
    );
  return { metadata: { labels: ours("labels"), annotations: ours("annotations") }, ...body };
}

/** Managers that would lose a field to our apply, which `pulumi up` would report as a conflict. */
async function rivals(
  client: KubeClient,
  { inputs }: RecordedObject,
  kept: readonly ManagedFields[],
): Promise<string[]> {
  if (kept.every(({ subresource }) => subresource)) return [];
  const applied = await client.apply(inputs, { ...DRY_RUN, force: "true", fieldManager: managerOf(inputs) });
  const after = applied?.metadata.managedFields ?? [];
  const isIntact = (old: ManagedFields): boolean =>
    after.some(({ manager, fieldsV1 }) => manager === old.manager && isDeepStrictEqual(fieldsV1, old.fieldsV1));
  return kept.filter((old) => !isIntact(old)).map(({ manager }) => manager);
}

async function rehearse(
  client: KubeClient,
  wanted: RecordedObject,
  live: LiveObject,
  consent: Consent,
): Promise<Omit<Handover, "wanted" | "live">> {
  const inputs = asRehearsed(wanted, live);
  if (isShared(wanted)) {
    const { labels, annotations } = live.metadata;
    const before = { metadata: { labels, annotations } };
    return { losses: lossesBetween(before, deepMerge<unknown>(before, inputs)) };
  }
  const kept = (live.metadata.managedFields ?? []).filter((entry) => !handedOver(wanted, entry, consent));
  // A dry-run replacement fills in the server's defaults, and fails if an immutable field would change.
  const replacement = { ...inputs, metadata: { ...inputs.metadata, resourceVersion: live.metadata.resourceVersion } };
  const after = (await client.replace(replacement, DRY_RUN)) ?? live;
  const [rival] = await rivals(client, { ...wanted, inputs }, kept);
  return {
    losses: [...lossesBetween(declaredPart(live, kept), declaredPart(after, kept)), ...unseenChanges(wanted, live)],
    obstacle:
      rival && `${rival} also manages some of its fields. Stop it from doing so, then add: --from-manager ${rival}`,
  };
}

/** Repeats `attempt` on the newest version of the object, since its controller may write it meanwhile. */
async function onNewest<T>(
  client: KubeClient,
  wanted: Manifest,
  attempt: (live: LiveObject) => Promise<T>,
): Promise<T | undefined> {
  for (let tries = 1; ; tries++) {
    const live = await client.get(referenceTo(wanted));
    try {
      return live && (await attempt(live));
    } catch (cause) {
      if (!(cause instanceof RefusedError && cause.status === 409) || tries === MOST_TRIES) throw cause;
    }
  }
}

/** Works out a take-over with dry runs alone. */
export async function planHandover(
  client: KubeClient,
  wanted: RecordedObject,
  live: LiveObject,
  consent: Consent,
): Promise<Handover> {
  const owner = ownerOf(live);
  if (owner && !sameOwner(wanted.inputs, live) && owner.stack !== consent.fromStack) {
    const obstacle = `It belongs to ${describeOwner(live)}. If that stack no longer manages it, add: --from-stack ${owner.stack}`;
    return { wanted, live, losses: [], obstacle };
  }
  try {
    const outcome = await onNewest(client, wanted.inputs, (newest) => rehearse(client, wanted, newest, consent));
    return { wanted, live, losses: [], ...outcome };
  } catch (cause) {
    if (!(cause instanceof RefusedError && cause.status === 422)) throw cause;
    const fields = [...cause.message.matchAll(/([\w.[\]]+): (?:Invalid value|Forbidden)/g)].map(([, field]) => field);
    const obstacle = `Its ${[...new Set(fields)].join(" and ") || "spec"} differs from the stack's, and cannot change. Set ${isAddition(wanted) ? "the manifest" : "the component's keys"} to match, or delete the object.`;
    return { wanted, live, losses: [], obstacle };
  }
}

/**
 * Adds the stack's owner marks, and gives the installer's fields to our field manager as if it had applied them.
 * The next apply then drops those that it does not repeat, and the object keeps its UID.
 */
export async function handOver(client: KubeClient, { wanted }: Handover, consent: Consent): Promise<void> {
  const { apiVersion, metadata } = wanted.inputs;
  const manager = managerOf(wanted.inputs);
  const gather = (extra: PlainObject) => (live: LiveObject) => {
    const entries = live.metadata.managedFields ?? [];
    const fieldsV1 = entries
      .filter((entry) => handedOver(wanted, entry, consent))
      .reduce<PlainObject>((all, entry) => deepMerge(all, entry.fieldsV1 ?? {}), {});
    const managedFields = [
      ...entries.filter((entry) => !handedOver(wanted, entry, consent)),
      { manager, operation: "Apply", apiVersion, fieldsType: "FieldsV1", fieldsV1 },
    ];
    const patch = { metadata: { ...extra, managedFields, resourceVersion: live.metadata.resourceVersion } };
    return client.patch(referenceTo(wanted.inputs), patch, { fieldManager: manager });
  };
  const annotations = { [PROJECT_ANNOTATION]: null, ...metadata.annotations };
  await onNewest(client, wanted.inputs, gather({ labels: metadata.labels, annotations }));
  // The server records that patch as a separate managedFields entry, which could conflict with an apply. Merge it too.
  await onNewest(client, wanted.inputs, gather({}));
}
