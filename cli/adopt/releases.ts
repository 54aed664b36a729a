/** Taking over a whole Helm release, for a chart that the stack installs too. */
import { describeMark, markIn } from "../../components/common";
import { type KubeClient, referenceTo } from "../../fleet/live/client";
import { faultOfStep } from "../../fleet/live/installed";
import { type History, type Revision, recordFor } from "../../fleet/live/release-history";
import {
  blockageOf,
  describeInstaller,
  findReleases,
  helmCommand,
  isForeignRelease,
  isOurs,
  markOf,
} from "../../fleet/live/releases";
import type { Cluster } from "../../fleet/model";
import { describeChart, describeRelease, type RecordedRelease } from "../../fleet/recording/releases";
import { type Consent, lossesBetween } from "./handover";
import { planClaim } from "./installed";
import type { Takeover } from "./takeover";

const MANAGER = { fieldManager: "flotilla" };

function obstacleTo(cluster: Cluster, history: History, { fromStack }: Consent): string | undefined {
  const { mark, newest } = history;
  if (mark && mark.stack !== fromStack)
    return `It belongs to ${describeInstaller(history)}. If that stack no longer manages it, add: --from-stack ${mark.stack}`;
  const blockage = blockageOf(cluster, history);
  if (blockage) return `It ${blockage[0]}. ${blockage[1]}`;
  if (newest.info.status === "deployed") return undefined;
  return `Its last revision is ${newest.info.status}. First run: ${helmCommand(cluster, "rollback", newest)}`;
}

/** The stack's own release is taken only on request: only its user knows that Pulumi's state has lost it. */
function isWanted(wanted: RecordedRelease, history: History, { fromStack }: Consent): boolean {
  if (!isOurs(wanted, history)) return isForeignRelease(wanted, history);
  return fromStack === history.mark?.stack && !markIn(history.newest.info.description)?.adopted;
}

export async function planTakeovers(
  client: KubeClient,
  cluster: Cluster,
  releases: readonly RecordedRelease[],
  consent: Consent,
): Promise<Takeover[]> {
  const plans = (await findReleases(client, releases)).map(async ({ wanted, history }) => {
    if (!history) return planClaim(client, wanted);
    if (!isWanted(wanted, history, consent)) return undefined;
    const { newest } = history;
    const { name, version } = newest.chart.metadata;
    const step = await faultOfStep(client, wanted, history);
    return {
      heading: `${describeRelease(wanted)}, from ${describeInstaller(history)}`,
      changes: [
        `upgrades it from ${name} ${version} to version ${wanted.inputs.version} of ${describeChart(wanted)}`,
        ...lossesBetween({ values: newest.config ?? {} }, { values: wanted.inputs.values ?? {} }),
      ],
      obstacle: obstacleTo(cluster, history, consent) ?? (step && `It ${step.cause}. ${step.fix}`),
      carryOut: () => takeOver(client, wanted, newest),
    };
  });
  return (await Promise.all(plans)).filter((plan) => plan !== undefined);
}

/**
 * Adds a revision with the same objects, the stack's mark and no values, which Pulumi can import without showing a
 * secret. The old values stay in the revision before it. As in Helm, the new record's name is the lock.
 */
async function takeOver(client: KubeClient, wanted: RecordedRelease, newest: Revision): Promise<void> {
  const { project, stack, clusterId } = markOf(wanted);
  const info = { ...newest.info, description: describeMark({ project, stack, clusterId, adopted: true }) };
  await client.create(recordFor({ ...newest, version: newest.version + 1, info, config: undefined }), MANAGER);
  const superseded = recordFor({ ...newest, info: { ...newest.info, status: "superseded" } });
  await client.patch(referenceTo(superseded), superseded, MANAGER);
}
