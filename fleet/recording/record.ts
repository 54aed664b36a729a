import * as pulumi from "@pulumi/pulumi";
import {
  isDeferred,
  isPlainObject,
  type PlainObject,
  placeholder,
  sortedEntries,
  valueAt,
} from "../../components/common";
import { RECORDING_VERSION, type RecordedResource, type Recording } from "./recording";

const PASSWORD = "random:index/randomPassword:RandomPassword";
const TOKEN_SECRET = "kubernetes.io/service-account-token";

/** The only resources whose outputs others read. The rest skip serialisation, which is most of a recording's cost. */
function hasOutputs(type: string, props: PlainObject): boolean {
  return type === PASSWORD || (type === "kubernetes:core/v1:Secret" && props.type === TOKEN_SECRET);
}

function mockOutputs({ type, name, inputs }: pulumi.runtime.MockResourceArgs): PlainObject {
  const [cluster = ""] = name.split("/");
  if (type === PASSWORD) {
    const { credential = "", generation = "", ...others } = inputs.keepers as Record<string, string>;
    return {
      ...inputs,
      result: placeholder(cluster, credential, generation, ...sortedEntries(others).map(([, value]) => value)),
    };
  }
  if (inputs.type !== TOKEN_SECRET) return {};
  const encoded = (what: string): string =>
    btoa(placeholder(cluster, String(valueAt(inputs, ["metadata", "name"])), what));
  return { ...inputs, data: { token: encoded("token"), "ca.crt": encoded("ca") } };
}

/** A copy of `value` without `undefined`. Each Output in it is filled in once its promise in `pending` is done. */
function copyInto(target: PlainObject, key: string | number, value: unknown, pending: Promise<unknown>[]): void {
  if (value === undefined) return;
  if (isDeferred(value)) {
    const resolved = new Promise((resolve) => pulumi.output(value).apply(resolve));
    // Holds the key's place, so that order does not depend on timing.
    target[key] = null;
    pending.push(
      resolved.then((plain) => {
        if (plain === undefined) delete target[key];
        else copyInto(target, key, plain, pending);
      }),
    );
  } else if (Array.isArray(value) || isPlainObject(value)) {
    const copy = (Array.isArray(value) ? [] : {}) as PlainObject;
    for (const [inner, item] of Object.entries(value)) copyInto(copy, inner, item, pending);
    target[key] = copy;
  } else {
    target[key] = value;
  }
}

/**
 * Constructs resources under Pulumi's mocks, and returns their inputs and options in that order. `build` must pass
 * the options on to its top resource. It takes this thread's Pulumi runtime over, so a running program must not call it.
 */
export async function record(
  stack: string,
  build: (opts: pulumi.ComponentResourceOptions) => unknown,
): Promise<Recording> {
  await pulumi.runtime.setMocks(
    { newResource: (args) => ({ id: args.name, state: mockOutputs(args) }), call: () => ({}) },
    "flotilla",
    stack,
  );
  const names = new Map<unknown, string>();
  const resources: RecordedResource[] = [];
  const pending: Promise<unknown>[] = [];
  const note: pulumi.ResourceTransformation = ({ resource, type, name, props, opts }) => {
    names.set(resource, name);
    const { retainOnDelete, protect, replaceOnChanges, ignoreChanges, deleteBeforeReplace } =
      opts as pulumi.CustomResourceOptions;
    const dependsOn = [opts.dependsOn ?? []].flat().flatMap((other) => names.get(other) ?? []);
    const { aliases } = opts;
    const options = {
      dependsOn,
      retainOnDelete,
      protect,
      replaceOnChanges,
      ignoreChanges,
      deleteBeforeReplace,
      aliases,
    };
    const entry: PlainObject = { type, name, parent: names.get(opts.parent) };
    copyInto(entry, "inputs", props, pending);
    copyInto(entry, "options", options, pending);
    resources.push(entry as unknown as RecordedResource);
    return { props: hasOutputs(type, props) ? props : {}, opts: { ...opts, dependsOn: undefined } };
  };
  const stackTraceLimit = Error.stackTraceLimit;
  // The SDK captures a stack trace for each resource and each promise.
  Error.stackTraceLimit = 0;
  try {
    build({ transformations: [note] });
    await Promise.all(pending);
    await pulumi.runtime.disconnect();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
  return { version: RECORDING_VERSION, stack, resources };
}
