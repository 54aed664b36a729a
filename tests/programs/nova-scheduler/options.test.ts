/** The table of options, and the checks that rest on it, against the installed nova, which is Zed. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { isError, mapValues, parse } from "../../../components/common";
import { argsSchema } from "../../../components/nova-scheduler/args";
import { DEFAULT_FILTERS, filtersOf, weighersOf } from "../../../components/nova-scheduler/classes";
import { checkConf } from "../../../components/nova-scheduler/conf-checks";
import { keptConf } from "../../../components/nova-scheduler/conf-kept";
import { writableVolumes } from "../../../components/nova-scheduler/conf-paths";
import { novaConf } from "../../../components/nova-scheduler/config";
import { FORMER_NAMES, optionNamed, optionSetBy, optionsOf } from "../../../components/nova-scheduler/options";
import { sections } from "../../unit/nova-scheduler/conf-fixtures";
import { argsWith } from "../../unit/nova-scheduler/fixtures";

function askNova(command, input?) {
  const options = { input: JSON.stringify(input), encoding: "utf8", stdio: "pipe", env: { PYTHONUTF8: "1" } };
  return JSON.parse(execFileSync("/usr/bin/python3", [join(__dirname, "real_options.py"), command], options));
}

const settingsWith = (conf) => parse(argsSchema, argsWith({ release: "zed", conf })).value;
const fileOf = (settings) => novaConf(settings, { authUrl: "http://keystone" });

/** Options of libraries that the scheduler imports and does not use. */
const UNLISTED = /^(oslo_limit|oslo_middleware|remote_debug)\./;

describe("nova's own options", function () {
  this.timeout(600_000);
  let real;
  before(() => {
    const all = askNova("catalog");
    real = {
      ...all,
      options: Object.fromEntries(Object.entries(all.options).filter(([name]) => !UNLISTED.test(name))),
    };
  });

  it("are those of the table, with the same types, bounds and choices", () => {
    const format = ({ type, min, max, choices, anyCase }) => [
      type,
      min ?? null,
      max ?? null,
      choices ?? null,
      !!anyCase,
    ];
    const ours = Object.fromEntries(optionsOf("zed").map((option) => [option.name, option]));
    assert.deepEqual(mapValues(ours, format), mapValues(real.options, format));
  });

  it("have the former names that the table says still work", () => {
    // Both databases share their former names, and each client has auth_plugin.
    const theirs = Object.entries(real.options)
      .filter(([name]) => !/^api_database\.|(?<!^placement)\.auth_type$/.test(name))
      .flatMap(([name, { former }]) => former.map((old) => `${old} ${name}`));
    const ours = [...FORMER_NAMES.keys()]
      .filter((old) => !optionNamed(old, "zed") && optionSetBy(old, "zed"))
      .map((old) => `${old} ${optionSetBy(old, "zed").name}`);
    assert.deepEqual(ours.sort(), theirs.sort());
  });

  it("include the filters and weighers of the table", () => {
    assert.deepEqual(
      [filtersOf("zed").sort(), weighersOf("zed").sort(), Object.keys(DEFAULT_FILTERS)],
      [real.filters, real.weighers, real.enabled],
    );
  });

  it("never reach nova.conf with a password if nova calls them secret", () => {
    const secret = Object.keys(real.options).filter((name) => real.options[name].isSecret);
    assert(secret.length > 5);
    for (const name of secret) {
      const value = /connection|url|argument/.test(name) ? "x://u:hunter2@h" : "hunter2";
      assert.doesNotMatch(fileOf(settingsWith(sections({ [name]: value }))), /hunter2/, name);
    }
  });

  /** Settings drawn from nova's definitions, not from the table, with values that fit and values that nearly do. */
  function randomOptions() {
    const BY_TYPE = {
      boolean: [true, false, "Yes", "OFF", "1", "y", "enabled", " true", 2, "$debug"],
      integer: [
        1,
        7,
        200,
        "+3",
        "1_0",
        " 4 ",
        "007",
        -1,
        0,
        1.5,
        "1.0",
        "1e3",
        "0x10",
        "5s",
        "1__0",
        "$report_interval",
      ],
      number: [1, 2.5, "1.", ".5", "1e-1", "1_0.0", -1, "1,5", ".", "e3", "$report_interval"],
      host: ["a.example.com", "10.0.0.1", "::1", "$my_ip", "a b", "10.0.0.256", "-a"],
      url: ["http://a:80/b", "https://[::1]/", "http://$my_ip:6080/", "a.example.com", "http://", "/x"],
      list: ["a", "a, b,", ["a", "b"], []],
      multi: ["a:1", ["a:1", "b:2,c:3"], "a"],
      text: ["a", "/a/b", "a b", "$host", "$$a", "a$", "$state_path/a"],
    };
    const ANY = ["", null, {}, "None", ["1", "2"], "$nothing", "$host.x", `\${DEFAULT.host}`, "$scheduler", "$debug"];
    const setting = ([name, { type, min, max, choices, former }]) => {
      const bounds = [min, max].flatMap((bound) => (bound === null ? [] : [bound - 1, bound, bound + 1]));
      const near = choices
        ? [...choices, ...choices, choices[0].toUpperCase(), "other"]
        : [...BY_TYPE[type], ...bounds];
      const value = fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...near) }, fc.constantFrom(...ANY));
      return fc.tuple(fc.constantFrom(name, name, ...former), value);
    };
    const typed = Object.entries(real.options).filter(([, { type, choices }]) => type !== "text" || choices);
    const path = fc.constantFrom(
      "/a",
      "/tmp/a",
      "$state_path/b",
      `\${instances_path}c`,
      "/a/$host",
      "$lock_path",
      "/$$",
    );
    const weigher = fc.constantFrom(...real.weighers, ...real.filters.slice(0, 3), "RAMWeigher", "nova.RAMWeigher");
    const one = fc.oneof(
      { weight: 6, arbitrary: fc.constantFrom(...typed).chain(setting) },
      { weight: 2, arbitrary: fc.constantFrom(...Object.entries(real.options)).chain(setting) },
      { weight: 2, arbitrary: fc.tuple(fc.constantFrom("oslo_concurrency.lock_path", "DEFAULT.state_path"), path) },
      fc.tuple(fc.constant("DEFAULT.report_interval"), fc.constantFrom(-5, 0, 10, 70000)),
      fc.tuple(fc.constant("filter_scheduler.weight_classes"), fc.array(weigher, { maxLength: 2 })),
    );
    return fc.array(one, { minLength: 1, maxLength: 4 });
  }

  const asText = (options) =>
    options
      .filter(([, value]) => typeof value !== "object")
      .map(([name, value]) => `[${name.replace(".", "]\n")} = ${value}\n`)
      .join("");

  it("read every conf that the checks accept, and none whose value they refuse", () => {
    const CASES = Number(process.env.CASES ?? 600);
    const samples = fc
      .sample(fc.tuple(randomOptions(), fc.boolean()), { seed: 14, numRuns: CASES })
      .map(([options, isText]) => {
        const conf = isText ? asText(options) : sections(Object.fromEntries(options));
        const settings = settingsWith(conf);
        return { conf, settings, errors: checkConf(settings).filter(isError) };
      });
    const accepted = samples.filter(({ errors }) => errors.length === 0);
    const refused = samples.filter(({ errors }) =>
      errors.some(({ cause }) => /^Nova cannot use this value/.test(cause)),
    );
    assert(accepted.length > CASES / 4 && refused.length > CASES / 4, `${accepted.length} and ${refused.length}`);
    const results = askNova(
      "read",
      [...accepted, ...refused].map(({ settings }) => fileOf(settings)),
    );
    for (const [index, { conf, settings }] of accepted.entries()) {
      const { failed, lockPath } = results[index];
      assert.equal(failed, undefined, JSON.stringify(conf));
      const folders = writableVolumes(keptConf(settings), settings).map(({ mounts }) => mounts[0].mountPath);
      const isWritable = ["/tmp", ...folders].some((folder) => lockPath.startsWith(folder));
      assert(isWritable || !lockPath.startsWith("/"), JSON.stringify({ conf, lockPath, folders }));
    }
    const readAnyway = refused.filter((_, index) => !results[accepted.length + index].failed);
    assert.deepEqual(
      readAnyway.map(({ conf }) => conf),
      [],
    );
    console.log(`      ${accepted.length} of ${CASES} read, and ${refused.length} refused by both for a value`);
  });
});
