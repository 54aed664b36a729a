import assert from "node:assert/strict";
import { FORMER_NAMES, optionsOf, versionsOf } from "../../../components/nova-scheduler/options";
import { RELEASES } from "../../../components/nova-scheduler/releases";
import { problemsOf } from "../../support/offline";
import { assertOnly, confProblems, OWN_IMAGE, sections, withVolume } from "./conf-fixtures";
import { PATH, stackWith } from "./fixtures";

const RABBIT = "oslo_messaging_rabbit";
const ZED = { release: "zed" };
const IGNORED = "nova-option-ignored";
const IDLE = "nova-option-without-effect";
const WEIGHERS = "filter_scheduler.weight_classes";
const AVAILABLE = "filter_scheduler.available_filters";
const filters = (name) => ({
  "filter_scheduler.enabled_filters": `ComputeFilter,ComputeCapabilitiesFilter,ImagePropertiesFilter,ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter,${name}`,
});

function eachGives(cases) {
  for (const [options, code, pattern, more] of cases)
    it(`${code}: ${Object.keys(options).join(", ")}: ${pattern.source}`, () =>
      assertOnly(sections(options), code, pattern, more));
}

describe("the table of nova's options", () => {
  it("has each option once in each release", () => {
    for (const release of RELEASES) {
      const names = optionsOf(release).map(({ name }) => name);
      assert.equal(new Set(names).size, names.length, release);
    }
  });

  it("leads each former name to an option", () => {
    assert.deepEqual(
      [...FORMER_NAMES].filter(([, { now }]) => versionsOf(now).length === 0),
      [],
    );
  });
});

describe("a value in novaScheduler.conf", () => {
  eachGives([
    [{ "DEFAULT.debug": "enabled" }, "wrong-type", /true or false/],
    [{ "DEFAULT.rpc_response_timeout": "60s" }, "wrong-type", /whole number/],
    [{ "api_database.max_pool_size": "1.0" }, "wrong-type", /whole number/],
    [{ "metrics.weight_multiplier": "1,5" }, "wrong-type", /a number/],
    [{ "database.connection_debug": 101 }, "invalid-value", /at most 100/],
    [{ [`${RABBIT}.kombu_reconnect_delay`]: 5 }, "invalid-value", /at most 4.5/],
    [{ [`${RABBIT}.rabbit_transient_queues_ttl`]: 0 }, "invalid-value", /at least 1/, ZED],
    [{ "notifications.notification_format": "Both" }, "invalid-value", /both, versioned, unversioned/],
    [{ "filter_scheduler.image_properties_default_architecture": "amd64" }, "invalid-value", /x86_64/],
    [{ "cache.backend": "memcached" }, "invalid-value", /dogpile.cache.memcached/],
    [{ "DEFAULT.quota_cores": "many" }, "wrong-type", /whole number/],
    [{ "libvirt.images_type": "ceph" }, "invalid-value", /rbd/],
    [{ "vnc.novncproxy_base_url": "vnc.example.com" }, "wrong-type", /URL/],
    [{ "DEFAULT.default_log_levels": ["amqp=WARN", "nova=debug"] }, "invalid-value", /stops at item 2/],
    [{ "placement.valid_interfaces": "internalURL" }, "invalid-value", /public, internal or admin/],
    [{ "metrics.weight_setting": "cpu.percent:-1" }, IDLE, /NAME=NUMBER/],
  ]);

  it("passes in any spelling that oslo.config reads", async () => {
    const conf = sections({
      "DEFAULT.debug": "Yes",
      "DEFAULT.log_rotation_type": "SIZE",
      "scheduler.max_placement_results": "1_000",
      "filter_scheduler.ram_weight_multiplier": "-.5e1",
      "metrics.weight_setting": ["cpu.percent=-1.0"],
      [`${RABBIT}.rabbit_transient_queues_ttl`]: 0,
    });
    assert.deepEqual(await confProblems(conf), []);
  });
});

describe("a name in novaScheduler.conf that nova would ignore", () => {
  eachGives([
    [{ "DEFAULT.scheduler_max_attempts": 5 }, "unknown-key", /now \[scheduler\] max_attempts/],
    [{ "DEFAULT.scheduler_max_attempts": 5, "scheduler.max_attempts": 5 }, IGNORED, /Remove it, since/],
    [{ "DEFAULT.ram_weight_multiplier": 2 }, "unknown-key", /Move it to filter_scheduler/],
    [{ "filter_scheduler.weight_setting": "a=1" }, "unknown-key", /Move it to metrics/],
    [{ "DEFAULT.scheduler_driver": "caching_scheduler" }, "unknown-key", /before Zed/],
    [{ "DEFAULT.scheduler_driver": "filter_scheduler" }, IGNORED, /before Zed/],
    [{ "scheduler.periodic_task_interval": 60 }, "unknown-key", /before Zed/],
    [{ "database.idle_timeout": 60 }, IGNORED, /now \[database\] connection_recycle_time/],
    [{ "DEFAULT.notification_driver": "noop" }, IGNORED, /since 2025.1/],
    [{ "database.mysql_enable_ndb": false }, IGNORED, /removed in 2023.2/],
    [{ "database.max_retrys": 1 }, IGNORED, /Did you mean "max_retries"/],
    [{ "databse.max_retries": 1 }, IGNORED, /Move it to database/],
    [{ [`${RABBIT}.use_queue_manager`]: true }, "unknown-key", /came with 2024.1/, ZED],
    [{ [`${RABBIT}.use_queue_manager`]: false }, IGNORED, /came with 2024.1/, ZED],
    [{ "filter_scheduler.gpu_weight_multiplier": 1 }, "unknown-key", /ignore it\. Remove it\.$/],
    [{ "filter_scheduler.dsik_weight_multiplier": 1 }, "unknown-key", /Did you mean "disk_weight_multiplier"/],
    [{ "filter_scheduler.rack_weight_multiplier": 1 }, "unknown-key", /ignore it\. Remove it\.$/],
    [filters("ServerGroupSoftAffinityFilter"), "unknown-name", /start\. Remove it\./],
  ]);

  it("never leads to a queue option without saying that the cloud must have it", async () => {
    for (const name of [
      "DEFAULT.rabbit_ha_queues",
      "DEFAULT.amqp_durable_queues",
      "DEFAULT.control_exchang",
      `${RABBIT}.rabbit_ha_queue`,
      `${RABBIT}.rabbit_transient_quorum_queues`,
      `${RABBIT}mq.rabbit_quorum_queue`,
    ])
      await assertOnly(sections({ [name]: true }), IGNORED, /Remove it, because .* only if the cloud really has that/);
  });

  it("is not one that still works, one of another service or one that the chart always has", async () => {
    const conf = sections({ "DEFAULT.rabbit_ha_queues": true, "DEFAULT.notification_driver": "noop" });
    assert.deepEqual(await confProblems(conf, { release: "2024.2" }), []);
    const others = { "DEFAULT.quota_cores": 9, "DEFAULT.metadata_workers": 1, "placement.auth_version": "v3" };
    assert.deepEqual(await confProblems(sections(others), { release: "2026.1" }), []);
  });

  it("is only a warning if a class of the user's own may read it", async () => {
    const conf = sections({ [WEIGHERS]: "acme.GpuWeigher", "filter_scheduler.gpu_weight_multiplier": 2 });
    const [{ code, fix }, ...rest] = await confProblems(conf, {}, OWN_IMAGE);
    assert.deepEqual([code, fix, rest], [IGNORED, "Remove it, unless a filter or weigher of your own reads it.", []]);
  });
});

describe("a class in novaScheduler.conf", () => {
  eachGives([
    [{ [WEIGHERS]: ["RAMWeigher"] }, "invalid-value", /Write it as nova\.scheduler\.weights\.ram\.RAMWeigher\./],
    [{ [WEIGHERS]: "all_weighers" }, "invalid-value", /nova\.scheduler\.weights\.all_weighers/],
    [{ [WEIGHERS]: "nova.scheduler.weights.RamWeigher" }, "unknown-name", /weights\.ram\.RAMWeigher"\?/],
    [{ [WEIGHERS]: "nova.scheduler.filters.all_filters" }, "unknown-name", /Remove it/],
    [{ [WEIGHERS]: "nova.scheduler.weights.num_instances.NumInstancesWeigher" }, "unknown-name", /zed has no/, ZED],
    [{ [AVAILABLE]: ["ComputeFilter"] }, "invalid-value", /filters\.compute_filter\.ComputeFilter/],
    [{ [AVAILABLE]: "a.B,a.C" }, "invalid-value", /an item of its own/],
    [{ [AVAILABLE]: ["acme.RackFilter"], ...filters("RackFilter") }, "nova-class-not-in-image", /acme\.RackFilter/],
    [{ [WEIGHERS]: "acme.Weigher" }, "nova-class-not-in-image", /stock one/, withVolume("/etc/nova/other")],
    [filters("nova.scheduler.filters.json_filter.JsonFilter"), "unknown-name", /Did you mean "JsonFilter"/],
    [filters("AggregateMultiTenancyIsolationFilter"), "unknown-name", /"AggregateMultiTenancyIsolation"\?/],
  ]);

  it("may come from another image or from a volume", async () => {
    const conf = sections({ [AVAILABLE]: ["acme.RackFilter"], [WEIGHERS]: "nova.scheduler.weights.rack.RackWeigher" });
    assert.deepEqual(await confProblems(conf, {}, OWN_IMAGE), []);
    assert.deepEqual(await confProblems(conf, withVolume("/var/lib/openstack/lib/python3.12/site-packages/acme")), []);
    const env = [{ name: "PYTHONPATH", value: "/code" }];
    assert.deepEqual(await confProblems(conf, { ...withVolume("/code"), env }), []);
  });
});

describe("options in novaScheduler.conf that need one another", () => {
  const queues = (options) => Object.fromEntries(Object.entries(options).map(([key, on]) => [`${RABBIT}.${key}`, on]));
  eachGives([
    [queues({ rabbit_ha_queues: true, rabbit_transient_quorum_queue: true }), "conflict", /both on/],
    [{ "DEFAULT.rabbit_ha_queues": true, ...queues({ rabbit_quorum_queue: true }) }, "conflict", /both on/, ZED],
    [queues({ rabbit_stream_fanout: true, rabbit_qos_prefetch_count: 1 }), "missing-key", /transient_quorum_queue/],
    [queues({ rpc_conn_pool_size: 1 }), "conflict", /below conn_pool_min_size \(2\)/],
    [queues({ heartbeat_rate: 0 }), "invalid-value", /divides/],
    [queues({ ssl_version: "TLSv1_3" }), "invalid-value", /tlsv1_2/, { messaging: { tls: { caSecret: "ca" } } }],
    [queues({ use_queue_manager: true, hostname: "ctl" }), "nova-shared-queue-names", /All pods/],
    [{ "DEFAULT.servicegroup_driver": "mc" }, "missing-key", /needs a cache/],
    [{ "DEFAULT.service_down_time": 30, "DEFAULT.report_interval": 30 }, IDLE, /2.5 times/],
    [{ "scheduler.placement_aggregate_required_for_tenants": true }, IDLE, /limit_tenants/],
    [{ "filter_scheduler.max_instances_per_host": 10 }, IDLE, /lacks NumInstancesFilter/],
    [{ "placement.system_scope": "all" }, "conflict", /beside a project/],
  ]);

  it("warn of a conf with no queue option, and name both of the chart's sets", async () => {
    const found = async (conf) =>
      (await problemsOf(stackWith({ conf }))).filter(({ code }) => code === "nova-no-queue-options");
    const [{ path, fix }] = await found({ [RABBIT]: { heartbeat_rate: 3 } });
    assert.equal(path, `${PATH}.conf`);
    assert.match(fix, /rabbit_ha_queues\n.*amqp_durable_queues, rabbit_transient_quorum_queue and use_queue_manager/);
    assert.equal((await found(undefined)).length, 1);
    assert.deepEqual(await found({ [RABBIT]: { amqp_durable_queues: false } }), []);
  });
});
