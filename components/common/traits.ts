/** What a resource means to a fleet. Traits travel in its Pulumi options, so they change no applied object. */
import type * as pulumi from "@pulumi/pulumi";
import type { PlainObject } from "./data";
import type { Path } from "./paths";

/** One value of a generated credential. */
export interface Rotation {
  /** Its key under `rotate`. */
  readonly credential: string;
  readonly generation: number;
}

/** The node labels that a workload gives where it finds the hardware. */
export interface FoundLabels {
  readonly program: string;
  /** Nobody else is expected to set a label that starts so. */
  readonly prefix: string;
  /** Regular expressions. Each key that it can set matches one of them whole. */
  readonly patterns: readonly string[];
  /** What a node with an NVIDIA GPU gets. */
  readonly onGpu: Readonly<Record<string, string>>;
}

/** What is known of a Helm release without its chart: one program, which is upgraded one minor version at a time. */
export interface Installed {
  readonly program: string;
  /** The API group that it serves. */
  readonly apiGroup: string;
  /** A CRD that shows that the program is on a cluster, however it came there. */
  readonly crd: string;
  /** The labels of each of its objects, however they were installed. */
  readonly labels: Readonly<Record<string, string>>;
  /** Its Deployment, with as much of the pod as follows from the values. */
  readonly deployment: PlainObject;
  /** The kinds that its webhooks refuse while it starts, as `Job.batch`. `Pod.` stands for every workload too. */
  readonly guards: readonly string[];
  /** Completes "To leave it as it is, ...". */
  readonly optOut: string;
}

export interface Traits {
  /** A rotation, a re-run or an ordinary change replaces or deletes it by design, so it is never protected. */
  readonly disposable?: boolean;
  /** The id of another cluster, for whose sake it exists. It is protected only while that cluster is too. */
  readonly heldFor?: string;
  /** The credential that it generates. */
  readonly rotation?: Rotation;
  /** Later waves wait for it. It must not depend on another cluster, or two waves could wait for each other. */
  readonly awaited?: boolean;
  /** What users notice while its pods are replaced, in Markdown. */
  readonly interrupts?: string;
  /** Replaces `interrupts` on the hub. */
  readonly interruptsOnHub?: string;
  /** A ConfigMap with a file `<node>.yaml` for each node. A pod of this DaemonSet restarts when its own changes. */
  readonly watchesNodeFiles?: {
    /** The ConfigMap's logical name. */
    readonly resource: string;
    /** What one file is to its node, as `description`. */
    readonly what: string;
    /** Replaces `interrupts` if nothing else restarts the pods. */
    readonly interrupts: string;
  };
  /** The name by which the hub's objects know this resource's cluster. */
  readonly knownAs?: string;
  /** A DaemonSet that may rightly have no pod. With `unforeseen`, the stack cannot even say which nodes get one. */
  readonly standsBy?: true | "unforeseen";
  /** Labels that nodes get once this workload runs. */
  readonly bringsLabels?: {
    readonly labels: Readonly<Record<string, string>>;
    /** Only for nodes on which that label has one of these values. `""` stands for no value. */
    readonly where?: { readonly label: string; readonly values: readonly string[] };
    /** Also for the nodes on which it does not run. */
    readonly everywhere?: boolean;
  };
  readonly findsLabels?: FoundLabels;
  readonly installs?: Installed;
  /** Other components come after it if they need it, and do not require it of the cluster. */
  readonly provides?: boolean;
  /** A namespace that is made if it is missing, and used as it is if somebody else has made it. */
  readonly mayExist?: boolean;
  /** Where the stack declares it, if that is not its component's key in its cluster. */
  readonly origin?: Path;
  /** The entry of `objects` or `charts` that it comes from. Several resources may share one. */
  readonly addition?: string;
  /** The path from that entry to its manifest, such as `["fromFile", 2]` for the third document of a file. */
  readonly within?: Path;
  /** The entries of `objects` or `charts` that must be ready first. Namespaces and CRDs wait for none. */
  readonly after?: readonly string[];
}

interface TraitOptions extends pulumi.ResourceOptions {
  readonly flotillaTraits?: Traits;
}

/** Spread this into a resource's options. */
export function withTraits(traits: Traits): TraitOptions {
  return { flotillaTraits: traits };
}

/** The same, for a DaemonSet, Deployment or StatefulSet. */
export function asWorkload(interrupts: string, traits?: Traits): TraitOptions {
  return withTraits({ awaited: true, interrupts, ...traits });
}

export function traitsOf({ flotillaTraits }: TraitOptions): Traits | undefined {
  return flotillaTraits;
}
