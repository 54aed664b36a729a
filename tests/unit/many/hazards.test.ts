import assert from "node:assert/strict";
import { compareOffline } from "../../../cli/review/compare/offline";
import { gateFailure } from "../../../cli/review/gates";
import { toMarkdown } from "../../../cli/review/markdown";
import { buildReport } from "../../../cli/review/report";
import { standingOf } from "../../../cli/stacks/inputs";
import { attachment } from "../../../fleet/features/kilo/attachment";
import { checkLockOut } from "../../../fleet/features/kilo/hub-change";
import { plan, planFile } from "../../../fleet/plan";
import { sourcesFromFile } from "../../../fleet/stack/sources";
import { csvOf, findingsIn, ROWS, storesFile } from "./stores";

const hub = (keys) => ({ clusters: { hub: keys } });
const NEW_KEY = hub({ rotate: { wireguard: 2 } });
const NEW_ENDPOINT = hub({ kilo: { gateway: { endpoint: "198.51.100.99:51820" } } });

describe("a review of a fleet in many stacks", () => {
  const review = async (change, rows = ROWS, base = storesFile()) =>
    buildReport(await compareOffline(storesFile(change, csvOf(rows)), base));

  it("shows the order in which clusters change", async () => {
    const report = await review(
      {},
      ROWS.map((row) => row.replace(/\d$/, "9")),
    );
    assert.deepEqual(
      report.order.map(({ wave, stack, clusters }) => `${wave} ${stack} ${clusters}`),
      ["0 prod.north store-11", "1 prod hub", "1 prod.north store-12", "2 prod.south store-21"],
    );
    assert.match(toMarkdown(report), /### Order\n[\s\S]*\| 2 \| `prod\.south` \| `store-21` \|/);
    assert.deepEqual(report.hazards, []);
  });

  it("says that a new group needs a move, and changes no object", async () => {
    const report = await review({ clusters: { "store-21": { group: "west" } } });
    assert.deepEqual([report.verdict, report.changes], ["1 cluster to move", []]);
    assert.match(toMarkdown(report), /from stack `prod\.south` to `prod\.west`.*flotilla move store-21/);
    assert.ok(gateFailure(report, ["blocked"]));
  });

  it("tells a deleted row from a vanished group, and passes a row that was retired", async () => {
    const { hazards } = await review({}, ROWS.slice(0, 1));
    assert.deepEqual(
      hazards.map(({ kind, clusters }) => `${kind} ${clusters}`),
      ["dropped store-12", "vanished store-21"],
    );
    const retired = storesFile({ clusters: { "store-12": { retire: true } } });
    assert.deepEqual((await review({}, ROWS.toSpliced(1, 1), retired)).hazards, []);
  });

  it("warns that the hub's new key or endpoint may lock out the sites behind NAT", async () => {
    for (const change of [NEW_KEY, NEW_ENDPOINT]) {
      const report = await review(change);
      assert.deepEqual(report.hazards, [{ kind: "lock-out", clusters: ["store-11", "store-12", "store-21"] }]);
      assert.match(report.verdict, /^3 clusters that may be locked out; /);
    }
  });
});

describe("the preflight of a fleet in many stacks", () => {
  const gateway = { node: "hub-1", generation: 1, publicKey: "old", endpoint: "198.51.100.10:51820" };
  const ELSEWHERE = {
    "store-11": "https://store-11.example:6443",
    "store-12": "https://127.0.0.1:1",
    "store-21": "https://192.0.2.1",
  };

  async function lockOuts(change, addresses, group?) {
    const { stack } = await plan({ ...sourcesFromFile(storesFile(change)), part: { group } });
    const deployed = {
      outputs: { kilo: { gateway } },
      secret: async () => btoa("k".repeat(32)),
      addressesOf: async () => new Map(Object.entries(addresses)),
    };
    return (await checkLockOut(stack, deployed)).map(
      ({ path, cause }) => `${path.slice(2).join(".")}: ${cause.split(": ").at(-1)}`,
    );
  }

  it("refuses a new key or endpoint of the hub while Pulumi reaches a site through the mesh", async () => {
    const addresses = { ...ELSEWHERE, "store-12": "https://10.5.12.1:6443" };
    const supplied = { ...hub({ kilo: { gateway: { privateKeyFrom: "key" } } }), secrets: { key: { secure: "x" } } };
    assert.deepEqual(await lockOuts({}, addresses), []);
    assert.deepEqual(await lockOuts(NEW_KEY, addresses), ["rotate.wireguard: store-12."]);
    assert.deepEqual(await lockOuts(supplied, addresses), ["kilo.gateway.privateKeyFrom: store-12."]);
    for (const group of [undefined, "north"])
      assert.deepEqual(await lockOuts(NEW_ENDPOINT, addresses, group), ["kilo.gateway.endpoint: store-12."]);
    assert.deepEqual(await lockOuts(NEW_ENDPOINT, addresses, "south"), []);
  });

  it("lets it through once each has another route, but not while one's route cannot be seen", async () => {
    assert.deepEqual(await lockOuts(NEW_KEY, ELSEWHERE), []);
    const { "store-21": _, ...known } = ELSEWHERE;
    assert.deepEqual(await lockOuts(NEW_KEY, known), ["rotate.wireguard: store-21."]);
  });

  it("refuses a group a range that the hub routes to another group's site", async () => {
    const { stack } = await plan({ ...sourcesFromFile(storesFile()), part: { group: "south" } });
    const overlaps = async (name) => {
      const client = { list: async () => [{ metadata: { name }, spec: { allowedIPs: ["10.5.21.0/24"] } }] };
      return (await attachment.checkServer(stack, client)).map(({ path }) => path.join("."));
    };
    assert.deepEqual(
      [await overlaps("store-11"), await overlaps("store-21")],
      [["clusters.store-21.network.wireguardCidr"], []],
    );
  });
});

describe("a spoke behind NAT", () => {
  it("gets a warning if the hub must dial it and it has no apiServer", async () => {
    const file = storesFile({ clusters: { "store-12": { apiServer: null } } });
    assert.deepEqual(
      (await findingsIn(file)).map(({ code, path }) => `${code} ${path}`),
      ["kueue-spoke-behind-nat clusters.store-12"],
    );
    assert.deepEqual(
      (await planFile(storesFile({ kueue: { mode: "local" }, profiles: { store: { apiServer: null } } }))).warnings,
      [],
    );
  });
});

describe("skipping a stack", () => {
  it("takes a whole update by flotilla up, with the same inputs, that succeeded", () => {
    const last = { kind: "update", result: "succeeded", message: "flotilla up, inputs abc" };
    const updates = [
      last,
      { ...last, message: `${last.message}, with clusters left out` },
      { ...last, message: "by hand" },
      { ...last, result: "failed" },
      { ...last, kind: "destroy" },
      undefined,
    ];
    assert.deepEqual(
      updates.map((each) => standingOf(each, "abc")),
      ["current", "partial", "unknown", "changed", "changed", "changed"],
    );
    assert.equal(standingOf(last, "abd"), "changed");
  });
});
