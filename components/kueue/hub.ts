import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { parseArgs, Scope, type ScopeSettings, withPatches } from "../common";
import { type HubSettings, hubArgs, type KueueAddonHubArgs } from "./args";
import { checkHub } from "./checks";
import { connectSpokes, type DirectDispatch, dispatchDirectly } from "./direct";
import { hubParts } from "./hub-manifests";
import { dispatchThroughOcm, type OcmDispatch } from "./ocm/dispatch";
import { poolsOf } from "./pools";
import { type ByName, type CustomResource, createQueues, PART, type Queues } from "./queues";
import { guardSubmissions } from "./submission";
import { createTenants, hubDuties } from "./tenants";

export const HUB_TYPE = "flotilla:index:KueueAddonHub";

/** The cluster on which users submit jobs. It sends each to the spokes that have quota in its queue, or runs it itself. */
export class KueueAddonHub extends pulumi.ComponentResource implements Queues {
  /** The tenant namespaces that it has made. They outlive it. */
  readonly namespaces: ByName<k8s.core.v1.Namespace>;
  /** In `direct` mode. */
  readonly direct?: DirectDispatch;
  /** In `ocm` mode. */
  readonly ocm?: OcmDispatch;
  /** By queue: the check that dispatches its jobs. */
  readonly admissionChecks: ByName<CustomResource>;
  readonly resourceFlavors: Queues["resourceFlavors"];
  readonly clusterQueues: Queues["clusterQueues"];
  readonly localQueues: Queues["localQueues"];
  readonly priorityClasses: Queues["priorityClasses"];

  constructor(name: string, args: KueueAddonHubArgs, opts?: pulumi.ComponentResourceOptions) {
    const settings = parseArgs(name, hubArgs, args, checkHub);
    super(HUB_TYPE, name, {}, withPatches(name, "kueue", settings, opts));
    const scope = new Scope(name, PART, settings, this);
    const pools = poolsOf(settings, settings.spokes);

    this.namespaces = createTenants(scope, settings, hubDuties(settings, pools));
    if (settings.mode === "ocm") {
      this.ocm = dispatchThroughOcm(scope, settings, pools);
      this.admissionChecks = this.ocm.admissionChecks;
    } else {
      this.direct = dispatchDirectly(scope, settings, pools);
      this.admissionChecks = this.direct.admissionChecks;
    }
    const queues = createQueues(scope, hubParts(settings, pools), this.namespaces, this.admissionChecks);
    this.resourceFlavors = queues.resourceFlavors;
    this.clusterQueues = queues.clusterQueues;
    this.localQueues = queues.localQueues;
    this.priorityClasses = queues.priorityClasses;
    guardSubmissions(scope, settings, pools);
    this.registerOutputs({});
  }
}

/**
 * Stands for a hub that another stack deploys, and holds its connections to this stack's spokes. It has the hub's type,
 * so a connection's URN is the same in either stack but for the stack's name.
 */
export class KueueRemoteHub extends pulumi.ComponentResource {
  constructor(
    name: string,
    settings: Pick<HubSettings, "namespace" | "spokes"> & ScopeSettings,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super(HUB_TYPE, name, {}, opts);
    connectSpokes(new Scope(name, PART, settings, this), settings.namespace, settings.spokes);
    this.registerOutputs({});
  }
}
