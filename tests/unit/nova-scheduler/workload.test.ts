import assert from "node:assert/strict";
import { argsSchema } from "../../../components/nova-scheduler/args";
import { assertRefused, manifest, manifests, problemsOf } from "../../support/offline";
import { argsWith, confOf, PATH, recordWith, stackWith, templateOf } from "./fixtures";

const podOf = async (changes?) => templateOf(await recordWith(changes)).spec;

describe("the Nova scheduler's workload", () => {
  it("rolls without a gap, has a budget and gets no API token", async () => {
    const recording = await recordWith();
    const { spec } = manifest(recording, "Deployment", "nova-scheduler");
    assert.deepEqual(spec.strategy.rollingUpdate, { maxSurge: 1, maxUnavailable: 0 });
    assert.deepEqual(manifest(recording, "PodDisruptionBudget", "nova-scheduler").spec.selector, spec.selector);
    for (const { spec: each } of [{ spec }, ...manifests(recording, "Job")])
      assert.equal(each.template.spec.automountServiceAccountToken, false);
    assert.deepEqual(manifests(recording, "Namespace"), []);
  });

  it("keeps the Jobs' pods out of the scheduler's selector", async () => {
    const recording = await recordWith();
    const selector = Object.entries(manifest(recording, "Deployment", "nova-scheduler").spec.selector.matchLabels);
    for (const { spec } of manifests(recording, "Job"))
      assert(selector.some(([key, value]) => spec.template.metadata.labels[key] !== value));
  });

  it("gives the service, the wait and every probe the same files", async () => {
    const {
      containers: [main],
      initContainers: [wait],
    } = await podOf();
    const probes = [main.startupProbe, main.readinessProbe, main.livenessProbe].map(({ exec }) => exec.command);
    for (const argv of [main.args, wait.args, ...probes])
      assert.equal(argv.slice(-4).join(" "), "--config-file /etc/nova/nova.conf --config-dir /etc/nova/nova.conf.d");
    assert.deepEqual(wait.volumeMounts, main.volumeMounts);
  });

  it("has each probe give up before the kubelet does, and leaves out one that is off", async () => {
    const [main] = (await podOf({ probes: { readiness: { timeoutSeconds: 70 }, liveness: { enabled: false } } }))
      .containers;
    assert(main.readinessProbe.exec.command.includes("--deadline=67"));
    assert.equal(main.livenessProbe, undefined);
  });

  it("orders snippets as listed, after the accounts, also past nine", async () => {
    const snippets = Array.from({ length: 11 }, (_, index) => ({ secret: `s${index}`, key: "same" }));
    const { sources } = (await podOf({ snippets })).volumes.find(({ name }) => name === "config").projected;
    const paths = sources.slice(1).map(({ secret }) => secret.items[0].path);
    assert.deepEqual([...new Set(paths)].sort(), paths);
    assert.deepEqual(
      sources.slice(4).map(({ secret }) => secret.name),
      snippets.map(({ secret }) => secret),
    );
  });

  it("selects control-plane nodes only while no selector is given", async () => {
    assert.deepEqual((await podOf()).nodeSelector, { "openstack-control-plane": "enabled" });
    assert.deepEqual((await podOf({ nodeSelector: { a: "b" } })).nodeSelector, { a: "b" });
    assert.equal((await podOf({ nodeSelector: {} })).nodeSelector, undefined);
  });

  it("gives the Jobs the scheduler's placement and their own options, but not its resources", async () => {
    const tolerations = [{ key: "dedicated", operator: "Exists" }];
    const recording = await recordWith({
      tolerations,
      resources: { requests: { cpu: "8" } },
      jobs: { labels: { mesh: "off" } },
    });
    const { metadata, spec } = manifests(recording, "Job")[0].spec.template;
    assert.deepEqual(
      [spec.tolerations, spec.containers[0].resources.requests.cpu, metadata.labels.mesh],
      [tolerations, "100m", "off"],
    );
    assert.equal(templateOf(recording).metadata.labels.mesh, undefined);
  });

  it("mounts every file that TLS switches on", async () => {
    const tls = { caSecret: "ca", caKey: "bundle.pem", clientSecret: "client" };
    const recording = await recordWith({ database: { tls }, messaging: { tls }, placement: { tls } });
    const { volumes, containers } = templateOf(recording).spec;
    const mounted = containers[0].volumeMounts
      .filter(({ name }) => name.endsWith("-tls"))
      .flatMap(({ name, mountPath }) =>
        volumes
          .find((each) => each.name === name)
          .projected.sources.flatMap(({ secret }) => secret.items.map(({ path }) => `${mountPath}/${path}`)),
      );
    assert.equal(mounted.length, 9);
    assert.deepEqual(new Set(confOf(recording).match(/\/etc\/nova\/tls\/[\w/.]+/g)), new Set(mounted));
    assert.match(confOf(recording), /mq-0:5671[\s\S]*^ssl = true$/m);
  });

  it("checks the broker's name only where that cannot break failover", async () => {
    const confFor = async (hosts) => confOf(await recordWith({ messaging: { hosts, tls: { caSecret: "ca" } } }));
    assert.match(await confFor(["a"]), /^ssl_enforce_hostname_verification = true$/m);
    assert.doesNotMatch(await confFor(["a", "b"]), /hostname_verification/);
  });

  it("makes a lock_path of the user's writable", async () => {
    const { volumes, containers } = await podOf({ conf: { oslo_concurrency: { lock_path: "/var/lock" } } });
    const { name } = containers[0].volumeMounts.find(({ mountPath }) => mountPath === "/var/lock");
    assert.deepEqual(volumes.find((each) => each.name === name).emptyDir, {});
  });

  it("can be a StatefulSet, and warns that one of a single pod has a gap", async () => {
    const recording = await recordWith({ kind: "StatefulSet" });
    assert.deepEqual([manifests(recording, "StatefulSet").length, manifests(recording, "Deployment").length], [1, 0]);
    const problems = await problemsOf(stackWith({ kind: "StatefulSet", replicas: 1 }));
    assert(problems.some(({ code }) => code === "nova-rollout-gap"));
  });

  it("parses its own output to the same", () => {
    const once = argsSchema.parse(argsWith({ revision: 2, conf: "[DEFAULT]\ndebug = true" }));
    assert.deepEqual(argsSchema.parse(once), once);
  });

  const existing = { account: { existingSecret: "s" } };
  const without = (...keys) => Object.fromEntries(keys.map((key) => [key, undefined]));
  const noJobs = {
    database: { ...without("host", "apiName", "name", "cell0Name"), ...existing },
    messaging: { ...without("hosts", "vhost"), ...existing },
  };
  const plainEndpoint = { authUrl: "https://keystone/v3", endpoint: "http://placement", tls: { caSecret: "ca" } };
  for (const [changes, path, code] of [
    [{ ...noJobs, jobs: { labels: { a: "b" } } }, "jobs", "nova-unused-setting"],
    [{ disruptionBudget: { maxUnavailable: "0%" } }, "disruptionBudget.maxUnavailable", "nova-blocks-drains"],
    [{ placement: plainEndpoint }, "placement.endpoint", "nova-plain-http"],
    [{ probes: { startup: { enabled: false }, readiness: { enabled: false } } }, "probes", "nova-rollout-unchecked"],
  ]) {
    it(`warns of ${path}: ${code}`, async () => {
      const found = (await problemsOf(stackWith(changes))).filter((each) => each.code === code);
      assert.deepEqual(
        found.map((each) => each.path),
        [`${PATH}.${path}`],
      );
    });
  }

  for (const [changes, path, pattern] of [
    [{ release: 2025.1 }, "release", /quotes/],
    [{ rollout: { maxSurge: "0%" } }, "rollout", /no pod can be replaced/],
    [{ kind: "StatefulSet", rollout: { maxSurge: 2 } }, "rollout.maxSurge", /one at a time/],
    [{ antiAffinity: { type: "required", weight: 5 } }, "antiAffinity.weight", /Only the type preferred/],
    [{ snippets: [{ key: "a" }] }, "snippets[0]", /one source/],
  ]) {
    it(`refuses ${path}: ${pattern.source}`, () => assertRefused(stackWith(changes), `${PATH}.${path}`, pattern));
  }
});
