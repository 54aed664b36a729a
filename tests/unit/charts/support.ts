import { ChartOpener } from "../../../cli/charts/opener";
import { deepMerge } from "../../../components/common";
import { isRelease } from "../../../fleet/recording/releases";
import { planOf } from "../../support/offline";

export const APP = { chart: "oci://registry.example.com/charts/app", version: "1.2.3", namespace: "apps" };

/** One cluster with the chart `app`. */
export function stackWith(chart = {}, cluster = {}, rest = {}) {
  const site = deepMerge({ context: "site", charts: { app: { ...APP, ...chart } } }, cluster);
  return { secrets: { token: "aaaa" }, clusters: { site }, ...rest };
}

export async function releaseOf(config) {
  return (await planOf(config)).recording.resources.find(isRelease);
}

/** In place of Helm: the chart renders each file in its values, under that file's name. */
export function opener() {
  return new ChartOpener(async ({ inputs: { values } }) =>
    Object.entries(values)
      .map(
        ([file, objects]) =>
          `---\n# Source: app/${file}\n${[objects]
            .flat()
            .map((each) => JSON.stringify(each))
            .join("\n---\n")}\n`,
      )
      .join(""),
  );
}

export function deployment(container = {}, selector = { app: "web" }) {
  const spec = { containers: [{ name: "web", image: "example.com/web:1", ...container }], volumes: null };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web" },
    spec: { selector: { matchLabels: selector }, template: { spec } },
  };
}

export function crd(plural, annotations = {}) {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.com`, annotations },
  };
}
