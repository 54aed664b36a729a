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
  USUAL_PROJECT,
  UserError,
  valueAt,
} from "../../components/common";
import { RECORDING_VERSION, type RecordedResource, type Recording } from "./recording";
import { unrecordable, withoutRegistering } from "./unregistered";

const PASSWORD = "random:index/randomPassword:RandomPassword";
const TOKEN_SECRET = "kubernetes.io/service-account-token";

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

/** A copy of `value` without `undefined`. Each Output in it is filled in once its promise in `pending` is done. */
function copyInto(target: PlainObject, key: string | number, value: unknown, pending: Promise<unknown>[]): void {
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
    pending.push(
      knownValueOf(pulumi.output(value)).then((known) => {
        if (!known) throw unrecordable(`the input ${key}`, "only a real run knows its value", "Pass a plain value.");
        if (known.value === undefined) delete target[key];
        else copyInto(target, key, known.value, pending);
      }),
    );
  } else {
    target[key] = value;
  }
}

/** A copy with each Output's value in its place, as the recording has it. */
export async function resolved<T>(value: T): Promise<T> {
  const [holder, pending]: [PlainObject, Promise<unknown>[]] = [{}, []];
  copyInto(holder, "value", value, pending);
  await Promise.all(pending);
  return holder.value as T;
}

/**
 * Constructs resources without registering them, and returns their inputs and options in that order. `build` must be
 * synchronous. A running program may record its own stack only.
 */
export async function record(stack: string, build: () => unknown, project = USUAL_PROJECT): Promise<Recording> {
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
  const names = new Map<unknown, string>();
  const resources: RecordedResource[] = [];
  const pending: Promise<unknown>[] = [];
  withoutRegistering(build, (args) => {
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
    const entry: PlainObject = { type, name, parent: names.get(opts.parent) };
    copyInto(entry, "inputs", props, pending);
    copyInto(entry, "options", options, pending);
    copyInto(entry, "traits", traitsOf(opts), pending);
    resources.push(entry as unknown as RecordedResource);
    return outputsOf(args);
  });
  await Promise.all(pending);
  // A child that is made asynchronously fails now, and not after the recording has been used.
  await setImmediate();
  return { version: RECORDING_VERSION, stack, resources };
}
