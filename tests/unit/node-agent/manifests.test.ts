import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import { parse, stringify } from "yaml";
import { NodeAgentStack } from "../../../components";
import { nodeAgentStackSchema } from "../../../components/node-agent/args";
import { agentFiles } from "../../../components/node-agent/files";
import { manifest, manifests, planOf, recordComponent } from "../../support/offline";
import { review } from "../review/fleet";
import { cluster, DESCRIPTION, recordingOf, stack, templateOf, WORKLOADS } from "./fixtures";

const yaml = (text) => parse(text, { version: "1.1" });
const fileOf = (recording, map, name) => yaml(manifest(recording, "ConfigMap", map).data[name]);
const namesOf = (recording, kind) => manifests(recording, kind).map(({ metadata }) => metadata.name);
const levelOf = (recording, name) =>
  manifest(recording, "Namespace", name).metadata.labels["pod-security.kubernetes.io/enforce"];

function envOf(recording, key) {
  const { env } = templateOf(recording, key).spec.containers[0];
  return Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]));
}

async function rolledBy(after, before = stack()) {
  const [old, now] = [await recordingOf(before), await recordingOf(after)];
  return Object.keys(WORKLOADS).filter((key) => !isDeepStrictEqual(templateOf(old, key), templateOf(now, key)));
}

describe("node agents: what is deployed", () => {
  it("is turned on by a description, and labels only that node", async () => {
    const recording = await recordingOf(stack());
    const { nodeSelector } = templateOf(recording, "agent").spec;
    assert.deepEqual(nodeSelector, { "mlsysops.eu/continuumLayer": "node" });
    assert.deepEqual(manifest(recording, "Node", "pi").metadata.labels, nodeSelector);
    assert.deepEqual(manifest(recording, "Node", "plain").metadata.labels, {});
  });

  for (const [how, config] of Object.entries({
    "nodeAgent: false": stack(false),
    "false over a profile": { ...stack(false, { profiles: ["edge"] }), profiles: { edge: { nodeAgent: {} } } },
    "no key and no description": stack(undefined, { nodes: { pi: {} } }),
    "a retired cluster": stack({}, { retire: true }),
  })) {
    it(`is off with ${how}`, async () => {
      assert.doesNotMatch(JSON.stringify(await recordingOf(config)), /mlsysops/);
    });
  }

  it("changes nothing when a cluster is renamed and keeps its id", async () => {
    const renamed = await recordingOf({ clusters: { west: cluster({}, { id: "edge" }) } });
    assert.deepEqual(renamed.resources, (await recordingOf(stack({}))).resources);
  });

  it("gives the node agent its cluster, its servers and its password by reference", async () => {
    const recording = await recordingOf(stack());
    const env = envOf(recording, "agent");
    assert.equal(env.CLUSTER_NAME, "edge");
    assert.equal(env.EJABBERD_DOMAIN, fileOf(recording, "mlsysops-xmpp", "ejabberd.yml").hosts[0]);
    assert.equal(env.REDIS_HOST, "mlsysops-redis.mlsysops-framework.svc.cluster.local");
    assert.equal(env.MLS_OTEL_NODE_EXPORTER_FLAGS, "cpu,meminfo");
    assert.deepEqual(env.NODE_PASSWORD, { secretKeyRef: { name: "mlsysops-xmpp", key: "node-password" } });
    const others = recording.resources.filter(({ inputs }) => inputs.kind && inputs.kind !== "Secret");
    assert.doesNotMatch(JSON.stringify(others), /placeholder~|mysecret/);
  });

  it("gives a token to the cluster agent alone", async () => {
    const recording = await recordingOf(stack());
    const withToken = Object.keys(WORKLOADS).filter(
      (key) => templateOf(recording, key).spec.automountServiceAccountToken !== false,
    );
    assert.deepEqual(withToken, ["clusterAgent"]);
  });

  it("retains namespaces, CRDs and the volume, and nothing else", async () => {
    const retained = (await recordingOf(stack())).resources.filter(({ options }) => options.retainOnDelete);
    assert.deepEqual(
      retained.map(({ name }) => name.replace("edge/node-agent/", "")),
      ["namespace", "app-namespace", "crd-mlsysopsapps", "crd-mlsysopsclusters", "crd-mlsysopsnodes", "xmpp-volume"],
    );
  });

  it("lists the layers in the application CRD, where the cluster agent reads them", async () => {
    const crd = manifest(await recordingOf(stack()), "CustomResourceDefinition", "mlsysopsapps.mlsysops.eu");
    const component = crd.spec.versions[0].schema.openAPIV3Schema.properties.components.items.properties;
    assert(component.node_placement.properties.continuum_layer.items.enum.includes(DESCRIPTION.continuum_layer));
  });

  it("requires a named StorageClass, and can do without a volume", async () => {
    const { requirements } = await planOf(stack({ ejabberd: { storage: { className: "fast" } } }));
    const { name, path } = requirements.edge.find(({ kind }) => kind === "StorageClass");
    assert.deepEqual([name, path.join(".")], ["fast", "clusters.edge.nodeAgent.ejabberd.storage.className"]);
    assert.deepEqual(namesOf(await recordingOf(stack({ ejabberd: { storage: false } })), "PersistentVolumeClaim"), []);
  });

  it("works alone, with Outputs for what passes through", async () => {
    const args = {
      descriptions: { pi: DESCRIPTION },
      externalXmpp: { domain: pulumi.output("xmpp.example.org"), nodePassword: pulumi.secret("supplied") },
      logWarnings: false,
    };
    const recording = await recordComponent(() => new NodeAgentStack("mine/agents", args));
    assert.equal(envOf(recording, "agent").EJABBERD_DOMAIN, "xmpp.example.org");
    assert.equal(manifest(recording, "Secret", "mlsysops-xmpp").stringData["node-password"], "supplied");
  });
});

describe("node agents: files", () => {
  it("fills in each description, and derives the cluster's", async () => {
    const recording = await recordingOf(stack({ clusterName: "site" }));
    assert.deepEqual(fileOf(recording, "node-system-descriptions", "pi.yaml"), {
      MLSysOpsNode: { ...DESCRIPTION, name: "pi", cluster_id: "site" },
    });
    assert.deepEqual(fileOf(recording, "cluster-system-description", "site.yaml"), {
      MLSysOpsCluster: { name: "site", cluster_id: "site", nodes: ["pi"] },
    });
    assert.equal(fileOf(recording, "cluster-agents-config", "config.yaml").node, "site");
  });

  const text = stringify({ MLSysOpsNode: { name: "pi", cluster_id: "edge", ...DESCRIPTION } });
  for (const [form, description] of Object.entries({
    "under its wrapper key": { MLSysOpsNode: DESCRIPTION },
    "as text": text,
    "as Windows saves it": `\uFEFF---\r\n# A Pi\r\n${text.replaceAll("\n", "\r\n")}`,
    "with an empty key": `${text}  labels:\n`,
  })) {
    it(`reads a description ${form} as it does a map`, async () => {
      assert.deepEqual(await rolledBy(stack({}, { nodes: { plain: {}, pi: { description } } })), []);
    });
  }

  it("keeps any text text for a YAML 1.1 reader", () => {
    const awkward = fc.constantFrom("on", "No", "007", "1e3", "1:30", "2026-01-01", "~", "*", "a: b", "#");
    const property = fc.property(fc.array(fc.oneof(awkward, fc.string({ unit: "grapheme" }))), (labels) => {
      const settings = nodeAgentStackSchema.parse({ descriptions: { pi: { ...DESCRIPTION, labels } } });
      assert.deepEqual(yaml(agentFiles("agent", settings).descriptions["pi.yaml"]).MLSysOpsNode.labels, labels);
    });
    fc.assert(property, { seed: 1 });
  });

  it("merges config over what the agent needs, and names policy files", async () => {
    const config = "monitoring_interval: 1m\nbehaviours:\n  HeartbeatBehaviour: {enabled: True, period: 10}\n";
    const recording = await recordingOf(stack({ agent: { config, policies: { scale: "print('é')\n" } } }));
    const file = fileOf(recording, "node-agents-config", "config.yaml");
    assert.equal(file.monitoring_interval, "1m");
    assert.deepEqual(file.mechanisms, ["fluidity_proxy"]);
    assert.deepEqual(Object.keys(file.behaviours), ["HBReceiverBehaviour", "HeartbeatBehaviour", "Subscribe"]);
    assert.deepEqual(manifest(recording, "ConfigMap", "node-agents-policies").data, {
      "policy-scale.py": "print('é')\n",
    });
  });
});

describe("node agents: what a change restarts", () => {
  const nodes = (more) => ({ nodes: { plain: {}, pi: { description: DESCRIPTION }, ...more } });
  const cases = [
    ["rotate.xmpp", stack({}, { rotate: { xmpp: 2 } }), ["agent", "clusterAgent", "ejabberd"]],
    ["rotate.redis", stack({}, { rotate: { redis: 2 } }), ["agent", "clusterAgent", "redis"]],
    ["a description", stack({}, nodes({ pi: { description: { ...DESCRIPTION, mobile: true } } })), []],
    ["a new node", stack({}, nodes({ new: { description: DESCRIPTION } })), ["agent", "clusterAgent", "ejabberd"]],
    ["a cluster policy", stack({ clusterAgent: { policies: { place: "" } } }), ["clusterAgent"]],
    ["the node agent's config", stack({ agent: { config: { monitoring_interval: "1m" } } }), ["agent"]],
  ];
  for (const [what, config, expected] of cases) {
    const rolls = expected.join(", ") || "no workload rolls";
    it(`${what}: ${rolls}`, async () => assert.deepEqual(await rolledBy(config), expected));
  }

  it("a review names the node whose agent restarts by itself, and no other", async () => {
    const before = stack({}, nodes({ "b.yaml": { description: DESCRIPTION } }));
    const change = { nodes: { "b.yaml": { description: { mobile: true } } } };
    const restartsAfter = async (edge) => (await review(before, { clusters: { edge } })).restarts;
    const [alone, ...others] = await restartsAfter(change);
    assert.deepEqual([alone.reasons, others], [["description of b.yaml"], []]);
    assert.match(alone.interrupts, /Only the agents of those nodes/);
    const [all] = await restartsAfter({ ...change, nodeAgent: { agent: { policies: { a: "" } } } });
    assert.deepEqual(all.reasons, ["description of b.yaml", "node-policies"]);
    assert.doesNotMatch(all.interrupts, /Only/);
    const added = await restartsAfter({ nodes: { new: { description: DESCRIPTION } } });
    assert.deepEqual(added.find(({ object }) => object.startsWith("DaemonSet")).reasons, ["described-nodes"]);
  });

  it("a supplied password: both agents", async () => {
    const entry = { externalRedis: { host: "redis.example.org", passwordFrom: "redis" } };
    const [old, now] = [
      await recordingOf(stack(entry, {}, { redis: "a" })),
      await recordingOf(stack(entry, {}, { redis: "b" })),
    ];
    for (const key of ["agent", "clusterAgent"]) assert.notDeepEqual(templateOf(old, key), templateOf(now, key));
  });
});

describe("node agents: telemetry", () => {
  const switches = (recording) =>
    ["node-agents-config", "cluster-agents-config"].flatMap((map) => {
      const { otel_deploy_enabled, node_exporter_enabled } = fileOf(recording, map, "config.yaml");
      return [otel_deploy_enabled, node_exporter_enabled];
    });
  const roleNamespaces = (recording) => manifests(recording, "Role").map(({ metadata }) => metadata.namespace);

  it("is off by default in both agents, and the cluster agent can start nothing beside the passwords", async () => {
    const recording = await recordingOf(stack());
    assert.deepEqual(switches(recording), [false, false, false, false]);
    assert.equal(levelOf(recording, "mlsysops-framework"), "restricted");
    assert.deepEqual(roleNamespaces(recording), ["mlsysops"]);
  });

  it("on, opens the namespace and keeps the cluster agent off the agents' nodes", async () => {
    const recording = await recordingOf(stack({ telemetry: true }));
    assert.deepEqual(switches(recording), [true, true, true, true]);
    assert.equal(levelOf(recording, "mlsysops-framework"), "privileged");
    assert.deepEqual(roleNamespaces(recording), ["mlsysops", "mlsysops-framework"]);
    assert(namesOf(recording, "ServiceAccount").includes("mlsysops-agents-sa"));
    assert.equal(envOf(recording, "clusterAgent").MLS_OTEL_HIGHER_EXPORT, "OFF");
    assert.match(JSON.stringify(templateOf(recording, "clusterAgent").spec.affinity), /continuumLayer.*NotIn/);
  });
});

describe("node agents: network", () => {
  const egressOf = (recording, name) =>
    manifest(recording, "NetworkPolicy", name).spec.egress.map(
      ({ to, ports }) =>
        `${to?.[0].podSelector.matchLabels.app ?? "any"} ${[...new Set(ports.map(({ port }) => port))]}`,
    );

  // https://github.com/processone/ejabberd/issues/3897
  it("lets only agents reach the servers, inside the cluster", async () => {
    const recording = await recordingOf(stack());
    for (const [key, name] of [
      ["ejabberd", "mlsysops-xmpp"],
      ["redis", "mlsysops-redis"],
    ]) {
      const { podSelector, ingress } = manifest(recording, "NetworkPolicy", name).spec;
      const { metadata, spec } = templateOf(recording, key);
      assert.equal(manifest(recording, "Service", name).spec.type, "ClusterIP");
      assert.equal(podSelector.matchLabels.app, metadata.labels.app);
      assert.equal(ingress[0].ports[0].port, spec.containers[0].ports[0].containerPort);
      assert.deepEqual(
        ingress[0].from.map((peer) => peer.podSelector.matchLabels.app),
        ["agent", "clusterAgent"].map((agent) => templateOf(recording, agent).metadata.labels.app),
      );
    }
    assert.deepEqual(egressOf(recording, "mlsysops-node-agent"), [
      "any 53",
      "mlsysops-xmpp 5222",
      "mlsysops-redis 6379",
    ]);
  });

  it("uses your own servers in place of its own", async () => {
    const recording = await recordingOf(
      stack({
        externalXmpp: { domain: "192.0.2.10" },
        externalRedis: { host: "192.0.2.10", port: 6380, database: 2 },
        networkPolicy: { egressPorts: [8090] },
      }),
    );
    const { EJABBERD_DOMAIN, REDIS_PORT, REDIS_DB_NUMBER, REDIS_PASSWORD } = envOf(recording, "agent");
    assert.deepEqual([EJABBERD_DOMAIN, REDIS_PORT, REDIS_DB_NUMBER, REDIS_PASSWORD], ["192.0.2.10", "6380", "2", ""]);
    for (const kind of ["StatefulSet", "Service", "PersistentVolumeClaim"])
      assert.deepEqual(namesOf(recording, kind), []);
    assert.deepEqual(namesOf(recording, "Deployment"), ["mlsysops-cluster-agent"]);
    assert.deepEqual(egressOf(recording, "mlsysops-node-agent"), ["any 53", "any 5222,6380,8090"]);
  });

  it("has no policies when they are turned off", async () => {
    assert.deepEqual(namesOf(await recordingOf(stack({ networkPolicy: { enabled: false } })), "NetworkPolicy"), []);
  });
});
