import assert from "node:assert/strict";
import { checkServer } from "../../../fleet/features/kueue/check-server";
import { assertRefused, planOf, problemsOf } from "../../support/offline";
import { fleet } from "./stacks";

async function refusedAt(config, name, server) {
  const { stack } = await planOf(config);
  const cluster = stack.clusters.find((each) => each.name === name);
  const usual = {
    address: "https://a.example:6443",
    version: "v1.34.3",
    client: { list: async () => [], get: async () => undefined },
  };
  return (await checkServer(stack, cluster, { ...usual, ...server })).map(({ path }) => path.join("."));
}

describe("Kueue's demands on an API server", () => {
  for (const [version, refused] of [
    ["v1.9.0", true],
    ["v1.31.12-eks-1", true],
    ["v1.32.0+k3s1", false],
    ["v1.100.0", false],
  ]) {
    it(`${refused ? "refuse" : "accept"} a hub on ${version}`, async () => {
      assert.deepEqual(await refusedAt(fleet(), "hub", { version }), refused ? ["kueue.mode"] : []);
      assert.deepEqual(await refusedAt(fleet(), "west", { version }), []);
    });
  }

  it("refuse a kubeconfig's address that Kueue would not dial, unless apiServer replaces it", async () => {
    const address = "https://my_site:6443";
    assert.deepEqual(await refusedAt(fleet(), "west", { address }), ["clusters.west.apiServer"]);
    assert.deepEqual(
      await refusedAt(fleet({}, { west: { apiServer: "https://10.0.0.1:6443" } }), "west", { address }),
      [],
    );
  });
});

describe("kueue: false on the hub", () => {
  it("is refused where the hub dispatches", () =>
    assertRefused(fleet({}, { hub: { kueue: false } }), "clusters.hub.kueue", /cannot be left out/));

  it("is fine in mode local", async () => {
    assert.deepEqual(await problemsOf(fleet({ mode: "local" }, { hub: { kueue: false } })), []);
  });
});
