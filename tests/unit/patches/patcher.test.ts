import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as pulumi from "@pulumi/pulumi";
import { formatPath, knownValueOf, Patcher, parse, patches } from "../../../components/common";
import { ROOT } from "../../support/offline";
import { CASES } from "./cases";

function patched(object, patch) {
  const { value, problems } = parse(patches, { one: { target: { kind: object.kind }, ...patch } });
  assert.deepEqual(problems, []);
  const patcher = new Patcher(value, true);
  const result = patcher.apply("part", object);
  return {
    result,
    told: patcher
      .problems()
      .map(({ path, cause, fix }) => `${formatPath(path)} ${cause} ${fix}`)
      .join("\n"),
  };
}

describe("a merge patch", () => {
  for (const [title, object, merge, part, expected] of CASES) {
    it(title, () => {
      const untouched = structuredClone(object);
      assert.deepEqual(part(patched(object, { merge }).result), expected);
      assert.deepEqual(object, untouched);
    });
  }

  const [[, deployment]] = CASES;
  const pod = (spec) => ({ merge: { spec: { template: { spec } } } });
  for (const [patch, message] of [
    [pod({ containers: [{ image: "a" }] }), /merge.spec.template.spec.containers\[0\] .* merges by name/],
    [pod({ tolerations: [{ key: "a", $patch: "delete" }] }), /no merge key/],
    [pod({ $patch: "remove" }), /Use delete or replace/],
    [pod({ $retainKeys: ["volumes"] }), /for kubectl alone/],
    [{ merge: { $patch: "delete" } }, /cannot delete a whole object/],
    [
      pod({ affinity: { nodeAffinity: null }, initContainers: [{ name: "gone", $patch: "delete" }] }),
      /leaves Deployment web as it is/,
    ],
  ]) {
    it(`says: ${message.source}`, () => {
      const { result, told } = patched(deployment, patch);
      assert.match(told, message);
      assert.equal(result, deployment);
    });
  }

  it("spells a CRD's extensions as Kubernetes does, where Pulumi has underscores", () => {
    const crd = {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      spec: { x_kubernetes_a: 1 },
    };
    assert.deepEqual(patched(crd, { merge: { spec: { "x-kubernetes-a": 2 } } }).result.spec, { x_kubernetes_a: 2 });
  });
});

describe("a JSON patch", () => {
  const object = {
    apiVersion: "v1",
    kind: "Thing",
    metadata: { name: "a", labels: { "a.b/c": "1" } },
    spec: { list: [1, 2], text: "x" },
  };

  it("applies each operation in order", () => {
    const json = [
      { op: "test", path: "/metadata/labels/a.b~1c", value: "1" },
      { op: "add", path: "/spec/list/-", value: 3 },
      { op: "remove", path: "/spec/list/0" },
      { op: "copy", from: "/spec/list", path: "/spec/copy" },
      { op: "move", from: "/spec/text", path: "/spec/moved" },
      { op: "replace", path: "/spec/list", value: null },
    ];
    assert.deepEqual(patched(object, { json }).result.spec, { copy: [2, 3], moved: "x" });
  });

  for (const [operation, message] of [
    [{ op: "replace", path: "/spec/lisst", value: 1 }, /json\[0\].path .* has no \/spec\/lisst. Did you mean "list"/],
    [{ op: "add", path: "/metadata/annotations/a", value: "1" }, /has no \/metadata\/annotations. Add that first/],
    [{ op: "add", path: "/metadata/labels/x.y/z", value: "1" }, /write ~1 for \//],
    [{ op: "add", path: "/spec/list/3", value: 1 }, /has the length 2/],
    [{ op: "replace", path: "/spec/list/length", value: 0 }, /has the length 2/],
    [{ op: "remove", path: "/spec/list/-" }, /has the length 2/],
    [{ op: "add", path: "/spec/text/a", value: 1 }, /has no parts/],
    [{ op: "add", path: "/__proto__/polluted", value: 1 }, /has no \/__proto__/],
    [{ op: "move", from: "/spec", path: "/spec/inner" }, /moved into itself/],
    [{ op: "test", path: "/spec/text", value: "y" }, /another value at \/spec\/text/],
    [{ op: "replace", path: "", value: 3 }, /would change apiVersion/],
    [{ op: "remove", path: "" }, /would change apiVersion/],
  ]) {
    it(`refuses ${operation.op} at "${operation.path}"`, () =>
      assert.match(patched(object, { json: [operation] }).told, message));
  }
});

describe("a patch of an object with Outputs", () => {
  const secret = pulumi.secret("hidden");
  const job = {
    apiVersion: "v1",
    kind: "Thing",
    metadata: { name: "a" },
    spec: { secret, map: pulumi.output({}), args: pulumi.output(["a"]) },
  };

  it("leaves each where it is, and the rest plain", () => {
    const { spec } = patched(job, { merge: { spec: { more: 1, map: null } } }).result;
    assert.deepEqual(Object.keys(spec), ["secret", "args", "more"]);
    assert.ok(spec.secret === secret && spec.args === job.spec.args);
  });

  it("adds to arguments that are computed", async () => {
    const { spec } = patched(job, { json: [{ op: "add", path: "/spec/args/-", value: "b" }] }).result;
    assert.deepEqual(await knownValueOf(spec.args), { value: ["a", "b"] });
  });

  it("neither reads one nor reaches into one", () => {
    for (const patch of [
      { merge: { spec: { map: { a: 1 } } } },
      { json: [{ op: "remove", path: "/spec/args/0" }] },
      { json: [{ op: "copy", from: "/spec/secret", path: "/spec/open" }] },
      { json: [{ op: "test", path: "/spec/secret", value: "hidden" }] },
    ])
      assert.match(patched(job, patch).told, /is computed during the run/);
  });
});

describe("patches in a program of the user's", function () {
  this.timeout(60_000);

  /** What Pulumi's mocks are asked to register, in a process of its own. */
  function registered(build) {
    const program = `
      const pulumi = require("@pulumi/pulumi");
      const flotilla = require("./components");
      const seen = { objects: [], errors: [] };
      process.on("unhandledRejection", ({ message }) => (process.exitCode = seen.errors.push(message)));
      process.on("exit", () => console.log(JSON.stringify(seen)));
      const newResource = ({ type, name, inputs }) => (seen.objects.push({ type, name, inputs }), { id: name, state: inputs });
      pulumi.runtime.setMocks({ newResource, call: () => ({}) }).then(() => (${build})(flotilla));`;
    const args = ["--require", "./bin/load-typescript.js", "--eval", program];
    return JSON.parse(spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" }).stdout);
  }

  it("reach a component's children, and a refusal registers none of them", () => {
    const { objects, errors } = registered(({ DevicePlugin }) => {
      const merge = { spec: { minReadySeconds: 5 } };
      new DevicePlugin("good", {
        patches: { slow: { target: { component: "devicePlugin", kind: "DaemonSet" }, merge } },
      });
      new DevicePlugin("bad", { patches: { slow: { target: { kind: "Daemonset" }, merge } } });
    });
    assert.equal(objects.find(({ name }) => name === "good/plugin").inputs.spec.minReadySeconds, 5);
    assert.deepEqual(
      objects.filter(({ name }) => name.startsWith("bad")),
      [],
    );
    assert.match(errors[0], /^bad has 1 problem[\s\S]*patches.slow.target[\s\S]*The nearest is .*kind: DaemonSet/);
  });

  it("reach what OCM delivers to a spoke", () => {
    const { objects, errors } = registered(({ KueueAddonHub, KueueAddonSpoke }) => {
      const shared = { mode: "ocm", flavors: { cpu: {} }, queues: { batch: { namespaces: ["a"], flavors: ["cpu"] } } };
      const patches = { cohort: { target: { kind: "ClusterQueue" }, merge: { spec: { cohortName: "all" } } } };
      const { worker } = new KueueAddonSpoke("east", {
        ...shared,
        quotas: { batch: { cpu: { cpu: 1, memory: "1Gi" } } },
        patches,
      });
      new KueueAddonHub("hub", { ...shared, spokes: { east: worker } });
    });
    assert.deepEqual(errors, []);
    assert.match(JSON.stringify(objects.find(({ name }) => name === "hub/template/east")), /"cohortName":"all"/);
  });
});
