import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../components/common";
import { exitCodeOf, spawnTethered } from "./processes";

/**
 * Runs `work` while holding the kernel's lock on `file`. flock(1) takes it on a descriptor that we keep open,
 * so it is given up when this process ends in any way, and is never stale.
 */
export async function withLock<T>(file: string, onWait: () => void, work: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(file), { recursive: true });
  const descriptor = openSync(file, "a");
  const flock = (...flags: string[]): Promise<number> =>
    exitCodeOf(spawnTethered(["flock", ...flags, "1"], ["ignore", descriptor, "ignore"]).child);
  try {
    if ((await flock("-n")) !== 0) {
      onWait();
      if ((await flock()) !== 0) throw new UserError(`Cannot lock ${file}. Is flock (util-linux) installed?`);
    }
    return await work();
  } finally {
    closeSync(descriptor);
  }
}
