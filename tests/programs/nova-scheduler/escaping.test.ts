/** What we write, read back by the real oslo.config, SQLAlchemy, oslo.messaging and kombu. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { isError, parse } from "../../../components/common";
import { argsSchema } from "../../../components/nova-scheduler/args";
import { checkNovaScheduler } from "../../../components/nova-scheduler/checks";
import { accountSnippet, novaConf } from "../../../components/nova-scheduler/config";
import { argsWith } from "../../unit/nova-scheduler/fixtures";

const CASES = 1500;
const PIECES = [
  ..."$$\\\"'%@,:;#?/=[]{}()+&*! \taZ0é€😀\u00a0\u2028\u0085\u001f",
  "$host",
  `\${host}`,
  "\\$",
  "$$",
  "%41",
  "%2F",
];
const text = fc
  .array(fc.oneof({ weight: 60, arbitrary: fc.constantFrom(...PIECES) }, fc.constantFrom("\n", "\r", "\0", "\ud800")), {
    maxLength: 7,
  })
  .map((pieces) => pieces.join(""));
const host = fc.constantFrom("db.example.org", "10.0.0.1", "fd00::1");

function readBack(cases) {
  const options = { input: JSON.stringify(cases), encoding: "utf8", maxBuffer: Infinity, env: { PYTHONUTF8: "1" } };
  return JSON.parse(execFileSync("/usr/bin/python3", [join(__dirname, "read_back.py")], options));
}

/** The files for these arguments, or nothing if they are refused. */
function filesFor(changes, backend?) {
  const { value: settings, problems } = parse(argsSchema, argsWith(changes));
  if (problems.length > 0 || checkNovaScheduler(settings).some(isError)) return undefined;
  const addresses = {
    databaseHost: settings.database.host,
    brokerHosts: settings.messaging.hosts,
    authUrl: "http://k",
  };
  const snippet = backend && accountSnippet(backend, settings, addresses, settings[backend].account);
  return { conf: novaConf(settings, addresses), snippet, read: backend ?? "custom" };
}

/** Every sample is refused or comes back as expected, and enough do each for the test to mean something. */
function assertRoundTrips(arbitrary, write, expected) {
  const samples = fc.sample(arbitrary, { seed: 7, numRuns: CASES }).map((sample) => ({ sample, files: write(sample) }));
  const accepted = samples.filter(({ files }) => files);
  assert(accepted.length > CASES / 10 && accepted.length < CASES, `${accepted.length} accepted`);
  const results = readBack(accepted.map(({ files }) => files));
  for (const [index, { sample, files }] of accepted.entries())
    assert.deepEqual({ sample, files, read: results[index] }, { sample, files, read: expected(sample) });
  console.log(`      ${accepted.length} read back, ${CASES - accepted.length} refused`);
}

describe("awkward values in the Nova scheduler's files", function () {
  this.timeout(600_000);
  const account = fc.record({ user: text, password: text }, { noNullPrototype: true });

  it("come back from text, list and repeated options", () => {
    const items = fc.array(text, { minLength: 1, maxLength: 2 });
    assertRoundTrips(
      fc.record({ text, list: items, multi: items }, { noNullPrototype: true }),
      (sample) => filesFor({ conf: { custom: { ...sample, multi: { type: "multistring", values: sample.multi } } } }),
      (sample) => sample,
    );
  });

  it("mean the same in a pasted nova.conf as they did in the file", () => {
    const pasted = fc
      .sample(fc.tuple(text, fc.constantFrom("", '"', "'"), fc.constantFrom("\n", "\r\n")), { seed: 7, numRuns: CASES })
      .map(([value, quote, end]) => `# Mine${end}[custom]${end}text = ${quote}${value}${quote}${end}`)
      .filter((conf) => filesFor({ conf }));
    const direct = readBack(pasted.map((conf) => ({ conf, read: "custom" })));
    const rewritten = readBack(pasted.map((conf) => filesFor({ conf })));
    assert(direct.filter((result) => typeof result === "object").length > CASES / 2);
    for (const [index, conf] of pasted.entries()) assert.deepEqual([conf, rewritten[index]], [conf, direct[index]]);
  });

  it("come back from a Placement account", () => {
    assertRoundTrips(
      account,
      (login) => filesFor({ placement: { account: login } }, "placement"),
      ({ user, password }) => [user, password],
    );
  });

  it("come back from the database URLs", () => {
    assertRoundTrips(
      fc.tuple(account, host),
      ([login, host]) => filesFor({ database: { account: login, host, cell0Name: undefined } }, "database"),
      ([{ user, password }, host]) => ["nova_api", "nova"].map((name) => [user, password, host, 3306, name]),
    );
  });

  it("come back from the transport URL, for every broker", () => {
    assertRoundTrips(
      fc.tuple(
        account,
        fc.array(host, { minLength: 1, maxLength: 3 }),
        fc.oneof(text, fc.constantFrom("/", "/nova", "nova")),
      ),
      ([login, hosts, vhost]) => filesFor({ messaging: { account: login, hosts, vhost } }, "messaging"),
      ([{ user, password }, hosts, vhost]) => hosts.map((host) => [user, password, host, 5672, vhost]),
    );
  });
});
