/** What a user reads while tools are installed. */
export interface Work {
  readonly name: string;
  /** How long it takes on two cores, once the earlier ones of its lane are there. */
  readonly seconds: number;
  /** Tools of one lane are installed in turn, because each reuses what the ones before it have compiled. */
  readonly lane?: string;
}

/** Until this much of the expected time has been measured, the machine's own pace is not known. */
const ENOUGH_TO_JUDGE = 60;

export function duration(seconds: number): string {
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** Times are in seconds, from any fixed moment. */
export class Progress {
  private readonly began = new Map<Work, number>();
  private readonly took = new Map<Work, number>();

  constructor(private readonly all: readonly Work[]) {}

  begin(work: Work, now: number): void {
    this.began.set(work, now);
  }

  /** Returns the line that says so. */
  end(work: Work, now: number): string {
    const took = now - (this.began.get(work) ?? now);
    this.took.set(work, took);
    return `${work.name} is ready after ${duration(took)}. ${this.outlook(now)}`;
  }

  describe(now: number): string {
    const busy = [...this.began.keys()].filter((work) => !this.took.has(work)).map(({ name }) => name);
    return `${busy.length > 0 ? `Installing ${busy.join(", ")}` : "Waiting"}. ${this.outlook(now)}`;
  }

  /** That of the longest lane, at the pace of the tools that are done. */
  secondsLeft(now: number): number {
    const expected = sum([...this.took.keys()].map(({ seconds }) => seconds));
    const pace = expected < ENOUGH_TO_JUDGE ? 1 : sum([...this.took.values()]) / expected;
    const lanes = new Map<string, number>();
    for (const work of this.all.filter((each) => !this.took.has(each))) {
      const [lane, spent] = [work.lane ?? work.name, now - (this.began.get(work) ?? now)];
      // One that is overdue is not done yet.
      const left = Math.max(work.seconds * pace - spent, (work.seconds * pace) / 10);
      lanes.set(lane, (lanes.get(lane) ?? 0) + left);
    }
    return Math.max(0, ...lanes.values());
  }

  private outlook(now: number): string {
    const done = `${this.took.size} of ${this.all.length} done`;
    return this.took.size < this.all.length ? `${done}, about ${duration(this.secondsLeft(now))} left.` : `${done}.`;
  }
}
