import { isDeepStrictEqual } from "node:util";
import { error, type Problem, under } from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import type { Access } from "../site";
import {
  AccessError,
  accessTo,
  ambientKubeconfigs,
  type Kubeconfig,
  parseKubeconfig,
  readKubeconfig,
} from "./kubeconfig";

/** The two sources of a kubeconfig that only Pulumi can read. */
export interface PulumiValues {
  secret(name: string, cluster: Cluster): Promise<unknown>;
  stackOutput(cluster: Cluster, stack: string, output: string): Promise<unknown>;
}

function kubeconfigInOutput(value: unknown, stack: string, output: string): Kubeconfig {
  const origin = `Output ${output} of stack ${stack}`;
  // The engine puts an empty object in the place of a secret that it cannot decrypt.
  if (!isDeepStrictEqual(value, {})) return parseKubeconfig(value, `${origin} is missing, or`);
  const fix = "Give both stacks the same passphrase, or a key service that this login may use.";
  throw new AccessError(
    error("no-access", ["kubeconfig"], `${origin} is a secret that Pulumi could not decrypt.`, fix),
  );
}

/** Finds each cluster's credentials, by its name. Contacts no cluster. */
export async function findAccess(
  clusters: readonly Cluster[],
  values: PulumiValues,
): Promise<{ access: Map<string, Access>; problems: Problem[] }> {
  const files = new Map<string | undefined, Kubeconfig[]>();
  const configsOf = async (cluster: Cluster): Promise<Kubeconfig[]> => {
    const { path, secret, stack, output } = cluster.kubeconfig ?? {};
    if (secret !== undefined) return [parseKubeconfig(await values.secret(secret, cluster), `The secret ${secret}`)];
    if (stack !== undefined && output !== undefined) {
      return [kubeconfigInOutput(await values.stackOutput(cluster, stack, output), stack, output)];
    }
    const configs = files.get(path) ?? (path === undefined ? ambientKubeconfigs() : [readKubeconfig(path)]);
    files.set(path, configs);
    return configs;
  };
  const access = new Map<string, Access>();
  const problems = await Promise.all(
    clusters.map(async (cluster) => {
      try {
        access.set(cluster.name, accessTo(cluster.context, await configsOf(cluster)));
        return [];
      } catch (cause) {
        if (cause instanceof AccessError) return under(clusterPath(cluster), [cause.problem]);
        throw cause;
      }
    }),
  );
  return { access, problems: problems.flat() };
}
