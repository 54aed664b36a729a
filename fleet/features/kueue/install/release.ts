import * as pulumi from "@pulumi/pulumi";
import { createRelease, RETAINED, type ReleaseArgs, Scope, type ScopeSettings } from "../../../../components/common";
import { KUEUE_GROUP } from "../../../../components/kueue";
import { sourceOf } from "../../../helm/source";
import type { Site } from "../../../site";
import type { Stack } from "../schema";
import { configOf } from "./config";
import { guardedKinds } from "./guards";
import { chartOf, type Installation, lastOf } from "./levels";
import { allValues, deploymentOf, LABELS, RELEASE_NAME } from "./values";

/** Kueue itself on one cluster. */
export class KueueInstall extends pulumi.ComponentResource {
  readonly release: pulumi.CustomResource;
  readonly version: string;

  constructor(name: string, args: ReleaseArgs, settings: ScopeSettings, opts: pulumi.ComponentResourceOptions) {
    super("flotilla:fleet:KueueInstall", name, {}, opts);
    const scope = new Scope(name, "kueue", settings, this);
    // An uninstall would delete the chart's CRDs, and with them everybody's queues.
    this.release = createRelease(scope, "release", args, { ...scope.after(), ...RETAINED });
    this.version = args.version;
    this.registerOutputs({});
  }
}

export function releaseArgs(stack: Stack, installation: Installation, secret: Site["secret"]): ReleaseArgs {
  const { kueue, levels } = installation;
  const source = sourceOf(stack, chartOf(installation), secret);
  const { known, whole } = configOf(installation, source.version);
  const values = allValues(installation, { version: source.version, config: whole, secret });
  return {
    ...source,
    name: RELEASE_NAME,
    namespace: kueue.namespace,
    values,
    // It has no DaemonSet, and its queues cannot be made before it answers.
    wait: true,
    traits: {
      provides: true,
      origin: (levels.findLast(({ entry }) => entry.after) ?? levels.at(-1))?.path,
      after: lastOf(levels, "after"),
      interrupts: "No job is admitted for some seconds. Running jobs go on.",
      installs: {
        program: "Kueue",
        apiGroup: KUEUE_GROUP,
        crd: `clusterqueues.${KUEUE_GROUP}`,
        labels: LABELS,
        deployment: deploymentOf(kueue.namespace, values),
        guards: guardedKinds(known),
        optOut: "set kueue.install: false for this cluster",
      },
    },
  };
}
