/** How KWOK moves a simulated pod along. Its own stages can neither hold a pod back nor let a Job take time. */
import { stringify } from "yaml";
import { SELECTOR } from "../../fleet/features/kueue/install/values";

/** On a Job's pod: how long it runs, such as `10m`. */
export const RUN_FOR = "flotilla-sandbox/run-for";

/** On a pod that waits for a real program: that program now runs. */
export const STARTED = "flotilla-sandbox/started";

export interface PodTiming {
  /** How long a Job's pod runs, unless it says itself. */
  readonly jobSeconds?: number;
  /** Kueue's pod turns Ready only once it is marked as started. */
  readonly holdsKueue?: boolean;
}

/** A line of a Go template that gives the status of each container of a list, in JSON. */
function statuses(list: string, fields: string): string {
  return `[{{ range .spec.${list} }}{ name: {{ Quote .name }}, image: {{ Quote .image }}, restartCount: 0, ${fields} },{{ end }}]`;
}

const NOW = "{{ Quote Now }}";
const RUNNING = `ready: true, started: true, state: { running: { startedAt: ${NOW} } }`;
const EXITED = `state: { terminated: { exitCode: 0, reason: Completed, finishedAt: ${NOW} } }`;

function condition(type: string): string {
  return `{ type: ${type}, status: "True", lastTransitionTime: ${NOW} },`;
}

const READY = `
phase: Running
startTime: ${NOW}
hostIP: {{ Quote (NodeIPWith .spec.nodeName) }}
podIP: {{ Quote (PodIPWith .spec.nodeName (or .spec.hostNetwork false) .metadata.uid .metadata.name .metadata.namespace) }}
conditions: [${["Initialized", "ContainersReady", "Ready"].map(condition).join(" ")} {{ range .spec.readinessGates }}${condition("{{ Quote .conditionType }}")}{{ end }}]
containerStatuses: ${statuses("containers", RUNNING)}
initContainerStatuses: ${statuses("initContainers", `{{ if .restartPolicy }}${RUNNING}{{ else }}ready: true, ${EXITED}{{ end }}`)}
`;

const SUCCEEDED = `
phase: Succeeded
containerStatuses: ${statuses("containers", `ready: false, started: false, ${EXITED}`)}
`;

/** Each condition is a jq expression. */
function stage(name: string, conditions: readonly string[], rest: object): object {
  const matchExpressions = conditions.map((key) => ({ key, operator: "In", values: ["true"] }));
  const spec = { resourceRef: { apiGroup: "v1", kind: "Pod" }, selector: { matchExpressions }, ...rest };
  return { apiVersion: "kwok.x-k8s.io/v1alpha1", kind: "Stage", metadata: { name }, spec };
}

export function podStages({ jobSeconds = 0, holdsKueue }: PodTiming): string {
  const isLive = ".metadata.deletionTimestamp == null";
  const isAnother = Object.entries(SELECTOR).map(([key, value]) => `.metadata.labels["${key}"] != "${value}"`);
  const isFree = [...isAnother, `.metadata.annotations["${STARTED}"] != null`].join(" or ");
  const delay = {
    durationMilliseconds: jobSeconds * 1000,
    durationFrom: { expressionFrom: `.metadata.annotations["${RUN_FOR}"]` },
  };
  const stages = [
    stage("start", [isLive, ".status.podIP == null", ...(holdsKueue ? [isFree] : [])], {
      next: { statusTemplate: READY },
    }),
    stage("succeed", [isLive, '.status.phase == "Running"', 'any(.metadata.ownerReferences[]?; .kind == "Job")'], {
      delay,
      next: { statusTemplate: SUCCEEDED },
    }),
    stage("remove", [`${isLive} | not`], { next: { finalizers: { empty: true }, delete: true } }),
  ];
  return stages.map((each) => `---\n${stringify(each, { lineWidth: 0 })}`).join("");
}
