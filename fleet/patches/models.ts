/** Kubernetes' types, from the models of its client. Each is loaded alone, since the whole client is slow to load. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

interface Model {
  readonly attributeTypeMap: readonly { readonly baseName: string; readonly type: string }[];
}

const loaded = new Map<string, ReadonlyMap<string, string> | undefined>();

function load(name: string): ReadonlyMap<string, string> | undefined {
  // By way of a model that exists, so that this throws if a later client keeps them elsewhere.
  const file = join(dirname(require.resolve("@kubernetes/client-node/dist/gen/models/V1Pod.js")), `${name}.js`);
  const model: Model | undefined = existsSync(file) ? require(file)[name] : undefined;
  return model && new Map(model.attributeTypeMap.map(({ baseName, type }) => [baseName, type]));
}

/** The type of each field of a model such as `V1Container`, as TypeScript writes it. */
export function fieldsOf(name: string): ReadonlyMap<string, string> | undefined {
  if (!loaded.has(name)) loaded.set(name, load(name));
  return loaded.get(name);
}
