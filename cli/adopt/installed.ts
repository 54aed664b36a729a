/** Taking over a program that was installed from plain manifests, for a release that installs the same. */
import { count, deepMerge, type Installed, valueAt } from "../../components/common";
import { type KubeClient, type LiveObject, referenceTo, withLabels } from "../../fleet/live/client";
import { crdOf, faultOfStep, RELEASE_NAME, RELEASE_NAMESPACE, releaseOf } from "../../fleet/live/installed";
import { describeObject, type Manifest } from "../../fleet/recording/recording";
import { describeChart, describeRelease, type RecordedRelease } from "../../fleet/recording/releases";
import type { Takeover } from "./takeover";

const MANAGER = { fieldManager: "flotilla" };

const KINDS = Object.entries({
  v1: ["ConfigMap", "Secret", "Service", "ServiceAccount"],
  "admissionregistration.k8s.io/v1": ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
  "apiextensions.k8s.io/v1": ["CustomResourceDefinition"],
  "apiregistration.k8s.io/v1": ["APIService"],
  "apps/v1": ["Deployment"],
  "rbac.authorization.k8s.io/v1": ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"],
}).flatMap(([apiVersion, kinds]) => kinds.map((kind) => ({ apiVersion, kind })));

async function objectsOf(client: KubeClient, { labels }: Installed): Promise<LiveObject[]> {
  const lists = KINDS.map(async (kind) =>
    (await client.list(kind, withLabels(labels), { metadataOnly: true })).map((each) => ({ ...each, ...kind })),
  );
  return (await Promise.all(lists)).flat();
}

/** Helm installs over an object that has these. */
function helmMarks({ inputs: { name, namespace } }: RecordedRelease) {
  return {
    labels: { "app.kubernetes.io/managed-by": "Helm" },
    annotations: { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace },
  };
}

/** A selector cannot change, so the Deployment is made again as it is, with the chart's. */
async function reselect(client: KubeClient, wanted: Manifest): Promise<void> {
  const live = await client.get(referenceTo(wanted));
  if (!live) return;
  const selector = valueAt(wanted, ["spec", "selector"]) as { matchLabels: object };
  const { name, namespace, labels } = live.metadata;
  const spec = deepMerge<unknown>(live.spec, { template: { metadata: { labels: selector.matchLabels } } }) as object;
  const again = { ...wanted, metadata: { name, namespace, labels }, spec: { ...spec, selector } };
  await client.delete(referenceTo(wanted));
  await client.create(again, MANAGER);
}

/** For a release that the cluster lacks. Nothing if the program is not there either. */
export async function planClaim(client: KubeClient, wanted: RecordedRelease): Promise<Takeover | undefined> {
  const installs = wanted.traits?.installs;
  const crd = installs && (await crdOf(client, installs));
  if (!crd || releaseOf(crd) !== undefined) return undefined;
  const deployment = installs.deployment as Manifest;
  const objects = await objectsOf(client, installs);
  const running = objects.filter(({ kind }) => kind === "Deployment").map(describeObject);
  const isElsewhere = running.length > 0 && !running.includes(describeObject(deployment));
  const step = await faultOfStep(client, wanted);
  const unknown = `Its objects are not those of the official manifests in ${wanted.inputs.namespace}. Instead, ${installs.optOut}.`;
  // The preflight goes by that CRD, so it refuses until all else is marked.
  const isTelltale = ({ metadata }: LiveObject): boolean => metadata.name === installs.crd;
  const inOrder = objects.toSorted((a, b) => Number(isTelltale(a)) - Number(isTelltale(b)));
  return {
    heading: `${installs.program}, from plain manifests`,
    changes: [
      `marks ${count(objects.length, "object")} as those of ${describeRelease(wanted)}`,
      ...(running.length > 0
        ? [`restarts ${describeObject(deployment)} at once, since the chart has another selector`]
        : []),
      `installs version ${wanted.inputs.version} of ${describeChart(wanted)} over them, with the stack's configuration in place of the present one`,
    ],
    obstacle: isElsewhere || !objects.some(isTelltale) ? unknown : step && `It ${step.cause}. ${step.fix}`,
    async carryOut() {
      await reselect(client, deployment);
      for (const object of inOrder) await client.patch(referenceTo(object), { metadata: helmMarks(wanted) }, MANAGER);
    },
  };
}
