/** Runs a fleet's stacks, batch by batch. */
import type { OpMap } from "@pulumi/pulumi/automation";
import pLimit from "p-limit";
import { UserError } from "../../components/common";
import { excludePattern } from "../../fleet/fence";
import { KubeClient } from "../../fleet/live/client";
import { ConnectionError } from "../../fleet/live/failures";
import { uidOf } from "../../fleet/live/identity";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import { contactedBy } from "../../fleet/recording/sections";
import { accessFor } from "../live-stack";
import type { Backend } from "./backend";
import { messageFor } from "./inputs";
import type { Interruption } from "./interrupt";
import type { Job, ScheduleOptions } from "./schedule";

export interface RunOptions extends ScheduleOptions {
  readonly skipPreview?: boolean;
  readonly verbose?: boolean;
}

export interface Outcome {
  readonly stack: string;
  readonly result: "done" | "skipped" | "failed" | "not-run";
  /** Follows the stack's name in its line. */
  readonly detail: string;
  readonly behind: readonly string[];
  /** Whether it has changed anything, or would. */
  readonly hasChanges?: boolean;
  /** What Pulumi printed. */
  readonly output?: string;
}

function describeChanges(changes: OpMap = {}): string | undefined {
  const steps = Object.entries(changes).filter(([op]) =>
    ["create", "update", "replace", "delete", "import"].includes(op),
  );
  return steps.length > 0 ? steps.map(([op, amount]) => `${op} ${amount}`).join(", ") : undefined;
}

function listed(heading: string, clusters: readonly Cluster[]): string[] {
  return clusters.length > 0 ? [`${heading}: ${clusters.map(({ name }) => name).join(", ")}`] : [];
}

export class Runner {
  constructor(
    private readonly verb: "preview" | "up",
    private readonly plan: Plan,
    private readonly backend: Backend,
    private readonly options: RunOptions,
    private readonly interruption: Interruption,
    /** Left out, whether or not they answer. */
    private readonly excluded: readonly Cluster[],
  ) {}

  /** `report` gets each outcome as it comes. After a failure, only a preview starts another stack. */
  async runAll(batches: readonly (readonly Job[])[], report: (outcome: Outcome) => void): Promise<Outcome[]> {
    const [limit, outcomes] = [pLimit(this.options.parallel), [] as Outcome[]];
    for (const batch of batches) {
      const failed = this.verb === "up" ? outcomes.find(({ result }) => result === "failed") : undefined;
      await limit.map(batch, async (job) => {
        const outcome = await this.attempt(job, failed);
        outcomes.push(outcome);
        report(outcome);
      });
    }
    return outcomes;
  }

  private async attempt(job: Job, failed: Outcome | undefined): Promise<Outcome> {
    const known = { stack: job.name, behind: job.behind };
    if (job.skip) return { ...known, result: "skipped", detail: job.skip };
    if (this.interruption.hasHappened)
      return { ...known, result: "not-run", detail: "not run, because of the interruption" };
    if (failed) return { ...known, result: "not-run", detail: `not run, because ${failed.stack} has failed` };
    const output: string[] = [];
    try {
      return { ...known, result: "done", ...(await this.run(job, output)), output: output.join("") };
    } catch (cause) {
      // The Automation API's errors repeat the output that has been kept already.
      if (!(cause instanceof Error && (cause instanceof UserError || "commandResult" in cause))) throw cause;
      return {
        ...known,
        result: "failed",
        detail: this.interruption.hasHappened ? "interrupted" : "FAILED",
        output: output.join("") || cause.message,
      };
    }
  }

  private async run(job: Job, output: string[]): Promise<Pick<Outcome, "detail" | "behind" | "hasChanges">> {
    console.error(`${job.name}: started`);
    const contacted = contactedBy(this.plan.stack, job);
    const excluded = contacted.filter((cluster) => this.excluded.includes(cluster));
    const [stack, offline] = await Promise.all([
      this.backend.open(job),
      this.offlineAmong(contacted.filter((cluster) => !excluded.includes(cluster))),
    ]);
    const exclude = [...excluded, ...offline].map(({ id }) => excludePattern(id));
    const operate = <T>(operation: (options: object) => Promise<T>): Promise<T> =>
      this.interruption.guard((signal, listen) => {
        if (this.interruption.hasHappened) throw new UserError("");
        output.length = 0;
        const keep = (text: string): void => {
          output.push(text);
          listen(text);
        };
        return operation({
          exclude,
          signal,
          onOutput: keep,
          onError: keep,
          color: "never",
          suppressOutputs: true,
          suppressProgress: true,
        });
      });
    // As in `pulumi up`, so that what Pulumi refuses is refused before anything changes.
    const previewed =
      this.verb === "up" && this.options.skipPreview ? undefined : await operate((options) => stack.preview(options));
    const message = messageFor(job.digest, exclude.length > 0);
    const updated =
      this.verb === "up"
        ? await operate((options) => stack.up({ ...options, message, showSecrets: false }))
        : undefined;
    const [changes, behind] = [
      describeChanges(updated?.summary.resourceChanges ?? previewed?.changeSummary),
      offline.map(({ name }) => name),
    ];
    const detail = [
      changes ?? "no changes",
      ...listed("offline, and left out", offline),
      ...listed("excluded", excluded),
    ];
    return { detail: detail.join("; "), behind, hasChanges: changes !== undefined };
  }

  /** Any other fault is the preflight's to report. */
  private async offlineAmong(clusters: readonly Cluster[]): Promise<Cluster[]> {
    const { access } = await accessFor(clusters, this.options);
    const verdicts = clusters.map(async (cluster) => {
      const found = access.get(cluster.name);
      if (!found) return [];
      const client = new KubeClient(found.kubeconfig, cluster.requestTimeoutSeconds);
      const fault: unknown = await uidOf(client)
        .catch((cause: unknown) => cause)
        .finally(() => client.close());
      return fault instanceof ConnectionError && fault.isOffline ? [cluster] : [];
    });
    return (await Promise.all(verdicts)).flat();
  }
}
