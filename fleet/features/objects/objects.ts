import * as pulumi from "@pulumi/pulumi";
import { apiGroupOf, RETAINED, Scope, type ScopeSettings, withTraits } from "../../../components/common";
import { type Manifest, podOf, qualifiedKind } from "../../recording/recording";
import type { Declared } from "./read";
import { SECRET_FIELDS, secretValues } from "./secrets";
import { waitingFor } from "./waiting";

const HOLD_DATA = ["CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim"];

export interface ObjectsArgs extends ScopeSettings {
  readonly declared: readonly Declared[];
  readonly secret: (name: string) => pulumi.Output<string>;
  /** The workloads without which pods have no network. */
  readonly podNetwork: readonly pulumi.Resource[];
}

/**
 * The version in the type is always `v1`. The provider applies the manifest's own, and with that one in the type,
 * Pulumi would answer a new version by applying the object under a new URN and then deleting it under the old.
 */
function typeOf(manifest: Manifest): string {
  return `kubernetes:${apiGroupOf(manifest) || "core"}/v1:${manifest.kind}`;
}

/** Such as `deployment.apps/team-a/web`. It holds nothing but the object's identity, for the same reason. */
function childNameOf(manifest: Manifest): string {
  const { kind, metadata } = manifest;
  const resource = [kind.toLowerCase(), apiGroupOf(manifest)].filter(Boolean).join(".");
  return [resource, metadata.namespace, metadata.name].filter(Boolean).join("/");
}

/** An object of any kind. The SDK's class for a kind would silently drop a misspelt top-level key. */
class UserObject extends pulumi.CustomResource {}

/** A user's own objects on one cluster. The plan orders them, among themselves and against the components. */
export class Objects extends pulumi.ComponentResource {
  /** By the end of the logical name, such as `deployment.apps/team-a/web`. */
  readonly resources: ReadonlyMap<string, pulumi.CustomResource>;

  constructor(name: string, args: ObjectsArgs, opts: pulumi.ComponentResourceOptions) {
    super("flotilla:fleet:Objects", name, {}, opts);
    const scope = new Scope(name, "objects", args, this);
    this.resources = new Map(args.declared.map((each) => [childNameOf(each.manifest), create(scope, args, each)]));
    this.registerOutputs({});
  }
}

function create(scope: Scope, args: ObjectsArgs, { manifest, entry, within, after }: Declared): pulumi.CustomResource {
  const kind = qualifiedKind(manifest);
  const waiting = waitingFor(manifest, args.readiness);
  const annotations = { ...waiting.annotations, ...manifest.metadata.annotations };
  const metadata = { ...manifest.metadata, ...scope.metadata({ ...manifest.metadata, annotations }) };
  const pod = podOf({ inputs: manifest });
  const inputs = { ...manifest, metadata, ...secretValues(manifest, args.secret) };
  return new UserObject(typeOf(manifest), scope.id(childNameOf(manifest)), inputs, {
    ...scope.after(...(pod && !pod.hostNetwork ? args.podNetwork : [])),
    ...(HOLD_DATA.includes(kind) && RETAINED),
    ...(kind === "Secret" && { additionalSecretOutputs: SECRET_FIELDS }),
    ...withTraits({
      addition: entry,
      within,
      after,
      ...(waiting.awaited && { awaited: true }),
      ...(kind === "Job" && { disposable: true }),
    }),
  });
}
