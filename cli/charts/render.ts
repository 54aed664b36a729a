import { isPlainObject, mapValues, placeholder } from "../../components/common";
import { componentOf, type Manifest } from "../../fleet/recording/recording";
import type { RecordedRelease } from "../../fleet/recording/releases";

/** A template may generate a key. It would not be the cluster's, but it would look like it, and differ each time. */
function withPlaceholders(object: Manifest): object {
  if (object.kind !== "Secret") return object;
  const { data, stringData, ...rest } = object;
  const keys = Object.assign({}, ...[data, stringData].filter(isPlainObject));
  return { ...rest, stringData: mapValues(keys, (_, key) => placeholder("chart", object.metadata.name, key)) };
}

/**
 * Each file's name without its ending, and its documents. The values are a file of their own, since they are no object
 * and `helm --values` can read them so.
 */
export function filesOfRelease(release: RecordedRelease): (readonly [name: string, documents: readonly object[]])[] {
  const { inputs, contents } = release;
  const name = `${componentOf(release)}.${inputs.name}`;
  return [
    [`${name}_values`, [inputs.values ?? {}]],
    ...(contents ? [[name, contents.map((each) => withPlaceholders(each.inputs))] as const] : []),
  ];
}
