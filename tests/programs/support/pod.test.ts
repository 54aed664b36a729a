import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { lookupIn, Pod } from "../../support/pod";

const lookup = lookupIn([
  { kind: "ConfigMap", metadata: { name: "settings" }, data: { "a.conf": "it's a", "b.conf": "b" } },
  { kind: "Secret", metadata: { name: "live" }, data: { password: btoa("from the cluster") } },
  { kind: "Secret", metadata: { name: "recorded" }, stringData: { key: "private" } },
]);

describe("a pod run as processes", () => {
  let pod: Pod;
  const podWith = (container, spec = {}) => {
    pod = new Pod({ containers: [{ name: "main", ...container }], ...spec }, { lookup, nodeName: "edge-1" });
    return pod;
  };
  afterEach(() => pod.stop());

  it("resolves variables and expands them in arguments", async () => {
    const env = [
      { name: "NODE", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } },
      { name: "PASSWORD", valueFrom: { secretKeyRef: { name: "live", key: "password" } } },
      { name: "BOTH", value: "$(NODE): $(PASSWORD)" },
    ];
    const { stdout } = await podWith({ env, args: ["$(BOTH)", "$$(NODE)", "$(UNSET)"] }).run("main", {
      entrypoint: ["echo"],
    });
    assert.equal(stdout, "edge-1: from the cluster $(NODE) $(UNSET)\n");
  });

  it("shows files at their paths, with their modes, to the pod's user alone", async () => {
    const script = `cat /var/run/flotilla-test/a.conf /etc/flotilla-test.key; echo; id -u; hostname
      stat -c '%a %g' /etc/flotilla-test.key; touch /var/run/flotilla-test/new /tmp/new`;
    const { stdout, stderr } = await podWith(
      {
        command: ["sh", "-c", script],
        securityContext: { readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
        volumeMounts: [
          { name: "settings", mountPath: "/var/run/flotilla-test" },
          { name: "keys", mountPath: "/etc/flotilla-test.key", subPath: "tls/key" },
        ],
      },
      {
        securityContext: { runAsUser: 4242, fsGroup: 77 },
        volumes: [
          { name: "settings", configMap: { name: "settings" } },
          {
            name: "keys",
            projected: {
              sources: [{ secret: { name: "recorded", items: [{ key: "key", path: "tls/key", mode: 0o400 }] } }],
            },
          },
        ],
      },
    ).run("main");
    assert.equal(stdout, "it's aprivate\n4242\npod\n440 77\n");
    assert.equal(stderr.match(/Read-only file system/g).length, 2);
    assert(!existsSync("/var/run/flotilla-test") && !existsSync("/etc/flotilla-test.key"));
  });

  it("shares an emptyDir, probes inside the running container and ends it", async () => {
    const volumeMounts = [{ name: "shared", mountPath: "/shared" }];
    podWith(
      {
        command: ["sh", "-c", "cp /shared/note /flotilla-test; echo up; sleep 600"],
        volumeMounts,
        livenessProbe: { exec: { command: ["cat", "/flotilla-test"] } },
      },
      {
        initContainers: [{ name: "init", command: ["sh", "-c", "echo hello >/shared/note"], volumeMounts }],
        volumes: [{ name: "shared", emptyDir: {} }],
      },
    );
    assert.equal((await pod.run("init")).status, 0);
    const main = await pod.start("main");
    await main.waitFor(/up/);
    assert.equal((await pod.probe("main", "liveness")).stdout, "hello\n");
    const { pid } = main;
    await pod.stop();
    assert(!existsSync(`/proc/${pid}`));
    assert.equal((await pod.probe("main", "liveness")).status, 1);
  });

  it("refuses a missing Secret, as a kubelet does", async () => {
    const env = [{ name: "A", valueFrom: { secretKeyRef: { name: "absent", key: "a" } } }];
    await assert.rejects(podWith({ env, command: ["true"] }).run("main"), /Secret absent does not exist/);
  });
});
