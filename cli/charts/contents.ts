/** Turns what `helm template` prints into recorded objects. */
import { uniqueBy, valueAt } from "../../components/common";
import { readManifests } from "../../fleet/helm/manifests";
import { identityOf, type Manifest } from "../../fleet/recording/recording";
import type { ChartObject, RecordedRelease } from "../../fleet/recording/releases";
import { isClusterWide } from "../../fleet/recording/scopes";

/** Helm names the file before what it renders from it. */
const SOURCE = /^---\n# Source: (.*)\n/m;
/** `app/crds/a.yaml`, or `app/charts/db/crds/a.yaml`. */
const IN_CRDS_FOLDER = /^([^/]+\/(charts\/[^/]+\/)*)?crds\//;

type Rendered = Pick<ChartObject, "inputs" | "inChart">;

function roleOf(source: string, { metadata }: Manifest): ChartObject["inChart"] {
  if (IN_CRDS_FOLDER.test(source)) return "crds";
  return metadata.annotations?.["helm.sh/hook"] ? "hook" : "template";
}

/** Helm puts an object that names no namespace into the release's. */
function inNamespace(namespace: string, all: readonly Rendered[]): Rendered[] {
  const specs = all.filter(({ inputs }) => inputs.kind === "CustomResourceDefinition").map(({ inputs }) => inputs.spec);
  const wideKinds = specs
    .filter((spec) => valueAt(spec, ["scope"]) === "Cluster")
    .map((spec) => valueAt(spec, ["names", "kind"]));
  return all.map(({ inputs, inChart }) => {
    const { namespace: named, ...metadata } = inputs.metadata;
    const isWide = isClusterWide(inputs) || wideKinds.includes(inputs.kind);
    return {
      inputs: { ...inputs, metadata: isWide ? metadata : { ...metadata, namespace: named || namespace } },
      inChart,
    };
  });
}

/** Anything before the first file is Helm's own talk, such as a registry's digest. */
export function parseRendered(text: string, namespace: string): Rendered[] {
  const [, ...parts] = `${text}\n`.split(SOURCE);
  const objects = parts.flatMap((source, index) =>
    index % 2 === 0
      ? readManifests(parts[index + 1] ?? "").map((inputs) => ({ inputs, inChart: roleOf(source, inputs) }))
      : [],
  );
  return inNamespace(namespace, objects);
}

export function contentsOf(release: RecordedRelease, rendered: readonly Rendered[]): ChartObject[] {
  const objects = rendered.map(({ inputs, inChart }): ChartObject => {
    const isKept = inChart !== "template" || inputs.metadata.annotations?.["helm.sh/resource-policy"] === "keep";
    return {
      // Without the API's version, since Helm takes the same object in a new version for an update.
      type: `kubernetes:${inputs.apiVersion.replace(/(^|\/)[^/]*$/, "")}/:${inputs.kind}`,
      // A hook may have the name of an ordinary object.
      name: `${release.name}/${identityOf(inputs)}${inChart === "hook" ? " hook" : ""}`,
      parent: release.name,
      inputs,
      options: { dependsOn: [], retainOnDelete: isKept },
      inChart,
    };
  });
  return uniqueBy(objects, ({ name }) => name);
}
