/** Warns of a Job that names what the stack does not know. Somebody else may have made it, so the Job goes through. */
import { groupBy } from "../../common";
import { addressOf, type LocalQueue } from "../local-queues";
import type { SharedSettings } from "../settings";
import { JOB_ADDRESS, jobLabel, literal, type Policy, PRIORITY_LABEL, QUEUE_LABEL, type Validation } from "./cel";
import type { Judged } from "./oversize";
import { JOB_VARIABLES, unknownResource } from "./requests";

const OWN_QUEUES = "variables.queues[request.namespace]";
const LISTED = `${OWN_QUEUES}.join(", ") + "."`;

const QUEUE_HINTS: readonly Validation[] = [
  {
    // A controller's own Jobs, such as a JobSet's, go by their owner's queue.
    expression: 'variables.queue != "" || has(object.metadata.ownerReferences)',
    messageExpression: `${literal(`This Job names no queue, so it runs on the hub itself, outside all quotas. Set its label ${QUEUE_LABEL} to one of: `)} + ${LISTED}`,
  },
  {
    expression: `variables.queue == "" || variables.queue in ${OWN_QUEUES}`,
    messageExpression: `"The fleet has no queue " + variables.queue + " in this namespace. Unless somebody else has made it, this Job waits for ever. The fleet has: " + ${LISTED}`,
  },
];

function priorityHint({ priorityClasses }: SharedSettings): Validation {
  const names = Object.keys(priorityClasses).sort();
  const rest = `. Unless somebody else has made it, this Job is never queued.${names.length > 0 ? ` The fleet has: ${names.join(", ")}.` : ""}`;
  return {
    expression: `variables.priority in ${literal(["", ...names])}`,
    messageExpression: `"The fleet has no priority class " + variables.priority + ${literal(rest)}`,
  };
}

/** `localQueues` are all that the stack makes on the hub, and `dispatched` those of them whose jobs go to spokes. */
export function hintsPolicy(
  settings: SharedSettings,
  localQueues: readonly LocalQueue[],
  dispatched: readonly LocalQueue[],
  { resources, uncounted }: Judged,
): Policy {
  const byNamespace = [...groupBy(localQueues, ({ namespace }) => namespace)];
  const queues = byNamespace.map(
    ([namespace, own]) => `${literal(namespace)}: ${literal(own.map(({ name }) => name))}`,
  );
  const outcome = ". Unless Kueue's configuration leaves that out, the Job waits for ever.";
  const others = uncounted ? [] : [unknownResource(resources, [], outcome)];
  const isDispatched = `${JOB_ADDRESS} in ${literal(dispatched.map(addressOf))}`;
  return {
    name: "job-hints",
    action: "Warn",
    namespaces: byNamespace.map(([namespace]) => namespace),
    variables: [
      { name: "queues", expression: `{${queues.join(", ")}}` },
      { name: "queue", expression: jobLabel(QUEUE_LABEL) },
      { name: "priority", expression: jobLabel(PRIORITY_LABEL) },
      ...others.flatMap(({ variable }) => [...JOB_VARIABLES, variable]),
    ],
    validations: [
      ...QUEUE_HINTS,
      priorityHint(settings),
      ...others.map(({ validation }) => ({
        ...validation,
        expression: `!(${isDispatched}) || ${validation.expression}`,
      })),
    ],
  };
}
