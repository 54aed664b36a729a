import { join } from "node:path";
import { formatPath, ProblemsError } from "../../../components/common";
import { planFile } from "../../../fleet/plan";
import { folderWith, planOf } from "../../support/offline";

export const RBAC = "rbac.authorization.k8s.io/v1";

export function object(apiVersion, kind, name, fields = {}) {
  const [first, second] = name.split("/");
  const { metadata, ...rest } = fields;
  return {
    apiVersion,
    kind,
    metadata: { ...(second ? { namespace: first, name: second } : { name }), ...metadata },
    ...rest,
  };
}

export function podSpec(pod = {}, container = {}) {
  return { containers: [{ name: "main", image: "example.com/web:1", ...container }], ...pod };
}

export function workload(kind, name, pod?, container?, spec = {}) {
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: podSpec(pod, container) };
  return object("apps/v1", kind, name, { spec: { selector: { matchLabels: labels }, template, ...spec } });
}

export function crd(kind, scope, versions = ["v1"]) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const served = versions.map((name, index) => ({ name, served: true, storage: index === 0, schema }));
  return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.example.com`, {
    spec: { group: "example.com", names: { kind, plural }, scope, versions: served },
  });
}

export function list(...items) {
  return { apiVersion: "v1", kind: "List", items };
}

export function stackWith(objects, cluster = {}, stack = {}) {
  return { clusters: { a: { context: "a", objects, ...cluster } }, ...stack };
}

/** The recorded objects of the user, by the end of their logical names. */
export function ownObjects({ recording }) {
  const own = recording.resources.filter(({ name }) => name.startsWith("a/objects/"));
  return Object.fromEntries(own.map((each) => [each.name.slice("a/objects/".length), each]));
}

export async function recorded(objects, cluster?, stack?) {
  return ownObjects(await planOf(stackWith(objects, cluster, stack)));
}

/** A stack file whose cluster `a` has this entry `mine`, beside the file `mine.yaml`. */
export function stackFileWith(text, entry = "{ fromFile: mine.yaml }") {
  const stack = `config:\n  flotilla:clusters:\n    a:\n      context: a\n      objects:\n        mine: ${entry}\n`;
  return join(folderWith({ "Pulumi.test.yaml": stack, "mine.yaml": text }), "Pulumi.test.yaml");
}

/** Each problem as `file:line:column path cause fix`, without the folder and the path up to the entries. */
export async function problemsIn(file) {
  const problems = await planFile(file).then(
    (plan) => plan.placed(plan.warnings),
    (cause) => {
      if (cause instanceof ProblemsError) return cause.problems;
      throw cause;
    },
  );
  return problems.map(({ place, path, cause, fix }) =>
    [place?.replace(/^.*\//, ""), formatPath(path.slice(3)), cause, fix].join(" "),
  );
}
