import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { batchesOf, checkGroups, sectionsOf } from "../../../fleet/groups";
import { plan, planFile } from "../../../fleet/plan";
import { isObject } from "../../../fleet/recording/recording";
import { sourcesFromFile } from "../../../fleet/stack/sources";
import { flotilla, folderWith, stackFileText } from "../../support/offline";
import { csvOf, findingsIn, ROWS, STORES, storesFile } from "./stores";

const on = (name, keys) => ({ clusters: { [name]: keys } });
const partOf = (file, group) => plan({ ...sourcesFromFile(file), part: { group } });
const objectsIn = ({ recording }) =>
  Object.fromEntries(recording.resources.filter(isObject).map(({ name, inputs }) => [name, inputs]));
const secrets = (...names) =>
  stackFileText({ secrets: Object.fromEntries(names.map((name) => [name, { secure: name }])) });

describe("a fleet's stacks", () => {
  const lower = { target: { kind: "ClusterQueue" }, merge: { spec: { cohortName: "x" } } };
  const labelPeer = { target: { kind: "Peer", name: "store-21" }, merge: { metadata: { labels: { a: "b" } } } };
  const patched = { clusters: { "store-21": { patches: { lower } }, hub: { patches: { labelPeer } } } };
  const inOcm = { ...patched, kueue: { mode: "ocm" }, profiles: { store: { apiServer: null } } };

  for (const [mode, change] of [
    ["direct", patched],
    ["ocm", inOcm],
  ]) {
    it(`make between them each object of the whole fleet once, in mode ${mode}`, async () => {
      const file = storesFile(change);
      const whole = objectsIn(await planFile(file));
      const parts = [];
      for (const group of [undefined, "north", "south"]) parts.push(objectsIn(await partOf(file, group)));
      // Only a real run reads the hub's key from its stack.
      for (const [name, peer] of parts.flatMap(Object.entries).filter(([name]) => name.endsWith("/peer-hub")))
        peer.spec.publicKey = whole[name].spec.publicKey;
      assert.deepEqual(Object.assign({}, ...parts), whole);
      assert.equal(parts.flatMap(Object.keys).length, Object.keys(whole).length);
    });
  }

  it("give a group both ends of its links, marked as the fleet's", async () => {
    const south = await partOf(storesFile(), "south");
    const onHub = Object.entries(objectsIn(south)).filter(([name]) => name.startsWith("hub/"));
    assert.deepEqual(onHub.map(([name]) => name).sort(), [
      "hub/kilo/peer-store-21",
      "hub/kueue/kubeconfig/store-21",
      "hub/kueue/multikueue-cluster/store-21",
    ]);
    for (const { metadata } of Object.values(objectsIn(south)))
      assert.equal(metadata.annotations["flotilla/stack"], "prod");
    assert.deepEqual([south.stack.clusters.map(({ name }) => name), south.warnings], [["hub", "store-21"], []]);
  });

  it("run in an order that keeps every wave, or are refused just when there is none", () => {
    const clusters = fc.array(fc.record({ group: fc.constantFrom(undefined, "a", "b", "c"), wave: fc.nat(3) }), {
      minLength: 1,
      maxLength: 7,
    });
    const seen = new Set();
    const property = fc.property(clusters, (some) => {
      const stack = { name: "f", clusters: some.map((each, index) => ({ ...each, name: `c${index}` })) };
      const precedes = (a, b) => some.some((x) => some.some((y) => x.group === a && y.group === b && x.wave < y.wave));
      const groups = [...new Set(some.map(({ group }) => group))];
      const pairs = groups.flatMap((a) => groups.filter((b) => a !== b).map((b) => [a, b]));
      const isRefused = [...checkGroups(stack)].length > 0;
      seen.add(isRefused);
      assert.equal(
        isRefused,
        pairs.some(([a, b]) => precedes(a, b) && precedes(b, a)),
      );
      const batchOf = (group) =>
        batchesOf(sectionsOf(stack)).findIndex((batch) => batch.some((each) => each.group === group));
      if (!isRefused) for (const [a, b] of pairs) assert.ok(!precedes(a, b) || batchOf(a) < batchOf(b));
    });
    fc.assert(property, { seed: 18, numRuns: 500 });
    assert.equal(seen.size, 2);
  });

  // biome-ignore format: a table
  const REFUSED = {
    "a hub in a group": [on("hub", { group: "north" }), "clusters.hub.group", /own stack/],
    "a link between groups": [{ clusters: { "store-11": { kilo: { links: ["store-21"], gateway: { endpoint: "198.51.100.11:51820" } } } } }, "clusters.store-11.kilo.links[0]", /different groups/],
    "waves that interleave": [on("store-12", { wave: 3 }), "clusters.hub.wave", /prod has wave 1, and prod\.north has waves 0 to 3/],
  };
  for (const [what, [change, path, pattern]] of Object.entries(REFUSED))
    it(`refuse ${what}`, async () => {
      const [first] = await findingsIn(storesFile(change));
      assert.deepEqual([first.severity, first.path], ["error", path]);
      assert.match(first.text, pattern);
    });

  it("get a warning past 25 clusters", async () => {
    const rows = (amount) => Array.from({ length: amount }, (_, n) => `s${n},store,${n},north,1,a,1`);
    const change = { kueue: false, profiles: { store: { kueue: false, apiServer: null } } };
    assert.deepEqual(await findingsIn(storesFile(change, csvOf(rows(25)))), []);
    assert.match((await findingsIn(storesFile(change, csvOf(rows(26)))))[0].text, /Stack prod\.north has 26 clusters/);
  });

  describe("each keep their own secrets", () => {
    const own = on("store-21", { kilo: { gateway: { privateKeyFrom: "key" } } });
    const lacks = async (change, files) =>
      (await findingsIn(storesFile(change, csvOf(), files))).map(({ text }) => text).join("\n");

    it("so a site's secret belongs in its group's file", async () => {
      assert.equal(await lacks(own, { "Pulumi.prod.south.yaml": secrets("key") }), "");
      assert.match(
        await lacks({ ...own, secrets: { key: { secure: "x" } } }),
        /^Stack prod\.south lacks the secret key.*config set --stack prod\.south --secret/,
      );
      assert.match(await lacks(own), /no entry of the flotilla:secrets of stack prod\.south\. .*--stack prod\.south/);
    });

    it("so the hub's kubeconfig belongs in every file", async () => {
      const change = { ...on("hub", { kubeconfig: { secret: "hub" } }), secrets: { hub: { secure: "x" } } };
      assert.match(
        await lacks(change, { "Pulumi.prod.south.yaml": secrets("hub") }),
        /^Stack prod\.north lacks the secret hub[^\n]*$/,
      );
    });

    it("and no setting", async () => {
      assert.match(
        await lacks({}, { "Pulumi.prod.south.yaml": stackFileText({ protect: true }) }),
        /holds only its secrets/,
      );
    });
  });

  it("take a group's name for its fleet, but a stack with a dot and clusters for a fleet of its own", async () => {
    const alone = stackFileText({ clusters: { hub: STORES.clusters.hub } });
    const folder = dirname(storesFile({}, csvOf(), { "Pulumi.prod.eu.yaml": alone }));
    const names = [];
    for (const stack of ["prod.north", "prod.eu"])
      names.push((await planFile(join(folder, `Pulumi.${stack}.yaml`))).stack.name);
    assert.deepEqual(names, ["prod", "prod.eu"]);
    assert.match(
      (await findingsIn(storesFile({}, csvOf(), { "Pulumi.prod.north.yaml": alone })))[0].text,
      /fleet of its own/,
    );
  });
});

describe("the commands, for a fleet of many", () => {
  const cwd = dirname(storesFile({}, csvOf([...ROWS, "store-31,store,31,south,2,faro,2"])));
  const run = (...args) => flotilla([...args, "--stack", "prod"], { cwd });

  it("give its batches as a matrix", () => {
    assert.deepEqual(JSON.parse(run("stacks", "--json").stdout), {
      include: [
        { batch: 1, stacks: ["prod.north"] },
        { batch: 2, stacks: ["prod"] },
        { batch: 3, stacks: ["prod.south"] },
      ],
    });
  });

  it("describe like clusters once, or only those that are asked for", () => {
    assert.match(
      run("check").stdout,
      /store-11 \(spoke\)\n(.+\n)+ {2}The same on 3 more: store-12, store-21, store-31\n[\s\S]*5 clusters in 3 Pulumi stacks/,
    );
    const { clusters, links } = JSON.parse(run("check", "--json", "--group", "south", "--cluster", "store-11").stdout);
    assert.deepEqual([clusters.map(({ name }) => name), links.length], [["store-11", "store-21", "store-31"], 3]);
    assert.match(run("check", "--group", "nort").stderr, /no group "nort"\.\n.*Did you mean "north"/);
  });

  it("render some clusters, and leave the others' files", () => {
    const out = folderWith();
    for (const group of ["north", "south"]) assert.equal(run("render", "--out", out, "--group", group).status, 0);
    assert.deepEqual(readdirSync(out).sort(), ["store-11", "store-12", "store-21", "store-31"]);
  });
});
