import assert from "node:assert/strict";
import { type Live, startLive } from "../support/live";
import { problemsOf } from "../support/offline";
import { cluster, DESCRIPTION, recordingOf, stack, templateOf } from "../unit/node-agent/fixtures";

const NAMESPACE = "mlsysops-framework";
const ejabberd = { storage: { className: "local" } };
const config = (nodeAgent = {}, rest = {}) => ({
  "flotilla:clusters": { edge: cluster(nodeAgent && { ejabberd, ...nodeAgent }, rest) },
});

/** As on k3s, a claim is bound only once its pod exists, so `up` must not wait for that first. */
const LOCAL_STORAGE = {
  apiVersion: "storage.k8s.io/v1",
  kind: "StorageClass",
  metadata: { name: "local" },
  provisioner: "kubernetes.io/no-provisioner",
  volumeBindingMode: "WaitForFirstConsumer",
};

describe("node agents on a real cluster", function () {
  this.timeout(900_000);
  let live: Live;
  let kube;
  before(async () => {
    live = await startLive(config(false));
    kube = live.kube("edge");
    await kube.create(LOCAL_STORAGE);
    await live.setConfig(config());
    await live.up();
  });
  after(() => live?.stop());

  const admits = (spec, namespace) =>
    kube.apply({ apiVersion: "v1", kind: "Pod", metadata: { name: "trial", namespace }, spec }, { dryRun: true }).then(
      () => true,
      (error) => {
        assert.match(error.message, /violates PodSecurity/);
        return false;
      },
    );
  const PRIVILEGED = { containers: [{ name: "exporter", image: "exporter", securityContext: { privileged: true } }] };

  async function may(verb, resource, namespace?, group = "") {
    const user = `system:serviceaccount:${NAMESPACE}:mlsysops-cluster-agent`;
    const spec = { user, resourceAttributes: { verb, resource, namespace, group } };
    const review = await kube.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
    return review.status.allowed;
  }

  async function workloads() {
    const { items } = JSON.parse(await live.kubectl("edge", ["get", "-n", NAMESPACE, "-o", "json", "sts,deploy,ds"]));
    return Object.fromEntries(items.map((each) => [each.metadata.name, each]));
  }

  const passwords = async () => (await kube.get("v1", "Secret", "mlsysops-xmpp", NAMESPACE)).data;

  it("runs every pod under the restricted level, and the node agent on the described node", async () => {
    const pods = await kube.list("v1", "Pod", NAMESPACE);
    assert.deepEqual(
      pods.map(({ metadata, status }) => `${metadata.labels.app} ${status.phase}`).sort(),
      ["cluster-agent", "mlsysops-redis", "mlsysops-xmpp", "node-agent"].map((app) => `${app} Running`),
    );
    assert.equal(pods.find(({ metadata }) => metadata.labels.app === "node-agent").spec.nodeName, "pi");
    assert.equal(await admits({ containers: [{ name: "plain", image: "plain" }] }, NAMESPACE), false);
    assert.equal(await admits(PRIVILEGED, "mlsysops"), false);
  });

  it("refuses at preview exactly the options that Pod Security admission refuses", async () => {
    const options = [
      { securityContext: { privileged: true } },
      { securityContext: { capabilities: { add: ["NET_BIND_SERVICE"] } } },
      { securityContext: { capabilities: { add: ["CHOWN"] } } },
      { securityContext: { capabilities: { add: ["NET_ADMIN"] } } },
      { securityContext: { capabilities: { drop: ["KILL"] } } },
      { securityContext: { allowPrivilegeEscalation: true } },
      { securityContext: { readOnlyRootFilesystem: false } },
      { securityContext: { seLinuxOptions: { type: "spc_t" } } },
      { podSecurityContext: { appArmorProfile: { type: "Unconfined" } } },
      { podSecurityContext: { seccompProfile: { type: "Unconfined" } } },
      { podSecurityContext: { runAsUser: 0, runAsNonRoot: false } },
      { podSecurityContext: { runAsUser: 1000 } },
      { volumes: [{ name: "sys", hostPath: { path: "/sys" } }] },
    ];
    for (const agent of options) {
      const { spec } = templateOf(await recordingOf(stack({ agent, podSecurity: "privileged" })), "agent");
      for (const [podSecurity, namespace] of Object.entries({ restricted: NAMESPACE, baseline: "mlsysops" })) {
        const passes = (await problemsOf(stack({ agent, podSecurity }))).length === 0;
        assert.equal(passes, await admits(spec, namespace), `${JSON.stringify(agent)} at ${podSecurity}`);
      }
    }
  });

  it("lets the cluster agent manage applications, and nothing else", async () => {
    assert(await may("watch", "nodes"));
    assert(await may("create", "pods", "mlsysops"));
    assert(await may("create", "mlsysopsnodes", "mlsysops", "mlsysops.eu"));
    assert(!(await may("create", "pods", NAMESPACE)));
    assert(!(await may("create", "pods", "default")));
    assert(!(await may("get", "secrets", "mlsysops")));
    assert(!(await may("patch", "nodes")));
  });

  it("stores a description as the cluster agent submits it, with no field lost", async () => {
    const metadata = { name: "pi", namespace: "mlsysops" };
    await kube.create({ apiVersion: "mlsysops.eu/v1", kind: "MLSysOpsNode", metadata, ...DESCRIPTION });
    assert.deepEqual(
      (await kube.get("mlsysops.eu/v1", "MLSysOpsNode", "pi", "mlsysops")).hardware,
      DESCRIPTION.hardware,
    );
  });

  it("restarts the server and both agents on one password when a rotation is killed and taken back", async () => {
    const [before, first] = [await workloads(), await passwords()];
    await live.setConfig(config({}, { rotate: { xmpp: 2 } }));
    const run = live.startPulumi(["up", "--yes", "--skip-preview"]);
    await live.eventually(async () => assert.notDeepEqual(await passwords(), first));
    await run.kill();
    await live.pulumi(["cancel", "--yes"]);
    await live.setConfig(config());
    await live.up();

    assert.notDeepEqual(await passwords(), first);
    const after = await workloads();
    const checksum = ({ spec }) => spec.template.metadata.annotations["checksum.flotilla/xmpp-secret"];
    const users = ["mlsysops-xmpp", "mlsysops-cluster-agent", "mlsysops-node-agent"];
    for (const name of users) {
      assert.equal(after[name].metadata.uid, before[name].metadata.uid);
      assert.notEqual(checksum(after[name]), checksum(before[name]));
      assert.equal(checksum(after[name]), checksum(after[users[0]]));
    }
    assert.equal(after["mlsysops-redis"].metadata.generation, before["mlsysops-redis"].metadata.generation);
  });

  it("admits the node exporter once telemetry is on", async () => {
    await live.setConfig(config({ telemetry: true }));
    await live.up();
    assert(await admits({ ...PRIVILEGED, serviceAccountName: "mlsysops-agents-sa" }, NAMESPACE));
    assert(await may("create", "pods", NAMESPACE));
  });

  it("leaves the volume and the descriptions when it is turned off", async () => {
    await live.setConfig(config(false));
    await live.up();
    assert.deepEqual(await workloads(), {});
    assert.equal((await kube.get("v1", "PersistentVolumeClaim", "mlsysops-xmpp", NAMESPACE)).status.phase, "Bound");
    assert.equal((await kube.list("mlsysops.eu/v1", "MLSysOpsNode", "mlsysops")).length, 1);
    assert(!("mlsysops.eu/continuumLayer" in (await kube.get("v1", "Node", "pi")).metadata.labels));
  });
});
