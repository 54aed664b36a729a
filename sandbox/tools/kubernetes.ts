import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import type { Manifest } from "../../fleet/recording/recording";
import { writeJson } from "../system/files";
import { run } from "../system/processes";
import { folderOf, programOf, type Tool } from "./cache";
import { condaTool } from "./conda";
import { goTool, inModule } from "./go";

export const KUBERNETES_VERSION = "1.34.3";

export const kubernetes = condaTool("kubernetes", [
  `kubernetes-server=${KUBERNETES_VERSION}`,
  `kubernetes-client=${KUBERNETES_VERSION}`,
  "etcd=3.4.16",
]);

// In the providers' module, whose Kubernetes libraries it shares. It does not compile with Kueue's.
export const kwok = goTool({ name: "kwok", module: "pulumi", package: "sigs.k8s.io/kwok/cmd/kwok", seconds: 10 });

export const kueue = goTool({ name: "kueue", module: "kueue", package: "sigs.k8s.io/kueue/cmd/kueue", seconds: 130 });

export const controllerGen = goTool({
  name: "controller-gen",
  module: "kueue",
  package: "sigs.k8s.io/controller-tools/cmd/controller-gen",
  seconds: 10,
});

/** Manifests that controller-gen makes from a project's Go types, as that project's own release does. */
function generated(name: string, ...runs: readonly (readonly [generator: string, ...packages: string[]])[]): Tool {
  return {
    name,
    inputs: [...runs.flat(), ...controllerGen.inputs],
    seconds: 10,
    prerequisite: "go",
    madeFrom: [controllerGen],
    async install(folder, signal) {
      const manifests: unknown[] = [];
      for (const [generator, ...packages] of runs) {
        const argv = [programOf(controllerGen), generator, `paths=${packages.join(";")}`, "output:stdout"];
        const text = await run(argv, { ...inModule("kueue"), signal });
        manifests.push(...parseAllDocuments(text).map((document) => document.toJS()));
      }
      writeJson(join(folder, "manifests.json"), manifests);
    },
  };
}

export function manifestsOf(tool: Tool): Manifest[] {
  return JSON.parse(readFileSync(join(folderOf(tool), "manifests.json"), "utf8"));
}

// Descriptions are most of a CRD's size, and every client would download and parse them.
const CRDS = "crd:maxDescLen=0";

export const kueueManifests = generated(
  "kueue-manifests",
  [`${CRDS},generateEmbeddedObjectMeta=true`, "sigs.k8s.io/kueue/apis/kueue/..."],
  ["webhook", "sigs.k8s.io/kueue/pkg/webhooks", "sigs.k8s.io/kueue/pkg/controller/jobs/job"],
);

export const ocmCrds = generated("ocm-crds", [
  CRDS,
  ...["addon/v1alpha1", "cluster/v1", "cluster/v1beta1", "cluster/v1beta2", "work/v1"].map(
    (api) => `open-cluster-management.io/api/${api}`,
  ),
]);

export const nfdCrds = generated("nfd-crds", [CRDS, "sigs.k8s.io/node-feature-discovery/api/nfd/v1alpha1"]);
