/** The hub's steps in `ocm` mode. The controller makes the kubeconfigs, MultiKueueClusters and MultiKueueConfigs. */
import type * as k8s from "@pulumi/kubernetes";
import type { Scope, Traits } from "../../common";
import { type HubSettings, ocmOf } from "../args";
import { dispatchCheck } from "../manifests";
import { type ByName, byName, type CustomResource, createObject, pick } from "../queues";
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

/** A foreground delete would never finish while one spoke is down. */
const DELETE_IN_BACKGROUND = { "pulumi.com/deletionPropagationPolicy": "background" };

/** Groups form and dissolve as the spokes' quotas change. */
const OF_GROUP: Traits = { disposable: true };

export function dispatchThroughOcm(scope: Scope, settings: HubSettings, pools: readonly Pool[]): OcmDispatch {
  const { namespace } = settings;
  const ocm = ocmOf(settings);
  const groups = groupsOf(settings);

  const controller = createController(scope, namespace, ocm);
  const binding = ocm.bindClusterSet
    ? [createObject(scope, "cluster-set-binding", clusterSetBinding(namespace, ocm))]
    : [];
  const place = (child: string, name: string, spokes: readonly string[], traits?: Traits): CustomResource =>
    createObject(scope, child, placement({ name, namespace }, ocm, spokes), { after: binding, traits });

  const templates = byName(groups, (group) =>
    createObject(scope, `template/${group.name}`, addOnTemplate(group), { traits: OF_GROUP }),
  );
  const installPlacements = [
    place("placement", ALL_SPOKES, Object.keys(settings.spokes).sort()),
    ...groups.map((group) => place(`group-placement/${group.name}`, groupPlacementName(group), group.spokes, OF_GROUP)),
  ];
  const addOn = createObject(scope, "add-on", clusterManagementAddOn(namespace, groups), {
    after: [...Object.values(templates), ...installPlacements],
    annotations: DELETE_IN_BACKGROUND,
  });

  const placements = byName(pools, ({ name, spokes }) =>
    place(`queue-placement/${name}`, queuePlacementName(name), spokes),
  );
  // The controller removes the finalizer of each of these, so it must be deleted after them.
  const placementChecks = byName(pools, ({ name }) => {
    const after = [controller, ...pick(placements, [name])];
    return createObject(scope, `placement-check/${name}`, placementCheck(name), { after });
  });
  const admissionChecks = byName(pools, ({ name }) => {
    const after = [addOn, ...pick(placementChecks, [name])];
    return createObject(scope, `admission-check/${name}`, dispatchCheck(name, queuePlacementName(name)), { after });
  });

  return { controller, addOn, templates, placements, placementChecks, admissionChecks };
}
