import assert from "node:assert/strict";
import { assertRefused } from "../../support/offline";
import { assertOnly, confProblems, emptyFolders } from "./conf-fixtures";
import { confOf, PATH, recordWith, snippetOf, stackWith, templateOf } from "./fixtures";

const supplied = (password) => ({ account: { user: "nova", password } });
const ofType = ({ resources }, type) => resources.filter((each) => each.type.endsWith(type));

describe("faults that other deployments of Nova have reported", () => {
  // https://github.com/gnocchixyz/gnocchi/pull/524
  it("encodes % in a database password once, and never doubles it", async () => {
    const snippet = snippetOf(
      await recordWith({ database: { ...supplied("50%@x"), cell0Name: undefined } }),
      "database",
    );
    assert.match(snippet, /"mysql\+pymysql:\/\/nova:50%25%40x@db:3306\/nova_api"/);
    assert.doesNotMatch(snippet, /%%/);
  });

  // https://github.com/openstack-ansible/openstack-ansible/pull/22
  it("generates passwords that need no escaping, and escapes a supplied one for every broker", async () => {
    const recording = await recordWith({ messaging: supplied("a:b,c") });
    assert.deepEqual([...new Set(ofType(recording, "RandomPassword").map(({ inputs }) => inputs.special))], [false]);
    assert.match(
      snippetOf(recording, "messaging"),
      /rabbit:\/\/nova:a%3Ab%2Cc@mq-0:5672,nova:a%3Ab%2Cc@mq-1:5672\/nova"/,
    );
    await assert.rejects(
      recordWith({ messaging: supplied("a/b") }),
      ({ message }) => /slash/.test(message) && !message.includes("a/b"),
    );
  });

  // https://github.com/vexxhost/atmosphere/pull/1607
  it("keeps the built-in filters beside a custom one", async () => {
    const conf = {
      filter_scheduler: { available_filters: ["x.MyFilter"], enabled_filters: ["ComputeFilter", "MyFilter"] },
    };
    assert.deepEqual(confOf(await recordWith({ conf })).match(/^available_filters.*/gm), [
      "available_filters = nova.scheduler.filters.all_filters",
      "available_filters = x.MyFilter",
    ]);
    assert.deepEqual(
      (await confProblems(conf)).map(({ code }) => code),
      ["nova-class-not-in-image", "nova-default-filter-missing"],
    );
  });

  // https://github.com/sapcc/helm-charts/pull/9235
  it("rolls the pods when only the Placement password changes, and not when nothing does", async () => {
    const recordPassword = (password) => recordWith({ placement: supplied(password) });
    const first = await recordPassword("one");
    assert.deepEqual(await recordPassword("one"), first);
    assert.notDeepEqual(templateOf(await recordPassword("two")), templateOf(first));
  });

  // https://github.com/openstack-k8s-operators/nova-operator/issues/147
  it("rolls the pods for a new revision, and changes nothing else", async () => {
    const [before, after] = [await recordWith({ revision: 1 }), await recordWith({ revision: "cell 2" })];
    const changed = after.resources.filter(
      (each, index) => JSON.stringify(each) !== JSON.stringify(before.resources[index]),
    );
    assert.deepEqual(
      changed.map(({ name }) => name),
      ["hub/nova/deployment"],
    );
    assert.notDeepEqual(templateOf(after), templateOf(before));
  });

  // https://github.com/rackerlabs/genestack/pull/294
  it("has no mirrored queues beside quorum queues", async () => {
    const rabbit = (options) => ({ conf: { oslo_messaging_rabbit: { rabbit_quorum_queue: true, ...options } } });
    assert.deepEqual(confOf(await recordWith(rabbit())).match(/^rabbit_.*/gm), ["rabbit_quorum_queue = true"]);
    const path = `${PATH}.conf.oslo_messaging_rabbit.rabbit_ha_queues`;
    await assertRefused(stackWith(rabbit({ rabbit_ha_queues: "True" })), path, /both on/);
  });

  // https://github.com/rcbops/ansible-lxc-rpc/issues/652
  it("refuses the filters' old option, which would leave tenants unisolated", () =>
    assertOnly(
      { DEFAULT: { scheduler_default_filters: ["ComputeFilter", "AggregateMultiTenancyIsolation"] } },
      "unknown-key",
      /now \[filter_scheduler\] enabled_filters/,
    ));

  // https://github.com/rackerlabs/understack/pull/2345
  it("says to remove the chart's rabbit_quorum_queues, and does not offer the singular as its mend", async () => {
    const chart = { use_queue_manager: true, amqp_durable_queues: true, rabbit_transient_quorum_queue: true };
    for (const others of [{}, chart])
      await assertOnly(
        { nova: { oslo_messaging_rabbit: { ...others, rabbit_quorum_queues: true } } },
        "unknown-key",
        /ignore it\. Remove it, because the rest of the cloud ignores it too\. Set rabbit_quorum_queue only if/,
      );
    assert.deepEqual(await confProblems({ oslo_messaging_rabbit: chart }), []);
  });

  // https://github.com/rackerlabs/understack/pull/492
  it("refuses streams without a prefetch count", async () => {
    const streams = { rabbit_stream_fanout: true, rabbit_quorum_queue: true, rabbit_transient_quorum_queue: true };
    await assertOnly({ oslo_messaging_rabbit: streams }, "missing-key", /needs rabbit_qos_prefetch_count above 0, or/);
    assert.deepEqual(await confProblems({ oslo_messaging_rabbit: { ...streams, rabbit_qos_prefetch_count: 1 } }), []);
  });

  // https://github.com/kungze/kolla-helm
  it("has a writable volume at a lock path under $state_path", async () => {
    const conf = [
      "[DEFAULT]\nstate_path = /var/lib/nova",
      "[oslo_concurrency]\nlock_path = $state_path/tmp",
      "[oslo_messaging_rabbit]\nuse_queue_manager = true",
    ].join("\n");
    const recording = await recordWith({ conf });
    assert.match(confOf(recording), /^lock_path = \/var\/lib\/nova\/tmp$/m);
    assert.deepEqual(emptyFolders(recording), ["/var/lib/nova/tmp"]);
  });
});
