import { type Problem, registryOf, sortedEntries, suggest, uniqueBy, valueAt } from "../../components/common";
import { type Cluster, clusterPath, type Stack } from "../model";
import { foreseenIn } from "../recording/installed";
import { imagesOf, type Recording } from "../recording/recording";
import { checkSecretName } from "../stack/references";
import { warning } from "../warnings";

/** Each login once, where it is written: most stand under `flotilla:images`, and reach every cluster. */
function loginsOf(stack: Stack) {
  const pathOf = (cluster: Cluster, registry: string, passwordFrom: string) => {
    const path = ["images", "logins", registry];
    return valueAt(stack, [...path, "passwordFrom"]) === passwordFrom ? path : clusterPath(cluster, ...path);
  };
  const all = stack.clusters
    .filter(({ retire }) => !retire)
    .flatMap((cluster) =>
      sortedEntries(cluster.images.logins ?? {}).map(([registry, login]) => ({
        ...login,
        registry,
        path: pathOf(cluster, registry, login.passwordFrom),
      })),
    );
  return uniqueBy(all, ({ path }) => path.join());
}

export function checkLogins(stack: Stack): Problem[] {
  return loginsOf(stack).flatMap(({ path, passwordFrom }) =>
    checkSecretName(stack, [...path, "passwordFrom"], passwordFrom),
  );
}

/** A misspelt host would leave the pods without their login. */
export function checkLoginsUsed(stack: Stack, recording: Recording): Problem[] {
  const logins = loginsOf(stack).filter(({ namespaces = [] }) => namespaces.length === 0);
  if (logins.length === 0) return [];
  const resources = recording.resources.flatMap((each) => [each, ...foreseenIn(each)]);
  const used = [...new Set(imagesOf({ ...recording, resources }).map(registryOf))];
  const instead = "For the pods of a chart or a tenant, list their namespaces here.";
  return logins
    .filter(({ registry }) => !used.includes(registry))
    .map(({ registry, path }) =>
      warning(
        "login-unused",
        path,
        `No image of the stack comes from ${registry}.`,
        `${suggest(registry, used, "Remove this login.")} ${instead}`,
      ),
    );
}
