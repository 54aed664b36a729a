import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { diffFields } from "../../../cli/review/compare/fields";
import { deepMerge } from "../../../components/common";
import { object, recordingOf, reportBetween } from "./fleet";

/** What the report says of one object that changes from `before` by `change`. */
function changeOf(kind, before, change, options = {}) {
  const [old, fresh] = [before, deepMerge(before, change)].map((body) => recordingOf(object(kind, body, options)));
  return reportBetween(old, fresh).changes[0];
}

const claim = (storage) => ({ spec: { resources: { requests: { storage } } } });
const roleRef = (name) => ({ roleRef: { kind: "Role", name } });

describe("a field's change", () => {
  const cases = [
    ["replace", "ConfigMap", {}, { metadata: { name: "other" } }],
    ["update", "ConfigMap", { data: { a: "1" } }, { data: { a: "2" } }],
    ["replace", "ConfigMap", { immutable: true, data: { a: "1" } }, { data: { a: "2" } }],
    ["replace", "Secret", { type: "Opaque" }, { type: "kubernetes.io/tls" }],
    ["refused", "RoleBinding", roleRef("a"), roleRef("b")],
    ["replace", "Job", { spec: { template: { spec: { a: 1 } } } }, { spec: { template: { spec: { a: 2 } } } }],
    ["update", "Job", { spec: { backoffLimit: 1 } }, { spec: { backoffLimit: 2 } }],
    ["refused", "Service", {}, { spec: { clusterIP: "None" } }],
    ["update", "Service", {}, { spec: { type: "NodePort" } }],
    [
      "refused",
      "StatefulSet",
      { spec: { volumeClaimTemplates: [claim("1Gi")] } },
      { spec: { volumeClaimTemplates: [claim("2Gi")] } },
    ],
    ["update", "PodDisruptionBudget", { spec: { maxUnavailable: 1 } }, { spec: { maxUnavailable: 2 } }],
    ["update", "PersistentVolumeClaim", claim("1Gi"), claim("2000Mi")],
    ["refused", "PersistentVolumeClaim", claim("1Gi"), claim("1000Mi")],
    ["refused", "LocalQueue", { spec: { clusterQueue: "a" } }, { spec: { clusterQueue: "b" } }],
    ["refused", "ConfigMap", { immutable: true }, { immutable: false }],
    ["update", "ResourceFlavor", { spec: {} }, { spec: { nodeLabels: { a: "b" } } }],
    ["refused", "ResourceFlavor", { spec: { topologyName: "racks" } }, { spec: { nodeLabels: { a: "b" } } }],
  ];
  for (const [expected, kind, before, change] of cases) {
    it(`${expected}: ${kind} from ${JSON.stringify(before)} by ${JSON.stringify(change)}`, () => {
      const { action, blocked } = changeOf(kind, before, change);
      assert.equal(blocked === "immutable" ? "refused" : action, expected);
    });
  }

  it("follows replaceOnChanges, with quoted keys and wildcards", () => {
    const change = { metadata: { annotations: { "a.b/c": "1" } } };
    const actionWith = (pattern) => changeOf("Peer", {}, change, { replaceOnChanges: [pattern] }).action;
    assert.deepEqual(
      ['metadata.annotations["a.b/c"]', "metadata.*", "*", 'metadata.annotations["a.b"]', "spec"].map(actionWith),
      ["replace", "replace", "replace", "update", "update"],
    );
  });

  it("is refused if it would replace a retained object under the same name", () => {
    const retained = (change) => changeOf("PersistentVolumeClaim", claim("1Gi"), change, { retainOnDelete: true });
    assert.equal(retained({ spec: { storageClassName: "fast" } }).blocked, "immutable");
    assert.equal(retained({ metadata: { name: "other" } }).blocked, undefined);
  });

  it("follows ignoreChanges", () => {
    const ignoring = { ignoreChanges: ["spec.replicas"] };
    assert.equal(changeOf("Deployment", { spec: { replicas: 1 } }, { spec: { replicas: 2 } }, ignoring), undefined);
  });

  it("goes by name in a list of named entries, so an insertion is one change", () => {
    const env = (...names) => ({ env: names.map((name) => ({ name, value: "1" })) });
    assert.deepEqual(
      changeOf("Peer", env("A", "C"), env("A", "B", "C")).fields.map(({ path }) => path),
      [["env", "B"]],
    );
    assert.deepEqual(
      changeOf("Peer", env("A", "C"), env("C", "A")).fields.map(({ path }) => path),
      [["env"]],
    );
  });

  it("is found whenever two inputs differ", () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom("a", "b", "1", 1, true),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom("name", "x"), tie("value"), { noNullPrototype: true }),
      ),
    }));
    fc.assert(
      fc.property(value, value, (a, b) => {
        const fields = diffFields(object("Peer", { spec: a }), object("Peer", { spec: b }));
        assert.equal(fields.length === 0, isDeepStrictEqual(a, b));
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  it("shows which keys of a Secret change, and none of its values", () => {
    for (const before of [{}, { stringData: { key: "old-hunter2" } }]) {
      const { fields } = changeOf("Secret", before, { stringData: { key: "new-hunter2" } });
      assert.deepEqual(fields, [{ path: ["stringData", "key"], hidden: "secret" }]);
    }
  });
});
