import type { Command } from "commander";
import pLimit from "p-limit";
import { count, groupBy, startsWith, UserError } from "../../components/common";
import { pulumiStackOf, sectionsOf } from "../../fleet/groups";
import { onceIfAlike } from "../../fleet/many";
import { type Cluster, clusterPath } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { accessFor, livePlanOf } from "../live-stack";
import { type Selection, selected, withSelection } from "../selection";
import { type StackOptions, withStackOptions } from "../stack-option";
import { Backend } from "../stacks/backend";
import { behindIn } from "../stacks/schedule";
import { type ClusterStatus, surveyCluster } from "../status/cluster";
import type { ObjectStatus } from "../status/survey";
import { table } from "../table";

const STATUS_VERSION = 1;
const STACKS_AT_ONCE = 4;
const CLUSTERS_AT_ONCE = 50;

type StatusOptions = StackOptions & Selection & { readonly json?: boolean };

interface Reported extends ClusterStatus {
  readonly behind?: boolean;
}

function componentRows(component: string, objects: readonly ObjectStatus[]): string[][] {
  const ready = objects.filter((each) => each.ready).length;
  const total = count(objects.length, "object");
  return [
    [component, ready === objects.length ? `ready, ${total}` : `NOT READY, ${ready} of ${total}`],
    ...objects.flatMap(({ object, reasons }) =>
      reasons.map((reason, index) => ["", index === 0 ? `${object} ${reason}` : `  ${reason}`]),
    ),
  ];
}

function describeCluster({ name, state, problems, objects, behind }: Reported): string {
  const rows = [...groupBy(objects, ({ component }) => component)].flatMap(([component, group]) =>
    componentRows(component, group),
  );
  const lines = [
    ...(behind ? ["The last update left it out. To catch up, run: flotilla up --behind"] : []),
    ...problems,
  ];
  return [
    `${name}: ${state.replace("-", " ")}${behind ? ", and behind" : ""}`,
    ...lines.map((line) => `  ${line}`),
    table(rows, "  "),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Nothing if Pulumi cannot be asked, as with credentials for the clusters alone. */
async function readBehind(
  { stack }: Plan,
  shown: readonly Cluster[],
  options: StackOptions,
): Promise<Set<string> | undefined> {
  const backend = new Backend(stack, options);
  try {
    // Any group's stack may have left the hub out.
    const isWanted = (name: string): boolean =>
      shown.some((each) => each === stack.hub || pulumiStackOf(stack.name, each) === name);
    const stacks = (await backend.list(stack.name)).filter(
      (name) => isWanted(name) && sectionsOf(stack).some((each) => each.name === name),
    );
    return new Set((await pLimit(STACKS_AT_ONCE).map(stacks, (name) => behindIn(backend, name))).flat());
  } catch (cause) {
    if (cause instanceof UserError) return undefined;
    throw cause;
  }
}

async function surveyFleet(
  options: StatusOptions,
): Promise<{ stack: string; clusters: Reported[]; knowsBehind: boolean }> {
  const plan = await livePlanOf(options);
  const living = selected(plan.stack, options).filter(({ retire }) => retire !== "dead");
  const [{ access, problems }, behind] = await Promise.all([
    accessFor(living, options),
    readBehind(plan, living, options),
  ]);
  const survey = async (cluster: Cluster): Promise<ClusterStatus> => {
    const found = access.get(cluster.name);
    if (found) return surveyCluster(plan, cluster, found);
    const reasons = problems
      .filter(({ path }) => startsWith(path, clusterPath(cluster)))
      .map(({ cause, fix }) => `${cause} ${fix}`);
    return { name: cluster.name, state: "unreachable", problems: reasons, objects: [] };
  };
  const clusters = await pLimit(CLUSTERS_AT_ONCE).map(living, async (each) => ({
    ...(await survey(each)),
    behind: behind?.has(each.name),
  }));
  return { stack: plan.stack.name, clusters, knowsBehind: behind !== undefined };
}

export function addCommands(program: Command): void {
  withSelection(withStackOptions(program.command("status")))
    .description("say for each cluster what is ready, what is not and why; exit 1 unless all is ready")
    .option("--json", "print it for machines")
    .action(async (options: StatusOptions) => {
      const { stack, clusters, knowsBehind } = await surveyFleet(options);
      const ready = clusters.every(({ state, behind }) => state === "ready" && !behind);
      console.log(
        options.json
          ? JSON.stringify({ version: STATUS_VERSION, stack, ready, clusters }, null, 2)
          : onceIfAlike(clusters.map((each) => ({ name: each.name, text: describeCluster(each) }))).join("\n\n"),
      );
      if (!knowsBehind) console.error("Pulumi could not be asked, so this does not show which clusters are behind.");
      if (!ready) process.exitCode = 1;
    });
}
