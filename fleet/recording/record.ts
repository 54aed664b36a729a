import { setImmediate } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import {
  isDeferred,
  isPlainObject,
  knownValueOf,
  type PlainObject,
  placeholder,
  sortedEntries,
  traitsOf,
  UserError,
  valueAt,
} from "../../components/common";
import { RECORDING_VERSION, type RecordedResource, type Recording } from "./recording";
import { unrecordable, unregistered } from "./unregistered";

const PASSWORD = "random:index/randomPassword:RandomPassword";
const TOKEN_SECRET = "kubernetes.io/service-account-token";

/** Each Output holds kilobytes of promises until there is a pause in which they can settle. */
const RESOURCES_BETWEEN_PAUSES = 1000;

/** Placeholders for the only outputs that other resources read: a password, and a service account's token. */
function outputsOf({ type, name, props }: pulumi.ResourceTransformationArgs): PlainObject | undefined {
  const ofCluster = (...parts: string[]): string => placeholder(name.split("/")[0] ?? "", ...parts);
  if (type === PASSWORD) {
    const { credential = "", generation = "", ...others } = props.keepers as Record<string, string>;
    const result = ofCluster(credential, generation, ...sortedEntries(others).map(([, value]) => value));
    return { result: pulumi.secret(result) };
  }
  if (type !== "kubernetes:core/v1:Secret" || props.type !== TOKEN_SECRET) return undefined;
  const encoded = (what: string): string => btoa(ofCluster(String(valueAt(props, ["metadata", "name"])), what));
  return { data: pulumi.secret({ token: encoded("token"), "ca.crt": encoded("ca") }) };
}

/** The places in a copy that wait for an Output's value. */
type Pending = { readonly target: PlainObject; readonly key: string | number; readonly value: unknown }[];

/** A copy of `value` without `undefined`. Each Output in it is left to `fill`. */
function copyInto(target: PlainObject, key: string | number, value: unknown, pending: Pending): void {
  if (value === undefined) return;
  if (Array.isArray(value)) {
    const copy = [] as unknown as PlainObject;
    for (let index = 0; index < value.length; index++) copyInto(copy, index, value[index], pending);
    target[key] = copy;
  } else if (isPlainObject(value)) {
    const copy: PlainObject = {};
    for (const inner in value) copyInto(copy, inner, value[inner], pending);
    target[key] = copy;
  } else if (typeof value === "object" && isDeferred(value)) {
    // Holds the key's place, so that order does not depend on timing.
    target[key] = null;
    pending.push({ target, key, value });
  } else {
    target[key] = value;
  }
}

async function fill(pending: Pending): Promise<void> {
  for (const { target, key, value } of pending) {
    const known = await knownValueOf(pulumi.Output.isInstance(value) ? value : pulumi.output(value));
    if (!known) throw unrecordable(`the input ${key}`, "only a real run knows its value", "Pass a plain value.");
    if (known.value === undefined) delete target[key];
    else copyInto(target, key, known.value, pending);
  }
  pending.length = 0;
}

/** A copy with each Output's value in its place, as the recording has it. */
export async function resolved<T>(value: T): Promise<T> {
  const [holder, pending]: [PlainObject, Pending] = [{}, []];
  copyInto(holder, "value", value, pending);
  await fill(pending);
  return holder.value as T;
}

/**
 * Constructs resources without registering them, and returns their inputs and options in that order. Each of the
 * `steps` must make whole components. A running program may record its own stack only.
 */
export async function record(stack: string, steps: Iterator<unknown>, project: string): Promise<Recording> {
  // Components ask Pulumi for the names of the stack and the project, and offline only mocks can set them.
  if (process.env.PULUMI_NODEJS_MONITOR) {
    // Mocks would cut a running program off from its engine, which would then delete everything.
    if (pulumi.getStack() !== stack) {
      throw new UserError(
        `A program that runs stack ${pulumi.getStack()} cannot plan stack ${stack}. Pass its own name.`,
      );
    }
  } else if (pulumi.getStack() !== stack || pulumi.getProject() !== project) {
    await pulumi.runtime.setMocks({ newResource: () => ({ id: "", state: {} }), call: () => ({}) }, project, stack);
  }
  const names = new WeakMap<object, string>();
  const resources: RecordedResource[] = [];
  const pending: Pending = [];
  const withoutRegistering = unregistered((args) => {
    const { resource, type, name, props, opts } = args;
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
    const entry: PlainObject = { type, name, parent: opts.parent && names.get(opts.parent) };
    copyInto(entry, "inputs", props, pending);
    copyInto(entry, "options", options, pending);
    copyInto(entry, "traits", traitsOf(opts), pending);
    resources.push(entry as unknown as RecordedResource);
    return outputsOf(args);
  });
  const advance = (until: number): boolean => {
    while (resources.length < until) if (steps.next().done) return false;
    return true;
  };
  for (let hasMore = true; hasMore; ) {
    hasMore = withoutRegistering(() => advance(resources.length + RESOURCES_BETWEEN_PAUSES));
    await fill(pending);
    // A child that is made asynchronously fails now, and not after the recording has been used.
    await setImmediate();
  }
  return { version: RECORDING_VERSION, stack, resources };
}
