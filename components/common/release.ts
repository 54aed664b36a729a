/** A Helm chart as one `helm.v3.Release`, and the mark that says whose release it is. */
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { isPlainObject, mapValues, type PlainObject } from "./data";
import { PULUMI_TIMEOUT_SECONDS } from "./readiness";
import { isDeferred } from "./schema";
import type { Scope } from "./scope";
import { type Traits, withTraits } from "./traits";

export const RELEASE_TYPE = "kubernetes:helm.sh/v3:Release";

/** Helm keeps each revision in a Secret of up to 1 MiB. */
const KEPT_REVISIONS = 10;
const MARK_PREFIX = "Flotilla ";

const releaseMark = z.object({
  project: z.string(),
  stack: z.string(),
  clusterId: z.string(),
  /** The checksum of a chart's folder. The provider compares only the path, and would miss a changed template. */
  files: z.string().optional(),
  /** The revision's values hold a secret. */
  secrets: z.boolean().optional(),
  /** `flotilla adopt` wrote the revision. */
  adopted: z.boolean().optional(),
});

export type ReleaseMark = z.output<typeof releaseMark>;

/** The mark is a revision's description, the only field of it that the provider lets a program set. */
export function describeMark(mark: ReleaseMark): string {
  return `${MARK_PREFIX}${JSON.stringify(mark)}`;
}

export function markIn(description: string | undefined): ReleaseMark | undefined {
  if (!description?.startsWith(MARK_PREFIX)) return undefined;
  try {
    return releaseMark.parse(JSON.parse(description.slice(MARK_PREFIX.length)));
  } catch {
    return undefined;
  }
}

/** Where a chart comes from. */
export interface ChartSource {
  /** An `oci://` address, a name in `repository`, or a folder that starts with `./` or `../`. */
  readonly chart: string;
  readonly version: string;
  readonly repository?: string;
  readonly login?: { readonly user: string; readonly password: pulumi.Input<string> };
  /** For a folder, the checksum of its files. */
  readonly files?: string;
}

export interface ReleaseArgs extends ChartSource {
  readonly name: string;
  /** Helm makes it if it is missing, and never deletes it. */
  readonly namespace: string;
  /** Each Output in here is taken for a secret. */
  readonly values: PlainObject;
  /** By default true, unless the cluster allows dead nodes: Helm cannot leave only DaemonSets out of its wait. */
  readonly wait?: boolean;
  readonly traits?: Traits;
}

function holdsSecret(value: unknown): boolean {
  if (isDeferred(value)) return true;
  return (Array.isArray(value) || isPlainObject(value)) && Object.values(value).some(holdsSecret);
}

/** Within a map that has `kind: Secret`, the provider drops the secret mark of every key but `data` and `stringData`. */
function keptSecret(values: PlainObject): pulumi.Input<PlainObject> {
  if (values.kind === "Secret" && holdsSecret(values)) return pulumi.secret(values);
  return mapValues(values, (value) => (isPlainObject(value) ? keptSecret(value) : value));
}

export function createRelease(
  scope: Scope,
  child: string,
  { chart, version, repository, login, files, name, namespace, values, wait, traits }: ReleaseArgs,
  opts: pulumi.CustomResourceOptions = scope.after(),
): k8s.helm.v3.Release {
  const { clusterId, readiness } = scope.settings;
  const secrets = holdsSecret(values) || undefined;
  const args: k8s.helm.v3.ReleaseArgs = {
    name,
    namespace,
    createNamespace: true,
    description: describeMark({ project: pulumi.getProject(), stack: scope.stack, clusterId, files, secrets }),
    chart,
    version,
    repositoryOpts: repository ? { repo: repository, username: login?.user, password: login?.password } : undefined,
    values: keptSecret(values),
    // Without this, the provider drops an empty list.
    allowNullValues: true,
    // Without this, Helm brings the old values back when the last one is removed.
    resetValues: true,
    skipAwait: !(wait ?? !readiness.allowDeadNodes),
    waitForJobs: true,
    timeout: readiness.timeoutSeconds ?? PULUMI_TIMEOUT_SECONDS,
    maxHistory: KEPT_REVISIONS,
  };
  return new k8s.helm.v3.Release(scope.id(child), args, {
    ...opts,
    ...withTraits({ awaited: true, ...traits }),
    // Helm would refuse a second release that has the same cluster-wide objects.
    deleteBeforeReplace: true,
    // A refresh copies the cluster's values into the outputs, and a template may put a value into an object's name.
    additionalSecretOutputs: secrets && ["values", "resourceNames"],
  });
}
