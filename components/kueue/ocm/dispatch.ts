/** The hub's steps in `ocm` mode. The controller makes the kubeconfigs, MultiKueueClusters and MultiKueueConfigs. */
import type * as k8s from "@pulumi/kubernetes";
import { mapValues, type Scope, type Traits } from "../../common";
import { type HubSettings, ocmOf } from "../args";
import { dispatchCheck, dispatchChild } from "../hub-manifests";
import type { Pool } from "../pools";
import { type ByName, byName, type CustomResource, createObject, pick } from "../queues";
import { createController } from "./controller";
import {
  ALL_SPOKES,
  addOnTemplate,
  clusterManagementAddOn,
  clusterSetBinding,
  placement,
  placementCheck,
  queuePlacementName,
  spokePlacementName,
} from "./manifests";

export interface OcmDispatch {
  readonly controller: k8s.apps.v1.Deployment;
  readonly addOn: CustomResource;
  /** By spoke. */
  readonly templates: ByName<CustomResource>;
  /** By queue. */
  readonly placements: ByName<CustomResource>;
  readonly placementChecks: ByName<CustomResource>;
  readonly admissionChecks: ByName<CustomResource>;
}

/** A foreground delete would never finish while one spoke is down. */
const DELETE_IN_BACKGROUND = { "pulumi.com/deletionPropagationPolicy": "background" };

/** These go with their spoke. Its queues are deleted by the change to the add-on, which protection cannot stop. */
const OF_SPOKE: Traits = { disposable: true };

export function dispatchThroughOcm(scope: Scope, settings: HubSettings, pools: readonly Pool[]): OcmDispatch {
  const { namespace } = settings;
  const ocm = ocmOf(settings);
  const spokeNames = Object.keys(settings.spokes).sort();

  const controller = createController(scope, namespace, ocm);
  const binding = ocm.bindClusterSet
    ? [createObject(scope, "cluster-set-binding", clusterSetBinding(namespace, ocm))]
    : [];
  const place = (child: string, name: string, spokes: readonly string[], traits?: Traits): CustomResource =>
    createObject(scope, child, placement({ name, namespace }, ocm, spokes), { after: binding, traits });

  const allSpokes = place("placement", ALL_SPOKES, spokeNames);
  // In release 0.1.0, like spokes shared the first one's template and placement. They leave it before it changes.
  const templates = mapValues(settings.spokes, (spoke, name) => {
    const after = [place(`group-placement/${name}`, spokePlacementName(name), [name], OF_SPOKE)];
    return createObject(scope, `template/${name}`, addOnTemplate(settings, name, spoke), { after, traits: OF_SPOKE });
  });
  const addOn = createObject(scope, "add-on", clusterManagementAddOn(namespace, spokeNames), {
    after: [...Object.values(templates), allSpokes],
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
    return createObject(scope, dispatchChild(name), dispatchCheck(name, queuePlacementName(name)), { after });
  });

  return { controller, addOn, templates, placements, placementChecks, admissionChecks };
}
