/** Whose each Helm release is, and whether Helm could act on it. */

import { error, isError, markIn, type Problem, type Problems, type ReleaseMark } from "../../components/common";
import { warning } from "../helm/warnings";
import type { RememberedCluster } from "../memory";
import type { Cluster } from "../model";
import { originOf } from "../recording/origin";
import { describeRelease, type RecordedRelease, releaseId } from "../recording/releases";
import type { KubeClient } from "./client";
import { checkInstalled, waysOut } from "./installed";
import { adoptCommand } from "./ownership";
import { type History, historyOf, type Revision } from "./release-history";
import { aimedAt } from "./requirements";

export interface FoundRelease {
  readonly wanted: RecordedRelease;
  /** Absent if the cluster has no such release. */
  readonly history?: History;
}

export function findReleases(client: KubeClient, releases: readonly RecordedRelease[]): Promise<FoundRelease[]> {
  return Promise.all(releases.map(async (wanted) => ({ wanted, history: await historyOf(client, wanted.inputs) })));
}

/** `createRelease` gives every release one. */
export function markOf({ inputs }: RecordedRelease): ReleaseMark {
  return markIn(inputs.description) ?? { project: "", stack: "", clusterId: "" };
}

export function isOurs(wanted: RecordedRelease, { mark }: History): boolean {
  const { project, stack, clusterId } = markOf(wanted);
  return mark?.project === project && mark.stack === stack && mark.clusterId === clusterId;
}

/** A first install that fails gets no mark. If it is another's, Helm itself refuses to install over it. */
export function isForeignRelease(wanted: RecordedRelease, history: History): boolean {
  return (history.hasEverWorked || history.mark !== undefined) && !isOurs(wanted, history);
}

export function describeInstaller({ mark }: History): string {
  return mark ? `cluster ${mark.clusterId} of stack ${mark.stack} in project ${mark.project}` : "somebody else";
}

/** Pulumi shows an imported release's values and stores them unencrypted, so it must be known to have no secret. */
export function isImportable(wanted: RecordedRelease, history: History): boolean {
  const mark = markIn(history.newest.info.description);
  return isOurs(wanted, history) && mark !== undefined && !mark.secrets;
}

export function helmCommand(cluster: Cluster, verb: string, { name, namespace }: Revision): string {
  return aimedAt(cluster, `helm --kube-context CONTEXT --namespace ${namespace} ${verb} ${name}`);
}

/** Why Helm would refuse to act on the release, as the end of a sentence, and the way out. */
export function blockageOf(cluster: Cluster, { newest, hasEverWorked }: History): [string, string] | undefined {
  const { status } = newest.info;
  const helm = (verb: string): string => helmCommand(cluster, verb, newest);
  if (status === "deployed" || status === "superseded" || status === "failed") return undefined;
  if (status === "uninstalled")
    return ["was uninstalled, but its history still holds the name", `Remove the history with: ${helm("uninstall")}`];
  const command = helm(hasEverWorked && status !== "uninstalling" ? "rollback" : "uninstall");
  return [
    `is ${status}: Helm is at work on it, or a run was killed`,
    `Wait until that run has ended. If there is none, run: ${command}`,
  ];
}

function* problemsOf(cluster: Cluster, { wanted, history }: FoundRelease, isRemembered: boolean): Problems {
  const path = originOf(cluster, wanted);
  const subject = `On cluster ${cluster.name}, ${describeRelease(wanted)}`;
  if (!history) {
    const cause = `${subject} is gone, and a plain up does not notice that.`;
    if (isRemembered) yield warning("chart-release-missing", path, cause, "Run: pulumi up --refresh");
    return;
  }
  const { newest, mark } = history;
  const helm = (verb: string): string => helmCommand(cluster, verb, newest);
  const adopt = adoptCommand(markOf(wanted).stack, cluster, mark);
  const blockage = blockageOf(cluster, history);
  if (isForeignRelease(wanted, history)) {
    const cause = `${subject} exists, and was installed by ${describeInstaller(history)}.`;
    const fix = `Give the stack's release another name or namespace. Or, to see what taking it over would do, run: ${adopt}`;
    const installs = wanted.traits?.installs;
    yield error("foreign-object", path, cause, installs ? waysOut(installs, adopt) : fix);
  } else if (blockage) {
    yield error("unmet-requirement", path, `${subject} ${blockage[0]}.`, blockage[1]);
  } else if (newest.info.status === "failed") {
    const ifNotOurs = mark
      ? ""
      : `\nIf up says that the name is in use, the stack did not make it. Then run: ${helm("uninstall")}`;
    const fix = `Mend the cause, and up tries again. To see the cause, run: ${helm("history")}${ifNotOurs}`;
    yield warning("chart-release-failed", path, `${subject} failed in revision ${newest.version}.`, fix);
  } else if (!isRemembered && !isImportable(wanted, history)) {
    const cause = `${subject} is this stack's, but the last up that ended well did not have it.`;
    yield warning("chart-release-untracked", path, cause, `If up says that the name is in use, run: ${adopt} --yes`);
  } else if (!markIn(newest.info.description)) {
    const cause = `${subject} was upgraded or rolled back by hand, in revision ${newest.version}.`;
    const fix = `Put what should stay into the stack, since its next change to the release undoes the rest. See: ${helm("history")}`;
    yield warning("chart-release-changed", path, cause, fix);
  }
}

/** `imports` has the ID of each release that Pulumi should take into its state, by logical name. */
export async function checkReleases(
  client: KubeClient,
  cluster: Cluster,
  releases: readonly RecordedRelease[],
  remembered: RememberedCluster | undefined,
): Promise<{ problems: Problem[]; imports: Record<string, string> }> {
  const found = await findReleases(client, releases);
  const isRemembered = (wanted: RecordedRelease): boolean => remembered?.releases?.[releaseId(wanted)] !== undefined;
  const imported = found.filter(
    ({ wanted, history }) =>
      history && isImportable(wanted, history) && (history.mark?.adopted || !isRemembered(wanted)),
  );
  const problems = found.map(async (each) => {
    const own = [...problemsOf(cluster, each, isRemembered(each.wanted))];
    const adopt = adoptCommand(markOf(each.wanted).stack, cluster);
    return own.some(isError) ? own : [...own, ...(await checkInstalled(client, cluster, each, adopt))];
  });
  return {
    problems: (await Promise.all(problems)).flat(),
    imports: Object.fromEntries(imported.map(({ wanted }) => [wanted.name, releaseId(wanted)])),
  };
}
