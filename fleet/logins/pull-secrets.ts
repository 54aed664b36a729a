import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import {
  deepMerge,
  isBuiltInNamespace,
  type PlainObject,
  RELEASE_TYPE,
  RETAINED,
  Scope,
  sortedEntries,
  traitsOf,
  uniqueBy,
  valueAt,
  withTraits,
} from "../../components/common";
import { type Cluster, clusterPath } from "../model";
import { containersOf, podOf, podPathOf } from "../recording/recording";
import type { Site } from "../site";
import { type Login, loginsNeededFor, pullSecretName } from "./schema";

/** The kubelet knows Docker Hub by this name. */
const DOCKER_HUB = "https://index.docker.io/v1/";

function dockerConfig(registry: string, { user: username }: Login, password: pulumi.Output<string>) {
  const server = registry === "docker.io" ? DOCKER_HUB : registry;
  return pulumi.secret(password.apply((password) => JSON.stringify({ auths: { [server]: { username, password } } })));
}

/** Gives a cluster's pods the pull Secrets for their images, and then makes each in the namespaces that need it. */
export class PullSecrets {
  private readonly needs: { readonly registry: string; readonly namespace: string }[] = [];
  private readonly madeHere = new Set<unknown>();
  private readonly madeByHelm = new Set<unknown>();

  constructor(private readonly cluster: Cluster) {}

  /** For the cluster's `Site`. It comes after the patches, which may change an image. */
  get transformations(): pulumi.ResourceTransformation[] {
    if (!this.cluster.images.logins) return [];
    return [
      ({ type, props, opts }) => {
        if (type === RELEASE_TYPE) this.madeByHelm.add(props.namespace);
        if (props.kind === "Namespace") this.madeHere.add(valueAt(props, ["metadata", "name"]));
        // A release's own feature puts the names into its values.
        const workload = traitsOf(opts)?.installs?.deployment ?? props;
        const named = this.withSecrets(workload);
        return named && workload === props ? { props: named, opts } : undefined;
      },
    ];
  }

  /** Call it once every pod of the site has been made. */
  create(site: Site): void {
    const { logins = {} } = this.cluster.images;
    const listed = sortedEntries(this.cluster.retire ? {} : logins).flatMap(([registry, { namespaces = [] }]) =>
      namespaces.map((namespace) => ({ registry, namespace })),
    );
    const needs = uniqueBy([...this.needs, ...listed], ({ registry, namespace }) => `${registry} ${namespace}`);
    const scope = new Scope(site.name("images"), "images", site.scopeArgs);
    const opts = { parent: site, provider: site.provider };
    const origin = clusterPath(this.cluster, "images", "logins");
    // Helm would make its namespace too late: it waits for pods that wait for the Secret.
    for (const name of new Set(needs.map(({ namespace }) => namespace))) {
      if (!this.madeByHelm.has(name) || this.madeHere.has(name) || isBuiltInNamespace(name)) continue;
      const traits = withTraits({ provides: true, mayExist: true, origin });
      new k8s.core.v1.Namespace(
        scope.id(name),
        { metadata: scope.metadata({ name }) },
        { ...opts, ...RETAINED, ...traits },
      );
    }
    for (const [registry, login] of sortedEntries(logins)) {
      const name = pullSecretName(registry);
      for (const { namespace } of needs.filter((need) => need.registry === registry)) {
        const args = {
          metadata: scope.metadata({ name, namespace }),
          type: "kubernetes.io/dockerconfigjson",
          stringData: { ".dockerconfigjson": dockerConfig(registry, login, site.secret(login.passwordFrom)) },
        };
        // It comes and goes with the images, and can be made again at any time.
        const traits = withTraits({ provides: true, disposable: true, origin: [...origin, registry] });
        new k8s.core.v1.Secret(scope.id(`${namespace}/${name}`), args, { ...opts, ...traits });
      }
    }
  }

  /** Notes what the workload needs. Nothing if that is no Secret. */
  private withSecrets(workload: PlainObject): PlainObject | undefined {
    const [pod, namespace] = [podOf({ inputs: workload }), valueAt(workload, ["metadata", "namespace"])];
    if (!pod || !Array.isArray(pod.containers) || typeof namespace !== "string") return undefined;
    const images = containersOf(pod).map(({ image }) => image);
    const registries = loginsNeededFor(this.cluster.images.logins, images);
    if (registries.length === 0) return undefined;
    this.needs.push(...registries.map((registry) => ({ registry, namespace })));
    const all = [...(pod.imagePullSecrets ?? []), ...registries.map((each) => ({ name: pullSecretName(each) }))];
    const imagePullSecrets = uniqueBy(all, ({ name }) => name);
    const part = podPathOf(workload.kind).reduceRight<PlainObject>((inner, key) => ({ [key]: inner }), {
      imagePullSecrets,
    });
    return deepMerge(workload, part);
  }
}
