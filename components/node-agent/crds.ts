import type * as k8s from "@pulumi/kubernetes";
import type { CrdSpec } from "../common";
import { CONTINUUM_LAYERS } from "./description";
import { API_GROUP } from "./names";

type Schema = k8s.types.input.apiextensions.v1.JSONSchemaProps;

const RUNTIME_CLASSES = [
  "nvidia",
  "default",
  "kata-fc",
  "kata-dragon",
  "urunc",
  "crun",
  "lunatic",
  "nvidia-experimental",
  "spin",
  "wasmedge",
  "slight",
];

/** An object that keeps the fields which the schema does not name. */
function open(properties: Record<string, Schema>, required?: string[]): Schema {
  return { type: "object", x_kubernetes_preserve_unknown_fields: true, properties, required };
}

const text: Schema = { type: "string" };
const choice = (choices: readonly string[]): Schema => ({ type: "string", enum: [...choices] });
const listOf = (items: Schema): Schema => ({ type: "array", items });

/** The cluster agent learns both lists from this schema when it starts, and its controller dies without the layers. */
const appComponent = open({
  node_placement: open({ continuum_layer: listOf(choice([...CONTINUUM_LAYERS, "*"])) }),
  runtime_class_name: choice(RUNTIME_CLASSES),
});

const KINDS = [
  { kind: "MLSysOpsApp", short: "mlsapp", schema: open({ components: listOf(appComponent) }, ["components"]) },
  {
    kind: "MLSysOpsCluster",
    short: "mlscluster",
    schema: open({ cluster_id: text, nodes: listOf(text) }, ["cluster_id", "nodes"]),
  },
  {
    kind: "MLSysOpsNode",
    short: "mlsnode",
    schema: open({ cluster_id: text, continuum_layer: choice(CONTINUUM_LAYERS) }, ["continuum_layer"]),
  },
];

/** By plural name. The cluster agent needs all three, and cannot create them. */
export const CRD_SPECS: Readonly<Record<string, CrdSpec>> = Object.fromEntries(
  KINDS.map(({ kind, short, schema }) => {
    const singular = kind.toLowerCase();
    const names = { kind, singular, plural: `${singular}s`, shortNames: [short] };
    const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: schema } }];
    return [names.plural, { group: API_GROUP, scope: "Namespaced", names, versions }];
  }),
);
