import assert from "node:assert/strict";
import { specialSecretSig, specialSigKey, unknownValue } from "@pulumi/pulumi/runtime/rpc";
import { EngineEvents } from "../../../cli/review/compare/engine-events";
import { toMarkdown } from "../../../cli/review/markdown";
import { buildReport } from "../../../cli/review/report";

/** As `--show-secrets` would give it, which the report must survive. */
const secret = (plaintext) => ({ [specialSigKey]: specialSecretSig, plaintext });

function stepEvent(op, kind, before, after, paths = []) {
  const type = `kubernetes:core/v1:${kind}`;
  const urn = `urn:pulumi:test::flotilla::${type}::a/part/thing`;
  const state = (body) => ({
    type,
    urn,
    parent: "",
    inputs: { apiVersion: "v1", kind, metadata: { name: "thing" }, ...body },
    outputs: { result: "hunter2" },
  });
  const detailedDiff = Object.fromEntries(paths.map((path) => [path, { diffKind: "update" }]));
  return { metadata: { op, type, urn, old: state(before), new: state(after), detailedDiff } };
}

function reportOf(...events) {
  const gathered = new EngineEvents("test");
  for (const event of events) gathered.add(event);
  return buildReport(gathered.comparison());
}

describe("a review from the engine's events", () => {
  it("names the key of a Secret that drifts, and no value", () => {
    const refresh = stepEvent("refresh", "Secret", { data: secret("hunter2") }, { data: secret("hunter3") }, [
      'data["ca.crt"]',
    ]);
    const report = reportOf({ resourcePreEvent: refresh }, { resOutputsEvent: refresh });
    assert.deepEqual(report.drift[0].fields, [{ path: ["data", "ca.crt"], hidden: "secret" }]);
    assert.doesNotMatch(JSON.stringify(report), /hunter/);
  });

  it("finds no drift in a Secret that is as it was", () => {
    const refresh = stepEvent("refresh", "Secret", { data: secret("a") }, { data: secret("a") });
    assert.equal(reportOf({ resourcePreEvent: refresh }, { resOutputsEvent: refresh }).verdict, "no changes");
  });

  it("sees a restart through a hidden list of containers", () => {
    const hidden = { spec: { template: { spec: { containers: secret("hunter2") } } } };
    const update = stepEvent("update", "Deployment", hidden, hidden, ["spec.template.spec.containers[0].image"]);
    assert.deepEqual(reportOf({ resourcePreEvent: update }).restarts[0].reasons, ["image"]);
  });

  it("says in words that a value is not known yet", () => {
    const update = stepEvent("update", "ConfigMap", { data: { key: "old" } }, { data: { key: unknownValue } });
    assert.match(toMarkdown(reportOf({ resourcePreEvent: update })), /- old\n\+ .*known after up/);
  });

  it("does not pass on the provider's advice to drop an unreachable cluster from the state", () => {
    const message =
      'failed to read it. If the cluster was deleted, rerun with the PULUMI_K8S_DELETE_UNREACHABLE variable set to "true"\n';
    assert.deepEqual(reportOf({ diagnosticEvent: { severity: "error", message } }).errors, ["failed to read it."]);
  });

  it("keeps the steps before a failure, and says that they may be incomplete", () => {
    const report = reportOf(
      { resourcePreEvent: stepEvent("delete", "ConfigMap", {}, {}) },
      { diagnosticEvent: { severity: "error", message: "\u001b[31mrefused\u001b[0m\n" } },
      { diagnosticEvent: { severity: "error", message: "preview failed\n" } },
    );
    assert.deepEqual(report.errors, ["refused"]);
    assert.match(
      toMarkdown(report),
      /the preview failed[\s\S]*may be incomplete[\s\S]*\*\*Delete\*\* `ConfigMap thing`/,
    );
  });
});
