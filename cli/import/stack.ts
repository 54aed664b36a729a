/** Finishes a draft so that it deploys what came in. What has no key goes under the cluster's `patches` or `objects`. */
import {
  canonical,
  formatPath,
  isError,
  type Path,
  type PlainObject,
  type Problem,
  parse,
  shortName,
  startsWith,
  unlessEmpty,
  without,
} from "../../components/common";
import { checkShared, narrow, resourceNamesOf, sharesOf, workerParts } from "../../components/kueue";
import { needsListing } from "../../fleet/features/kueue/check";
import { clusterSettings, fleetSettings } from "../../fleet/features/kueue/schema";
import { describeObject } from "../../fleet/recording/recording";
import type { Draft } from "./draft";
import type { KueueObject, Note } from "./select";

const OWN_LABEL = "app.kubernetes.io/part-of";

function errorsIn(shared: unknown): Problem[] {
  const { value, problems } = parse(fleetSettings, shared);
  return [...problems, ...(value ? checkShared(value) : [])].filter(isError);
}

/** The fields that a stack refuses though Kueue takes them: unknown ones, idle ones, and those that need an idle one. */
function refusedFields({ shared }: Draft): Path[] {
  const first = errorsIn(shared);
  const own = first.filter(({ code }) => code === "no-effect" || code === "unknown-key").map(({ path }) => path);
  const isNew = ({ path }: Problem): boolean => !first.some((each) => formatPath(each.path) === formatPath(path));
  // Such an error points at the one field of a map.
  const following = errorsIn(without(shared, own))
    .filter(isNew)
    .map(({ path }) => path.slice(0, -1));
  return [...own, ...following];
}

function entryName({ kind, metadata: { name, namespace } }: KueueObject): string {
  return shortName([kind.toLowerCase(), namespace, name].filter(Boolean).join("-").replaceAll(".", "--"));
}

/** `keys` are those of its spec that its entry cannot hold. */
function patchFor(object: KueueObject, keys: readonly string[], note: Note): [string, PlainObject][] {
  const { kind, metadata, spec = {} } = object;
  const { name, namespace, labels: { [OWN_LABEL]: partOf = "kueue", ...labels } = {}, annotations } = metadata;
  if (partOf !== "kueue") note(`Left out the label ${OWN_LABEL} of ${describeObject(object)}. Flotilla sets its own.`);
  for (const key of keys)
    note(
      `${key} of ${describeObject(object)} is kept by a patch. Flotilla does not know all of it, or it has no effect.`,
    );
  const merge = canonical({
    metadata: unlessEmpty(canonical({ labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) })),
    spec: unlessEmpty(Object.fromEntries(keys.map((key) => [key, spec[key]]))),
  });
  return unlessEmpty(merge) ? [[entryName(object), { target: canonical({ kind, name, namespace }), merge }]] : [];
}

/** By the innermost entry that holds each, the key that it is in. */
function keysByObject({ entries }: Draft, fields: readonly Path[]): Map<KueueObject, string[]> {
  const innermostFirst = [...entries].sort(([, one], [, other]) => other.length - one.length);
  const keys = new Map<KueueObject, string[]>();
  for (const field of fields) {
    const [object, entry] = innermostFirst.find(([, path]) => startsWith(field, path)) ?? [];
    if (object && entry) keys.set(object, [...new Set([...(keys.get(object) ?? []), String(field[entry.length])])]);
  }
  return keys;
}

function withoutEmpty(map: unknown): PlainObject {
  return Object.fromEntries(
    Object.entries(map as PlainObject).filter(([, value]) => typeof value !== "object" || unlessEmpty(value ?? {})),
  );
}

/** `cluster` lacks only its context. */
export function finish(
  draft: Draft,
  objects: readonly KueueObject[],
  note: Note,
): { kueue?: PlainObject; cluster: PlainObject } {
  const fields = refusedFields(draft);
  const shared = without(draft.shared, fields);
  const [settings, capacity] = [parse(fleetSettings, shared), parse(clusterSettings, draft.capacity)];
  const own = settings.value && capacity.value && narrow(settings.value, capacity.value);
  const shares = own ? sharesOf(own, own.quotas) : [];
  const made = new Set(
    (own && shares.length > 0 ? workerParts(own) : []).map(({ manifest }) => describeObject(manifest)),
  );
  // With a fault, there is no telling what is made. The check of the whole stack then names the fault.
  const isFaulty = [...settings.problems, ...capacity.problems].some(isError);
  const spare = isFaulty ? [] : objects.filter((each) => !made.has(describeObject(each)));
  for (const each of spare) note(`${describeObject(each)} is under objects, because no queue with quota uses it.`);
  const keys = keysByObject(draft, fields);
  const unused = [...draft.entries].filter(([each]) => spare.includes(each)).map(([, path]) => path);
  const hasQueues = isFaulty || shares.length > 0;
  const externalResources = resourceNamesOf(shares).filter(needsListing);
  return {
    kueue: hasQueues ? withoutEmpty(without(shared, unused)) : undefined,
    cluster: withoutEmpty({
      kueue: hasQueues ? withoutEmpty({ ...draft.capacity, externalResources }) : {},
      patches: Object.fromEntries(
        objects.filter((each) => !spare.includes(each)).flatMap((each) => patchFor(each, keys.get(each) ?? [], note)),
      ),
      objects: Object.fromEntries(spare.map((each) => [entryName(each), each])),
    }),
  };
}
