/** A digest of all that goes into one stack's run. An update's message keeps it, so that the next run can skip the stack. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { canonical, sortedEntries } from "../../components/common";
import { groupsAmong, type Section } from "../../fleet/groups";
import type { Cluster } from "../../fleet/model";
import type { Plan } from "../../fleet/plan";
import type { RecordedResource } from "../../fleet/recording/recording";
import { contactedBy, resourcesByHolder } from "../../fleet/recording/sections";
import { NAMESPACE, readStackFile } from "../../fleet/stack/file";
import { secretsOf } from "../../fleet/stack/sources";
import { changedParts, programFor } from "../review/program";
import type { Backend, Update } from "./backend";

const MESSAGE = /^flotilla up, inputs (\w+)(, with clusters left out)?$/;

export function messageFor(digest: string, isPartial: boolean): string {
  return `flotilla up, inputs ${digest}${isPartial ? ", with clusters left out" : ""}`;
}

/** How a stack's last update stands to today's inputs. Any update by plain `pulumi` is `unknown`. */
export function standingOf(update: Update | undefined, digest: string): "current" | "partial" | "changed" | "unknown" {
  const [, last, isPartial] = MESSAGE.exec(update?.message ?? "") ?? [];
  if (update?.kind !== "update" || update.result !== "succeeded") return "changed";
  if (last === undefined) return "unknown";
  return last !== digest ? "changed" : isPartial ? "partial" : "current";
}

/** The settings that change a run and no object. */
function accessOf({ id, name, role, context, kubeconfig, uid, wave, retire, requestTimeoutSeconds }: Cluster): object {
  return { id, name, role, context, kubeconfig, uid, wave, retire, requestTimeoutSeconds };
}

/** What waits for what changes no object, and a hub's queue waits for spokes of other stacks only in a whole recording. */
function essenceOf({ options: { dependsOn: _, ...options }, ...rest }: RecordedResource): object {
  return { ...rest, options };
}

/** Such as the providers' own keys. */
function otherConfig(file: string, project: string): unknown {
  const { config } = existsSync(file) ? readStackFile(file, { project }) : { config: {} };
  return sortedEntries(config).filter(([key]) => !key.startsWith(`${NAMESPACE}:`));
}

/** Gives each stack's digest. It holds a supplied secret only by its ciphertext. */
export async function digester(
  { stack, sources, recording }: Plan,
  backend: Backend,
): Promise<(section: Section) => string> {
  const [program, held] = [await programFor(backend.fleetFile), resourcesByHolder(stack, recording)];
  return (section) => {
    const { secrets, unseenSecrets } = secretsOf(sources, section.group);
    const contacted = contactedBy(stack, section);
    const hash = createHash("sha256");
    const parts = [
      program,
      otherConfig(backend.configFileOf(section), stack.project),
      section.group === undefined && groupsAmong(stack.members),
      contacted.map((cluster) => [accessOf(cluster), secrets[cluster.kubeconfig?.secret ?? ""]]),
      section.clusters.map(accessOf),
      ...section.clusters.flatMap(({ id }) => held.get(id) ?? []).map(essenceOf),
      // Nobody can tell what Pulumi ESC will supply, or what an unreadable program does, so such a stack always runs.
      (unseenSecrets || changedParts(program, program).length > 0) && Date.now(),
    ];
    for (const part of parts) hash.update(JSON.stringify(canonical(part ?? null)));
    return hash.digest("hex").slice(0, 16);
  };
}
