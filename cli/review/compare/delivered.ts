/** In Kueue's `ocm` mode, Pulumi only updates a template on the hub, and OCM then changes and deletes objects on spokes. */

import { valueAt } from "../../../components/common";
import { isAddition } from "../../../fleet/recording/origin";
import {
  clusterIdOf,
  describeObject,
  type Manifest,
  type RecordedResource,
  type Recording,
} from "../../../fleet/recording/recording";
import type { Comparison, Step } from "./comparison";
import { predictSteps } from "./predict";

const DELIVERED = "ocm";
const ORPHAN = "addon.open-cluster-management.io/deletion-orphan";

interface InstallPlacement {
  readonly name: string;
  readonly configs?: readonly { readonly name: string }[];
}

export function isDelivered({ parent }: RecordedResource): boolean {
  return parent === DELIVERED;
}

/** Flotilla's placements list their clusters by name, in one expression. */
function clustersIn(placement: unknown): string[] {
  const path = ["predicates", 0, "requiredClusterSelector", "celSelector", "celExpressions", 0];
  return JSON.parse(/\[.*\]$/.exec(String(valueAt(placement, path)))?.[0] ?? "[]");
}

function asResource(id: string, managedCluster: string, inputs: Manifest): RecordedResource {
  return {
    type: `kubernetes:${inputs.apiVersion}:${inputs.kind}`,
    name: `${id}/kueue/${describeObject(inputs)} on ${managedCluster}`,
    parent: DELIVERED,
    inputs,
    options: { dependsOn: [], retainOnDelete: ORPHAN in (inputs.metadata.annotations ?? {}) },
  };
}

function deliveredBy(recording: Recording, ids: ReadonlyMap<unknown, string>): Recording {
  const specs = (kind: string): Map<unknown, unknown> =>
    new Map(
      recording.resources
        .filter((each) => each.inputs.kind === kind && !isAddition(each))
        .map(({ inputs }) => [valueAt(inputs, ["metadata", "name"]), inputs.spec]),
    );
  const [templates, placements] = [specs("AddOnTemplate"), specs("Placement")];
  const resources = [...specs("ClusterManagementAddOn").values()]
    .flatMap((addOn) => (valueAt(addOn, ["installStrategy", "placements"]) ?? []) as InstallPlacement[])
    .flatMap(({ name, configs: [config] = [] }) => {
      const manifests = (valueAt(templates.get(config?.name), ["agentSpec", "workload", "manifests"]) ??
        []) as Manifest[];
      return clustersIn(placements.get(name)).flatMap((cluster) =>
        manifests.map((each) => asResource(ids.get(cluster) ?? cluster, cluster, each)),
      );
    });
  return { ...recording, resources };
}

/** What OCM will do on the spokes, as if Pulumi did it. */
export function deliveredSteps({ before, after }: Comparison): Step[] {
  const named = [...before.resources, ...after.resources].filter(({ traits }) => traits?.knownAs);
  const ids = new Map(named.map((each) => [each.traits?.knownAs, clusterIdOf(each)]));
  return predictSteps(deliveredBy(before, ids), deliveredBy(after, ids));
}
