import { type Comparison, type Step, subjectOf } from "../compare/comparison";
import { isReported } from "./changes";

/** A step on a resource that is no Kubernetes object: one of another provider, from a user's program or feature. */
export interface OtherChange {
  readonly action: Exclude<Step["op"], "same">;
  readonly type: string;
  /** Pulumi's logical name. */
  readonly resource: string;
}

/** Components, providers and Pulumi's own bookkeeping change nothing by themselves. */
export function findOthers(steps: readonly Step[], { before, after }: Comparison): OtherChange[] {
  const parents = new Set([...before.resources, ...after.resources].map(({ parent }) => parent));
  return steps.flatMap((step) => {
    const subject = subjectOf(step);
    const isOther = !isReported(subject) && !/^(flotilla|pulumi):/.test(subject.type) && !parents.has(subject.name);
    return step.op !== "same" && isOther ? [{ action: step.op, type: subject.type, resource: subject.name }] : [];
  });
}
