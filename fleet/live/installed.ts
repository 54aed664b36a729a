/** A program that the stack installs may be on the cluster already: from other hands, or in a version too far off. */
import { error, type Installed, type Problem } from "../../components/common";
import type { Cluster } from "../model";
import { faultOfUpgrade } from "../recording/installed";
import { originOf } from "../recording/origin";
import { type Manifest, podOf } from "../recording/recording";
import { type RecordedRelease, releaseId } from "../recording/releases";
import { type KubeClient, type LiveObject, referenceTo } from "./client";
import { deployedRevision, type History } from "./release-history";

export const RELEASE_NAME = "meta.helm.sh/release-name";
export const RELEASE_NAMESPACE = "meta.helm.sh/release-namespace";

export function crdOf(client: KubeClient, { crd: name }: Installed): Promise<LiveObject | undefined> {
  const kind = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
  return client.get({ ...kind, name }, { metadataOnly: true });
}

/** The Helm release that an object belongs to, as `namespace/name`. */
export function releaseOf({ metadata: { annotations = {} } }: LiveObject): string | undefined {
  return annotations[RELEASE_NAME] && `${annotations[RELEASE_NAMESPACE]}/${annotations[RELEASE_NAME]}`;
}

export function waysOut({ optOut }: Installed, adopt: string): string {
  return `To leave it as it is, ${optOut}.\nOr, to see what taking it over would do, run: ${adopt}`;
}

/** Without a release, only the image's tag says. */
async function runningVersion(client: KubeClient, { deployment }: Installed, history?: History): Promise<string> {
  if (history) return (await deployedRevision(client, history))?.chart.metadata.version ?? "";
  const live = await client.get(referenceTo(deployment as Manifest));
  const image = (live && podOf({ inputs: live })?.containers[0]?.image) ?? "";
  return /:([^:/@]+)(@|$)/.exec(image)?.[1] ?? "";
}

export async function faultOfStep(
  client: KubeClient,
  wanted: RecordedRelease,
  history?: History,
): Promise<ReturnType<typeof faultOfUpgrade>> {
  const installs = wanted.traits?.installs;
  return installs && faultOfUpgrade(await runningVersion(client, installs, history), wanted.inputs.version);
}

/** For a release that is the stack's own, or that the cluster lacks. `adopt` is the command. */
export async function checkInstalled(
  client: KubeClient,
  cluster: Cluster,
  { wanted, history }: { readonly wanted: RecordedRelease; readonly history?: History },
  adopt: string,
): Promise<Problem[]> {
  const installs = wanted.traits?.installs;
  if (!installs) return [];
  const [path, subject] = [originOf(cluster, wanted), `On cluster ${cluster.name}, ${installs.program}`];
  const crd = history ? undefined : await crdOf(client, installs);
  const other = crd && releaseOf(crd);
  if (crd && other === undefined)
    return [
      error("foreign-object", path, `${subject} is already installed, and not by Helm.`, waysOut(installs, adopt)),
    ];
  if (crd && other !== releaseId(wanted)) {
    const cause = `${subject} is already installed, as the Helm release ${other}, and the stack's is ${releaseId(wanted)}.`;
    const fix = `To leave it as it is, ${installs.optOut}.\nflotilla adopt takes over only a release of the stack's name and namespace.`;
    return [error("foreign-object", path, cause, fix)];
  }
  const step = await faultOfStep(client, wanted, history);
  return step ? [error("would-lose", [...path, "version"], `${subject} ${step.cause}.`, step.fix)] : [];
}
