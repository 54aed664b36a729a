/** What the hub's API server says of a Job at the moment it is submitted. */
import * as k8s from "@pulumi/kubernetes";
import { type Scope, withTraits } from "../../common";
import type { HubSettings } from "../args";
import { localQueuesOf, NAME_LABEL } from "../local-queues";
import type { Pool } from "../pools";
import { resourceNamesOf, sharesOf } from "../quotas";
import { DISPATCH_DEFAULTS } from "../schema/queues";
import type { SharedSettings } from "../settings";
import type { Policy } from "./cel";
import { hintsPolicy } from "./hints";
import { type Judged, oversizePolicy } from "./oversize";

export function refusesOversize(settings: SharedSettings, { queue }: Pick<Pool, "queue">): boolean {
  const isOn = queue.refuseOversizeJobs ?? settings.refuseOversizeJobs ?? DISPATCH_DEFAULTS.refuseOversizeJobs;
  return isOn && settings.frameworks.includes("batch/job");
}

function judgedIn({ uncountedResources: uncounted }: HubSettings, pools: readonly Pool[]): Judged {
  const named = resourceNamesOf(pools.flatMap(({ reaches }) => reaches.map(({ share }) => share)));
  return { resources: named.filter((name) => !uncounted?.some((prefix) => name.startsWith(prefix))), uncounted };
}

function policiesOf(settings: HubSettings, pools: readonly Pool[]): Policy[] {
  const all = localQueuesOf(settings);
  const feeding = (queues: readonly { name: string }[]) =>
    all.filter(({ clusterQueue }) => queues.some(({ name }) => name === clusterQueue));
  const [dispatched, judged] = [feeding(pools), judgedIn(settings, pools)];
  if (dispatched.length === 0 || !settings.frameworks.includes("batch/job")) return [];
  const isKnown = ({ spokes }: Pool): boolean => !spokes.some((name) => settings.spokes[name]?.hasPatchedQuota);
  const guarded = pools.filter(
    (pool) => refusesOversize(settings, pool) && isKnown(pool) && feeding([pool]).length > 0,
  );
  return [
    hintsPolicy(settings, feeding([...pools, ...sharesOf(settings, settings.quotas)]), dispatched, judged),
    ...guarded.map((pool) => oversizePolicy(pool, feeding([pool]), judged)),
  ];
}

function createPolicy(scope: Scope, { name, action, namespaces, condition, variables, validations }: Policy): void {
  const metadata = scope.metadata({ name: `flotilla-${name}` });
  const spec = {
    // What it cannot work out must not keep a Job from running.
    failurePolicy: "Ignore",
    matchConstraints: {
      resourceRules: [{ apiGroups: ["batch"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["jobs"] }],
      namespaceSelector: { matchExpressions: [{ key: NAME_LABEL, operator: "In", values: [...namespaces] }] },
    },
    matchConditions: condition === undefined ? undefined : [{ name: "own-queue", expression: condition }],
    variables: [...variables],
    validations: [...validations],
  };
  const { ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding } = k8s.admissionregistration.v1;
  // It holds no data, so turning it off is never a surprise.
  const traits = withTraits({ disposable: true });
  const policy = new ValidatingAdmissionPolicy(
    scope.id(`policy/${name}`),
    { metadata, spec },
    { ...scope.after(), ...traits },
  );
  const binding = { metadata, spec: { policyName: metadata.name, validationActions: [action] } };
  new ValidatingAdmissionPolicyBinding(scope.id(`policy-binding/${name}`), binding, {
    ...scope.after(policy),
    ...traits,
  });
}

export function guardSubmissions(scope: Scope, settings: HubSettings, pools: readonly Pool[]): void {
  for (const policy of policiesOf(settings, pools)) createPolicy(scope, policy);
}
