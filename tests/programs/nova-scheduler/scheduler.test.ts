/** What `pulumi up` applied, run as processes against Debian's MariaDB, RabbitMQ, Keystone, Placement and Nova. */
import assert from "node:assert/strict";
import { installTools } from "../../../sandbox/tools/cache";
import { eventually, type Live, startLive } from "../../support/live";
import { Pod } from "../../support/pod";
import { ADMIN_PASSWORD, Cloud, OWN_PASSWORD } from "./cloud";
import { IMAGE, NEWER_IMAGE, NEWER_LIBRARY, newerMessaging } from "./images";

const BACKENDS = ["database", "messaging", "placement"];
const MAIN = "nova-scheduler";
const AWKWARD_PASSWORD = ' a$host \\$b "50%41@x:y,z" #; ';
const SLOW = 180;

function stack({ generation = 1, account = { adminSecret: "admin" }, tls, secrets, vhost = "nova", ...settings }) {
  const generated = account.adminSecret !== undefined;
  const novaScheduler = {
    namespace: "openstack",
    release: "zed",
    replicas: 1,
    terminationGracePeriodSeconds: 3,
    database: {
      host: "127.0.0.1",
      apiName: "nova_api",
      name: "nova",
      cell0Name: generated ? "nova_cell0" : undefined,
      tls,
      account,
    },
    // Nothing listens on the first, as when one server of a cluster is down.
    messaging: { hosts: ["127.0.0.2", "127.0.0.1"], vhost, tls, account },
    placement: tls
      ? { authUrl: "https://127.0.0.1:5001/v3", endpoint: "https://127.0.0.1:8779", tls, account }
      : { authUrl: "http://127.0.0.1:5000/v3", account },
    // The compute host never reports, and must still count as up.
    conf: { DEFAULT: { service_down_time: 86400 }, scheduler: { max_attempts: 5 } },
    ...settings,
  };
  const rotate = generated ? { novaDatabase: generation, novaMessaging: generation, novaPlacement: generation } : {};
  const nodes = { "hub-1": { labels: { "openstack-control-plane": "enabled" } } };
  return {
    "flotilla:clusters": { hub: { context: "hub", nodes, novaScheduler, rotate } },
    ...(secrets && { "flotilla:secrets": secrets }),
  };
}

describe("the Nova scheduler in a real control plane", function () {
  this.timeout(1_200_000);
  // Each test goes on from where the one before left the cloud.
  this.bail(true);
  const cloud = new Cloud();
  const pods: Pod[] = [];
  const passwords = new Set([ADMIN_PASSWORD, AWKWARD_PASSWORD.trim(), encodeURIComponent(AWKWARD_PASSWORD)]);
  let live: Live;
  let running;

  const putSecret = (name, stringData) =>
    live
      .kube("hub")
      .apply(
        { apiVersion: "v1", kind: "Secret", metadata: { name, namespace: "openstack" }, stringData },
        { force: true },
      );

  /** `edit` changes the text of the Secrets' keys, and `editSpec` the pod. */
  async function podOf(
    apiVersion,
    kind,
    name,
    { podName = "job", edit = (text) => text, editSpec = (text) => text } = {},
  ) {
    const { spec } = await live.kube("hub").get(apiVersion, kind, name, "openstack");
    const lookup = async (kind, name) => {
      const object = await live.kube("hub").get("v1", kind, name, "openstack");
      if (kind !== "Secret") return object;
      const texts = Object.entries(object.data).map(([key, data]) => [key, Buffer.from(data, "base64").toString()]);
      for (const [key, text] of texts) if (key === "password") passwords.add(text.trim());
      return { stringData: Object.fromEntries(texts.map(([key, text]) => [key, edit(text, `${name}/${key}`)])) };
    };
    const pod = new Pod(JSON.parse(editSpec(JSON.stringify(spec.template.spec))), {
      lookup,
      podName,
      netns: cloud.netns,
    });
    pods.push(pod);
    return pod;
  }

  const schedulerPod = (podName, options = {}) => podOf("apps/v1", "Deployment", MAIN, { podName, ...options });

  function assertOutcome({ status, output }, expected, pattern) {
    assert.equal(status, expected, output);
    assert.match(output, pattern);
    for (const secret of [...passwords, "rabbit://", "pymysql://", "PRECONDITION"])
      assert(!output.includes(secret), output);
  }

  async function runJob(action, backend, generation, options?) {
    return (await podOf("batch/v1", "Job", `${MAIN}-${action}-${backend}-${generation}`, options)).run(action, IMAGE);
  }

  async function runJobs(action, generation, pattern) {
    const outcomes = await Promise.all(BACKENDS.map((backend) => runJob(action, backend, generation)));
    for (const outcome of outcomes) assertOutcome(outcome, 0, pattern);
  }

  /** Does as a kubelet, up to the first readiness. */
  async function startScheduler(podName, image = IMAGE) {
    const pod = await schedulerPod(podName);
    // A kubelet repeats an init container that fails.
    await eventually(async () => assertOutcome(await pod.run("wait", image), 0, /databases: ok/), { seconds: SLOW });
    const main = await pod.start(MAIN, image);
    await main.waitFor(/Starting scheduler node/, SLOW);
    for (const kind of ["startup", "readiness"])
      await eventually(async () => assertOutcome(await pod.probe(MAIN, kind), 0, /^ok$/m), { seconds: SLOW });
    return { pod, main, podName };
  }

  async function assertWaits(pod, patterns, image = IMAGE) {
    const wait = await pod.start("wait", image);
    for (const pattern of patterns) await wait.waitFor(pattern, SLOW);
    assertOutcome(await wait.stop(), wait.status || "not 0", /waiting/);
  }

  async function assertPlaces(conductor, times = 3) {
    const outcomes = () => conductor.stdout.split("\n").slice(0, -1);
    const before = outcomes().length;
    await eventually(() => outcomes().length >= before + times || !conductor.running, { seconds: SLOW });
    assert(conductor.running, conductor.output);
    assert.deepEqual(
      [...new Set(outcomes())],
      ["placed on compute-1"],
      conductor.stdout + running.main.output.slice(-3000),
    );
    return outcomes().length;
  }

  async function apply(options) {
    await live.setConfig(stack(options));
    await live.up();
    return (await live.outputs()).clusters.hub.novaScheduler.accounts;
  }

  let first;

  before(async () => {
    const deploy = async () => {
      live = await startLive(stack({}));
      // As kubectl create secret --from-file leaves them.
      await putSecret("admin", { username: "admin\n", password: `${ADMIN_PASSWORD}\r\n` });
      first = await apply({});
    };
    for (const { reason } of await Promise.allSettled([cloud.start(), deploy(), installTools([newerMessaging])]))
      assert.ifError(reason);
  });

  after(async () => {
    await Promise.all(pods.map((pod) => pod.stop()));
    await Promise.all([cloud.stop(), live?.stop()]);
  });

  it("waits while the accounts do not exist, and says for what", async () => {
    await assertWaits(await schedulerPod("early"), [
      /waiting for databases: the API database: the login was refused/,
      /waiting for RabbitMQ/,
      /waiting for Placement: the login was refused/,
    ]);
  });

  it("makes no account when a name or the administrator's password is wrong, and says which", async () => {
    const before = await cloud.users();
    const wrongPassword = { edit: (text, key) => (key === "admin/password" ? "not-the-password" : text) };
    const mistyped = (flag) => ({ editSpec: (text) => text.replace(`"${flag}"`, `"${flag}x"`) });
    const cases = [
      ["database", wrongPassword, /Access denied for user 'admin'/],
      ["messaging", wrongPassword, /refused the login in adminSecret/],
      ["placement", wrongPassword, /Unauthorized/],
      ["database", mistyped("--database=nova_cell0"), /no database nova_cell0x/],
      ["messaging", mistyped("--vhost=nova"), /no virtual host novax/],
      ["placement", mistyped("--role=admin"), /no role adminx/],
    ];
    await Promise.all(
      cases.map(async ([backend, options, pattern]) =>
        assertOutcome(await runJob("create", backend, 1, options), 1, pattern),
      ),
    );
    assert.deepEqual(await cloud.users(), before);
  });

  it("creates the accounts with Jobs that can run twice", async () => {
    await runJobs("create", 1, /is ready/);
    const once = await cloud.users();
    await runJobs("create", 1, /is ready/);
    assert.deepEqual(await cloud.users(), once);
    for (const backend of BACKENDS) assert(once[backend].includes(first[backend].user));
    const grants = await cloud.sql(`SHOW GRANTS FOR '${first.database.user}'`);
    assert.equal(grants.filter((line) => line.startsWith("GRANT SELECT, INSERT, UPDATE, DELETE ON")).length, 3);
    assert.equal(grants.length, 4);
  });

  it("waits while a cell refuses the account, and the Job mends an account that was tampered with", async () => {
    const [user] = (await cloud.keystone("GET", `users?name=${first.placement.user}`)).users;
    await cloud.keystone("PATCH", `users/${user.id}`, { user: { password: "changed" } });
    await cloud.sql(`REVOKE ALL ON \`nova\\_cell0\`.* FROM '${first.database.user}'`);
    await assertWaits(await schedulerPod("early"), [
      /cell 0{8}\S+ the account has no rights on it/,
      /Placement: the login/,
    ]);
    await runJobs("create", 1, /is ready/);
  });

  it("starts nova-scheduler, which passes its probes", async () => {
    running = await startScheduler("scheduler-1");
    assertOutcome(await running.pod.probe(MAIN, "liveness"), 0, /^ok$/m);
  });

  it("is not ready with a wrong Placement password, but alive", async () => {
    const edit = (text, key) => (key.endsWith("nova_placement.conf") ? `${text}password = wrong\n` : text);
    const pod = await schedulerPod(running.podName, { edit });
    assertOutcome(await pod.probe(MAIN, "readiness", IMAGE), 1, /^Placement: the login was refused/);
    assertOutcome(await pod.probe(MAIN, "liveness", IMAGE), 0, /^ok$/m);
  });

  it("is neither alive nor ready when only another pod's scheduler answers", async () => {
    const pod = await schedulerPod("hung");
    const outcomes = await Promise.all(["liveness", "readiness"].map((kind) => pod.probe(MAIN, kind, IMAGE)));
    for (const outcome of outcomes) assertOutcome(outcome, 1, /^scheduler: no answer/);
  });

  it("places every instance through a rotation of all three accounts, and drops only its own old ones", async () => {
    const foreign = "nova_sched_00000000_1_0000";
    await cloud.addAccount(foreign, "of another stack");
    const conductor = cloud.conductor();
    await assertPlaces(conductor);
    const before = await cloud.users();

    const second = await apply({ generation: 2, account: { adminSecret: "admin", keepPrevious: false } });
    await runJobs("create", 2, /is ready/);
    const keeping = { editSpec: (text) => text.replace("--keep=none", "--keep=previous") };
    for (const backend of BACKENDS)
      assertOutcome(await runJob("retire", backend, 2, keeping), 0, /^(?![\s\S]*Dropped)/);
    assertOutcome(await running.pod.probe(MAIN, "readiness"), 0, /^ok$/m);

    const old = running;
    running = await startScheduler("scheduler-2");
    await assertPlaces(conductor);
    assert.equal((await old.main.stop("SIGTERM", 180)).status, 0, old.main.output);
    await runJobs("retire", 2, /Dropped nova_sched_\w+_1_/);
    await runJobs("retire", 2, /^(?![\s\S]*Dropped)/);
    const placed = await assertPlaces(conductor);
    await conductor.stop();
    console.log(`      ${placed} instances placed, none failed`);

    const after = await cloud.users();
    for (const backend of BACKENDS) {
      const expected = [...before[backend].filter((user) => user !== first[backend].user), second[backend].user];
      assert.deepEqual(after[backend].sort(), expected.sort());
      assert(after[backend].includes(foreign) && after[backend].includes("nova"));
    }
  });

  describe("over TLS with client certificates", () => {
    const tls = { caSecret: "authority", clientSecret: "client" };
    const otherAuthority = { edit: (text, key) => (key === "authority/ca.crt" ? cloud.read("other-ca.crt") : text) };

    before(async () => {
      await running?.pod.stop();
      await putSecret("authority", { "ca.crt": cloud.read("ca.crt") });
      await putSecret("client", { "tls.crt": cloud.read("tls.crt"), "tls.key": cloud.read("tls.key") });
      await cloud.sql("ALTER USER admin REQUIRE X509");
    });

    it("runs the Jobs, which trust only the given authority", async () => {
      await apply({ generation: 2, tls });
      await runJobs("create", 2, /is ready/);
      const outcomes = await Promise.all(BACKENDS.map((backend) => runJob("create", backend, 2, otherAuthority)));
      for (const outcome of outcomes) assertOutcome(outcome, 1, /CERTIFICATE_VERIFY_FAILED/);
    });

    it("places instances with a supplied password full of awkward characters", async () => {
      await cloud.addAccount("supplied", AWKWARD_PASSWORD);
      await apply({ tls, account: { user: "supplied", passwordFrom: "nova" }, secrets: { nova: AWKWARD_PASSWORD } });
      running = await startScheduler("scheduler-3");
      const conductor = cloud.conductor();
      await assertPlaces(conductor);
      await conductor.stop();
      await eventually(async () => {
        const own = (await cloud.rabbit("GET", "connections")).filter(({ user }) => user === "supplied");
        assert(own.length > 0 && own.every(({ ssl }) => ssl));
      });
    });

    it("does not start against servers that another authority signed", async () => {
      await assertWaits(await schedulerPod("distrustful", otherAuthority), [
        /waiting for databases: .*not trusted/,
        /waiting for RabbitMQ/,
        /waiting for Placement: .*not trusted/,
      ]);
    });
  });

  describe("in a cloud with the queue options of today's OpenStack-Helm", () => {
    const VHOST = "durable";
    const OPTIONS = { amqp_durable_queues: true, rabbit_transient_quorum_queue: true, use_queue_manager: true };
    const queues = async () =>
      Object.fromEntries(
        (await cloud.rabbit("GET", `queues/${VHOST}`)).map(({ name, type, durable }) => [name, { type, durable }]),
      );
    /** A pod whose last snippet adds these lines. */
    const podWith = (...lines) =>
      schedulerPod("differing", {
        edit: (text, key) => (key.endsWith("nova_placement.conf") ? [text, ...lines, ""].join("\n") : text),
      });
    const RABBIT = "[oslo_messaging_rabbit]";
    let conductorEnv;

    before(async () => {
      await running?.pod.stop();
      conductorEnv = await cloud.addDurableVhost(VHOST);
      await apply({
        account: { user: "nova", passwordFrom: "nova" },
        secrets: { nova: OWN_PASSWORD },
        release: "2025.1",
        vhost: VHOST,
        conf: { DEFAULT: { service_down_time: 86400 }, oslo_messaging_rabbit: OPTIONS },
        // As a cluster's defaults may have it: a user that the image does not know.
        podSecurityContext: { runAsUser: 12345, runAsGroup: 12345, fsGroup: 12345 },
      });
    });

    it("waits where an option differs, names it, and makes no queue", async () => {
      const cases = [
        ["amqp_durable_queues = false", /RabbitMQ: nova's exchange .*\(406\).* amqp_durable_queues/],
        // The newer library puts up with this one.
        ["rabbit_quorum_queue = true", /RabbitMQ: the queue scheduler .*\(406\).* rabbit_quorum_queue/, IMAGE],
        ["rabbit_transient_quorum_queue = false", /RabbitMQ: the exchange scheduler_fanout .* rabbit_transient_quorum/],
      ];
      await Promise.all(
        cases.map(async ([line, pattern, image = NEWER_IMAGE]) =>
          assertWaits(await podWith(RABBIT, line), [pattern], image),
        ),
      );
      assert.deepEqual(await queues(), { scheduler: { type: "classic", durable: true } });
    });

    it("does not wait for a difference that the library puts up with", async () => {
      const plainCloud = ["[DEFAULT]", `transport_url = rabbit://nova:${OWN_PASSWORD}@127.0.0.1/nova`];
      const cases = [
        [[...plainCloud, RABBIT, "rabbit_transient_quorum_queue = false"], /RabbitMQ: ok/],
        [[RABBIT, "rabbit_quorum_queue = true"], /going on although the queue scheduler .* rabbit_quorum_queue/],
      ];
      await Promise.all(
        cases.map(async ([lines, pattern]) =>
          assertOutcome(await (await podWith(...lines)).run("wait", NEWER_IMAGE), 0, pattern),
        ),
      );
    });

    it("starts, places instances, and gives each probe one reply queue of its own", async () => {
      running = await startScheduler("scheduler-4", NEWER_IMAGE);
      const kinds = ["startup", "readiness", "liveness"];
      for (const outcome of await Promise.all(kinds.map((kind) => running.pod.probe(MAIN, kind))))
        assertOutcome(outcome, 0, /^ok$/m);
      const [classic, quorum] = ["classic", "quorum"].map((type) => ({ type, durable: true }));
      assert.deepEqual(await queues(), {
        scheduler: classic,
        "scheduler.scheduler-4": classic,
        "scheduler_fanout_scheduler-4:nova-scheduler:1": quorum,
        ...Object.fromEntries(kinds.map((kind) => [`reply_scheduler-4:probe-${kind}:1`, quorum])),
      });
      const conductor = cloud.conductor({
        ...conductorEnv,
        PYTHONPATH: NEWER_LIBRARY,
        OS_OSLO_MESSAGING_RABBIT__AMQP_DURABLE_QUEUES: true,
        OS_OSLO_MESSAGING_RABBIT__RABBIT_TRANSIENT_QUORUM_QUEUE: true,
      });
      await assertPlaces(conductor);
      await conductor.stop();
    });

    it("is not ready but alive where an option differs, and says so", async () => {
      const pod = await podWith(
        RABBIT,
        "amqp_durable_queues = false",
        "[oslo_concurrency]",
        "lock_path = $state_path/x",
      );
      const probe = (kind) => pod.probe(MAIN, kind, NEWER_IMAGE);
      const [ready, alive] = await Promise.all(["readiness", "liveness"].map(probe));
      assertOutcome(ready, 1, /^RabbitMQ: .*\(406\): in conf.oslo_messaging_rabbit/);
      assertOutcome(alive, 0, /^RabbitMQ: .*\(406\)/);
    });
  });

  describe("with the broker stopped", () => {
    it("is not ready, but alive", async () => {
      await cloud.broker.stop();
      const [ready, alive] = await Promise.all(["readiness", "liveness"].map((kind) => running.pod.probe(MAIN, kind)));
      assertOutcome(ready, 1, /^RabbitMQ: /);
      assertOutcome(alive, 0, /^RabbitMQ: /);
    });
  });
});
