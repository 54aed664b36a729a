import type { Command } from "commander";
import { type PlainObject, ProblemsError, UserError } from "../../components/common";
import { fleetSettings } from "../../fleet/features/kueue/schema";
import { KubeClient } from "../../fleet/live/client";
import { accessTo, ambientKubeconfigs, readKubeconfig } from "../../fleet/live/kubeconfig";
import { plan } from "../../fleet/plan";
import type { Manifest } from "../../fleet/recording/recording";
import { NAMESPACE } from "../../fleet/stack/file";
import { draftOf } from "../import/draft";
import { stackText } from "../import/print";
import { namespaceOfKueue, readCluster, readFile } from "../import/read";
import { selectQueueing } from "../import/select";
import { finish } from "../import/stack";

const CLUSTER = "main";

interface ImportOptions {
  readonly from?: readonly string[];
  readonly context?: string;
  readonly kubeconfig?: string;
}

interface Input {
  readonly manifests: readonly Manifest[];
  /** Kueue's, unless it is the usual one. */
  readonly namespace?: string;
}

async function askCluster(context: string, kubeconfig: string | undefined): Promise<Input> {
  const client = new KubeClient(
    accessTo(context, kubeconfig ? [readKubeconfig(kubeconfig)] : ambientKubeconfigs()).kubeconfig,
  );
  const usual = fleetSettings.parse({ mode: "local" });
  try {
    const [manifests, namespace] = await Promise.all([readCluster(client), namespaceOfKueue(client, usual.configMap)]);
    return { manifests, namespace: namespace === usual.namespace ? undefined : namespace };
  } finally {
    client.close();
  }
}

/** The stack's keys without their prefix, and what the user should know of them. */
export function imported({ manifests, namespace }: Input, { context = CLUSTER, kubeconfig }: ImportOptions = {}) {
  const notes: string[] = [];
  const note = (text: string): void => void notes.push(text);
  const objects = selectQueueing(manifests, note);
  if (objects.length === 0)
    throw new UserError(
      "The input has none of Kueue's queues, flavors, cohorts or checks.\n  Check --from or --context.",
    );
  const namespaces = manifests.filter(({ kind }) => kind === "Namespace");
  const { kueue, cluster } = finish(draftOf(objects, namespaces, note), objects, note);
  const entry = { context, kubeconfig: kubeconfig && { path: kubeconfig }, ...cluster };
  const settings = { kueue: kueue && { ...kueue, namespace }, clusters: { [CLUSTER]: entry } };
  return { settings: JSON.parse(JSON.stringify(settings)) as PlainObject, notes };
}

/** What `flotilla check` will say. */
async function findingsOf(data: PlainObject): Promise<string[]> {
  try {
    const checked = await plan({
      stackName: CLUSTER,
      layers: [{ data, placeOf: () => undefined }],
      secrets: {},
      problems: [],
    });
    return checked.format(checked.warnings);
  } catch (cause) {
    if (!(cause instanceof ProblemsError)) throw cause;
    process.exitCode = 1;
    return [cause.message];
  }
}

export function addCommands(program: Command): void {
  program
    .command("import")
    .description("print a stack file for the queues of a Kueue that you run today")
    .option("--from <files...>", "manifests of Kueue's objects")
    .option("--context <context>", "the cluster's context, which is read unless there is --from")
    .option("--kubeconfig <path>", "the file that has it, in place of $KUBECONFIG")
    .action(async (options: ImportOptions, command: Command) => {
      const { from, context, kubeconfig } = options;
      if (!from && context === undefined) return command.error("error: pass --from FILE or --context CONTEXT");
      const input = from ? { manifests: from.flatMap(readFile) } : await askCluster(context ?? CLUSTER, kubeconfig);
      const { settings, notes } = imported(input, options);
      const config = Object.entries(settings).map(([key, value]) => [`${NAMESPACE}:${key}`, value]);
      console.log(stackText(Object.fromEntries(config), notes));
      for (const text of [...notes, ...(await findingsOf(settings))]) console.error(text);
    });
}
