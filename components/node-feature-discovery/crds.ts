import type { CrdSpec } from "../common";

export const GROUP = "nfd.k8s-sigs.io";
const VERSION = "v1alpha1";
export const API = `${GROUP}/${VERSION}`;

/** Open, since the real schemas are large and Flotilla checks its own rules. */
const schema = { openAPIV3Schema: { type: "object", x_kubernetes_preserve_unknown_fields: true } };

function crd(kind: string, scope: string, shortNames?: string[]) {
  const singular = kind.toLowerCase();
  const names = { kind, singular, plural: `${singular}s`, shortNames };
  const spec: CrdSpec = {
    group: GROUP,
    scope,
    names,
    versions: [{ name: VERSION, served: true, storage: true, schema }],
  };
  return { kind, child: `${names.plural}-crd`, name: `${names.plural}.${GROUP}`, spec };
}

/** The master is not healthy until it can list both. */
export const CRDS = [crd("NodeFeature", "Namespaced"), crd("NodeFeatureRule", "Cluster", ["nfr"])];
