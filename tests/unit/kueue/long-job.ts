/** For the live tests: a Job that runs until it is let go, since it names a scheduler that does not exist. */
import { jobManifest } from "../../../sandbox/first-job";

export function longJob(name, queue, cpu = "100m") {
  const job = jobManifest({ name, namespace: "team-a", queue, requests: { cpu } });
  job.spec.template.spec.schedulerName = "nobody";
  return job;
}

export const podsOf = (kube, { metadata }) => kube.list("v1", "Pod", metadata.namespace, `job-name=${metadata.name}`);

/** Puts its pod on a simulated node, where it succeeds. */
export async function letGo(kube, job, node) {
  const [{ metadata }] = await podsOf(kube, job);
  await kube.request("POST", `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/binding`, {
    apiVersion: "v1",
    kind: "Binding",
    metadata: { name: metadata.name },
    target: { kind: "Node", name: node },
  });
}
