import { kueue, kueueManifests } from "../sandbox/tools/kubernetes";
import { runIsolated } from "./isolated-suite";

/** Installs Kueue's official chart, and runs the real Kueue from the pod that it renders. */
export function main(args: readonly string[]): Promise<number> {
  const suite = {
    variable: "FLOTILLA_KUEUE_CHART",
    supplied: "Kueue's unpacked chart; see docs/testing.md",
    tools: [kueue, kueueManifests],
    announcement: "Installing Kueue's chart on one cluster, which takes about 3 min.",
    files: "tests/kueue-chart/*.test.ts",
  };
  return runIsolated(suite, args);
}
