import assert from "node:assert/strict";
import { isForeign } from "../../../fleet/live/ownership";
import { Graph } from "../../../fleet/recording/graph";
import { podOf } from "../../../fleet/recording/recording";
import { assertRefused, manifests, planOf, problemsOf } from "../../support/offline";
import { APP } from "../charts/support";
import { stackWith as kueueStack, releaseIn } from "../kueue/install";
import { workload } from "../objects/support";

const LOGIN = { user: "ci", passwordFrom: "token" };

function stackWith(images, cluster = {}) {
  const a = {
    context: "a",
    nodes: { one: {} },
    kilo: {},
    devicePlugin: { nodeSelector: { "kubernetes.io/os": "linux" } },
    ...cluster,
  };
  return { secrets: { token: "1" }, images, clusters: { a } };
}

const secretsIn = ({ recording }, cluster?) =>
  manifests(recording, "Secret", cluster)
    .filter(({ type }) => type === "kubernetes.io/dockerconfigjson")
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)
    .sort();

/** Each pull Secret that a pod names. */
const namedIn = ({ recording }) =>
  recording.resources
    .flatMap(
      (each) => podOf(each)?.imagePullSecrets?.map(({ name }) => `${each.inputs.metadata.namespace}/${name}`) ?? [],
    )
    .sort();

const waitsFor = ({ recording }, later, earlier) =>
  new Graph(recording.resources).allBefore(later, () => true).has(earlier);

describe("images.logins", () => {
  it("reach just the pods with an image from that registry, after their namespace and their Secret", async () => {
    const plan = await planOf(stackWith({ logins: { "nvcr.io": LOGIN } }));
    const secret = "nvidia-device-plugin/flotilla-pull-nvcr.io";
    assert.deepEqual([secretsIn(plan), namedIn(plan), plan.warnings], [[secret], [secret], []]);
    assert.ok(waitsFor(plan, "a/device-plugin/plugin", `a/images/${secret}`));
    assert.ok(waitsFor(plan, `a/images/${secret}`, "a/device-plugin/namespace"));
    assert.deepEqual(
      plan.requirements.a.filter(({ type, kind }) => type === "object" && kind === "Secret"),
      [],
    );
  });

  it("reach every namespace behind a mirror, beside the user's own pull Secrets", async () => {
    const plan = await planOf(
      stackWith({ registry: "m.example:5000/all", pullSecrets: ["own"], logins: { "m.example:5000": LOGIN } }),
    );
    const ours = ["kube-system", "nvidia-device-plugin"].map(
      (namespace) => `${namespace}/flotilla-pull-m.example-5000`,
    );
    assert.deepEqual(secretsIn(plan), ours);
    assert.deepEqual(namedIn(plan), [ours[0], "kube-system/own", ours[1], "nvidia-device-plugin/own"]);
  });

  it("reach a user's objects and patched images, and know Docker Hub by its short names", async () => {
    const objects = { web: workload("Deployment", "default/web", {}, { image: "nginx:1" }) };
    const json = [{ op: "replace", path: "/spec/template/spec/containers/0/image", value: "ours/plugin:1" }];
    const patches = { image: { target: { component: "devicePlugin", kind: "DaemonSet" }, json } };
    const plan = await planOf(stackWith({ logins: { "docker.io": LOGIN } }, { kilo: false, objects, patches }));
    assert.deepEqual(namedIn(plan), [
      "default/flotilla-pull-docker.io",
      "nvidia-device-plugin/flotilla-pull-docker.io",
    ]);
    const [{ stringData }] = manifests(plan.recording, "Secret");
    assert.deepEqual(Object.keys(JSON.parse(stringData[".dockerconfigjson"]).auths), ["https://index.docker.io/v1/"]);
  });

  it("are there before a release, in a namespace that may exist already", async () => {
    const images = { logins: { "registry.k8s.io": { ...LOGIN, namespaces: ["apps", "team"] } } };
    const plan = await planOf(kueueStack({}, {}, { charts: { app: APP }, images }, { secrets: { token: "1" } }));
    const name = "flotilla-pull-registry.k8s.io";
    assert.deepEqual(
      secretsIn(plan),
      ["apps", "kueue-system", "team"].map((namespace) => `${namespace}/${name}`),
    );
    const release = releaseIn(plan, "spoke");
    assert.deepEqual(release.inputs.values.controllerManager.imagePullSecrets, [{ name }]);
    assert.ok(waitsFor(plan, release.name, `spoke/images/kueue-system/${name}`));
    assert.ok(waitsFor(plan, "spoke/charts/app", `spoke/images/apps/${name}`));
    const namespace = plan.recording.resources.find((each) => each.name === "spoke/images/kueue-system");
    assert.deepEqual(
      [namespace.options.retainOnDelete, isForeign(namespace, { metadata: { name: "kueue-system" } })],
      [true, false],
    );
  });

  it("leave a retired cluster", async () => {
    const plan = await planOf(
      stackWith({ logins: { "nvcr.io": { ...LOGIN, namespaces: ["team"] } } }, { retire: true }),
    );
    assert.deepEqual(secretsIn(plan), []);
  });

  it("are refused with an unknown secret or a URL, and warned of with a host that no image has", async () => {
    await assertRefused(
      stackWith({ logins: { "nvcr.io": { ...LOGIN, passwordFrom: "tokn" } } }),
      'images.logins["nvcr.io"].passwordFrom',
      /"token"/,
    );
    await assertRefused(
      stackWith({ logins: { "https://nvcr.io": LOGIN } }),
      'images.logins["https://nvcr.io"]',
      /registry's host/,
    );
    const [{ code, fix }] = await problemsOf(stackWith({ logins: { "nvrc.io": LOGIN } }));
    assert.deepEqual([code, fix.startsWith('Did you mean "nvcr.io"?')], ["login-unused", true]);
  });
});
