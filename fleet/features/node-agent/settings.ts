import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { ANY, moved, type Path, placeholder, sortedEntries, startsWith } from "../../../components/common";
import type { Settings } from "../../../components/node-agent";
import { argumentPath, clusterPath, generationOf, scopeOf } from "../../model";
import type { Cluster } from "./schema";
import { nodeAgentSettings } from "./schema";

export type Entry = z.output<typeof nodeAgentSettings>;

const DEFAULTS = nodeAgentSettings.parse({});

export function descriptionsOf({ nodes }: Cluster): Settings["descriptions"] {
  return Object.fromEntries(
    sortedEntries(nodes).flatMap(([name, { description }]) => (description === undefined ? [] : [[name, description]])),
  );
}

/** The cluster's `nodeAgent`, if the component is on. */
export function entryOf(cluster: Cluster): Entry | undefined {
  if (cluster.nodeAgent === false) return undefined;
  return cluster.nodeAgent ?? (Object.keys(descriptionsOf(cluster)).length > 0 ? DEFAULTS : undefined);
}

/** The component's arguments. Checks need no secret, and get a placeholder for each. */
export function settingsOf(
  cluster: Cluster,
  { externalXmpp: xmpp, externalRedis: redis, ...entry }: Entry,
  secret: (name: string) => pulumi.Input<string> = placeholder,
): Settings {
  const supplied = (name: string | undefined) => (name === undefined ? undefined : secret(name));
  return {
    ...entry,
    ...scopeOf(cluster),
    descriptions: descriptionsOf(cluster),
    externalXmpp: xmpp && {
      domain: xmpp.domain,
      nodePassword: supplied(xmpp.nodePasswordFrom),
      clusterPassword: supplied(xmpp.clusterPasswordFrom),
    },
    externalRedis: redis && {
      host: redis.host,
      port: redis.port,
      database: redis.database,
      password: supplied(redis.passwordFrom),
    },
    rotate: { xmpp: generationOf(cluster, "xmpp"), redis: generationOf(cluster, "redis") },
  };
}

/** Where one of the component's arguments stands in the stack. */
export function placeIn(cluster: Cluster): (path: Path) => Path {
  return (path) => {
    const own = moved(moved(path, ["descriptions", ANY], ["nodes", ANY, "description"]), ["descriptions"], ["nodes"]);
    const ofCluster = ["nodes", "rotate"].some((key) => startsWith(own, [key]));
    return ofCluster ? clusterPath(cluster, ...own) : argumentPath(cluster, "nodeAgent", own);
  };
}
