/** The hub's steps in `ocm` mode. The controller makes the kubeconfigs, MultiKueueClusters and MultiKueueConfigs. */
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Scope, Traits } from "../../common";
import { type HubSettings, ocmOf } from "../args";
import { dispatchCheck } from "../manifests";
import { type ByName, byName, type CustomResource, creator, owned, pick } from "../queues";
import type { Pool } from "../quotas";
import { createController } from "./controller";
import {
  ALL_SPOKES,
  addOnTemplate,
  clusterManagementAddOn,
  clusterSetBinding,
  groupPlacementName,
  groupsOf,
  placement,
  placementCheck,
  queuePlacementName,
} from "./manifests";

export interface OcmDispatch {
  readonly controller: k8s.apps.v1.Deployment;
  readonly addOn: CustomResource;
  /** By the first spoke of each group of like spokes. */
  readonly templates: ByName<CustomResource>;
  /** By queue. */
  readonly placements: ByName<CustomResource>;
  readonly placementChecks: ByName<CustomResource>;
  readonly admissionChecks: ByName<CustomResource>;
}

/** In the foreground, one spoke that is down would hold the delete up for good. */
const DELETE_IN_BACKGROUND = { "pulumi.com/deletionPropagationPolicy": "background" };

/** Groups form and dissolve as the spokes' quotas change. */
const OF_GROUP: Traits = { disposable: true };

export function dispatchThroughOcm(
  scope: Scope,
  parent: pulumi.Resource,
  settings: HubSettings,
  pools: readonly Pool[],
): OcmDispatch {
  const { namespace } = settings;
  const ocm = ocmOf(settings);
  const groups = groupsOf(settings);
  const create = creator(scope, parent);

  const controller = createController(scope, parent, namespace, ocm);
  const binding = ocm.bindClusterSet ? [create("cluster-set-binding", clusterSetBinding(namespace, ocm))] : [];
  const place = (child: string, name: string, spokes: readonly string[], traits?: Traits): CustomResource =>
    create(child, placement({ name, namespace }, ocm, spokes), binding, traits);

  const templates = byName(groups, (group) => [
    group.name,
    create(`template/${group.name}`, addOnTemplate(group), [], OF_GROUP),
  ]);
  const installPlacements = [
    place("placement", ALL_SPOKES, Object.keys(settings.spokes).sort()),
    ...groups.map((group) => place(`group-placement/${group.name}`, groupPlacementName(group), group.spokes, OF_GROUP)),
  ];
  const addOn = new k8s.apiextensions.CustomResource(
    scope.id("add-on"),
    owned(scope, clusterManagementAddOn(namespace, groups), DELETE_IN_BACKGROUND),
    { parent, dependsOn: [...Object.values(templates), ...installPlacements] },
  );

  const placements = byName(pools, ({ name, spokes }) => [
    name,
    place(`queue-placement/${name}`, queuePlacementName(name), spokes),
  ]);
  // The controller holds each of these with a finalizer, and so must outlast them.
  const placementChecks = byName(pools, ({ name }) => [
    name,
    create(`placement-check/${name}`, placementCheck(name), [controller, ...pick(placements, [name])]),
  ]);
  const admissionChecks = byName(pools, ({ name }) => [
    name,
    create(`admission-check/${name}`, dispatchCheck(name, queuePlacementName(name)), [
      addOn,
      ...pick(placementChecks, [name]),
    ]),
  ]);

  return { controller, addOn, templates, placements, placementChecks, admissionChecks };
}
