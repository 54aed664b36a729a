import type * as pulumi from "@pulumi/pulumi";
import type { Images, NodeMarks, Pattern, Problem, Requirement, Warnings } from "../../components/common";
import type { KubeClient } from "../live/client";
import type { Cluster, ClusterWith, Keys, StackWith } from "../model";
import type { Manifest, RecordedObject } from "../recording/recording";
import type { Site } from "../site";
import type { Offers } from "./offers";

export interface Server {
  /** As in the kubeconfig. */
  readonly address: string;
  /** Such as `v1.34.3+k3s1`. */
  readonly version: string;
  readonly client: KubeClient;
}

/** A component on one cluster, and what it adds to that cluster's stack outputs. */
export interface Deployed<Component> {
  readonly component: Component;
  readonly outputs: Readonly<Record<string, pulumi.Input<unknown>>>;
}

/** By cluster name. */
export type PerCluster<Component> = ReadonlyMap<string, Deployed<Component>>;

export interface Deployment<Own extends Keys, Component> {
  readonly stack: StackWith<Own>;
  readonly cluster: ClusterWith<Own>;
  readonly site: Site;
  /** The component's logical name. */
  readonly name: string;
  /** The clusters so far, of those that the running stack deploys. The hub comes last. */
  readonly deployed: PerCluster<Component>;
}

/** The hub as its own stack last deployed it. */
export interface DeployedHub {
  /** Its entry in that stack's output `clusters`. Nothing before the first `up`. */
  readonly outputs: unknown;
  /** Gives an entry of that stack's `flotilla:secrets`. */
  secret(name: string): Promise<unknown>;
  /** By name, the API server in each one's kubeconfig, as far as that can be found. */
  addressesOf(clusters: readonly Cluster[]): Promise<ReadonlyMap<string, string>>;
}

/** What a group's stack makes on the hub for the sake of its own clusters. Each such object has the trait `heldFor`. */
export interface Attachment<Own extends Keys, Component> {
  isNeeded(stack: StackWith<Own>): boolean;
  /** Whether the hub's own stack has deployed what this builds on. */
  isReady(hubOutputs: unknown): boolean;
  /** True if that is about to change, so that the hub's stack must run before the groups'. */
  isOutdated?(stack: StackWith<Own>, hub: Pick<DeployedHub, "outputs" | "secret">): Promise<boolean>;
  checkServer?(stack: StackWith<Own>, hub: KubeClient): Promise<Problem[]>;
  /** In place of the feature's `deploy`, for the hub. */
  deploy(deployment: Deployment<Own, unknown>, hubOutputs: unknown): Component | undefined;
}

type OfCluster<Own extends Keys, Result> = (stack: StackWith<Own>, cluster: ClusterWith<Own>) => Result;

/**
 * All that a fleet knows of a component. Every path starts at the top of the stack. `check`, `credentials`, `nodeMarks`
 * and `offers` may get a stack with faulty parts left out, and must not throw on it.
 */
export interface Feature<Own extends Keys = Keys, Component = unknown, Need extends keyof Offers = keyof Offers> {
  /** As a heading of the reference. */
  readonly title: string;
  readonly keys: Own;
  /** Places in a cluster that hold text, so that `1.0` or `True` stays as it was typed. */
  readonly verbatim?: readonly Pattern[];
  /** Places in a cluster, or in the stack, that `check` parses itself, never taking a number for text. */
  readonly ownFormats?: readonly Pattern[];
  /** Places in a cluster, or in the stack, where `null` is a value, unless it removes an inherited one. */
  readonly keepsNull?: readonly Pattern[];
  readonly images?: Images;
  /** Every warning that its checks and requirements can give. Each code starts with the component's name. */
  readonly warnings?: Warnings;
  /** By key under `rotate`. */
  readonly credentials?: Readonly<Record<string, { description: string; isGenerated: OfCluster<Own, boolean> }>>;
  readonly needs?: readonly Need[];
  readonly offers?: {
    [Name in keyof Offers]?: (stack: StackWith<Own>, deployed: PerCluster<Component>) => Offers[Name];
  };
  /** Every problem of the component's settings, within and across clusters. */
  check?(stack: StackWith<Own>, needs: Pick<Offers, Need>): Problem[];
  /** The problems that show only once every component's objects on the cluster are known. */
  checkObjects?(
    stack: StackWith<Own>,
    cluster: ClusterWith<Own>,
    objects: readonly RecordedObject[],
    needs: Pick<Offers, Need>,
  ): Problem[];
  /** The problems that show only once the preflight has reached the cluster, besides unmet requirements. */
  checkServer?(stack: StackWith<Own>, cluster: ClusterWith<Own>, server: Server): Promise<Problem[]>;
  /** The problems that show only against the hub as it is deployed. */
  checkHubChange?(stack: StackWith<Own>, hub: DeployedHub): Promise<Problem[]>;
  readonly requirements?: OfCluster<Own, Requirement[]>;
  readonly nodeMarks?: OfCluster<Own, NodeMarks>;
  /** The objects that reach the cluster by way of the hub, and not through Pulumi. */
  readonly delivered?: OfCluster<Own, Manifest[]>;
  /** The keys that a retired cluster keeps. */
  whenRetired?(cluster: ClusterWith<Own>): Partial<ClusterWith<Own>>;
  /** Returns nothing for a cluster that does not use the component. */
  deploy(deployment: Deployment<Own, Component>, needs: Pick<Offers, Need>): Deployed<Component> | undefined;
  readonly attachment?: Attachment<Own, Component>;
  /** Makes what lies between clusters, once each has its component. */
  connect?(stack: StackWith<Own>, deployed: PerCluster<Component>): void;
}

export interface ListedFeature extends Feature {
  /** Its key in a cluster, which is also the name that it is exported under. */
  readonly key: string;
}
