import assert from "node:assert/strict";
import { describeRequirement, error, ProblemsError } from "../../../components/common";
import { plan } from "../../../fleet/plan";
import { impliedRequirements } from "../../../fleet/recording/implied";
import { isObject } from "../../../fleet/recording/recording";
import { assertRefused, planOf, problemsOf, sourcesOf } from "../../support/offline";

const nodes = { n1: { labels: { gpu: "yes" } } };
const withPlugin = (options = {}, rest = {}) => ({
  clusters: { a: { context: "a", nodes, devicePlugin: { nodeSelector: { gpu: "yes" }, ...options }, ...rest } },
});

describe("checks across clusters", () => {
  for (const [what, clusters, path, pattern] of [
    ["no cluster", {}, "clusters", /pulumi destroy/],
    [
      "two hubs",
      { a: { context: "a", role: "hub" }, b: { context: "b", role: "hub" } },
      "clusters.b.role",
      /a is a hub too/,
    ],
    ["one id twice", { a: { context: "a" }, b: { context: "b", id: "a" } }, "clusters.b.id", /a has the id "a" too/],
    [
      "one context twice",
      { a: { context: "x" }, b: { context: "x" } },
      "clusters.b.context",
      /a has the context "x" too/,
    ],
    [
      "two sources of a kubeconfig",
      { a: { context: "a", kubeconfig: { path: "p", secret: "s" } } },
      "clusters.a.kubeconfig",
      /one source/,
    ],
    [
      "a stack without its output",
      { a: { context: "a", kubeconfig: { stack: "s" } } },
      "clusters.a.kubeconfig",
      /stack with output/,
    ],
    [
      "a secret that is not there",
      { a: { context: "a", kubeconfig: { secret: "hunter2" } } },
      "clusters.a.kubeconfig.secret",
      /^(?!.*hunter2).*names no entry/,
    ],
    [
      "a rotation of nothing",
      { a: { context: "a", rotate: { redis: 2 } } },
      "clusters.a.rotate.redis",
      /generates no redis/,
    ],
    [
      "a range with host bits",
      { a: { context: "a", network: { podCidr: "10.1.2.3/16" } } },
      "clusters.a.network.podCidr",
      /Write it as 10\.1\.0\.0\/16/,
    ],
  ]) {
    it(`refuse ${what}`, () => assertRefused({ clusters }, path, pattern));
  }

  it("allow one context name in two kubeconfigs", async () => {
    const clusters = {
      a: { context: "default", kubeconfig: { path: "a" } },
      b: { context: "default", kubeconfig: { path: "b" } },
    };
    assert.deepEqual(await problemsOf({ clusters }), []);
  });
});

describe("checks of merged pods", () => {
  const path = "clusters.a.devicePlugin";

  it("refuse a request from one level above a limit from another", () =>
    assertRefused(
      withPlugin(
        { resources: { limits: { memory: "1G" } } },
        { workloadDefaults: { resources: { requests: { memory: "1Gi" } } } },
      ),
      path,
      /requests 1Gi of memory, above its limit of 1G/,
    ));

  it("refuse a mount without its volume", () =>
    assertRefused(
      withPlugin({ volumeMounts: [{ name: "certs", mountPath: "/certs" }] }),
      path,
      /mounts the volume "certs"/,
    ));

  it("refuse privilege without escalation", () =>
    assertRefused(
      withPlugin({ securityContext: { capabilities: { add: ["CAP_SYS_ADMIN"] }, allowPrivilegeEscalation: false } }),
      path,
      /is privileged/,
    ));

  it("warn of a workload that lands nowhere, and say why", async () => {
    const [problem, ...rest] = await problemsOf(withPlugin({ nodeSelector: { gpu: "ys" } }));
    assert.deepEqual([problem.severity, rest], ["warning", []]);
    assert.match(problem.cause, /matches no declared node or pool\.\s+n1 lacks the label gpu=ys/);
  });
});

describe("requirements", () => {
  it("include whatever the user's options refer to, unless it is optional", async () => {
    const plan = await planOf(
      withPlugin({
        runtimeClassName: "nvidia",
        env: [{ name: "A", valueFrom: { secretKeyRef: { name: "s", key: "k" } } }],
        volumes: [
          { name: "a", configMap: { name: "c" } },
          { name: "b", secret: { secretName: "maybe", optional: true } },
        ],
      }),
    );
    assert.deepEqual(
      plan.requirements.a
        .filter(({ type }) => type === "object")
        .map(describeRequirement)
        .sort(),
      [
        "ConfigMap nvidia-device-plugin/c",
        "Node n1",
        "PriorityClass system-node-critical",
        "RuntimeClass nvidia",
        "Secret nvidia-device-plugin/s",
      ],
    );
  });
});

describe("a stated requirement", () => {
  it("covers an implied one only if it asks for as much", async () => {
    const planned = await planOf(
      withPlugin({ env: [{ name: "A", valueFrom: { secretKeyRef: { name: "s", key: "k" } } }] }),
    );
    const [cluster] = planned.stack.clusters;
    const secret = {
      type: "object",
      apiVersion: "v1",
      kind: "Secret",
      namespace: "nvidia-device-plugin",
      name: "s",
      keys: ["k"],
    };
    const stillImplied = (stated) =>
      impliedRequirements(cluster, planned.objectsOf(cluster), [stated]).some(({ kind }) => kind === "Secret");
    const weaker = [{ keys: ["other"] }, { optional: true }, { ifPresent: true }];
    assert.deepEqual(
      [{}, ...weaker].map((change) => stillImplied({ ...secret, ...change })),
      [false, true, true, true],
    );
  });
});

describe("a refusal", () => {
  it("lists its errors in the order of their lines, and then its warnings", () => {
    const at = (line) => error("conflict", [line], "", "");
    const problems = [{ ...at(1), severity: "warning" }, at(10), at(9)];
    const { message } = new ProblemsError(problems, "Stack dev", ([line]) => `file:${line}:1`);
    assert.deepEqual(message.match(/file:\d+/g), ["file:9", "file:10", "file:1"]);
  });

  it("has no stack trace, which Pulumi would spend half a minute colouring", () => {
    assert.equal(new ProblemsError([], "Stack dev").stack, undefined);
  });
});

describe("a retired cluster", () => {
  it("keeps its provider and has no object", async () => {
    const { resources } = (await planOf(withPlugin({}, { retire: true }))).recording;
    assert.deepEqual(resources.filter(isObject), []);
    assert.ok(resources.some(({ name }) => name === "a/provider"));
  });
});

describe("planning inside a running program", () => {
  afterEach(() => delete process.env.PULUMI_NODEJS_MONITOR);

  it("is refused for another stack, since it would cut the program off from its engine", async () => {
    process.env.PULUMI_NODEJS_MONITOR = "127.0.0.1:1";
    await assert.rejects(plan({ ...sourcesOf(withPlugin()), stackName: "another" }), /cannot plan stack another/);
  });
});
