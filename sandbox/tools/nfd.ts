import { goTool } from "./go";

/** Node Feature Discovery's programs, for the tests alone. As in its image, they find the node's files under `/host-`. */
export const nfdPrograms = ["nfd-master", "nfd-worker", "nfd-gc"].map((name, index) =>
  goTool({
    name,
    module: "nfd",
    package: `sigs.k8s.io/node-feature-discovery/cmd/${name}`,
    stamp: "sigs.k8s.io/node-feature-discovery/pkg/utils/hostpath.pathPrefix=/host-",
    seconds: index === 0 ? 30 : 10,
  }),
);
