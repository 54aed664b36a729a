import { runIsolated } from "./isolated-suite";

/** Runs Kilo's real agent from the applied pods. */
export function main(args: readonly string[]): Promise<number> {
  const suite = {
    variable: "FLOTILLA_KG",
    supplied: "Kilo's kg binary; see docs/testing.md",
    announcement: "Running kg for a hub and a spoke behind NAT, which takes about 5 min.",
    files: "tests/kg/*.test.ts",
  };
  return runIsolated(suite, args);
}
