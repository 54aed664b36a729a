/**
 * Constructs resources without registering them. Pulumi's mocks would cost most of a command's time and memory, and
 * cannot run inside a running program. This leans on the insides of Pulumi's SDK, and it throws wherever it cannot do
 * what the SDK would.
 */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import { type PlainObject, UserError } from "../../components/common";

/** Gets each resource after its transformations, and returns those of its outputs that can be known. */
type Note = (resource: pulumi.ResourceTransformationArgs) => PlainObject | undefined;

export function unrecordable(name: string, cause: string, fix: string): UserError {
  return new UserError(`Flotilla cannot record ${name}: ${cause}.\n  ${fix}`);
}

function otherLayout(): UserError {
  const fix = "Use the version of @pulumi/pulumi in Flotilla's lock file, and report this.";
  return unrecordable("the stack", "this Pulumi SDK lays out its resource classes in another way", fix);
}

/** Reading what only a registered resource has is an error, and never gives `undefined`. */
function guard<T extends object>(resource: T, name: string, props: PlainObject): T {
  return new Proxy(resource, {
    get(target, key, receiver) {
      // The SDK reads this from the parent of each resource that it registers.
      if (key === "__transformations") {
        throw unrecordable(
          name,
          "it makes a child after its constructor has returned",
          "Make every child in the constructor.",
        );
      }
      if (key in target || !(key === "id" || key === "urn" || Object.hasOwn(props, key)))
        return Reflect.get(target, key, receiver);
      throw unrecordable(
        name,
        `its output ${String(key)} is read, which only a real run knows`,
        "Pass the plain value that it comes from.",
      );
    },
  });
}

/** A class that takes the place of `pulumi.Resource`. It runs the transformations as that does, and registers nothing. */
function standIn(note: Note): unknown {
  const transformationsOf = new WeakMap<object, readonly pulumi.ResourceTransformation[]>();
  return class {
    /** What `Resource.isInstance` looks for. */
    readonly __pulumiResource = true;
    /** Hides the method of a ComponentResource, which would tell the engine. */
    readonly registerOutputs = (): void => undefined;

    constructor(
      type: string,
      name: string,
      custom: boolean,
      props: PlainObject = {},
      opts: pulumi.ResourceOptions = {},
    ) {
      if (typeof type !== "string" || typeof custom !== "boolean" || typeof opts !== "object") throw otherLayout();
      const resource = guard(this, name, props) as unknown as pulumi.Resource;
      const inherited = opts.parent && transformationsOf.get(opts.parent);
      const transformations = [...(opts.transformations ?? []), ...(inherited ?? [])];
      transformationsOf.set(resource, transformations);
      let args: pulumi.ResourceTransformationArgs = { resource, type, name, props, opts };
      for (const transform of transformations) {
        const changed = transform(args);
        if (changed) args = { ...args, ...changed };
      }
      if (args.opts.transforms?.length) {
        throw unrecordable(name, "it has transforms, which only the engine runs", "Use transformations instead.");
      }
      Object.assign(this, note(args));
      // biome-ignore lint/correctness/noConstructorReturn: the subclasses must go on with the guarded object.
      return resource as unknown as this;
    }
  };
}

/**
 * Gives a function that runs `construct` without registering. `super()` calls whatever a class extends at that moment,
 * so for that one synchronous call they extend another.
 */
export function unregistered(note: Note): <T>(construct: () => T) => T {
  // By way of the providers' classes, in case npm has given either a copy of the SDK for itself.
  const customResources = [k8s.core.v1.ConfigMap, random.RandomPassword].map((each) => Object.getPrototypeOf(each));
  const bases = new Map(
    [pulumi.ComponentResource, ...customResources].map((each) => [each, Object.getPrototypeOf(each)]),
  );
  const isRoot = (base: { name: string }): boolean =>
    base.name === pulumi.Resource.name && Object.getPrototypeOf(base) === Function.prototype;
  if (![...bases.values()].every(isRoot)) throw otherLayout();
  const replacement = standIn(note) as object;
  return (construct) => {
    try {
      for (const each of bases.keys()) Object.setPrototypeOf(each, replacement);
      return construct();
    } finally {
      for (const [each, base] of bases) Object.setPrototypeOf(each, base);
    }
  };
}
