import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import {
  type ContainerImage,
  containerImage,
  IMAGES,
  type ImageName,
  type ImageSettings,
  imageSettingsFor,
  type PinnedImage,
} from "./images";
import { patches } from "./patches/schema";
import { readinessPolicy } from "./readiness";
import { dnsLabel } from "./schema";
import { workloadOptions } from "./workload-options";

export const STACK_ANNOTATION = "flotilla/stack";
/** Tells apart stacks of one name. It is left out for `USUAL_PROJECT`. */
export const PROJECT_ANNOTATION = "flotilla/project";
export const USUAL_PROJECT = "flotilla";
export const CLUSTER_ANNOTATION = "flotilla/cluster";
export const MANAGER_ANNOTATION = "pulumi.com/patchFieldManager";
export const MANAGED_BY = { "app.kubernetes.io/managed-by": "flotilla" } as const;

/** What every component takes besides its own settings. In a fleet, they come from the cluster's entry. */
export const scopeShape = {
  clusterId: dnsLabel.default("default").describe("Names the cluster in each object's owner and field manager."),
  owner: z
    .string()
    .min(1)
    .optional()
    .describe("Names the stack in each object's owner and field manager. By default the running one."),
  images: imageSettingsFor(IMAGES).prefault({}).describe("A mirror, pull secrets and changes to single images."),
  workloadDefaults: workloadOptions.prefault({}).describe("Workload options beneath the component's own."),
  readiness: readinessPolicy.prefault({}).describe("How long to wait for workloads, and whether dead nodes count."),
  patches: patches.optional(),
  logWarnings: z.boolean().default(true).describe("Whether the constructor logs its warnings."),
};

export type ScopeSettings = Omit<z.output<z.ZodObject<typeof scopeShape>>, "images"> & { images: ImageSettings };

export interface ObjectName {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

export interface Metadata extends ObjectName {
  readonly labels: Record<string, string>;
  readonly annotations: Record<string, string>;
}

/** The options of what may hold a user's data: CRDs, namespaces and volumes. */
export const RETAINED = { retainOnDelete: true } as const;

/**
 * Fixed, so that a killed run leaves no stray owner. It holds the stack and the cluster, so that a context which
 * leads to the wrong cluster conflicts instead of overwriting. Kubernetes allows 128 characters.
 */
export function fieldManager(stack: string, clusterId: string): string {
  return `flotilla/${clusterId}/${stack}`.slice(0, 128);
}

/** One component on one cluster: what its manifests need to know besides its own settings. */
export class Scope {
  private readonly project = pulumi.getProject();

  /** `name` is the component's logical name, `part` its objects' `part-of` label, and `parent` the component. */
  constructor(
    readonly name: string,
    private readonly part: string,
    readonly settings: ScopeSettings,
    private readonly parent?: pulumi.Resource,
  ) {}

  /** The stack that its objects name as their owner. */
  get stack(): string {
    return this.settings.owner ?? pulumi.getStack();
  }

  /** The options of a child that is created after these resources. */
  after(...resources: readonly (pulumi.Resource | undefined)[]): pulumi.CustomResourceOptions {
    return { parent: this.parent, dependsOn: resources.filter((resource) => resource !== undefined) };
  }

  /** A child's logical name. It is public API: changing one replaces the resource. */
  id(child: string): string {
    return `${this.name}/${child}`;
  }

  labels(): Record<string, string> {
    return { "app.kubernetes.io/part-of": this.part, ...MANAGED_BY };
  }

  /** Every object's metadata comes from here, so that each says who owns it. */
  metadata({ name, namespace, labels, annotations }: ObjectName): Metadata {
    return {
      name,
      namespace,
      labels: { ...this.labels(), ...labels },
      annotations: {
        ...annotations,
        [STACK_ANNOTATION]: this.stack,
        ...(this.project !== USUAL_PROJECT && { [PROJECT_ANNOTATION]: this.project }),
        [CLUSTER_ANNOTATION]: this.settings.clusterId,
        [MANAGER_ANNOTATION]: fieldManager(this.stack, this.settings.clusterId),
      },
    };
  }

  /** Spread this into a container. `pinned` is for a feature's own image, or one that follows a setting. */
  image(name: ImageName): ContainerImage;
  image(name: string, pinned: PinnedImage): ContainerImage;
  image(name: string, pinned: PinnedImage = IMAGES[name as ImageName]): ContainerImage {
    return containerImage(this.settings.images, name, pinned);
  }
}
