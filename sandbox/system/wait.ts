import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../components/common";

const PATIENCE_MINUTES = 5;

/** Calls `check` until it returns true. `what` completes "Waited five minutes for ...". */
export async function until(what: string, check: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MINUTES * 60_000;
  for (let pause = 25; !(await check()); pause = Math.min(pause * 2, 400)) {
    if (Date.now() > deadline) throw new UserError(`Waited ${PATIENCE_MINUTES} minutes for ${what}.`);
    await sleep(pause);
  }
}

/** Like `Promise.all`, but fails only once all have ended, so that no process starts after the clean-up. */
export async function allEnded(work: readonly Promise<unknown>[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) {
    if (result.status === "rejected") throw result.reason;
  }
}
