import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { type Live, startLive, temporaryFolder } from "../support/live";
import { planOf } from "../support/offline";

const devicePlugin = { nodeSelector: { accelerator: "nvidia" } };
const site = (context, rest = {}) => ({
  context,
  nodes: { "gpu-1": { labels: { accelerator: "nvidia" } } },
  devicePlugin,
  ...rest,
});
const AS_WRITTEN = { provide: false, redirect: false };

describe("the preflight", () => {
  let live: Live;
  const uidOf = async (cluster) => (await live.kube(cluster).get("v1", "Namespace", "kube-system")).metadata.uid;

  /** Bypasses the sandbox, which would make whatever the stack declares. */
  const write = (clusters) =>
    writeFileSync(live.stackFile, JSON.stringify({ config: { "flotilla:clusters": clusters } }, null, 1));

  async function refused(command = ["preview"]) {
    const { code, output, changes } = await live.pulumi(command);
    assert.notEqual(code, 0, output);
    assert.doesNotMatch(output, /^\s+at .*\.[jt]s/m);
    assert.deepEqual(
      changes.filter(({ type }) => type !== "pulumi:pulumi:Stack"),
      [],
    );
    return output;
  }

  before(async () => {
    const taints = [{ key: "nvidia.com/gpu", effect: "NoSchedule" }];
    const network = { podCidr: "10.20.0.0/16", serviceCidr: "10.21.0.0/16" };
    live = await startLive(
      {
        "flotilla:clusters": { a: site("a", { network, nodes: { "gpu-1": { taints } } }), b: site("b"), c: site("c") },
      },
      AS_WRITTEN,
    );
  });
  after(() => live?.stop());

  it("stops at a mistyped node and a missing API, namespace and Secret, each with its place and its fix", async () => {
    write({
      a: site("a", { nodes: { "gpu-l": { labels: { accelerator: "nvidia" } } } }),
      b: site("b", { devicePlugin: { ...devicePlugin, gfd: {} } }),
      c: site("c", {
        images: { pullSecrets: ["login"] },
        devicePlugin: { ...devicePlugin, namespace: "gpus", createNamespace: false },
      }),
    });
    const output = await refused(["up", "--yes", "--skip-preview"]);
    assert.match(
      output,
      /stack\.yaml:\d+:\d+ clusters\.a\.nodes\.gpu-l\s+On cluster a, Node gpu-l is missing.*\s+Did you mean "gpu-1"\?/,
    );
    assert.match(
      output,
      /On cluster b, API NodeFeature .* is missing.*\s+.*nodeFeatureDiscovery.*\s+.*helm .*--kube-context b/,
    );
    assert.match(output, /On cluster c, Namespace gpus is missing.*\s+kubectl --context c create namespace gpus/);
    assert.match(
      output,
      /On cluster c, Secret gpus\/login is missing.*\s+Use images\.logins .*: kubectl --context c --namespace gpus create secret docker-registry login/,
    );
    assert.equal(await live.kube("a").find("v1", "Node", "gpu-l"), undefined);
  });

  it("refuses two contexts that lead to one cluster, and a uid that does not match", async () => {
    const alias = join(temporaryFolder(), "kubeconfig");
    writeFileSync(alias, readFileSync(live.kubeconfigOf("a")));
    const [{ name: context }] = parse(readFileSync(alias, "utf8")).contexts;
    write({
      a: site("a"),
      again: site(context, { kubeconfig: { path: alias } }),
      b: site("b", { uid: await uidOf("c") }),
    });
    const output = await refused();
    assert.match(output, /clusters\.again\.context\s+Context \S+ leads to the same cluster as context a of a/);
    assert.match(
      output,
      new RegExp(`clusters\\.b\\.uid\\s+Context b leads to a cluster whose uid is ${await uidOf("b")}`),
    );
  });

  it("prints an entry with init that the stack accepts", async () => {
    const ClusterConfiguration = "networking: { podSubnet: '10.20.0.0/16,fd00::/48' }";
    await live.kube("a").apply({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "kubeadm-config", namespace: "kube-system" },
      data: { ClusterConfiguration },
    });
    const { code, stdout, output } = await live.flotilla(["init", "--context", "a"]);
    assert.equal(code, 0, output);
    assert.deepEqual(parse(stdout), {
      a: {
        context: "a",
        uid: await uidOf("a"),
        network: { podCidr: "10.20.0.0/16", serviceCidr: "10.21.0.0/16" },
        nodes: { "gpu-1": { taints: [{ key: "nvidia.com/gpu", effect: "NoSchedule" }] } },
      },
    });
    assert.match(stdout, /# kilo: \{ distribution: kubeadm \}/);
    assert.deepEqual((await planOf({ clusters: parse(stdout) })).warnings, []);
  });

  it("takes kubeconfigs from a file, a secret and another stack, and shows none", async () => {
    const infra = temporaryFolder();
    writeFileSync(join(infra, "Pulumi.yaml"), "name: infra\nruntime: nodejs\n");
    const env = { PULUMI_STACK: "clusters", PULUMI_OPTION_CONFIG_FILE: join(infra, "Pulumi.clusters.yaml") };
    await live.pulumi(["stack", "init", "clusters"], { cwd: infra, env });
    const state = JSON.parse((await live.pulumi(["stack", "export"], { cwd: infra, env })).stdout);
    const outputs = { kubeconfig: readFileSync(live.kubeconfig, "utf8") };
    state.deployment.resources = [
      {
        urn: "urn:pulumi:clusters::infra::pulumi:pulumi:Stack::infra-clusters",
        type: "pulumi:pulumi:Stack",
        outputs: {
          kubeconfig: {
            "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270",
            plaintext: JSON.stringify(outputs.kubeconfig),
          },
        },
      },
    ];
    const imported = await live.pulumi(["stack", "import"], { cwd: infra, env, input: JSON.stringify(state) });
    assert.equal(imported.code, 0, imported.output);
    await live.setSecret("b-kubeconfig", outputs.kubeconfig);
    write({
      a: site("a", { uid: await uidOf("a"), kubeconfig: { path: live.kubeconfig } }),
      b: site("b", { kubeconfig: { secret: "b-kubeconfig" } }),
      c: site("c", { kubeconfig: { stack: "organization/infra/clusters", output: "kubeconfig" } }),
    });

    const noAmbient = { env: { KUBECONFIG: "/dev/null" } };
    const { output } = await live.up(["--diff"], noAmbient);
    for (const cluster of ["a", "b", "c"]) {
      assert.equal((await live.kube(cluster).list("apps/v1", "DaemonSet")).length, 1);
      assert.ok(![output, live.state()].some((text) => text.includes(live.access(cluster).token)));
    }
    const status = await live.flotilla(["status", "--stack", "test"], noAmbient);
    assert.equal(status.code, 0, status.output);
  });

  it("changes nothing where a context leads to another environment's cluster, or to another of its own", async () => {
    const versions = () =>
      Promise.all(
        ["a", "b"].map(async (cluster) =>
          (await live.kube(cluster).list("apps/v1", "DaemonSet")).map(({ metadata }) => metadata.resourceVersion),
        ),
      );
    const before = await versions();
    write({ a: site("b"), b: site("a") });
    assert.match(
      await refused(["up", "--yes", "--skip-preview"]),
      /Context b leads to cluster b of stack test\.\s+Check the context\. If you renamed the cluster, set id: b/,
    );

    const folder = temporaryFolder();
    const env = { PULUMI_STACK: "staging", PULUMI_OPTION_CONFIG_FILE: join(folder, "Pulumi.staging.yaml") };
    writeFileSync(join(folder, "Pulumi.yaml"), "name: flotilla\nruntime: nodejs\n");
    await live.pulumi(["stack", "init", "staging"], { cwd: folder, env });
    // Nothing that it deploys has the name of anything there.
    const config = {
      "flotilla:clusters": { a: { context: "a", devicePlugin: { ...devicePlugin, namespace: "elsewhere" } } },
    };
    writeFileSync(env.PULUMI_OPTION_CONFIG_FILE, `config: ${JSON.stringify(config)}\n`, { flag: "a" });
    const staging = await live.pulumi(["up", "--yes", "--skip-preview"], { env });
    assert.match(staging.output, /Context a leads to cluster a of stack test/);
    assert.notEqual(staging.code, 0);
    assert.equal(await live.kube("a").find("v1", "Namespace", "elsewhere"), undefined);
    assert.deepEqual(await versions(), before);
  });
});
