// What `check` says of `install.config`, against the real Kueue. It reads its configuration before it looks for a
// cluster, and is given none.
import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { stringify } from "yaml";
import { deepMerge } from "../../components/common";
import { GATES, LOCKED, NEEDED_BY } from "../../fleet/features/kueue/install/gates";
import { start } from "../../sandbox/system/processes";
import { programOf } from "../../sandbox/tools/cache";
import { kueue } from "../../sandbox/tools/kubernetes";
import { folderWith, problemsOf } from "../support/offline";
import { configOn, stackWith } from "../unit/kueue/install";

async function load(config) {
  const folder = folderWith({ "config.yaml": stringify(config, { version: "1.1" }) });
  // It logs its gates only from level 2.
  const argv = [programOf(kueue), `--config=${join(folder, "config.yaml")}`, "--zap-log-level=2"];
  const { output } = await start(argv, { env: { HOME: folder } }).done;
  assert.match(output, /Unable to load the configuration|conflicting feature gates|unable to load in-cluster config/);
  return { output, isTaken: output.includes("unable to load in-cluster config") };
}

const notSystem = { key: "kubernetes.io/metadata.name", operator: "NotIn", values: ["kube-system", "kueue-system"] };
const exec = { command: "login", apiVersion: "client.authentication.k8s.io/v1", interactiveMode: "Never" };

/** For each key, values that fit and values that nearly do. */
const VALUES = {
  "waitForPodsReady.timeout": ["5m", "1h30m", ".5s", "0s", 300, "5 m", "1d"],
  waitForPodsReady: [
    {},
    { timeout: "1m", enable: true },
    { timeout: "1m", requeuingStrategy: { timestamp: "Creation", backoffLimitCount: 0 } },
    { timeout: "1m", requeuingStrategy: { backoffMaxSeconds: -1 } },
    { timeout: "1m", blockAdmission: true, recoveryTimeout: "0" },
  ],
  "fairSharing.preemptionStrategies": [
    [],
    ["LessThanInitialShare"],
    ["LessThanInitialShare", "LessThanOrEqualToFinalShare"],
  ],
  admissionFairSharing: [
    {},
    { usageHalfLifeTime: "1h", resourceWeights: { cpu: 0.5 } },
    { resourceWeights: { cpu: -1 } },
  ],
  "multiKueue.origin": ["hub", "a b"],
  "multiKueue.workerLostTimeout": ["30m", "-1m"],
  "multiKueue.externalFrameworks": [
    [{ name: "Thing.v1.example.com" }],
    [{ name: "Thing" }],
    [{ name: "Job.v1.batch" }],
  ],
  "multiKueue.clusterProfile.credentialsProviders": [
    [{ name: "a", execConfig: exec }],
    [{ name: "a", execConfig: { command: "a" } }],
  ],
  "integrations.frameworks": [
    ["batch/job", "pod", "deployment"],
    ["batch/job", "batch/job"],
    ["batch/job", "job"],
  ],
  "integrations.externalFrameworks": [["Thing.v1.example.com"], ["Thing"], ["Job.v1.batch"]],
  "resources.transformations": [
    [{ input: "a/b", outputs: { "a/c": 1.5, "a/d": "1Gi" } }],
    [{ input: "a/b" }, { input: "a/b" }],
    [{ input: "a/b", strategy: "Drop" }],
  ],
  "resources.deviceClassMappings": [
    [{ name: "a/b", deviceClassNames: ["c"] }],
    [{ name: "a/b", deviceClassNames: [] }],
    [{ name: "a/b", deviceClassNames: ["c", "c"] }],
  ],
  managedJobsNamespaceSelector: [
    {},
    { matchLabels: { team: "yes" } },
    { matchExpressions: [notSystem] },
    { matchExpressions: [{ ...notSystem, values: ["kube-system"] }] },
  ],
  manageJobsWithoutQueueName: [true, "yes"],
  "metrics.customLabels": [
    [{ name: "team" }],
    [{ name: "a-b" }],
    [{ name: "a_" }],
    [{ name: "a", sourceLabelKey: "a", sourceAnnotationKey: "b" }],
  ],
  "metrics.localQueueMetrics": [{ enable: false }, { localQueueSelector: { matchLabels: { a: "b" } } }],
  tls: [
    { minVersion: "VersionTLS13" },
    { minVersion: "VersionTLS11" },
    { cipherSuites: ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"] },
    { cipherSuites: ["TLS_WEAK"] },
  ],
  "objectRetentionPolicies.workloads.afterFinished": ["0", "1h", 5],
  "controller.cacheSyncTimeout": [1e9, "1m"],
  "clientConnection.qps": [-1, 12.5, "50"],
  "leaderElection.leaseDuration": ["30s", 30],
  queueVisibility: [{}],
};

const at = (path, value) => path.split(".").reduceRight((inner, key) => ({ [key]: inner }), value);

describe("Kueue's configuration", () => {
  it("has the gates of the table", async () => {
    const { output } = await load(await configOn("spoke"));
    const known = Object.keys(
      JSON.parse(output.split("\n").find((line) => line.includes("Loaded feature gates"))).featureGates,
    );
    assert.deepEqual(known.sort(), GATES.toSorted());
  });

  it("is read by Kueue just when check accepts it", async () => {
    const parts = Object.entries(VALUES).flatMap(([path, values]) => values.map((value) => at(path, value)));
    const gate = fc.constantFrom(...Object.entries(NEEDED_BY).flat(2), ...LOCKED, "PartialAdmision");
    const gates = fc.sample(fc.dictionary(gate, fc.boolean(), { minKeys: 1, maxKeys: 3, noNullPrototype: true }), {
      seed: 16,
      numRuns: 40,
    });
    const implied = await configOn("spoke");
    const outcomes = { true: 0, false: 0 };
    for (const config of [...parts, ...gates.map((featureGates) => ({ featureGates }))]) {
      const errors = (await problemsOf(stackWith({}, { install: { config } }))).filter(
        ({ severity }) => severity === "error",
      );
      const { isTaken, output } = await load(
        errors.length > 0 ? deepMerge(implied, config) : await configOn("spoke", {}, { install: { config } }),
      );
      assert.equal(
        errors.length === 0,
        isTaken,
        `${JSON.stringify(config)}\n${errors[0]?.text}\n${output.slice(-600)}`,
      );
      outcomes[String(isTaken)]++;
    }
    assert.ok(outcomes.true > 30 && outcomes.false > 30, JSON.stringify(outcomes));
  });
});
