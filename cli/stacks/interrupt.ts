/** Pulumi releases a stack's lock only if it is asked once to stop, and is then left to end by itself. */
import { setTimeout as sleep } from "node:timers/promises";

/** A terminal's Ctrl-C reaches Pulumi too, which then says this. A second signal would make it drop what it is doing. */
const HAS_HEARD = "^C received";
const GRACE_MS = 1500;

export class Interruption {
  private readonly heard = new AbortController();

  constructor() {
    for (const signal of ["SIGINT", "SIGTERM"])
      process.on(signal, () => {
        if (!this.hasHappened) console.error("Stopping. Each stack that runs finishes its current step first.");
        this.heard.abort();
      });
  }

  get hasHappened(): boolean {
    return this.heard.signal.aborted;
  }

  /** Runs one of Pulumi's operations, and passes a signal on to it unless it has had one. */
  async guard<T>(operation: (signal: AbortSignal, onOutput: (text: string) => void) => Promise<T>): Promise<T> {
    const own = new AbortController();
    let needsNone = false;
    const passOn = (): void => void sleep(GRACE_MS).then(() => needsNone || own.abort());
    this.heard.signal.addEventListener("abort", passOn);
    try {
      return await operation(own.signal, (text) => {
        needsNone ||= text.includes(HAS_HEARD);
      });
    } finally {
      needsNone = true;
      this.heard.signal.removeEventListener("abort", passOn);
    }
  }
}
