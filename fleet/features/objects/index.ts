import type { Feature } from "../feature";
import { checkAgainstCrds, checkAgainstServer, checkCluster } from "./check";
import { Objects } from "./objects";
import { readObjects } from "./read";
import { keys } from "./schema";

export const objects: Feature<typeof keys, Objects, "mesh"> = {
  title: "Your own objects",
  keys,
  ownFormats: [["objects"]],
  images: {},
  needs: ["mesh"],
  check: (stack) => stack.clusters.flatMap((cluster) => [...checkCluster(stack, cluster)]),
  checkObjects: (_stack, cluster, recorded) => checkAgainstCrds(cluster, recorded),
  checkServer: (_stack, cluster, { client }) => checkAgainstServer(cluster, client),
  deploy({ cluster, site, name }, { mesh }) {
    const { declared } = readObjects(cluster);
    if (declared.length === 0) return undefined;
    const args = { ...site.scopeArgs, declared, secret: site.secret, podNetwork: mesh.podNetwork(cluster) };
    return { component: new Objects(name, args, site.options()), outputs: { count: declared.length } };
  },
};
