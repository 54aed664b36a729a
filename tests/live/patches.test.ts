/** Patches against what they imitate, and under the real engine. */
import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { canonical, isPlainObject, mapValues, mergeKeysOf, Patcher } from "../../components/common";
import { planFile } from "../../fleet/plan";
import { asRecorded, inputsIn } from "../support/engine-inputs";
import { type Live, startLive } from "../support/live";
import { folderWith, ROOT } from "../support/offline";
import { CASES } from "../unit/patches/cases";

/** Kustomize moves what a patch names to the front of its list. */
function unordered(value) {
  if (Array.isArray(value)) return value.map((each) => JSON.stringify(canonical(unordered(each)))).sort();
  return isPlainObject(value) ? mapValues(value, unordered) : value;
}

/** The merged lists that a patch can reach. It cannot reach into a list that is replaced whole. */
function mergedLists(definitions, schema, path = []) {
  const { properties = {} } = definitions[schema.$ref?.split("/").at(-1)] ?? schema;
  return Object.entries(properties).flatMap(([name, field]) => {
    const here = [...path, name];
    if (name === "status") return [];
    if (field.type !== "array") return mergedLists(definitions, field, here);
    if (!field["x-kubernetes-patch-strategy"]?.includes("merge")) return [];
    const key = field["x-kubernetes-list-map-keys"] ?? [field["x-kubernetes-patch-merge-key"] ?? []].flat();
    return [[here.join("."), key], ...mergedLists(definitions, field.items, here)];
  });
}

const STACK = `config:
  flotilla:clusters:
    a:
      context: a
      nodes: { one: {} }
      devicePlugin: { nodeSelector: { rack: "1.0" }, configs: { one: { version: v1 } }, defaultConfig: one }
      patches:
        node: { target: { kind: Node }, json: [{ op: add, path: /metadata/labels/rack, value: "1.0" }] }
        config: { target: { kind: ConfigMap }, merge: "data: { two: 'version: v1' }" }
        pod:
          target: { kind: DaemonSet }
          merge:
            spec:
              template:
                spec:
                  priorityClassName: null
                  tolerations: []
                  volumes:
                    - { name: tmp, emptyDir: {} }
                    - { name: key, secret: { secretName: key, optional: true, defaultMode: 0440 } }
                  containers:
                    - { name: nvidia-device-plugin-ctr, env: [{ name: VERSION, value: "1.10" }] }
`;

describe("patches", () => {
  let live: Live;
  before(async () => {
    live = await startLive({ "flotilla:clusters": { a: { context: "a", nodes: { one: {} } } } });
  });
  after(() => live?.stop());

  it("merge the lists that the API server's OpenAPI says, by its keys", async () => {
    const { definitions } = await live.kube("a").request("GET", "/openapi/v2");
    const [theirs, ours] = [{}, {}];
    for (const schema of Object.values(definitions)) {
      const [{ group, version, kind } = {}] = schema["x-kubernetes-group-version-kind"] ?? [];
      // A kind that is stored has a list. Nobody can write a ComponentStatus.
      const isStored = definitions[`${Object.keys(definitions).find((name) => definitions[name] === schema)}List`];
      if (!kind || !isStored || !schema.properties.metadata || kind === "ComponentStatus") continue;
      const apiVersion = group ? `${group}/${version}` : version;
      theirs[`${apiVersion} ${kind}`] = Object.fromEntries(mergedLists(definitions, schema));
      ours[`${apiVersion} ${kind}`] = mergeKeysOf(apiVersion, kind);
    }
    assert.ok("apps/v1 DaemonSet" in theirs);
    assert.deepEqual(ours, theirs);
  });

  it("give what Kustomize gives, but for the order within lists", async () => {
    const objects = CASES.map(([, object], index) => ({
      ...object,
      metadata: { ...object.metadata, name: `case-${index}` },
    }));
    const patches = CASES.map(([, , merge], index) => {
      const {
        apiVersion,
        kind,
        metadata: { name },
      } = objects[index];
      return { ...merge, apiVersion, kind, metadata: { ...merge.metadata, name } };
    });
    const folder = folderWith({
      "objects.yaml": objects.map((each) => JSON.stringify(each)).join("\n---\n"),
      "kustomization.yaml": JSON.stringify({
        resources: ["objects.yaml"],
        patches: patches.map((each) => ({ patch: JSON.stringify(each) })),
      }),
    });
    const built = (await live.kubectl("a", ["kustomize", folder])).split("\n---\n").map((text) => parse(text));
    const patcher = new Patcher(Object.fromEntries(patches.map((merge, index) => [index, { merge }])));
    for (const [index, object] of objects.entries()) {
      const theirs = built.find(({ metadata }) => metadata.name === object.metadata.name);
      assert.deepEqual(unordered(patcher.apply("part", object)), unordered(theirs), CASES[index][0]);
    }
  });

  it("reach the cluster as they were typed and recorded, and then change nothing", async () => {
    const { encryptionsalt } = parse(readFileSync(live.overlayFile, "utf8"));
    writeFileSync(live.overlayFile, `${STACK}encryptionsalt: ${encryptionsalt}\n`);
    const up = await live.pulumi(["up", "--yes", "--skip-preview"]);
    assert.equal(up.code, 0, up.output);
    const kube = live.kube("a");
    const { spec } = (await kube.get("apps/v1", "DaemonSet", "nvidia-device-plugin", "nvidia-device-plugin")).spec
      .template;
    assert.deepEqual([spec.priorityClassName, spec.tolerations], [undefined, undefined]);
    assert.deepEqual([spec.volumes.at(-2).emptyDir, spec.volumes.at(-1).secret.defaultMode], [{}, 0o440]);
    assert.equal((await kube.get("v1", "Node", "one")).metadata.labels.rack, "1.0");
    const real = inputsIn((await live.pulumi(["stack", "export", "--show-secrets"])).stdout);
    const { resources } = (await planFile(live.overlayFile)).recording;
    // The provider drops an empty list of a built-in kind, as the API server would.
    const sent = JSON.parse(JSON.stringify(resources), (_, value) =>
      Array.isArray(value) && value.length === 0 ? undefined : value,
    );
    for (const { name, inputs } of sent.filter((each) => each.inputs.kind))
      assert.deepEqual(asRecorded(real.get(name), inputs), inputs);
    const preview = await live.pulumi(["preview", "--expect-no-changes"]);
    assert.equal(preview.code, 0, preview.output);
  });

  it("stop a program of the user's before a refused component registers anything", async () => {
    const cwd = folderWith({
      "Pulumi.yaml": "name: flotilla\nruntime: { name: nodejs, options: { typescript: false } }\n",
      "index.js": `require(${JSON.stringify(join(ROOT, "bin", "load-typescript.js"))});
        const { DevicePlugin } = require(${JSON.stringify(join(ROOT, "components"))});
        new DevicePlugin("mine", { patches: { p: { target: { kind: "Nothing" }, merge: {} } } });`,
    });
    symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
    const { code, output, changes } = await live.pulumi(["up", "--yes", "--skip-preview"], { cwd });
    assert.notEqual(code, 0);
    assert.equal(output.match(/patches\.p\.target/g)?.length, 1, output);
    assert.doesNotMatch(output, /promises were still active|^\s+at .*:\d+/m);
    assert.deepEqual(changes, []);
  });
});
