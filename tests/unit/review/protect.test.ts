import assert from "node:assert/strict";
import { planOf } from "../../support/offline";

const site = (context, more = {}) => ({ context, nodes: { "node-1": {} }, ...more });

async function protectedIds(config) {
  const { resources } = (await planOf(config)).recording;
  return [...new Set(resources.filter(({ options }) => options.protect).map(({ name }) => name.split("/")[0]))];
}

describe("flotilla:protect", () => {
  it("is off by default", async () => {
    assert.deepEqual(await protectedIds({ clusters: { a: site("a") } }), []);
  });

  it("covers every cluster that does not opt out", async () => {
    const clusters = { a: site("a"), b: site("b", { protect: false }), c: site("c") };
    assert.deepEqual(await protectedIds({ protect: true, clusters }), ["a", "c"]);
  });

  it("can cover one cluster alone", async () => {
    assert.deepEqual(await protectedIds({ clusters: { a: site("a"), b: site("b", { protect: true }) } }), ["b"]);
  });
});
