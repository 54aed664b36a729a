import type { Command } from "commander";
import { count, groupBy, startsWith } from "../../components/common";
import { clusterPath } from "../../fleet/model";
import { livingClusters } from "../../fleet/retire";
import { accessFor, livePlanOf } from "../live-stack";
import { type StackOptions, withStackOptions } from "../stack-option";
import { type ClusterStatus, surveyCluster } from "../status/cluster";
import type { ObjectStatus } from "../status/survey";
import { table } from "../table";

const STATUS_VERSION = 1;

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

function describeCluster({ name, state, problems, objects }: ClusterStatus): string {
  const rows = [...groupBy(objects, ({ component }) => component)].flatMap(([component, group]) =>
    componentRows(component, group),
  );
  return [`${name}: ${state.replace("-", " ")}`, ...problems.map((problem) => `  ${problem}`), table(rows, "  ")]
    .filter(Boolean)
    .join("\n");
}

async function surveyFleet(options: StackOptions): Promise<{ stack: string; clusters: ClusterStatus[] }> {
  const plan = await livePlanOf(options);
  const living = livingClusters(plan.stack);
  const { access, problems } = await accessFor(living, options);
  const clusters = living.map(async (cluster): Promise<ClusterStatus> => {
    const found = access.get(cluster.name);
    if (found) return surveyCluster(plan, cluster, found);
    const reasons = problems
      .filter(({ path }) => startsWith(path, clusterPath(cluster)))
      .map(({ cause, fix }) => `${cause} ${fix}`);
    return { name: cluster.name, state: "unreachable", problems: reasons, objects: [] };
  });
  return { stack: plan.stack.name, clusters: await Promise.all(clusters) };
}

export function addStatusCommand(program: Command): void {
  withStackOptions(program.command("status"))
    .description("say for each cluster what is ready, what is not and why; exit 1 unless all is ready")
    .option("--json", "print it for machines")
    .action(async (options: StackOptions & { json?: boolean }) => {
      const { stack, clusters } = await surveyFleet(options);
      const ready = clusters.every(({ state }) => state === "ready");
      console.log(
        options.json
          ? JSON.stringify({ version: STATUS_VERSION, stack, ready, clusters }, null, 2)
          : clusters.map(describeCluster).join("\n\n"),
      );
      if (!ready) process.exitCode = 1;
    });
}
