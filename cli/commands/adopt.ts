import type { Command } from "commander";
import { count, UserError } from "../../components/common";
import { KubeClient } from "../../fleet/live/client";
import { checkUid, uidOf } from "../../fleet/live/identity";
import { checkTwins, describeOwner, findExisting, isForeign } from "../../fleet/live/ownership";
import { aimedAt } from "../../fleet/live/requirements";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { describeObject } from "../../fleet/recording/recording";
import { type Consent, type Handover, handOver, planHandover } from "../adopt/handover";
import { type HelmRelease, helmReleases } from "../adopt/helm";
import { planTakeovers } from "../adopt/releases";
import { accessFor, livePlanOf } from "../live-stack";
import { clusterNamed, type StackOptions, withStackOptions } from "../stack-option";

interface AdoptOptions extends StackOptions, Consent {
  readonly yes?: boolean;
  readonly forgetHelm?: boolean;
}

function paragraph(heading: string, lines: readonly string[]): string {
  return `${[heading, ...lines].join("\n  ")}\n`;
}

function describeHandover({ wanted, live, losses, obstacle }: Handover): string {
  const heading = `${describeObject(wanted.inputs)}, from ${describeOwner(live)}`;
  return paragraph(heading, obstacle ? [`CANNOT BE ADOPTED. ${obstacle}`] : losses);
}

function describeRelease(cluster: Cluster, { name, namespace, leftBehind }: HelmRelease, forget: boolean): string {
  const removal = `kubectl --context CONTEXT --namespace ${namespace} delete secret --selector owner=helm,name=${name}`;
  const ifKept = [
    "its record stays, and helm uninstall would delete the adopted objects.",
    `Add --forget-helm, or later run: ${aimedAt(cluster, removal)}`,
  ];
  return paragraph(`Helm release ${namespace}/${name}`, [
    ...(forget ? ["its record is removed"] : ifKept),
    ...leftBehind.map((object) => `${object} is not the stack's, and is left as it is`),
  ]);
}

async function connect(plan: Plan, cluster: Cluster, options: StackOptions): Promise<KubeClient> {
  const { access, problems } = await accessFor([cluster], options);
  plan.refuseErrors(problems);
  const client = new KubeClient(access.get(cluster.name)?.kubeconfig ?? "", cluster.requestTimeoutSeconds);
  plan.refuseErrors(checkUid(cluster, await uidOf(client)));
  return client;
}

async function adopt(name: string, options: AdoptOptions): Promise<void> {
  const plan = await livePlanOf(options);
  const cluster = clusterNamed(plan.stack, name);
  const client = await connect(plan, cluster, options);
  const objects = plan.objectsOf(cluster);
  const existing = await findExisting(client, objects);
  // --from-stack with this stack's own name means a stack of that name in another project.
  const isNewHere = options.fromStack === plan.stack.name;
  const foreign = existing.filter(({ wanted, live }) => isForeign(wanted, live, isNewHere));
  const handovers = await Promise.all(foreign.map(({ wanted, live }) => planHandover(client, wanted, live, options)));
  const found = existing.map(({ live }) => live);
  const releases = await helmReleases(client, found);
  const takeovers = await planTakeovers(client, cluster, plan.releasesOf(cluster), options);
  for (const text of plan.format(await checkTwins(client, cluster, objects))) console.error(`${text}\n`);
  for (const handover of handovers) console.log(describeHandover(handover));
  for (const release of releases) console.log(describeRelease(cluster, release, options.forgetHelm === true));
  for (const { heading, changes, obstacle } of takeovers)
    console.log(paragraph(heading, obstacle ? [`CANNOT BE ADOPTED. ${obstacle}`] : changes));

  const blocked = [...handovers, ...takeovers].filter(({ obstacle }) => obstacle).length;
  if (blocked > 0) throw new UserError(`${count(blocked, "object")} cannot be adopted. Nothing was changed.`);
  const records = options.forgetHelm ? releases.flatMap((release) => release.records) : [];
  if (handovers.length + takeovers.length + records.length === 0)
    return console.log(`Nothing on ${name} is left to adopt.`);
  if (!options.yes)
    return console.log(
      "Nothing was changed. Add --yes to hand these over; the next pulumi up then changes them as listed.",
    );
  for (const handover of handovers) await handOver(client, handover, options);
  for (const takeover of takeovers) await takeover.carryOut();
  for (const record of records) await client.delete(record);
  const charts = takeovers.length > 0 ? ` and ${count(takeovers.length, "Helm release")}` : "";
  console.log(`Adopted ${count(handovers.length, "object")}${charts}. Now run: pulumi up`);
}

export function addCommands(program: Command): void {
  withStackOptions(program.command("adopt"))
    .description("hand objects that Helm or kubectl installed over to this stack; without --yes, only show them")
    .argument("<cluster>", "the cluster's name in the stack")
    .option("--yes", "do it")
    .option("--forget-helm", "also remove the record of each Helm release, which uninstalls nothing")
    .option("--from-stack <name>", "also take objects that this other stack has marked as its own")
    .option("--from-manager <names...>", "also take the fields of these field managers")
    .action(adopt);
}
