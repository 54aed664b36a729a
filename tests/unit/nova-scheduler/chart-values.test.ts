import assert from "node:assert/strict";
import { parse } from "yaml";
import { assertOnly, confProblems, OWN_IMAGE, sections, withVolume } from "./conf-fixtures";
import { confOf, recordWith } from "./fixtures";

const written = async (conf, more = {}) => confOf(await recordWith({ conf, ...more }));

const VALUES = `# Our cloud
---
images: { tags: { nova_scheduler: registry.example.com/nova:1 } }
endpoints:
  oslo_db: { auth: { nova: { password: hunter2 } } }
conf:
  ceph: { enabled: false, admin_keyring: hunter2 }
  paste: { "app:metaapp": { paste.app_factory: "x:y" } }
  policy: {}
  rootwrap: |
    [DEFAULT]
    use_syslog=False
  nova:
    DEFAULT:
      log_config_append: /etc/nova/logging.conf
      osapi_compute_listen_port:
    database: &database { connection: "", max_retries: -1, mysql_sql_mode: {} }
    api_database: *database
    neutron: { metadata_proxy_shared_secret: hunter2 }
    keystone_authtoken: { memcache_secret_key: hunter2 }
    placement: { auth_type: password, auth_version: v3 }
    ironic: ~
`;

describe("OpenStack-Helm's values in novaScheduler.conf", () => {
  it("give the same file as a map and as text from any editor, and no password anywhere", async () => {
    const retries = { max_retries: -1 };
    const expected = await written({ database: retries, api_database: retries, placement: { auth_version: "v3" } });
    for (const conf of [
      parse(VALUES),
      VALUES,
      `\uFEFF${VALUES.replaceAll("\n", "\r\n")}`,
      JSON.stringify(parse(VALUES)),
    ]) {
      const [recording, problems] = [await recordWith({ conf }), await confProblems(conf)];
      assert.equal(confOf(recording), expected);
      assert.doesNotMatch(JSON.stringify([recording, problems]), /hunter2/);
      assert.deepEqual(problems.map(({ code }) => code).sort(), [
        "nova-chart-values-ignored",
        "nova-chart-values-ignored",
        "nova-credential-left-out",
        "nova-credential-left-out",
        "nova-file-not-mounted",
      ]);
    }
  });

  it("take the sections under nova, and name what stands beside it", async () => {
    const nova = { scheduler: { max_attempts: 4 }, quota: { cores: 96 } };
    await assertOnly({ ceph: { enabled: false }, nova }, "nova-chart-values-ignored", /left out: ceph\./);
    await assertOnly({ DEFAULT: { debug: true }, nova }, "nova-option-ignored", /beside nova/);
    assert.equal(await written({ ceph: { enabled: false }, DEFAULT: { debug: true }, nova }), await written(nova));
  });

  it("may hold no option at all", async () => {
    for (const conf of [
      { pod: { replicas: { scheduler: 2 } } },
      { conf: { logging: { logger_root: { level: "INFO" } } } },
    ]) {
      await assertOnly(conf, "nova-chart-values-ignored", /left out: (pod|logging)\./);
      assert.equal(await written(conf), await written({}));
    }
  });

  it("may repeat what Flotilla writes, or leave it empty", async () => {
    const conf = sections({
      "DEFAULT.transport_url": "",
      "DEFAULT.host": "",
      "DEFAULT.debug": "",
      "scheduler.workers": "",
      "oslo_concurrency.lock_path": "",
      "database.connection": "",
      "database.mysql_sql_mode": {},
      "oslo_messaging_rabbit.ssl": "False",
      "placement.auth_type": "password",
      "placement.auth_url": "http://keystone:5000/v3",
      "placement.project_name": "service",
    });
    assert.deepEqual(await confProblems(conf), []);
    assert.equal(await written(conf), await written({}));
    await assertOnly(sections({ "placement.auth_type": "token" }), "conflict", /auth_type = password/);
    await assertOnly(sections({ "placement.auth_url": "http://other" }), "conflict", /set placement\.authUrl/);
    await assertOnly(sections({ "oslo_messaging_rabbit.ssl": true }), "conflict", /set messaging\.tls/);
  });

  it("write csv and multistring as the chart does, and keep an empty text", async () => {
    const conf = sections({
      "a.csv": { type: "csv", values: ["x", 1] },
      "a.none": { type: "multistring", values: null },
      "a.one": { type: "csv", values: "x,y" },
      "database.mysql_sql_mode": "",
    });
    assert.match(await written(conf), /\[a\]\ncsv = x,1\none = x,y\n\n.*mysql_sql_mode = ""/s);
  });

  it("keep the chart's logging file if a volume or another image may bring it", async () => {
    const conf = sections({ "DEFAULT.log_config_append": "/etc/nova/logging.conf" });
    for (const more of [withVolume("/etc/nova/logging.conf"), OWN_IMAGE])
      assert.match(await written(conf, more), /^log_config_append/m);
    assert.deepEqual(await confProblems(conf, withVolume("/etc/nova/logging.conf")), []);
  });

  for (const [text, pattern] of [
    ["conf:\n  nova: [hunter2\nx: 1", /^Line \d of this text is not valid YAML\. Correct it\.$/],
    ["conf: {}\n---\nconf: {}", /several YAML documents/],
    ["conf: *hunter2", /^An alias or a merge key in this text cannot be resolved/],
    ["values.yaml", /fromFile: PATH/],
  ])
    it(`that cannot be read are not quoted: ${pattern.source}`, () => assertOnly(text, "unreadable-file", pattern));
});
