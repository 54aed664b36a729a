import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { KiloMesh, kiloRequirements } from "../../../components";
import { kiloMeshArgs } from "../../../components/kilo/args";
import { ALICE, east, hub } from "../../support/mesh";
import { manifest, manifests, recordComponent } from "../../support/offline";
import { flagsOf } from "./cases";

const deploy = (args) => recordComponent(() => new KiloMesh("a/kilo", args));
const podOf = (recording, name = "kilo") => manifest(recording, "DaemonSet", name).spec.template.spec;
const volumeOf = (pod, name) => pod.volumes.find((volume) => volume.name === name);
const termsOf = (pod) => pod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
const argsOf = ({ context, network, kilo }) => ({ clusterId: context, network, ...kilo });
const withGateway = argsOf(hub());

describe("KiloMesh", () => {
  it("is by default upstream's kubeadm and Flannel flavour, and leaves the node's network config alone", async () => {
    const recording = await deploy({});
    const pod = podOf(recording);
    const { kubeconfig, hostname, cni, compatibility, local, "internal-cidr": internal } = flagsOf(pod);
    assert.deepEqual(
      [kubeconfig, hostname, cni, compatibility, local, internal],
      ["/etc/kubernetes/kubeconfig", "$(NODE_NAME)", "false", "flannel", "false", "$(NODE_IP)/32"],
    );
    assert.deepEqual(volumeOf(pod, "kubeconfig").configMap, {
      name: "kube-proxy",
      items: [{ key: "kubeconfig.conf", path: "kubeconfig" }],
    });
    assert.doesNotMatch(JSON.stringify(pod), /net\.d|opt\/cni/);
    assert(pod.hostNetwork && pod.containers[0].securityContext.privileged);
    for (const kind of ["ServiceAccount", "ClusterRole", "ClusterRoleBinding"]) manifest(recording, kind, "kilo");
    assert.deepEqual(
      manifest(recording, "ClusterRole", "kilo").rules.map(({ resources, verbs }) => `${resources} ${verbs}`),
      ["nodes list,patch,watch", "peers list,watch", "customresourcedefinitions get"],
    );
  });

  // https://github.com/squat/kilo/issues/321
  it("always makes the CRD, keeps it, and puts every DaemonSet and Peer after it", async () => {
    const peers = { laptop: { publicKey: ALICE.publicKey, allowedIps: ["10.5.0.1/32"] } };
    for (const [args, dependants] of [
      [{}, 1],
      [{ ...withGateway, wireguard: "mixed", peers }, 4],
    ]) {
      const { resources } = await deploy(args);
      assert(resources.find(({ name }) => name === "a/kilo/crd").options.retainOnDelete);
      const later = resources.filter(({ inputs }) => ["DaemonSet", "Peer"].includes(inputs.kind));
      assert.equal(later.filter(({ options }) => options.dependsOn.includes("a/kilo/crd")).length, dependants);
      assert.equal(later.length, dependants);
    }
  });

  for (const distribution of ["kubeadm", "k3s", "typhoon", "bootkube"]) {
    it(`has none of upstream's manifest defects on ${distribution}`, async () => {
      for (const cni of ["kilo", "flannel", "cilium"]) {
        for (const wireguard of ["kernel", "userspace", "mixed"]) {
          const daemonSets = manifests(await deploy({ ...withGateway, distribution, cni, wireguard }), "DaemonSet");
          const selectors = daemonSets.map(({ spec }) => spec.selector.matchLabels["app.kubernetes.io/name"]);
          const relabelled = distribution === "k3s" && wireguard === "userspace";
          assert.deepEqual(selectors, [
            relabelled ? "kilo-userspace" : "kilo",
            ...(wireguard === "mixed" ? ["kilo-userspace"] : []),
            "kilo-gateway",
          ]);
          for (const pod of daemonSets.map(({ spec }) => spec.template.spec)) {
            const containers = [...(pod.initContainers ?? []), ...pod.containers];
            const flags = flagsOf(pod);
            const mounted = new Set(containers.flatMap(({ volumeMounts }) => volumeMounts.map(({ name }) => name)));
            assert.deepEqual(mounted, new Set(pod.volumes.map(({ name }) => name)));
            for (const { image } of containers) assert.match(image, /^[^:]+:[\d.]+$/);
            // https://github.com/squat/kilo/issues/27
            const mount = pod.containers[0].volumeMounts.find(({ name }) => name === "kubeconfig");
            assert.equal(flags.kubeconfig === undefined, distribution === "k3s" || cni === "cilium");
            assert(flags.kubeconfig === undefined ? !mount : flags.kubeconfig.startsWith(mount.mountPath));
            assert.equal(volumeOf(pod, "kubeconfig")?.hostPath?.type ?? "File", "File");
            assert.equal(flags["log-level"], "info");
            assert.equal(flags["create-interface"], String(pod.containers.length === 1));
            assert.equal(Boolean(volumeOf(pod, "cni-conf-dir")), cni === "kilo");
          }
        }
      }
    });
  }

  it("installs its CNI config where the distribution reads it, and rolls when that changes", async () => {
    const templateOf = async (args) =>
      manifest(await deploy({ cni: "kilo", ...args }), "DaemonSet", "kilo").spec.template;
    const [plain, typhoon] = [await templateOf({}), await templateOf({ distribution: "typhoon", mtu: 1300 })];
    const bootkube = await templateOf({ distribution: "bootkube" });
    assert.equal(volumeOf(plain.spec, "cni-conf-dir").hostPath.path, "/etc/cni/net.d");
    assert.equal(volumeOf(typhoon.spec, "cni-conf-dir").hostPath.path, "/etc/cni/net.d");
    assert.equal(volumeOf(bootkube.spec, "cni-conf-dir").hostPath.path, "/etc/kubernetes/cni/net.d");
    assert.notDeepEqual(plain.metadata.annotations, typhoon.metadata.annotations);
  });

  it("turns each option into kg's flag", async () => {
    const recording = await deploy({
      cni: "kilo",
      network: { wireguardCidr: "10.9.0.0/24", serviceCidr: "10.96.0.0/12" },
      listenPort: 4500,
      interface: "wg7",
      mtu: 1300,
      topologyLabel: "example.com/site",
      encapsulate: "never",
      internalCidrs: ["10.0.0.0/24", "10.0.1.0/24"],
      prioritisePrivateAddresses: true,
      iptablesForwardRules: true,
      resyncSeconds: 10,
      cleanUpInterface: true,
      inClusterConfig: true,
      logLevel: "warn",
      metrics: { port: 9107, loopbackOnly: true },
    });
    assert.deepEqual(flagsOf(podOf(recording)), {
      hostname: "$(NODE_NAME)",
      cni: "true",
      local: "true",
      "internal-cidr": "10.0.0.0/24,10.0.1.0/24",
      encapsulate: "never",
      "mesh-granularity": "location",
      "topology-label": "example.com/site",
      subnet: "10.9.0.0/24",
      "service-cidr": "10.96.0.0/12",
      interface: "wg7",
      "create-interface": "true",
      port: "4500",
      mtu: "1300",
      "prioritise-private-addresses": "true",
      "iptables-forward-rules": "true",
      "resync-period": "10s",
      "clean-up": "true",
      "clean-up-interface": "true",
      listen: "127.0.0.1:9107",
      "log-level": "warn",
    });
    const { livenessProbe, readinessProbe } = podOf(recording).containers[0];
    assert.equal(livenessProbe.httpGet.host, "127.0.0.1");
    assert.match(readinessProbe.exec.command.at(-1), /127\.0\.0\.1:9107/);
  });

  it("annotates nodes in the only forms that Kilo reads", async () => {
    const nodes = {
      a: { location: "paris", leader: true, endpoint: "[2001:db8::1]:4500", internalIp: "10.0.0.5/24", keepalive: 10 },
      b: { leader: false, internalIp: "none", allowedLocationIps: ["172.16.0.0/24", "172.16.1.0/24"] },
      c: { leader: false },
    };
    const patches = manifests(await deploy({ nodes }), "Node").map(({ metadata }) => [
      metadata.name,
      ...Object.entries(metadata.annotations)
        .flatMap(([key, value]) => (key.startsWith("kilo.squat.ai/") ? `${key.split("/")[1]}=${value}` : []))
        .sort(),
    ]);
    assert.deepEqual(patches, [
      [
        "a",
        "force-endpoint=[2001:db8::1]:4500",
        "force-internal-ip=10.0.0.5/24",
        "leader=true",
        "location=paris",
        "persistent-keepalive=10",
      ],
      ["b", "allowed-location-ips=172.16.0.0/24,172.16.1.0/24", "force-internal-ip=-"],
    ]);
  });

  it("mounts the key on the gateway alone, read-only and in place of the host's folder", async () => {
    const recording = await deploy(withGateway);
    const [others, gateway] = [podOf(recording), podOf(recording, "kilo-gateway")];
    assert.deepEqual(volumeOf(gateway, "kilo-dir"), {
      name: "kilo-dir",
      secret: { secretName: "kilo-gateway", items: [{ key: "key", path: "key" }], defaultMode: 0o400 },
    });
    assert.doesNotMatch(JSON.stringify(others), /secret/i);
    assert.deepEqual(flagsOf(others), flagsOf(gateway));
    assert.equal(flagsOf(gateway)["topology-label"], "flotilla/one-location");
    assert.deepEqual(termsOf(gateway)[0].matchFields, [{ key: "metadata.name", operator: "In", values: ["hub-1"] }]);
    assert.deepEqual(termsOf(others)[0].matchFields, [{ key: "metadata.name", operator: "NotIn", values: ["hub-1"] }]);
  });

  it("gives the gateway all workload options but those that choose nodes", async () => {
    const recording = await deploy({
      ...withGateway,
      workloadDefaults: {
        nodeSelector: { pool: "apps" },
        tolerations: [{ operator: "Exists", effect: "NoExecute", tolerationSeconds: 5 }],
        labels: { team: "net" },
      },
      nodeSelector: { mesh: "yes" },
      resources: { limits: { memory: "1Gi" } },
    });
    const { metadata, spec } = manifest(recording, "DaemonSet", "kilo-gateway").spec.template;
    assert.deepEqual(spec.nodeSelector, { "kubernetes.io/os": "linux" });
    assert.doesNotMatch(JSON.stringify(spec.tolerations), /Seconds/);
    assert.deepEqual([metadata.labels.team, spec.containers[0].resources.limits.memory], ["net", "1Gi"]);
    assert.deepEqual(podOf(recording).nodeSelector, { "kubernetes.io/os": "linux", pool: "apps", mesh: "yes" });
  });

  it("uses a supplied key in place of a generated one", async () => {
    const recording = await deploy({
      ...withGateway,
      gateway: { ...withGateway.gateway, privateKey: ALICE.privateKey },
    });
    assert(!recording.resources.some(({ type }) => type.startsWith("random:")));
    const { annotations } = manifest(recording, "DaemonSet", "kilo-gateway").spec.template.metadata;
    assert.deepEqual(annotations, { "flotilla/wireguard-public-key": ALICE.publicKey });
  });

  it("makes extra Peers, whose key may be an Output", async () => {
    const peers = {
      laptop: { publicKey: pulumi.output(ALICE.publicKey), allowedIps: ["10.5.0.1/32"] },
      office: { publicKey: ALICE.privateKey, allowedIps: ["10.6.0.0/24"], endpoint: "vpn.example.com:500" },
    };
    assert.deepEqual(
      manifests(await deploy({ peers }), "Peer").map(({ spec }) => spec),
      [
        {
          publicKey: ALICE.publicKey,
          allowedIPs: ["10.5.0.1/32"],
          endpoint: { dnsOrIP: { ip: "127.0.0.1" }, port: 9 },
          persistentKeepalive: 25,
        },
        {
          publicKey: ALICE.privateKey,
          allowedIPs: ["10.6.0.0/24"],
          endpoint: { dnsOrIP: { dns: "vpn.example.com" }, port: 500 },
        },
      ],
    );
  });

  it("adds a PodMonitor that selects all of its pods, and requires that API", async () => {
    const args = { ...withGateway, wireguard: "mixed", metrics: { podMonitor: { labels: { release: "prom" } } } };
    const recording = await deploy(args);
    const { metadata, spec } = manifest(recording, "PodMonitor", "kilo");
    assert.equal(metadata.labels.release, "prom");
    for (const { template } of manifests(recording, "DaemonSet").map((each) => each.spec)) {
      assert.deepEqual({ ...template.metadata.labels, ...spec.selector.matchLabels }, template.metadata.labels);
      assert.equal(template.spec.containers[0].ports[0].name, spec.podMetricsEndpoints[0].port);
    }
    assert.deepEqual(
      kiloRequirements(args).map(({ kind }) => kind),
      ["ConfigMap", "Node", "PodMonitor"],
    );
    assert.deepEqual(kiloRequirements({ distribution: "k3s" }), []);
  });

  it("parses its own settings to the same", () => {
    const settings = kiloMeshArgs.parse({ ...withGateway, metrics: { podMonitor: {} }, nodes: { a: { location: 1 } } });
    assert.deepEqual(kiloMeshArgs.parse(settings), settings);
  });

  describe("link, in a program of one's own", () => {
    const link = (near, far) => recordComponent(() => new KiloMesh("a", near).link(new KiloMesh("b", far)));

    it("makes a Peer on each side", async () => {
      const peers = (await link(withGateway, argsOf(east()))).resources.filter(({ inputs }) => inputs.kind === "Peer");
      assert.deepEqual(
        peers.map(({ name, parent }) => [name, parent]),
        [
          ["a/peer-east", "a"],
          ["b/peer-hub", "b"],
        ],
      );
    });

    it("refuses what a fleet would", async () => {
      await assert.rejects(link(withGateway, {}), /needs a gateway on each/);
      await assert.rejects(link(withGateway, withGateway), /different clusterId/);
      const overlapping = argsOf(east({}, { network: { podCidr: "10.10.0.0/16" } }));
      await assert.rejects(link(withGateway, overlapping), /b\.network\.podCidr\n.*overlaps a\.network\.podCidr/);
    });
  });
});
