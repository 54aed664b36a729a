/** What users have reported against upstream's chart. */
import assert from "node:assert/strict";
import { placements } from "../../../fleet/recording/placement";
import { assertRefused, problemsOf } from "../../support/offline";
import {
  AT,
  deployed,
  envOf,
  gpusOf,
  hostPaths,
  MPS,
  main,
  PLUGIN,
  sharing,
  sidecar,
  stackWith,
  WITH_MPS,
} from "./support";

describe("device plugin: upstream's reports", () => {
  // https://github.com/NVIDIA/k8s-device-plugin/issues/1177
  it("deploys nothing of MPS until a config uses it", async () => {
    const without = await deployed({ gfd: {}, configs: { a: sharing("timeSlicing") } });
    assert.doesNotMatch(JSON.stringify(without.pods), /mps|hostPID/i);
    const { pods } = await deployed(WITH_MPS);
    assert.equal(pods[MPS].hostPID, true);
    assert.ok(hostPaths(pods[PLUGIN]).includes("/run/nvidia/mps"));
  });

  // https://github.com/NVIDIA/k8s-device-plugin/issues/1213
  it("finds the nodes that a stock Node Feature Discovery labels, and says which label it needs", async () => {
    const nodePools = { stock: { labels: { "feature.node.kubernetes.io/pci-0300_10de.present": true } }, cpu: {} };
    const { plan, cluster } = await deployed({}, { nodePools });
    const [{ hosts }] = placements(cluster, plan.objectsOf(cluster));
    assert.deepEqual(
      hosts.map(({ name }) => name),
      ["stock"],
    );
    const { reason, fix, optional } = plan.requirements.gpu.find(({ kind }) => kind === "NodeFeature");
    assert.match(`${reason} ${fix}`, /pci-10de\.present=true[\s\S]*nvidia\.com\/gpu\.present/);
    assert.equal(optional, undefined);
  });

  // https://github.com/NVIDIA/k8s-device-plugin/issues/1480
  it("gives a new install three disjoint selectors, and a release the chart's own", async () => {
    const specs = Object.values((await deployed(WITH_MPS)).sets).map(({ spec }) => spec);
    const selects = ({ selector }, { template }) =>
      Object.entries(selector.matchLabels).every(([key, value]) => template.metadata.labels[key] === value);
    assert.deepEqual(
      specs.map((one) => specs.filter((other) => selects(one, other)).length),
      [1, 1, 1],
    );

    const { sets } = await deployed({ ...WITH_MPS, helmRelease: { name: "nvdp" } });
    assert.deepEqual(
      Object.values(sets).map(({ spec }) => spec.selector.matchLabels),
      Array(3).fill({ "app.kubernetes.io/name": PLUGIN, "app.kubernetes.io/instance": "nvdp" }),
    );
  });

  it("refuses MPS with nothing to label its nodes", async () => {
    const { configs } = WITH_MPS;
    await assertRefused(stackWith({ configs }), `${AT}.gfd`, /mps\.capable/);
    assert.ok((await problemsOf(stackWith({ configs, gdf: {} }))).some(({ fix }) => /Did you mean "gfd"/.test(fix)));
    assert.deepEqual(await problemsOf(stackWith({ configs, mps: { labelledElsewhere: true } })), []);
  });

  // https://github.com/NVIDIA/k8s-device-plugin/issues/1433
  it("says where renameByDefault belongs, and then renames", async () => {
    await assertRefused(
      stackWith({ configs: { a: { flags: { renameByDefault: true }, ...sharing("timeSlicing") } } }),
      `${AT}.configs.a.flags.renameByDefault`,
      /belongs under .*sharing\.timeSlicing/,
    );
    const { cluster } = await deployed({ configs: { a: sharing("timeSlicing", {}, { renameByDefault: true }) } });
    assert.deepEqual(gpusOf(cluster).names, ["nvidia.com/gpu.shared"]);
  });

  // https://github.com/NVIDIA/k8s-device-plugin/pull/1827
  it("has each sidecar signal the program that really runs", async () => {
    const { pods } = await deployed({
      gfd: {},
      configs: { default: sharing("mps"), b: sharing("mps", { replicas: 2 }) },
    });
    assert.equal(Object.keys(pods).length, 3);
    for (const pod of Object.values(pods)) assert.equal(envOf(sidecar(pod)).PROCESS_TO_SIGNAL, main(pod).command[0]);
  });

  // https://github.com/NVIDIA/k8s-device-plugin/pull/1133
  it("gives the config managers resources of their own", async () => {
    const [small, large] = [{ requests: { cpu: "10m" } }, { requests: { cpu: "1" } }];
    const { pods } = await deployed({ ...WITH_MPS, resources: large, configManager: { resources: small } });
    const containers = Object.values(pods).flatMap((pod) => [...pod.initContainers, ...pod.containers]);
    assert.equal(containers.length, 10);
    for (const { command, resources } of containers)
      assert.deepEqual(resources, command[0] === "config-manager" ? small : large);
  });
});
