import assert from "node:assert/strict";
import { z } from "zod";
import {
  canonical,
  daemonSet,
  deployment,
  formatPath,
  mergeOptions,
  parse,
  RESTRICTED_CONTAINER,
  Scope,
  scopeShape,
  workloadOptions,
} from "../../../components/common";

function scopeWith(settings = {}) {
  return new Scope("a/demo", "demo", z.object(scopeShape).parse({ clusterId: "a", ...settings }));
}

function workload(options, extra = {}) {
  const main = {
    name: "main",
    resources: { requests: { cpu: "1" } },
    securityContext: RESTRICTED_CONTAINER,
    env: [{ name: "A", value: "own" }],
  };
  const pod = { containers: [main, { name: "sidecar" }], nodeSelector: { os: "linux" } };
  return { name: "demo", namespace: "demo", selector: { app: "demo" }, pod, options, ...extra };
}

const podFor = (options, settings?, extra?) =>
  canonical(daemonSet(scopeWith(settings), workload(options, extra)).spec.template.spec);

describe("workload options", () => {
  it("merge from the defaults through cluster and component to the workload", () => {
    const pod = podFor(
      [{ nodeSelector: { b: "component", c: "component" } }, { nodeSelector: { c: "", d: "workload" } }],
      { workloadDefaults: { nodeSelector: { a: "cluster", b: "cluster" } } },
    );
    assert.deepEqual(pod.nodeSelector, { os: "linux", a: "cluster", b: "component", c: "", d: "workload" });
  });

  it("merge lists by their keys", () => {
    const merged = mergeOptions(
      {
        env: [
          { name: "A", value: "1" },
          { name: "B", value: "1" },
        ],
        tolerations: [
          { key: "gpu", value: "a" },
          { key: "edge", value: "a" },
          { key: "edge", value: "b" },
        ],
      },
      {
        env: [{ name: "A", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }],
        tolerations: [{ key: "gpu", operator: "Exists" }],
      },
    );
    assert.deepEqual(merged.env, [
      { name: "A", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
      { name: "B", value: "1" },
    ]);
    assert.deepEqual(merged.tolerations, [
      { key: "edge", value: "a" },
      { key: "edge", value: "b" },
      { key: "gpu", operator: "Exists" },
    ]);
  });

  it("reach the main container and not its sidecar", () => {
    const [main, sidecar] = podFor([
      { resources: { limits: { cpu: "2" } }, env: [{ name: "A", value: "user" }] },
    ]).containers;
    assert.deepEqual(main.resources, { limits: { cpu: "2" }, requests: { cpu: "1" } });
    assert.deepEqual(main.env, [{ name: "A", value: "user" }]);
    assert.deepEqual(sidecar, { name: "sidecar" });
  });

  it("drop the ban on escalation when the user asks for privilege, since Kubernetes refuses both", () => {
    const [main] = podFor([{ securityContext: { privileged: true } }]).containers;
    assert.deepEqual(main.securityContext, {
      capabilities: { drop: ["ALL"] },
      privileged: true,
      readOnlyRootFilesystem: true,
    });
  });

  it("keep a component's own condition in each of the user's alternatives", () => {
    const zone = (value) => ({ matchExpressions: [{ key: "zone", operator: "In", values: [value] }] });
    const requireNodes = { matchFields: [{ key: "metadata.name", operator: "In", values: ["n1"] }] };
    const affinity = {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [zone("a"), zone("b")] } },
    };
    const { nodeAffinity } = podFor([{ affinity }], {}, { requireNodes }).affinity;
    assert.deepEqual(nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms, [
      { ...zone("a"), ...requireNodes },
      { ...zone("b"), ...requireNodes },
    ]);
  });

  it("put the user's labels on the pods and never in the selector", () => {
    const { spec } = daemonSet(scopeWith(), workload([{ labels: { team: "ml" } }]));
    assert.equal(spec.template.metadata.labels.team, "ml");
    assert.deepEqual(spec.selector, { matchLabels: { app: "demo" } });
  });

  for (const [options, path, cause] of [
    [{ labels: { "app.kubernetes.io/name": "x" } }, 'labels["app.kubernetes.io/name"]', /sets this label itself/],
    [{ tolerations: [{ effect: "NoSchedule" }] }, "tolerations[0]", /without a key/],
    [{ tolerations: [{ key: "a", operator: "Exists", value: "b" }] }, "tolerations[0]", /takes no value/],
    [{ tolerations: [{ key: "a", tolerationSeconds: 5 }] }, "tolerations[0]", /NoExecute alone/],
    [{ resources: { limits: { memory: "2GB" } } }, "resources.limits.memory", /not a quantity/],
    [{ env: [{ name: "A" }] }, "env[0]", /either value or valueFrom/],
    [{ volumes: [{ name: "a" }] }, "volumes[0]", /one source/],
  ]) {
    it(`refuse ${JSON.stringify(options)}`, () => {
      const { problems } = parse(workloadOptions, options);
      assert.deepEqual(
        problems.map((each) => formatPath(each.path)),
        [path],
      );
      assert.match(problems[0].cause, cause);
    });
  }
});

describe("the readiness policy", () => {
  const waits = ({ metadata: { annotations } }) => [
    annotations["pulumi.com/skipAwait"],
    annotations["pulumi.com/timeoutSeconds"],
  ];

  it("waits for everything by default", () => {
    assert.deepEqual(waits(daemonSet(scopeWith(), workload([]))), [undefined, undefined]);
  });

  it("excuses DaemonSets alone where nodes may be dead", () => {
    const scope = scopeWith({ readiness: { allowDeadNodes: true, timeoutSeconds: 30, maxUnavailable: "25%" } });
    assert.deepEqual(waits(daemonSet(scope, workload([]))), ["true", undefined]);
    assert.deepEqual(waits(deployment(scope, workload([]), {})), [undefined, "30"]);
    assert.equal(daemonSet(scope, workload([])).spec.updateStrategy.rollingUpdate.maxUnavailable, "25%");
  });
});
