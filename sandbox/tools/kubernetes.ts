import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import type { Manifest } from "../../fleet/recording/recording";
import { writeJson } from "../system/files";
import { run } from "../system/processes";
import { folderOf, programOf, type Tool } from "./cache";
import { condaTool } from "./conda";
import { goTool, inModule, UNOPTIMIZED } from "./go";

export const KUBERNETES_VERSION = "1.34.3";

export const kubernetes = condaTool("kubernetes", [
  `kubernetes-server=${KUBERNETES_VERSION}`,
  `kubernetes-client=${KUBERNETES_VERSION}`,
  "etcd=3.4.16",
]);

function unoptimized(name: string, module: string, path: string, seconds: number): Tool {
  return goTool({ name, module, package: path, flags: [UNOPTIMIZED], seconds });
}

export const kwok = unoptimized("kwok", "kwok", "sigs.k8s.io/kwok/cmd/kwok", 120);
export const kueue = unoptimized("kueue", "kueue", "sigs.k8s.io/kueue/cmd/kueue", 240);
export const controllerGen = unoptimized(
  "controller-gen",
  "kueue",
  "sigs.k8s.io/controller-tools/cmd/controller-gen",
  60,
);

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
