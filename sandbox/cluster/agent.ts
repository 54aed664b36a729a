/**
 * A process beside one cluster, for the pods that must do more than turn Ready: Kueue's, and Node Feature Discovery's.
 * It stands in for their kubelet.
 */
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readJson, writeJson } from "../system/files";
import { Servers } from "../system/servers";
import { cacheFolder } from "../tools/cache";
import { ControlPlane } from "./control-plane";
import { tendGpuLabels } from "./gpu-labels";
import { tendKueue } from "./kueue/pods";

const PAUSE_MS = 500;
const PAUSE_AFTER_FAILURE_MS = 3000;

export interface Duties {
  readonly runsKueue?: boolean;
  readonly gpuLabels?: Readonly<Record<string, string>>;
}

function dutiesFile(plane: ControlPlane): string {
  return join(plane.folder, "agent.json");
}

/** A running agent takes new duties up by itself. It keeps to Kueue, whose release outlives the stack's key. */
export function startAgent(plane: ControlPlane, { runsKueue, gpuLabels }: Duties): void {
  const duties = { runsKueue: runsKueue || readJson<Duties>(dutiesFile(plane))?.runsKueue, gpuLabels };
  writeJson(dutiesFile(plane), duties);
  if (!duties.runsKueue && !gpuLabels) return;
  const node = [process.execPath, "--require", require.resolve("flotilla/register"), __filename];
  plane.ensure("agent", ["env", `XDG_CACHE_HOME=${dirname(cacheFolder())}`, ...node, plane.id, plane.folder]);
}

/** It runs in the sandbox's folder. A failure goes to its log, and the step is tried again, as a kubelet would. */
async function tend(id: string, folder: string): Promise<never> {
  const plane = await ControlPlane.open(id, folder, new Servers(process.cwd()));
  for (;;) {
    try {
      const { runsKueue, gpuLabels } = readJson<Duties>(dutiesFile(plane)) ?? {};
      if (gpuLabels) await tendGpuLabels(plane.kube, gpuLabels);
      if (runsKueue) await tendKueue(plane);
      await sleep(PAUSE_MS);
    } catch (cause) {
      console.error(cause instanceof Error ? cause.message : cause);
      await sleep(PAUSE_AFTER_FAILURE_MS);
    }
  }
}

if (require.main === module) {
  const [id = "", folder = ""] = process.argv.slice(2);
  void tend(id, folder);
}
