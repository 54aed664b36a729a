import assert from "node:assert/strict";
import { assertRefused, problemsOf } from "../../support/offline";
import { confProblems } from "./conf-fixtures";
import { confOf, PATH, recordWith, stackWith } from "./fixtures";

const written = async (conf, more = {}) => confOf(await recordWith({ conf, ...more }));
const DEFAULTS = [
  "ComputeFilter",
  "ComputeCapabilitiesFilter",
  "ImagePropertiesFilter",
  "ServerGroupAntiAffinityFilter",
  "ServerGroupAffinityFilter",
];
const filters = (...names) => ({ filter_scheduler: { enabled_filters: [...DEFAULTS, ...names] } });

describe("novaScheduler.conf", () => {
  it("writes each kind of value as oslo.config reads it", async () => {
    const custom = {
      a: ' 50% "$x" ',
      b: ["x", "y z"],
      c: { type: "multistring", values: ["1,2", "3"] },
      d: { template: "$state_path/d" },
      e: 1_000_000,
      f: false,
      g: "",
      h: null,
    };
    const lines = ['a = " 50% "\\$x" "', 'b = "x,y z"', "c = 1,2", "c = 3", 'd = "$state_path/d"', "e = 1000000"];
    assert((await written({ custom })).includes(["[custom]", ...lines, "f = false", 'g = ""', "", ""].join("\n")));
  });

  it("gives the same file for a map, the chart's wrappers and text as an editor on Windows saves it", async () => {
    const map = { scheduler: { workers: 4, max_attempts: 5 }, DEFAULT: { debug: true } };
    const text = "\uFEFF# Mine\r\n[DEFAULT]\r\ndebug=true\r\n\r\n[Scheduler]\r\nmax_attempts: 5\r\nworkers = '4'  ";
    const expected = await written(map);
    assert.match(expected, /\[scheduler\]\nmax_attempts = 5\nworkers = 4\n/);
    for (const form of [{ nova: map }, { conf: { nova: map } }, text]) assert.equal(await written(form), expected);
  });

  for (const [conf, path, pattern, more] of [
    [{ DEFAULT: { a: "x\n[database]" } }, "DEFAULT.a", /line break/],
    [{ DEFAULT: { "a\nb": 1 } }, 'DEFAULT["a\\nb"]', /not a valid option name/],
    [{ DEFAULT: { Debug: true } }, "DEFAULT.Debug", /lower-case/],
    [{ default: { debug: true } }, "default.debug", /DEFAULT/],
    [{ DEFAULT: { a: ["x,y"] } }, "DEFAULT.a", /comma/],
    [{ DEFAULT: { a: { b: 1 } } }, "DEFAULT.a", /not a valid value for a nova option/],
    [{ DEFAULT: { host: "one" } }, "DEFAULT.host", /StatefulSet/],
    [{ DEFAULT: { transport_url: "rabbit://" } }, "DEFAULT.transport_url", /set messaging/],
    [{ DEFAULT: { enabled_filters: DEFAULTS } }, "DEFAULT.enabled_filters", /Move it to filter_scheduler/],
    [{ placement: { region_name: "a" } }, "placement.region_name", /placement\.region/],
    [{ nova: { scheduler: { max_atempts: 1 } } }, "nova.scheduler.max_atempts", /"max_attempts"/],
    [{ schedular: { max_attempts: 1 } }, "schedular.max_attempts", /Move it to scheduler/],
    [{ scheduler: { max_attempts: 0 } }, "scheduler.max_attempts", /at least 1/],
    [{ scheduler: { max_attempts: 1.5 } }, "scheduler.max_attempts", /whole number/],
    [{ scheduler: { image_metadata_prefilter: "maybe" } }, "scheduler.image_metadata_prefilter", /true or false/],
    [
      { scheduler: { query_placement_for_availability_zone: true } },
      "scheduler.query_placement_for_availability_zone",
      /removed in 2023.2/,
    ],
    [
      { scheduler: { query_placement_for_routed_network_aggregates: true } },
      "scheduler.query_placement_for_routed_network_aggregates",
      /neutron/,
    ],
    [
      { filter_scheduler: { pci_in_placement: true } },
      "filter_scheduler.pci_in_placement",
      /came with 2023.1/,
      { release: "zed" },
    ],
    [filters("NumaTopologyFilter"), "filter_scheduler.enabled_filters", /"NUMATopologyFilter"/],
    [filters("AvailabilityZoneFilter"), "filter_scheduler.enabled_filters", /gone since 2023.2/],
    [filters("RamFilter"), "filter_scheduler.enabled_filters", /gone since Train/],
  ]) {
    it(`refuses ${path}: ${pattern.source}`, () =>
      assertRefused(stackWith({ conf, ...more }), `${PATH}.conf.${path}`, pattern));
  }

  it("names the line of text that is not INI", () =>
    assertRefused(stackWith({ conf: "[DEFAULT]\ndebug\n" }), `${PATH}.conf`, /Line 2/));

  it("refuses credentials without repeating them", async () => {
    const conf = {
      neutron: { password: "hunter2" },
      oslo_messaging_notifications: { transport_url: "rabbit://u:hunter2@h" },
    };
    const problems = await problemsOf(stackWith({ conf }));
    assert.equal(problems.filter(({ text }) => /snippets/.test(text) && !text.includes("hunter2")).length, 2);
  });

  it("finds a credential in any text, and takes no switch for one", async () => {
    for (const conf of [
      { database: { slave_connection: "mysql://u:hun/ter2@h/nova" } },
      { database: { connection_parameters: "charset=utf8&password=hunter2" } },
      { cache: { backend_argument: ["password:hunter2"] } },
      { profiler: { hmac_keys: "hunter2" } },
    ]) {
      const [{ code, text }] = await confProblems(conf);
      assert.deepEqual([code, text.includes("ter2")], ["misplaced-secret", false]);
    }
    assert.deepEqual(await confProblems("[libvirt]\ninject_password = no\n[api]\nenable_instance_password = True"), []);
  });

  it("accepts what the release has", async () => {
    assert.deepEqual(await confProblems(filters("AvailabilityZoneFilter"), { release: "2023.1" }), []);
    const conf = { conductor: { workers: 2 }, service_user: { send_service_user_token: true } };
    assert.deepEqual(await confProblems(conf), []);
  });

  it("warns when enabled_filters leaves out a default", async () => {
    const [problem, ...rest] = await confProblems({
      filter_scheduler: { enabled_filters: DEFAULTS.slice(1).join(", ") },
    });
    assert.deepEqual([problem.code, rest], ["nova-default-filter-missing", []]);
    assert.match(problem.text, /without ComputeFilter, dead hosts are chosen\. Add ComputeFilter,/);
  });

  it("warns when several schedulers discover hosts before 2025.1", async () => {
    const conf = { scheduler: { discover_hosts_in_cells_interval: 60 } };
    assert.match((await confProblems(conf, { release: "2024.2" }))[0].text, /collide/);
    for (const more of [{}, { release: "2024.2", replicas: 1 }]) assert.deepEqual(await confProblems(conf, more), []);
  });

  it("adds TLS to the user's own connection parameters", async () => {
    const database = { tls: { caSecret: "ca" } };
    const conf = await written({ database: { connection_parameters: "charset=utf8" } }, { database });
    assert.match(
      conf,
      /\[database\]\nconnection_parameters = "charset=utf8&ssl_ca=\/etc\/nova\/tls\/database\/ca.crt"/,
    );
    const clashing = stackWith({ database, conf: { database: { connection_parameters: "ssl_verify_cert=true" } } });
    await assertRefused(clashing, `${PATH}.conf.database.connection_parameters`, /ssl_/);
  });
});
