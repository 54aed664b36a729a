import assert from "node:assert/strict";
import { stringify } from "yaml";
import { NodeAgentStack } from "../../../components";
import { IMAGES } from "../../../components/common";
import { assertRefused, problemsOf, recordComponent } from "../../support/offline";
import { cluster, DESCRIPTION, stack } from "./fixtures";

const described = (description, name = "pi", nodeAgent = {}) =>
  stack(nodeAgent, { nodes: { plain: {}, [name]: { description } } });
const changed = (change) => described({ ...DESCRIPTION, ...change });
const LABEL = { "mlsysops.eu/continuumLayer": "node" };
const D = "nodes.pi.description";

function withImage(name, override, nodeAgent = {}) {
  return stack(nodeAgent, { images: { overrides: { ...cluster().images.overrides, [name]: override } } });
}

const codesOf = async (config) => (await problemsOf(config)).map(({ code }) => code);

const REFUSED = [
  [changed({ continuum_layer: "node" }), `${D}.continuum_layer`, /not one of the choices/],
  [changed({ hardware: { gpu: { model: "a100" } } }), `${D}.hardware.gpu.model`, /k80/],
  [changed({ hardware: { disk: 120 } }), `${D}.hardware.disk`, /quotes/],
  [changed({ mobility: true }), `${D}.mobility`, /not a known key/],
  [changed({ name: "other" }), `${D}.name`, /describes "other"/],
  [changed({ cluster_id: "lab" }), `${D}.cluster_id`, /set clusterName to "lab"/],
  [described({ continuum_layer: "edge", environment: {} }), `${D}.hardware`, /required/],
  [described({ MLSysOpsNode: { ...DESCRIPTION, mobile: "yes" } }), `${D}.MLSysOpsNode.mobile`, /true or false/],
  [described(stringify({ ...DESCRIPTION, availability: "stabel" })), `${D}.availability`, /Did you mean "stable"/],
  [described("a: 1\n\tb: 2\n"), D, /not valid YAML.*line \d/],
  [described("a: *missing\n"), D, /not valid YAML/],
  [described("a: 1\n---\nb: 2\n"), D, /several documents/],
  [described("descriptions/pi.yaml"), D, /fromFile/],
  [described(DESCRIPTION, "edge"), "nodes.edge.description", /share one XMPP account/],
  [described(DESCRIPTION, "n".repeat(49), { telemetry: true }), `nodes.${"n".repeat(49)}.description`, /at most 48/],
  [stack({}, { nodes: { pi: { labels: LABEL } } }), 'nodes.pi.labels["mlsysops.eu/continuumLayer"]', /description/],
  [
    stack({}, { nodePools: { a: { labels: LABEL } } }),
    'nodePools.a.labels["mlsysops.eu/continuumLayer"]',
    /description/,
  ],
  [stack(true), "nodeAgent", /\{\}/],
  [stack({ telemtry: true }), "nodeAgent.telemtry", /Did you mean "telemetry"/],
  [stack({ agent: { config: { n_pass: "x" } } }), "nodeAgent.agent.config.n_pass", /sets this key itself/],
  [stack({ agent: { config: "node_description: a" } }), "nodeAgent.agent.config.node_description", /do not read/],
  [
    stack({ agent: { config: { otel_deploy_enabled: true } } }),
    "nodeAgent.agent.config.otel_deploy_enabled",
    /telemetry/,
  ],
  [stack({ agent: { config: { monitoring_interval: "500ms" } } }), "nodeAgent.agent.config.monitoring_interval", /10s/],
  [stack({ clusterAgent: { config: { mechanisms: [] } } }), "nodeAgent.clusterAgent.config.mechanisms", /"fluidity"/],
  [
    stack({ agent: { config: { behaviours: { Subscribe: { enabled: false } } } } }),
    "nodeAgent.agent.config.behaviours.Subscribe",
    /becomes ready/,
  ],
  [stack({ agent: { policies: { "scale-up": "" } } }), "nodeAgent.agent.policies.scale-up", /first hyphen/],
  [stack({ agent: { policies: { big: "#".repeat(2 ** 20) } } }), "nodeAgent.agent.policies", /1 MiB/],
  [stack({ agent: { policies: { scale: "policies/policy-scale.py" } } }), "nodeAgent.agent.policies.scale", /fromFile/],
  [stack({ env: [{ name: "MLSYSOPS_NAMESPACE", value: "a" }] }), "nodeAgent.env[0]", /crashes/],
  [
    stack({}, { workloadDefaults: { env: [{ name: "LOG_LEVEL", value: "x" }] } }),
    "workloadDefaults.env[0]",
    /logLevel/,
  ],
  [
    stack({ agent: { securityContext: { privileged: true } } }),
    "nodeAgent.agent.securityContext.privileged",
    /podSecurity/,
  ],
  [
    stack({ podSecurity: "baseline", podSecurityContext: { runAsUser: 0 } }),
    "nodeAgent.podSecurityContext.runAsUser",
    /runAsNonRoot/,
  ],
  [
    stack({ podSecurity: "baseline", podSecurityContext: { runAsUser: 0 }, securityContext: { runAsNonRoot: false } }),
    "nodeAgent.podSecurityContext.runAsUser",
    /init container as root/,
  ],
  [
    stack({}, { workloadDefaults: { securityContext: { capabilities: { add: [], drop: ["ALL"] } } } }),
    "workloadDefaults.securityContext.capabilities.add",
    /Put NET_BIND_SERVICE/,
  ],
  [
    stack({ ejabberd: { securityContext: { capabilities: { drop: ["ALL", "NET_BIND_SERVICE"] } } } }),
    "nodeAgent.ejabberd.securityContext.capabilities.drop",
    /Leave NET_BIND_SERVICE out/,
  ],
  [
    stack({ agent: { volumeMounts: [{ name: "work", mountPath: "/tmp", readOnly: true }] } }),
    "nodeAgent.agent.volumeMounts",
    /makes \/tmp read-only/,
  ],
  [stack({ volumes: [{ name: "data", configMap: { name: "mine" } }] }), "nodeAgent.volumes", /"data" another name/],
  [withImage("redis", { tag: "6.0.20-alpine" }), "images.overrides.redis.tag", /-e of redis-cli.*Use 6.2.0/],
  [withImage("redis", { tag: "5" }), "images.overrides.redis.tag", /Use 6.2.0/],
  [withImage("ejabberd", { tag: "21.12" }), "images.overrides.ejabberd.tag", /Use 22.05/],
  [stack({ telemetry: true, podSecurity: "baseline" }), "nodeAgent.podSecurity", /privileged/],
  [stack({ telemetry: true, clusterDomain: "edge.internal" }), "nodeAgent.clusterDomain", /cluster\.local/],
  [stack({ externalXmpp: { domain: "xmpp.example.org:5222" } }), "nodeAgent.externalXmpp.domain", /no port/],
  [stack({ externalXmpp: { domain: "a.example" }, ejabberd: {} }), "nodeAgent.ejabberd", /not deployed/],
  [stack({ externalXmpp: { domain: "a.example" } }, { rotate: { xmpp: 2 } }), "rotate.xmpp", /lock the agents out/],
  [stack({ externalRedis: { host: "a.example" } }, { rotate: { redis: 2 } }), "rotate.redis", /lock the agents out/],
  [
    stack({ externalRedis: { host: "a", passwordFrom: "hunter2" } }),
    "nodeAgent.externalRedis.passwordFrom",
    /no entry/,
  ],
  [stack(false, { rotate: { xmpp: 2 } }), "rotate.xmpp", /generates no xmpp/],
];

async function warningsOf(config) {
  const problems = await problemsOf(config);
  assert(problems.every(({ severity }) => severity === "warning"));
  return problems.map(({ text }) => text).join("\n");
}

describe("node agents: checks", () => {
  for (const [config, path, pattern] of REFUSED) {
    it(`refuses ${path}: ${pattern.source}`, () => assertRefused(config, `clusters.edge.${path}`, pattern));
  }

  it("has nothing to say about a pinned stack", async () => {
    assert.deepEqual(await problemsOf(stack()), []);
  });

  it("lists every mistake of a description at once", async () => {
    const problems = await problemsOf(changed({ name: "other", mobile: 1, hardware: { memory: "8G" } }));
    assert.deepEqual(problems.map(({ path }) => path.split(".").at(-1)).sort(), ["memory", "mobile", "name"]);
  });

  it("refuses one account in two clusters only where they share a server", async () => {
    const both = (domain) => {
      const entry = { externalXmpp: { domain } };
      return { clusters: { a: cluster(entry, { context: "a" }), b: cluster(entry, { context: "b" }) } };
    };
    await assertRefused(both("xmpp.example.org"), `clusters.b.${D}`, /An agent of a has .* pi@xmpp.example.org/);
    assert.deepEqual(await problemsOf(both("xmpp.chat.svc")), []);
  });

  it("warns about each floating image", async () => {
    const text = await warningsOf(stack({}, { images: {} }));
    assert.match(text, /overrides\.nodeAgent\.digest[\s\S]*overrides\.clusterAgent\.digest/);
  });

  it("pins a Redis without known flaws, and warns of one with them by its series", async () => {
    assert.deepEqual(await codesOf(withImage("redis", { tag: IMAGES.redis.tag })), []);
    for (const [tag, pattern] of [
      ["7.4.2", /July 2026, and CVE-2025-49844.*Use 7.4.10/],
      ["7.4.6-alpine", /July 2026\. .*Use 7.4.10/],
      ["7.0.15", /CVE-2025-49844.*Use 7.2.15/],
      ["6.2.22", /Use 6.2.23/],
      ["8.0.4", /July 2026\. .*Use 8.2.8/],
    ])
      assert.match(await warningsOf(withImage("redis", { tag })), pattern);
    for (const tag of ["6.2.23", "7.2.15", "7.4.11", "8.2.8", "8.10.0", "mine"])
      assert.deepEqual(await codesOf(withImage("redis", { tag })), [], tag);
    assert.deepEqual(await codesOf(withImage("redis", { repository: "valkey/valkey", tag: "8.0.1" })), []);
  });

  it("warns of a server's tag that moves, and judges no image that is not deployed", async () => {
    for (const tag of ["7", "7.4-alpine", "alpine", "latest"])
      assert.deepEqual(await codesOf(withImage("redis", { tag })), ["moving-tag"], tag);
    assert.deepEqual(await codesOf(withImage("ejabberd", { tag: "master" })), ["moving-tag"]);
    assert.deepEqual(await codesOf(withImage("redis", { tag: "5" }, { externalRedis: { host: "redis" } })), []);
  });

  it("takes the security defaults under which every container starts", async () => {
    const securityContext = { runAsNonRoot: true, runAsUser: 1000, capabilities: { drop: ["ALL"] } };
    assert.deepEqual(await codesOf(stack({}, { workloadDefaults: { securityContext } })), []);
    const none = { securityContext: { capabilities: { add: [] } } };
    assert.deepEqual(await codesOf(withImage("ejabberd", { tag: "23.01" }, none)), []);
    const ejabberd = { securityContext: { capabilities: { add: ["NET_BIND_SERVICE"] } } };
    assert.deepEqual(await codesOf(stack({ ejabberd }, { workloadDefaults: none })), []);
  });

  it("warns of settings that would do nothing", async () => {
    for (const entry of [
      { networkPolicy: { enabled: false, egressPorts: [8090] } },
      { agent: { config: { node_exporter_scrape_interval: "1m" } } },
    ])
      assert.deepEqual(await codesOf(stack(entry)), ["node-agent-unused-setting"]);
    const config = { mechanisms: ["fluidity_proxy", "CPUFrequencyConfigurator"] };
    assert.deepEqual(await codesOf(stack({ agent: { config } })), ["node-agent-mechanism-unprivileged"]);
    const securityContext = { privileged: true, runAsUser: 0, runAsNonRoot: false };
    assert.deepEqual(await codesOf(stack({ podSecurity: "privileged", agent: { config, securityContext } })), []);
  });

  it("warns that telemetry's images cannot be mirrored", async () => {
    assert.match(await warningsOf(stack({ telemetry: true })), /collector.*node-exporter.*cannot be mirrored/);
  });

  it("warns about a described node that the agent cannot land on", async () => {
    const tainted = { description: DESCRIPTION, taints: [{ key: "far", effect: "NoSchedule" }] };
    const nodes = { pi: { description: DESCRIPTION }, tainted };
    assert.match(await warningsOf(stack({}, { nodes })), /has the taint far:NoSchedule/);
    assert.equal(
      await warningsOf(stack({ agent: { tolerations: [{ key: "far", operator: "Exists" }] } }, { nodes })),
      "",
    );
  });

  it("warns about a network password in a description, and does not quote it", async () => {
    const redirection_interface = [{ connection_type: "wifi", pairing_info: { net_key: "hunter2" } }];
    const text = await warningsOf(changed({ network_resources: { redirection_interface } }));
    assert.match(text, /plain text/);
    assert.doesNotMatch(text, /hunter2/);
  });

  it("refuses the same in a program of one's own", async () => {
    const args = { descriptions: { pi: { ...DESCRIPTION, continuum_layer: "fog" } } };
    await assert.rejects(
      recordComponent(() => new NodeAgentStack("agents", args)),
      /descriptions\.pi\.continuum_layer/,
    );
  });
});
