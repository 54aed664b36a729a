// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are a stack file's placeholders
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import Ajv from "ajv";
import fc from "fast-check";
import { parse } from "yaml";
import { editorSchema } from "../../../cli/schema/editor-schema";
import { planFile } from "../../../fleet/plan";
import { flotilla, manifest, stackFileText } from "../../support/offline";
import { csvOf, findingsIn, HEADER, ROWS, storesFile } from "./stores";

const store = (keys) => ({ profiles: { store: keys } });
const clusterIn = async (file, name = "store-12") =>
  (await planFile(file)).stack.clusters.find((each) => each.name === name);
const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;

describe("an inventory", () => {
  it("makes a cluster of each row, with its cells filled into keys and values", async () => {
    const file = storesFile();
    const { group, wave, context, network, nodes, kueue, apiServer, tlsServerName } = await clusterIn(file);
    assert.deepEqual(
      [
        group,
        wave,
        context,
        network.wireguardCidr,
        nodes["store-12-1"].labels,
        kueue.quotas.north.cpu.cpu,
        apiServer,
        tlsServerName,
      ],
      [
        "north",
        1,
        "store-12",
        "10.5.12.0/24",
        { "example.com/city": "bergen" },
        "4",
        "https://10.5.12.1:6443",
        "kubernetes",
      ],
    );
    assert.deepEqual(await findingsIn(file), []);
  });

  const SAVED = {
    "semicolons, a byte-order mark and Windows line ends": `\ufeff${csvOf().replaceAll(",", ";").replaceAll("\n", "\r\n")}`,
    tabs: csvOf().replaceAll(",", "\t"),
    "another letter case and spaces in the header": csvOf().replace(
      HEADER,
      "Name, PROFILES ,Number,Region,Wave,City,Cores",
    ),
    "empty rows and an empty column": `\n,,,,,,,\n${csvOf([ROWS[0], ",,,,,,", "", ...ROWS.slice(1)]).replaceAll("\n", ",\n")}`,
    "every cell in quotes, and no last line end": csvOf()
      .trim()
      .replace(/[^,\n]+/g, quoted),
    "a column of notes": csvOf()
      .replace("cores", "cores,Manager's notes")
      .replaceAll(/\d$/gm, '$&,"two\nlines; a 5"" disk, too"'),
    "semicolons, and a comma in a cell": csvOf()
      .replaceAll(",", ";")
      .replace("cores", "cores;area")
      .replaceAll(/\d$/gm, "$&;1,5"),
  };
  for (const [how, csv] of Object.entries(SAVED))
    it(`is the same when saved with ${how}`, async () => {
      const [saved, clean] = [await planFile(storesFile({}, csv)), await planFile(storesFile())];
      assert.deepEqual(saved.recording, clean.recording);
    });

  it("keeps any cell as text where text is wanted, and expands nothing in it", async () => {
    const cell = fc.oneof(
      fc.string({ minLength: 1, unit: "grapheme" }),
      fc.constantFrom("007", "1.10", "TRUE", "${vars.city}", "$&", "null"),
    );
    const change = store({ nodes: { "${cluster.name}-1": { annotations: { note: "${vars.note}" } } } });
    const property = fc.asyncProperty(
      cell.filter((text) => text === text.trim() && !/[\r\ufeff]/.test(text)),
      async (text) => {
        const file = storesFile(change, `${HEADER},note\n${ROWS[1]},${quoted(text)}\n`);
        assert.equal((await clusterIn(file)).nodes["store-12-1"].annotations.note, text);
      },
    );
    await fc.assert(property, { seed: 18, numRuns: 30 });
  });

  it("gives a cell the type that its key wants, also within a manifest", async () => {
    const config = {
      apiVersion: "example.com/v1",
      kind: "Till",
      metadata: { name: "a", labels: { n: "${vars.cores}" } },
      spec: { count: "${vars.cores}", code: "${vars.code}", shell: "${HOME}" },
    };
    const change = store({
      protect: "${vars.Guarded}",
      requestTimeoutSeconds: "${vars.code}",
      devicePlugin: "${vars.gpus}",
      objects: { config },
    });
    const plan = await planFile(storesFile(change, `${HEADER},guarded,code,gpus\n${ROWS[1]},TRUE,030,false\n`));
    const { protect, requestTimeoutSeconds, switchedOff } = plan.stack.clusters[1];
    assert.deepEqual([protect, requestTimeoutSeconds, switchedOff], [true, 30, ["devicePlugin"]]);
    const { metadata, spec } = manifest(plan.recording, "Till", "a");
    assert.deepEqual([metadata.labels.n, spec], ["4", { count: 4, code: "030", shell: "${HOME}" }]);
  });

  it("lies beneath flotilla:clusters, and above a profile's vars", async () => {
    const own = { vars: { City: "bodo" }, nodes: { "store-12-1": { labels: { a: "b" } } } };
    const change = { ...store({ vars: { cores: 9 } }), clusters: { "store-12": own, "store-21": null } };
    const { stack } = await planFile(storesFile(change, csvOf(ROWS.with(1, "store-12,store,12,north,1,bergen,"))));
    assert.deepEqual(
      stack.clusters.map(({ name, kueue }) => [name, kueue?.quotas.north.cpu.cpu]),
      [
        ["hub", undefined],
        ["store-11", "2"],
        ["store-12", "9"],
      ],
    );
    assert.deepEqual(stack.clusters[2].nodes["store-12-1"].labels, { "example.com/city": "bodo", a: "b" });
  });

  it("fills nothing into a file's text, or into a cluster without vars", async () => {
    const annotated = (note) => ({ nodes: { "hub-1": { annotations: { note } } } });
    const fromFile = storesFile({ clusters: { hub: { vars: {}, ...annotated({ fromFile: "a.txt" }) } } }, csvOf(), {
      "a.txt": "${cluster.name}\n",
    });
    const plain = storesFile({ clusters: { hub: annotated("${cluster.name}\n") } });
    for (const file of [fromFile, plain])
      assert.equal((await clusterIn(file, "hub")).nodes["hub-1"].annotations.note, "${cluster.name}\n");
    assert.deepEqual(
      (await findingsIn(plain)).map(({ code }) => code),
      ["placeholder-not-filled"],
    );
  });

  const lineOf = (file, text) =>
    readFileSync(file, "utf8")
      .split("\n")
      .findIndex((line) => line.includes(text)) + 1;

  // biome-ignore format: a table
  const IN_A_CELL = {
    "a cell of the wrong type": ["store-12,store,12,north,soon,bergen,4", "wave: ${vars.wave}", /number/],
    "an empty cell that is needed": ["store-12,store,12,north,1,,4", "${vars.city}", /store-12 has no value for \$\{vars\.city\}/],
    "a cell that is wrong in a key's value": ["store-12,store,300,north,1,bergen,4", "${vars.number}", /range/],
    "a range that another row has": ["store-12,store,11,north,1,bergen,4", "${vars.number}", /overlaps/],
  };
  for (const [what, [row, line, pattern]] of Object.entries(IN_A_CELL))
    it(`names the row and the profile's line for ${what}`, async () => {
      const file = storesFile({}, csvOf([ROWS[0], "", row, ROWS[2]]));
      const [{ place, row: at, text }] = await findingsIn(file);
      assert.match(text, pattern);
      assert.deepEqual(
        [place.split(":").slice(0, 2), /^stores\.csv:[24]$/.test(at)],
        [["Pulumi.prod.yaml", String(lineOf(file, line))], true],
      );
    });

  // biome-ignore format: a table
  const IN_THE_FILE = {
    "an empty file": ["", "stores.csv", /column called name/],
    "no heading": [ROWS.join("\n"), "stores.csv:1", /column called name/],
    "a column given twice": [csvOf().replace("city", "Region"), "stores.csv:1", /Two columns are called region/],
    "a name given twice": [csvOf([...ROWS, ROWS[0]]), "stores.csv:5", /store-11 has a row at .*stores\.csv:2/],
    "a row without a name": [csvOf([...ROWS, ",store,5"]), "stores.csv:5", /no name/],
    "a cell too many": [csvOf(ROWS.with(1, `${ROWS[1]},5`)), "stores.csv:3", /Cell 8 .* no heading/],
    "a quote that does not close": [csvOf(ROWS.with(1, 'store-12,"store,12')), "stores.csv:3", /quotes do not close/],
    "a name that is not valid": [csvOf(ROWS.with(1, ROWS[1].replace("store-12", "Store 12"))), "stores.csv:3", /not a valid name/],
    "an unknown profile": [csvOf(ROWS.with(1, ROWS[1].replace(",store,", ",store stor,"))), "stores.csv:3", /Did you mean "store"/],
    "another encoding": [Buffer.from(csvOf().replace("oslo", "troms\u00f8"), "latin1"), "Pulumi.prod.yaml", /UTF-8/],
  };
  for (const [what, [csv, place, pattern]] of Object.entries(IN_THE_FILE))
    it(`refuses ${what}`, async () => {
      const found = (await findingsIn(storesFile({}, csv))).find(({ text }) => pattern.test(text));
      assert.deepEqual([found?.severity, found?.place.slice(0, place.length)], ["error", place]);
    });

  it("reports a profile's own mistake once, and a finding of many clusters with their names", async () => {
    assert.deepEqual(
      (await findingsIn(storesFile(store({ wav: 1 })))).map(({ path }) => path),
      ["profiles.store.wav"],
    );
    const file = storesFile(store({ kilo: { gateway: { keepalive: "${vars.often}" } } }));
    const { status, stderr } = flotilla(["check", "--file", file]);
    assert.deepEqual([status, stderr.match(/has no value/g).length], [1, 1]);
    assert.match(stderr, /has 3 problems[\s\S]*The same on 2 more: store-12, store-21\n {2}Row: .*stores\.csv:2/);
    assert.equal(JSON.parse(flotilla(["check", "--file", file, "--json"]).stdout).problems.length, 3);
  });

  it("is explained by the profile's line", () => {
    const file = storesFile();
    const { stdout } = flotilla(["explain", "store-12", "--stack", "prod"], { cwd: dirname(file) });
    assert.match(
      stdout,
      new RegExp(`example.com/city: bergen +# Pulumi.prod.yaml:${lineOf(file, "${vars.city}")} \\(profile store\\)`),
    );
    assert.match(stdout, /city: bergen +# stores\.csv:3/);
  });

  it("has placeholders that the editor's schema takes in a profile, and nowhere else", () => {
    const validate = new Ajv({ strict: false }).compile(JSON.parse(editorSchema()));
    assert.ok(validate(parse(readFileSync(storesFile(), "utf8"))), JSON.stringify(validate.errors?.slice(0, 3)));
    assert.ok(!validate(parse(stackFileText({ protect: "${vars.a}" }))));
  });

  it("refuses apiServer: mesh without a gateway", async () => {
    const [{ path, text }] = await findingsIn(storesFile({ clusters: { "store-12": { kilo: false } } }));
    assert.deepEqual([path, /kilo\.gateway/.test(text)], ["clusters.store-12.apiServer", true]);
  });

  it("blames no tlsServerName for an apiServer: mesh that nothing dials", async () => {
    const findings = await findingsIn(storesFile({ clusters: { "store-12": { kueue: false } } }));
    assert.deepEqual(
      findings.map(({ path }) => path),
      ["clusters.store-12.apiServer"],
    );
  });
});
