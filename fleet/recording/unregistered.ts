import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import type { PlainObject } from "../../components/common";

const transformationsOf = new WeakMap<object, readonly pulumi.ResourceTransformation[]>();

/** Takes the place of `pulumi.Resource`. It runs the transformations as that does, and then registers nothing. */
class Unregistered {
  /** What `Resource.isInstance` looks for. */
  readonly __pulumiResource = true;

  constructor(
    type: string,
    name: string,
    _custom: boolean,
    props: PlainObject = {},
    opts: pulumi.ResourceOptions = {},
  ) {
    const inherited = opts.parent && transformationsOf.get(opts.parent);
    const transformations = [...(opts.transformations ?? []), ...(inherited ?? [])];
    transformationsOf.set(this, transformations);
    // Hides the method of a ComponentResource, which would tell the engine.
    Object.defineProperty(this, "registerOutputs", { value: () => undefined });
    let args: pulumi.ResourceTransformationArgs = {
      resource: this as unknown as pulumi.Resource,
      type,
      name,
      props,
      opts,
    };
    for (const transform of transformations) args = { ...args, ...transform(args) };
  }
}

/**
 * Runs `construct`, in which each `new` resource runs its own class's constructor but reaches no engine and has no
 * outputs. Pulumi's mocks would cost most of a command's time and memory, and cannot run inside a running program.
 *
 * `super()` calls whatever a class extends at that moment, so for this one synchronous call they extend another.
 */
export function withoutRegistering(construct: () => unknown): void {
  // By way of the providers' classes, in case npm has given either a copy of the SDK for itself.
  const customResources = [k8s.core.v1.ConfigMap, random.RandomPassword].map((each) => Object.getPrototypeOf(each));
  const bases = new Map(
    [pulumi.ComponentResource, ...customResources].map((each) => [each, Object.getPrototypeOf(each)]),
  );
  try {
    for (const each of bases.keys()) Object.setPrototypeOf(each, Unregistered);
    construct();
  } finally {
    for (const [each, base] of bases) Object.setPrototypeOf(each, base);
  }
}
