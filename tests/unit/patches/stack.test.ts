import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { formatPath, isPlainObject, ProblemsError } from "../../../components/common";
import { deliveredQueues } from "../../../fleet/features/kueue/members";
import { planFile } from "../../../fleet/plan";
import { imagesOf, isObject, stackKeyOf } from "../../../fleet/recording/recording";
import { assertRefused, folderWith, manifest, manifests, planOf, problemsOf } from "../../support/offline";
import { fleet } from "../kueue/stacks";
import { changed, FLEET, listed, on, reportBetween, review } from "../review/fleet";

const PLUGIN = { kind: "DaemonSet", name: "nvidia-device-plugin" };
const MAIN = "nvidia-device-plugin-ctr";
const configs = { one: { version: "v1" } };
const stack = (patches, more = {}) =>
  on("gpu", { context: "gpu", nodes: { a: {} }, devicePlugin: { configs, defaultConfig: "one" }, patches, ...more });
const ofPod = (spec) => ({ target: PLUGIN, merge: { spec: { template: { spec } } } });
const ofMain = (fields) => ofPod({ containers: [{ name: MAIN, ...fields }] });
const pluginIn = ({ recording }) => manifest(recording, PLUGIN.kind, PLUGIN.name);
const mainIn = (plan) => pluginIn(plan).spec.template.spec.containers.find(({ name }) => name === MAIN);
const AT = "clusters.gpu.patches.p";

describe("patches in a stack", () => {
  it("change every object that the target matches, a node's too, in the order of their names", async () => {
    const label = (value) => ({ metadata: { labels: { team: value } } });
    const { recording } = await planOf(
      stack({
        b: { target: { component: "nodes" }, merge: label("second") },
        a: { target: { name: "a" }, merge: label("first") },
        c: { target: { component: "devicePlugin" }, merge: label("all") },
      }),
    );
    for (const each of recording.resources.filter(isObject))
      assert.equal(each.inputs.metadata.labels.team, each.inputs.kind === "Node" ? "second" : "all");
  });

  it("show in the images, and in requirements that point at the patch", async () => {
    const env = [{ name: "A", valueFrom: { secretKeyRef: { name: "mine", key: "a" } } }];
    const plan = await planOf(stack({ p: ofPod({ containers: [{ name: "side", image: "side:1", env }] }) }));
    assert.ok(imagesOf(plan.recording).includes("side:1"));
    assert.equal(formatPath(plan.requirements.gpu.find(({ name }) => name === "mine").path), AT);
  });

  it("restart the pods that read a ConfigMap if they change its data, and only then", async () => {
    const reasons = async (merge) =>
      (await review(stack({}), stack({ p: { target: { kind: "ConfigMap" }, merge } }))).restarts.map(
        (each) => each.reasons,
      );
    assert.deepEqual(await reasons({ data: { two: "version: v1" } }), [["patched-config"]]);
    assert.deepEqual(await reasons({ metadata: { labels: { a: "b" } } }), []);
  });

  it("are ignored on a retired cluster", async () => {
    assert.deepEqual(await problemsOf(stack({ p: ofMain({ image: "a:1" }) }, { retire: true })), []);
  });

  it("reach what OCM delivers to one spoke, and leave a like spoke as it was", async () => {
    const before = fleet({ mode: "ocm" }, { twin: { ...fleet().clusters.west, context: "twin" } });
    const patches = { p: { target: { kind: "ClusterQueue" }, merge: { spec: { cohortName: "all" } } } };
    const plan = await planOf(changed(before, on("west", { patches })));
    assert.equal(manifests(plan.recording, "AddOnTemplate").length, 3);
    const report = reportBetween((await planOf(before)).recording, plan.recording);
    assert.deepEqual(
      listed(report).filter((line) => !line.includes(" hub ")),
      ["update west ClusterQueue batch"],
    );
    const delivered = deliveredQueues(plan.stack, plan.stack.clusters.at(-1));
    assert.equal(delivered.find(({ kind }) => kind === "ClusterQueue").spec.cohortName, "all");
    const json = [{ op: "remove", path: "/spec/agentSpec/workload/manifests/0" }];
    await assertRefused(
      changed(before, on("hub", { patches: { p: { target: { kind: "AddOnTemplate" }, json } } })),
      "clusters.hub.patches.p.json[0]",
      /under its own spoke/,
    );
  });

  const remove = (path) => ({ target: PLUGIN, json: [{ op: "remove", path }] });
  const MERGE = ".merge.spec.template.spec";
  for (const [patch, path, message] of [
    [
      { ...ofMain({}), target: { kind: "DaemonSet", name: "device-plugin" } },
      ".target",
      /nearest is { component: devicePlugin, kind: DaemonSet, name: nvidia-device-plugin,/,
    ],
    [{ ...ofMain({}), target: { component: "charts" } }, ".target", /chart installs cannot be patched/],
    [{ merge: {} }, "", /does not say what it is for/],
    [{ target: PLUGIN }, "", /either merge or json/],
    [{ target: PLUGIN, json: [{ op: "add", path: "/a" }] }, ".json[0]", /has no value/],
    [{ target: PLUGIN, json: [{ op: "remove", path: "spec" }] }, ".json[0].path", /not a JSON pointer/],
    [{ target: PLUGIN, json: "- { op: ad, path: /a, value: 1 }" }, ".json[0].op", /Did you mean "add"/],
    [{ target: PLUGIN, merge: "a: 1\n---\nb: 2" }, ".merge", /several YAML documents/],
    [{ target: PLUGIN, merge: "a: 1\na: 2" }, ".merge", /Line 2 of this text/],
    [{ target: PLUGIN, merge: "a: &a [*a]" }, ".merge", /alias/],
    [{ target: PLUGIN, merge: "patch.yaml" }, ".merge", /fromFile/],
    [{ target: PLUGIN, merge: { metadata: { name: "other" } } }, ".merge.metadata.name", /another object/],
    [{ target: PLUGIN, merge: { metadata: { namespace: null } } }, ".merge.metadata.namespace", /another object/],
    [{ target: PLUGIN, merge: { kind: "Deployment" } }, ".merge.kind", /another object/],
    [
      { target: PLUGIN, merge: { spec: { selector: { matchLabels: { a: "b" } } } } },
      ".merge.spec.selector",
      /selector/,
    ],
    [remove("/spec/template/metadata/labels"), ".json[0]", /selects them by it/],
    [remove("/spec/template/metadata/annotations"), ".json[0]", /no longer restart/],
    [remove("/metadata/annotations/flotilla~1stack"), ".json[0]", /knows its objects/],
    [remove("/metadata/labels"), ".json[0]", /managed-by/],
    [
      { target: PLUGIN, merge: { metadata: { labels: { a: 1 } } } },
      ".merge.metadata.labels.a",
      /is not text. Put it in quotes/,
    ],
    [
      { target: PLUGIN, merge: { metadata: { labels: { a: "b c" } } } },
      ".merge.metadata.labels.a",
      /valid label value/,
    ],
    [ofPod({ volumes: "none" }), `${MERGE}.volumes`, /is not a list/],
    [ofPod({ containers: [{ name: "misspelt" }] }), `${MERGE}.containers[0]`, /containers.misspelt.image is missing/],
    [
      ofMain({ resources: { limits: { cpu: "much" } } }),
      `${MERGE}.containers[0].resources.limits.cpu`,
      /not a quantity/,
    ],
    [ofMain({ volumeMounts: [{ name: "none", mountPath: "/a" }] }), "", /mounts the volume "none"/],
  ]) {
    it(`refuse with: ${message.source}`, () =>
      assertRefused(stack({ p: patch, z: ofPod({ hostname: "a" }) }), `${AT}${path}`, message));
  }

  it("refuse to change or copy a Secret's data, or a label that a Service selects by", async () => {
    const refused = (patch, path, message) =>
      assertRefused(changed(FLEET, on("east", { patches: { p: patch } })), `clusters.east.patches.p${path}`, message);
    const target = { component: "kilo", kind: "Secret" };
    await refused({ target, merge: { stringData: { key: "mine" } } }, ".merge.stringData", /flotilla:secrets/);
    await refused({ target, merge: { data: { more: "YQ==" } } }, ".merge.data", /flotilla:secrets/);
    await refused(
      { target, json: [{ op: "copy", from: "/stringData/key", path: "/metadata/annotations/a" }] },
      ".json[0]",
      /may not touch/,
    );
    const monitored = on("east", { kilo: { metrics: { podMonitor: {} } } });
    const merge = { spec: { template: { metadata: { labels: { "app.kubernetes.io/part-of": "mine" } } } } };
    const patches = { p: { target: { kind: "DaemonSet", name: "kilo" }, merge } };
    const [{ text }] = (await problemsOf(changed(FLEET, monitored, on("east", { patches })))).filter(
      ({ severity }) => severity === "error",
    );
    assert.match(text, /selects them by it/);
  });

  it("warn of an unknown field, of no effect, and of pods that no longer fit a node", async () => {
    const problems = await problemsOf(
      stack({ a: ofMain({ imagePulPolicy: "Always" }), b: ofMain({}), c: ofPod({ nodeSelector: { a: "b" } }) }),
    );
    assert.deepEqual(
      problems
        .filter(({ path }) => path.includes("patches"))
        .map(({ code, path }) => `${path.split(".")[3]} ${code}`)
        .sort(),
      ["a patch-unknown-field", "b patch-changes-nothing", "c no-node-matches"],
    );
  });

  it("never crash the checks or a review, whichever value they remove or replace", async function () {
    this.timeout(120_000);
    const base = changed(FLEET, { kueue: { mode: "ocm" } });
    const {
      recording,
      stack: { clusters },
    } = await planOf(base);
    const pointers = (value, path = "") =>
      isPlainObject(value) || Array.isArray(value)
        ? Object.entries(value).flatMap(([key, part]) => {
            const below = `${path}/${key.replaceAll("/", "~1")}`;
            return [below, ...pointers(part, below)];
          })
        : [];
    const objects = recording.resources.filter(
      (each) => isObject(each) && each.inputs.kind !== "CustomResourceDefinition",
    );
    const places = objects.flatMap((object) =>
      pointers(object.inputs)
        .filter((path) => !path.startsWith("/metadata/"))
        .map((path) => ({ object, path })),
    );
    const values = fc.constantFrom(null, "text", 1, [], {}, [null], [{}], ["text"]);
    const property = fc.asyncProperty(fc.constantFrom(...places), values, async ({ object, path }, value) => {
      const target = { component: stackKeyOf(object), kind: object.inputs.kind, name: object.inputs.metadata.name };
      const cluster = clusters.find(({ id }) => object.name.startsWith(`${id}/`)).name;
      try {
        const plan = await planOf(
          changed(base, on(cluster, { patches: { p: { target, json: [{ op: "replace", path, value }] } } })),
        );
        assert.ok(plan.requirements && imagesOf(plan.recording) && reportBetween(recording, plan.recording).verdict);
      } catch (cause) {
        if (!(cause instanceof ProblemsError)) throw cause;
        for (const each of cause.problems.filter(({ severity }) => severity === "error"))
          assert.equal(each.path[2], "patches");
      }
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 40), endOnFailure: true });
  });
});

describe("patches in a stack's files", () => {
  const planned = (text, files = {}) => {
    const head = "config:\n  flotilla:clusters:\n    gpu:\n      context: gpu\n      devicePlugin: {}\n";
    return planFile(join(folderWith({ "Pulumi.test.yaml": `${head}${text}`, ...files }), "Pulumi.test.yaml"));
  };
  const BODY = `{ spec: { template: { spec: { priorityClassName: null,
              volumes: [{ name: a, emptyDir: {} }, { name: b, secret: { secretName: b, defaultMode: 0644 } }],
              containers: [{ name: ${MAIN}, env: [{ name: V, value: "1.0" }, { name: W, value: yes }] }] } } } }`;
  function assertAsTyped(plan) {
    const { volumes, priorityClassName } = pluginIn(plan).spec.template.spec;
    assert.equal(priorityClassName, undefined);
    assert.deepEqual(volumes.slice(-2), [
      { name: "a", emptyDir: {} },
      { name: "b", secret: { secretName: "b", defaultMode: 420 } },
    ]);
    assert.deepEqual(
      mainIn(plan)
        .env.slice(-2)
        .map(({ value }) => value),
      ["1.0", "yes"],
    );
  }

  it("mean by null, {}, 0644 and quotes what Kubernetes means", async () => {
    assertAsTyped(
      await planned(`      patches:\n        p:\n          target: { kind: DaemonSet }\n          merge: ${BODY}\n`),
    );
  });

  it("take a file from a kustomization as it is, with no target", async () => {
    const header = `apiVersion: apps/v1, kind: DaemonSet, metadata: { name: ${PLUGIN.name} },`;
    const file = `\ufeff---\n# A comment\n${BODY.replace("{", `{ ${header}`)}\n---\n`.replaceAll("\n", "\r\n");
    assertAsTyped(await planned("      patches: { p: { merge: { fromFile: patch.yaml } } }\n", { "patch.yaml": file }));
  });

  it("merge across profiles, where null removes a patch but inside one deletes a field", async () => {
    const plan = await planned(`      profiles: [all]
      patches:
        gone: null
        p: { merge: { spec: { template: { spec: { priorityClassName: null } } } } }
  flotilla:profiles:
    all:
      patches:
        gone: { target: { kind: Nothing }, merge: { a: 1 } }
        p: { target: { kind: DaemonSet }, merge: { spec: { minReadySeconds: 5, template: { spec: { priorityClassName: a } } } } }
`);
    const { spec } = pluginIn(plan);
    assert.deepEqual([spec.minReadySeconds, spec.template.spec.priorityClassName], [5, undefined]);
  });

  it("have their faults placed by file and line", async () => {
    const text = `      patches:
        p:
          target: { kind: DaemonSet }
          json:
            - { op: add, path: /spec/minReadySeconds, value: 010 }
            - { op: add, path: /metadata/labels/version, value: 1.0 }
`;
    await assert.rejects(
      planned(text),
      /has 1 problem[\s\S]*Pulumi.test.yaml:11:15 clusters.gpu.patches.p.json\[1\]\n.*version is not text/,
    );
  });
});
