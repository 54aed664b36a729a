import assert from "node:assert/strict";
import { assertOnly, confProblems, emptyFolders, sections, withVolume } from "./conf-fixtures";
import { confOf, recordWith } from "./fixtures";

const LOCKS = "oslo_concurrency.lock_path";
const MANAGED = { "oslo_messaging_rabbit.use_queue_manager": true };
const HOST = `\${host}`;

describe("variables and paths in novaScheduler.conf", () => {
  for (const [options, line, folders] of [
    [{ [LOCKS]: "/var/lock" }, "/var/lock", ["/var/lock"]],
    [{ [LOCKS]: "/tmp/locks" }, "/tmp/locks", []],
    [{ [LOCKS]: "/tmp/../run/nova" }, "/tmp/../run/nova", ["/run/nova"]],
    [{ [LOCKS]: "$state_path/tmp" }, "/var/lib/nova/tmp", ["/var/lib/nova/tmp"]],
    [
      { [LOCKS]: `\${instances_path}_locks`, "DEFAULT.state_path": "/srv" },
      "/srv/instances_locks",
      ["/srv/instances_locks"],
    ],
    [{ [LOCKS]: { template: "/run/$$a" } }, '"/run/\\$a"', ["/run/$a"]],
    [{ [LOCKS]: `$state_path/${HOST}_x` }, `"/var/lib/nova/${HOST}_x"`, ["/var/lib/nova"]],
  ])
    it(`put a volume where ${JSON.stringify(options)} leads`, async () => {
      const conf = sections({ ...options, ...MANAGED });
      const recording = await recordWith({ conf });
      assert(confOf(recording).includes(`\nlock_path = ${line}\n`), confOf(recording));
      assert.deepEqual([emptyFolders(recording), await confProblems(conf)], [folders, []]);
    });

  for (const [path, pattern, more] of [
    ["locks", /no fixed, absolute folder/],
    ["$pybasedir/tmp", /no fixed, absolute folder/],
    ["/var/lib", /no volume can replace/],
    ["/ours/locks", /volume that is read-only/, withVolume("/ours")],
  ])
    it(`refuse the lock path ${path} if the queue manager takes a lock`, async () => {
      await assertOnly(sections({ [LOCKS]: path, ...MANAGED }), "cannot-start", pattern, more);
      assert.deepEqual(await confProblems(sections({ [LOCKS]: path }), more), []);
    });

  for (const [options, folder] of [
    [{ "DEFAULT.log_dir": "$state_path/log" }, "/var/lib/nova/log"],
    [{ "DEFAULT.logdir": "/var/log", "DEFAULT.log_file": "nova/x.log" }, "/var/log/nova"],
    [{ "DEFAULT.log_dir": "/unused", "DEFAULT.log_file": `/var/log/${HOST}.log` }, "/var/log"],
    [{ "DEFAULT.log_dir": "/srv/", [LOCKS]: "/srv" }, "/srv"],
  ])
    it(`put a volume under the log of ${JSON.stringify(options)}, and warn`, async () => {
      await assertOnly(sections(options), "nova-log-in-file", /lost with the pod/);
      assert.deepEqual(emptyFolders(await recordWith({ conf: sections(options) })), [folder]);
    });

  it("leave a log alone that goes to the output or to the user's own volume", async () => {
    const own = withVolume("/var/log", { persistentVolumeClaim: { claimName: "logs" } });
    for (const [options, more] of [
      [{ "DEFAULT.log_file": "/dev/stdout" }],
      [{ "DEFAULT.log_dir": "/var/log/nova" }, own],
    ]) {
      const conf = sections(options);
      assert.deepEqual([emptyFolders(await recordWith({ conf, ...more })), await confProblems(conf, more)], [[], []]);
    }
  });

  for (const [conf, code, pattern] of [
    [sections({ "DEFAULT.log_file": "nova.log" }), "cannot-start", /absolute/],
    [sections({ [LOCKS]: "$statepath/tmp" }), "unknown-name", /Did you mean \$\{state_path\}/],
    ["[DEFAULT]\nlog_file = /tmp/$host.log", "unknown-name", /Did you mean \$\{host\}/],
    ["[libvirt]\nrbd_user = a$hunter2", "unknown-name", /^(?!.*hunter2).*write \$\$/],
    ["[DEFAULT]\nstate_path = $instances_path", "invalid-value", /circle/],
    ["[scheduler]\nmax_attempts = $host", "wrong-type", /whole number/],
    ["[DEFAULT]\nreport_interval = 0\n[scheduler]\nmax_attempts = $report_interval", "invalid-value", /at least 1/],
    [`[metrics]\nweight_multiplier = 2\n[scheduler]\nworkers = \${metrics.weight_multiplier}`, "wrong-type", /whole/],
  ])
    it(`refuse ${JSON.stringify(conf)}`, () => assertOnly(conf, code, pattern));

  it("are nova's in a map only if they name options, and are filled in where the probes read them", async () => {
    const conf = sections({
      "DEFAULT.long_rpc_timeout": 90,
      "DEFAULT.instance_name_template": "vm$x",
      "vnc.server_listen": "$my_ip",
      "placement.timeout": "$long_rpc_timeout",
    });
    const text = confOf(await recordWith({ conf }));
    for (const line of ['instance_name_template = "vm\\$x"', 'server_listen = "$my_ip"', "timeout = 90"])
      assert(text.includes(`\n${line}\n`), text);
  });
});
