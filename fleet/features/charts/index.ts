import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import {
  ANY,
  createRelease,
  dnsLabel,
  isDamaged,
  mapValues,
  matching,
  type Problem,
  type ReleaseArgs,
  Scope,
  type ScopeSettings,
  sortedEntries,
  under,
} from "../../../components/common";
import { chartShape } from "../../helm/schema";
import { checkSource, sourceOf } from "../../helm/source";
import { checkChartValues, valuesOf } from "../../helm/values";
import { WARNINGS } from "../../helm/warnings";
import { type ClusterWith, clusterPath, type Stack, scopeOf } from "../../model";
import type { Feature } from "../feature";

const releaseName = matching(
  "(?=.{1,53}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*",
  "a valid name of a Helm release",
  "Use at most 53 lower-case letters, digits, and inner hyphens and dots.",
);

const entry = z.strictObject({
  ...chartShape,
  namespace: dnsLabel.describe("The release's namespace. It is made if it is missing, and never deleted."),
  after: z.array(z.string()).default([]).describe("Entries of `charts` or `objects` that must be ready first."),
  wait: z
    .boolean()
    .optional()
    .describe("Whether `up` waits for the chart's workloads and Jobs. By default, unless `readiness.allowDeadNodes`."),
});

const keys = {
  cluster: { charts: z.record(releaseName, entry).optional().describe("Helm charts, by the name of their release.") },
};

/** The user's charts on one cluster. */
class Charts extends pulumi.ComponentResource {
  readonly releases: Readonly<Record<string, pulumi.CustomResource>>;

  constructor(
    name: string,
    releases: Readonly<Record<string, ReleaseArgs>>,
    settings: ScopeSettings,
    opts: pulumi.ComponentResourceOptions,
  ) {
    super("flotilla:fleet:Charts", name, {}, opts);
    const scope = new Scope(name, "charts", settings, this);
    this.releases = mapValues(releases, (args, key) => createRelease(scope, key, args));
    this.registerOutputs({});
  }
}

function checkCluster(stack: Stack, cluster: ClusterWith<typeof keys>): Problem[] {
  return sortedEntries(cluster.charts ?? {}).flatMap(([name, chart]) => {
    const path = clusterPath(cluster, "charts", name);
    // Without its faulty repository, a chart would seem to have none.
    const source = isDamaged(stack.dropped, [...path, "repository"]) ? [] : checkSource(stack, chart);
    return under(path, [...source, ...checkChartValues(stack, chart)]);
  });
}

export const charts: Feature<typeof keys, Charts, "mesh"> = {
  title: "Charts",
  keys,
  keepsNull: [["charts", ANY, "values", ANY]],
  warnings: WARNINGS,
  needs: ["mesh"],
  check: (stack) => stack.clusters.flatMap((cluster) => checkCluster(stack, cluster)),
  deploy({ stack, cluster, site, name }, { mesh }) {
    const releases = mapValues(
      cluster.charts ?? {},
      (chart, key): ReleaseArgs => ({
        ...sourceOf(stack, chart, site.secret),
        name: key,
        namespace: chart.namespace,
        values: valuesOf(chart, site.secret),
        wait: chart.wait,
        traits: { addition: key, after: chart.after },
      }),
    );
    if (Object.keys(releases).length === 0) return undefined;
    return {
      component: new Charts(name, releases, scopeOf(cluster), site.options(mesh.podNetwork(cluster))),
      outputs: mapValues(releases, ({ namespace, version }) => ({ namespace, version })),
    };
  },
};
